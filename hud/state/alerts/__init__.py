"""What deserves pinning. Alerts are derived from state, so they clear when their cause does."""

from hud.state.alerts import about_hooks, about_session
from hud.state.alerts.about_hooks import is_muted
from hud.state.alerts.model import Alert, AlertSettings
from hud.state.model import Session

__all__ = ["Alert", "AlertSettings", "alerts", "is_muted"]


def alerts(session: Session, settings: AlertSettings) -> list[Alert]:
    """Errors first."""
    found = [
        *about_session.of_work(session, settings),
        *about_hooks.of_unnamed_stop_loop(session, settings),
        *about_session.of_lost_events(session),
        *about_hooks.of_runs(session, settings),
        *about_hooks.of_settings(session, settings),
    ]
    return sorted(dict.fromkeys(found), key=lambda alert: alert.level != "error")
