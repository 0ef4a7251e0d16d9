"""What an install or an uninstall would make of one settings file. Nothing is written here."""

from collections.abc import Collection
from functools import partial
from typing import NamedTuple

from hud.install import hook_edits, plan, status_line
from hud.install.json_text import JsonText, Place
from hud.install.ledger import Record
from hud.install.settings_file import SettingsFile
from hud.install.targets import Target, contents

# A project's file is shared, so it names nobody's home: each teammate's own copy runs, or nothing does.
_EACH_USERS_FOLDER = '"${XDG_DATA_HOME:-$HOME/.local/share}/hud/hooks"'


class Change(NamedTuple):
    target: Target
    file: SettingsFile
    text: str | None  # None: no file
    record: Record | None  # None: nothing of hud's is left
    placeholders: int = 0

    @property
    def is_needed(self) -> bool:
        return self.text != (self.file.text if self.file.exists else None)


def installing(target: Target, extras: Collection[str], earlier: Record | None) -> Change:
    """Add capture, checkpoints and `extras`. What an earlier install added stays, brought up to date."""
    file = target.read()
    document, present = file.document, contents(file)
    wanted = present.union(extras)
    if target.scope == "project":
        table = plan.hooks_table(target.agent, wanted, "project", _EACH_USERS_FOLDER)
    else:
        table = plan.hooks_table(target.agent, wanted)
    file.expect(("hooks",), dict)
    for event in table:
        file.expect(("hooks", event), list)

    record = earlier if earlier and present else Record(target.agent, target.scope, created=not file.exists)
    if file.exists and _has_no_settings(file.text):
        record.blank_file = file.text
    for place in ((), ("hooks",), *(("hooks", event) for event in table)):
        if document.is_blank(place):
            record.blanks[_name(place)] = document.source(place)

    hook_edits.add(document, table)
    if status_line.NAME in wanted and target.setup.HAS_STATUS_LINE:
        file.expect((status_line.KEY,), dict)
        if document.get((status_line.KEY,)) is not None:
            file.expect(status_line.COMMAND, str, required=True)
        status_line.add(document)
    return Change(target, file, document.text, record)


def uninstalling(target: Target, only: Collection[str], earlier: Record | None) -> Change:
    """Take out the parts named in `only`, or else everything."""
    file = target.read()
    document, present = file.document, contents(file)
    record = earlier or Record(target.agent, target.scope)
    names = present.intersection(only) if only else present
    if not names:
        return Change(target, file, file.text if file.exists else None, record if present else None)

    events = {entry.event for entry in hook_edits.own_entries(document) if entry.name in names}
    placeholders = hook_edits.remove(document, names, partial(target.setup.pinned_groups, target.path))
    if status_line.NAME in names:
        status_line.remove(document)
    if events:
        for place in (*(("hooks", event) for event in events), ("hooks",), ()):
            _restore_if_blank(document, place, record)

    text: str | None = document.text
    if _has_no_settings(document.text):
        text = None if record.created else "{}\n" if record.blank_file is None else record.blank_file
    return Change(target, file, text, record if present - names else None, placeholders)


def _restore_if_blank(document: JsonText, place: Place, record: Record) -> None:
    if not document.is_blank(place):
        return
    if original := record.blanks.get(_name(place)):
        document.set_source(place, original)
    elif place:
        document.remove(place)


def _has_no_settings(text: str) -> bool:
    return not text.strip("{} \t\r\n")


def _name(place: Place) -> str:
    return ".".join(map(str, place))
