"""The kept events that `hud profile` runs a hook on, and how its answers differ from those on record."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from hud.agents import discovery
from hud.base import paths, privacy
from hud.base.errors import HudError
from hud.base.redaction import MASK
from hud.base.text import storable
from hud.diagnose import real_events
from hud.diagnose.inventory import ListedHook
from hud.diagnose.real_events import Occasion, SessionEvents
from hud.diagnose.runs import Run
from hud.events import ConfiguredHook
from hud.history import payload_ring
from hud.history.payload_ring import Kept
from hud.history.store import History

_ALWAYS_RECORDED = ("blocked", "told_model")  # every client's transcript shows these effects


class Given(NamedTuple):
    listed: ListedHook
    kept: Kept


class Replayed(NamedTuple):
    listed: ListedHook
    before: Occasion
    run: Run

    @property
    def has_changed(self) -> bool:
        now = self.run.verdict.effect
        if self.before.effect == "unknown":
            return now in _ALWAYS_RECORDED
        return now != self.before.effect

    @property
    def is_unknown(self) -> bool:
        """Whether the record is too thin to tell."""
        return self.before.effect == "unknown" and not self.has_changed

    @property
    def is_redacted(self) -> bool:
        return self.before.kept is not None and MASK in self.before.kept.text


def kept_for(hooks: Sequence[ListedHook], name: str) -> list[Given]:
    """This project's events that these hooks would be given, the latest first. Raises if there is none."""
    found = [Given(listed, kept) for listed in hooks for kept in _given_to(listed)]
    usable = [given for given in found if given.kept.text]
    if usable:
        return sorted(usable, key=lambda given: given.kept.at, reverse=True)
    if found:
        raise HudError(
            f"the events for {name} were withheld as secret, private or too large; use --event FILE"
        )
    if not privacy.settings().payloads:
        raise HudError(
            "no events are kept; press p on the Hooks tab or set `payloads = true` under [history],"
            " then use your agent"
        )
    raise HudError(f"no event for {name} is kept from this project yet; have your agent trigger it once")


def latest_of_each(events: Sequence[Given]) -> list[Given]:
    """`events` are the latest first."""
    latest: list[Given] = []
    for given in events:
        if all(given.listed is not other.listed for other in latest):
            latest.append(given)
    return latest


def on_record(events: Sequence[Given], configured: Sequence[ListedHook]) -> list[Occasion]:
    """What came of each when it happened."""
    present = {_summary(listed).command for listed in configured}
    paired: dict[tuple[str, str], SessionEvents | None] = {}
    occasions = []
    with History() as history:
        for listed, kept in events:
            key = (kept.session, kept.event)
            if key not in paired:
                session = history.session(kept.session)
                paired[key] = SessionEvents(history, session, kept.event) if session else None
            if record := paired[key]:
                command = listed.own_name or record.predecessor(_summary(listed), present)
                occasions.append(record.answer(kept, command))
            else:
                occasions.append(Occasion(kept.at, kept=kept, about=real_events.about(kept)))
    return occasions


def _given_to(listed: ListedHook) -> Iterator[Kept]:
    hook = listed.hook
    summary = _summary(listed)
    entries = payload_ring.entries(project=storable(paths.project_root(listed.directory)), event=hook.event)
    for kept in payload_ring.read(entries):
        if kept.agent == hook.agent and real_events.is_given(summary, kept):
            yield kept


def _summary(listed: ListedHook) -> ConfiguredHook:
    return discovery.summarise(listed.hook, listed.directory)
