"""A hook's latest runs in a session, each with its input and output where those are kept."""

from contextlib import suppress
from typing import NamedTuple

from hud import agents
from hud.base import own_hooks, privacy
from hud.base.errors import ConfigError
from hud.diagnose.real_events import Occasion, SessionEvents
from hud.events import ConfiguredHook
from hud.history.store import History
from hud.state.attribution.model import Hook
from hud.state.model import Session

MOST_RUNS = 500


class RunDetails(NamedTuple):
    hook: Hook
    client: str  # its title
    occasion: Occasion
    keeps_events: bool

    @property
    def output(self) -> str:
        """Empty where it is not known."""
        kept = self.occasion.kept
        outputs = kept.outputs if kept else []
        names = (self.hook.command, self.hook.name)
        own = [output for output in outputs if output.command in names]
        run = self.occasion.run
        if not own and run and run.output_chars:  # a log may have filled in the command's variables
            own = [output for output in outputs if output.at == run.at]
        return own[0].text if len(own) == 1 else ""


def keeps_events() -> bool:
    with suppress(ConfigError):  # the feed pins that
        return privacy.settings().payloads
    return False


def latest(history: History, session: Session, hook: Hook) -> list[RunDetails]:
    """The latest first."""
    occasions: list[Occasion] = []
    for event in hook.event.split(", "):  # one of ours is listed once for all its events
        paired = SessionEvents(history, session, event)
        occasions += paired.occasions(hook.command, _configured(session, hook, event))
    occasions.sort(key=lambda occasion: occasion.at, reverse=True)
    title = agents.client(session.agent).title
    keeps = keeps_events()
    return [RunDetails(hook, title, occasion, keeps) for occasion in occasions[:MOST_RUNS]]


def _configured(session: Session, hook: Hook, event: str) -> ConfiguredHook | None:
    """Only one that is sure to run whenever its matcher fits."""
    for each in session.configured:
        is_this = each.event == event and (own_hooks.name_of(each.command) or each.command) == hook.command
        if is_this and not (each.disabled or each.skill or each.subagent):
            return each
    return None
