"""What the payloads don't say of a session, looked up on disk: its project, its branch and its hooks."""

from collections.abc import Iterable, Iterator

from msgspec.structs import replace

from hud.base import git, paths
from hud.base.text import storable
from hud.events import Event, FactsLearned, HooksConfigured, UsageReported
from hud.state.attribution import sibling_names
from hud.state.model import Session
from hud.state.reducer import FACTS


def place(session: Session, cwd: str, at: float) -> FactsLearned | None:
    if not session.project and "\0" in cwd:
        return None
    project = session.project or paths.project_root(cwd)
    return FactsLearned(at=at, project=storable(project), branch=storable(git.branch(project) or ""))


def changed_hooks(session: Session, place: FactsLearned, cwd: str) -> Iterator[HooksConfigured]:
    from hud.agents import discovery, novelty  # most batches don't need them

    folder = session.attribution.folder or cwd  # settings are read where the client started, not after a `cd`
    found = novelty.note_seen(place.project or "", discovery.configured_hooks(session.agent, folder))
    # A hook counts as seen once it was flagged, but its flag stays up for the session.
    flagged = {(hook.event, hook.command): hook.novelty for hook in session.configured}
    hooks = []
    for hook in sibling_names.labelled(found):
        flag = hook.novelty or flagged.get((hook.event, hook.command), "")
        hooks.append(replace(hook, novelty=flag))
    if tuple(hooks) != session.configured:
        yield HooksConfigured(at=place.at, hooks=tuple(hooks), folder=storable(folder))


def only_news(session: Session, events: Iterable[Event]) -> Iterator[Event]:
    """Leave out the facts that the session knows already: most payloads and records repeat them."""
    known = {fact: getattr(session, fact) for fact in FACTS}
    for event in events:
        if type(event) is FactsLearned:
            told = _told(event)
            if told.items() <= known.items():
                continue
            known |= told
        elif type(event) is UsageReported and event.cost_usd is None and not event.limits:
            continue
        yield event


def _told(event: FactsLearned) -> dict[str, object]:
    return {fact: value for fact in FACTS if (value := getattr(event, fact)) is not None}
