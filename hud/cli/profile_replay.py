"""What `hud profile --replay` prints."""

import time
from collections.abc import Sequence

from hud.base import text
from hud.cli.output import print_table
from hud.diagnose import explanations
from hud.diagnose.replays import Replayed
from hud.state.hook_effects import WORDS

_EVENT_WIDTH = 60


def print_changes(replayed: Sequence[Replayed]) -> None:
    changed = [each for each in replayed if each.has_changed]
    events = text.plural(len(replayed), "event")
    if changed:
        print(f"\n{text.plural(len(changed), 'decision')} changed, of {events}:")
        print_table(("When", "Event", "Before", "Now"), map(_cells, changed))
    else:
        print(f"\nNo decision changed, of {events}.")
    for remark in _remarks(replayed, changed):
        print(text.one_line(remark))


def as_json(replayed: Sequence[Replayed]) -> dict[str, object]:
    return {
        "changed": sum(1 for each in replayed if each.has_changed),
        "events": [_event_as_json(each) for each in replayed],
    }


def _cells(replayed: Replayed) -> list[str]:
    before = replayed.before
    was = "went ahead" if before.effect == "unknown" else WORDS[before.effect]
    return [
        time.strftime("%b %d %H:%M:%S", time.localtime(before.at)),
        text.cut_middle(text.one_line(before.about or replayed.listed.hook.event), _EVENT_WIDTH),
        was if before.certain else f"{was}?",
        WORDS[replayed.run.verdict.effect],
    ]


def _remarks(replayed: Sequence[Replayed], changed: Sequence[Replayed]) -> list[str]:
    remarks = []
    if any(not each.before.certain for each in changed):
        remarks.append("? marks what may have been another hook's doing.")
    if redacted := [each for each in changed if each.is_redacted]:
        remarks.append(f"{len(redacted):,} of these had a secret masked, which alone may change the answer.")
    if unknown := [each for each in replayed if each.is_unknown]:
        remarks.append(
            f"Of {len(unknown):,}, the record shows only that it neither blocked nor told the model."
        )
    for each in replayed:
        if each.run.verdict.ignored:
            remarks.append(f"warning: {each.listed.name} {explanations.ignored(each.listed, each.run)}")
        elif each.run.failed:
            remarks.append(f"error: {each.listed.name} {explanations.failure(each.listed, each.run)}")
    return list(dict.fromkeys(remarks))


def _event_as_json(replayed: Replayed) -> dict[str, object]:
    listed, before, run = replayed
    return {
        "agent": listed.hook.agent,
        "name": listed.name,
        "event": listed.hook.event,
        "at": before.at,
        "about": before.about,
        "before": before.effect,
        "certain": before.certain,
        "now": run.verdict.effect,
        "changed": replayed.has_changed,
        "redacted": replayed.is_redacted,
        "error": explanations.failure(listed, run) if run.failed else None,
    }
