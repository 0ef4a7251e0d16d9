"""What the payloads don't say of a session, looked up on disk: its project, its branch and its hooks."""

from collections.abc import Iterable, Iterator, Mapping

import msgspec

from hud.base import git, paths
from hud.base.text import storable
from hud.events import ConfiguredHook, Event, FactsLearned, HooksConfigured, UsageReported
from hud.state.model import Session

_FACTS = ("pid", "project", "branch", "model", "window")


def look_up(session: Session, cwd: str, at: float, with_hooks: bool) -> Iterator[Event]:
    project = session.project or (paths.project_root(cwd) if cwd and "\0" not in cwd else "")
    if not project:
        return
    branch = git.branch(project)
    yield FactsLearned(at=at, project=storable(project), branch=storable(branch or ""))
    if with_hooks or not session.project:
        from hud.agents import discovery  # most batches don't need it

        folder = session.folder or cwd  # settings are read where the client started; cwd follows its `cd`
        found = discovery.note_seen(project, discovery.configured_hooks(session.agent, folder))
        flagged = {(hook.event, hook.command): hook.novelty for hook in session.configured}
        hooks = tuple(_for_history(hook, flagged) for hook in found)
        if hooks != session.configured:
            yield HooksConfigured(at=at, hooks=hooks, folder=storable(folder))


def only_news(session: Session, events: Iterable[Event]) -> list[Event]:
    """Leave out the facts that the session knows already: most payloads and records repeat them."""
    known = {fact: getattr(session, fact) for fact in _FACTS}
    news = []
    for event in events:
        if type(event) is FactsLearned:
            told = {fact: value for fact in _FACTS if (value := getattr(event, fact)) is not None}
            if told.items() <= known.items():
                continue
            known |= told
        elif type(event) is UsageReported and event.cost_usd is None and not event.limits:
            continue
        news.append(event)
    return news


def _for_history(hook: ConfiguredHook, flagged: Mapping[tuple[str, str], str]) -> ConfiguredHook:
    # A hook counts as seen once it was flagged, but its flag stays up for the session.
    return msgspec.structs.replace(hook, novelty=hook.novelty or flagged.get((hook.event, hook.command), ""))
