"""A session's status in a few words, the same in every list and report."""

from hud.base.text import plural

TYPE_CHECKING = False  # the status line can't afford to load the model
if TYPE_CHECKING:
    from hud.state.model import Phase, Status

SILENT_SECONDS = 60  # a model seldom thinks for longer

_PHASES: "dict[Phase, str]" = {
    "compacting": "compacting",
    "stop_hooks": "Stop hooks",
    "unseen": "done",
    "api_error": "API error",
}


def status(status: "Status", phase: "Phase") -> str:
    if status == "waiting":
        return "NEEDS YOU"
    return _PHASES.get(phase, status)


def running(subagents: int, commands: int) -> list[str]:
    """What runs beside the main agent."""
    counts = []
    if subagents:
        counts.append(plural(subagents, "subagent"))
    if commands:
        counts.append(f"{commands} in the background")
    return counts


def silence(status: "Status", active_at: float, now: float) -> float | None:
    """Seconds since a working agent last gave a sign, once that is long enough to mention."""
    if status != "working" or not active_at or now - active_at < SILENT_SECONDS:
        return None
    return now - active_at
