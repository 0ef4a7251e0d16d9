"""What an install or an uninstall would make of one settings file. Nothing is written here."""

from collections.abc import Collection
from functools import partial

from hud.agents import discovery
from hud.base import own_hooks
from hud.install import hook_edits, loader_changes, plan, status_line
from hud.install.change import Change
from hud.install.hook_edits import HOOKS, Entry
from hud.install.json_text import TOP, JsonText, Place, dotted
from hud.install.record import FileRecord
from hud.install.settings_file import SettingsFile
from hud.install.targets import Target, parts_in


def installing(target: Target, extras: Collection[str], earlier: FileRecord | None) -> Change:
    """Add capture, checkpoints and `extras`. What an earlier install added stays, brought up to date."""
    if target.is_loader:
        return loader_changes.installing(target, extras)
    file = target.read()
    document = file.document
    present = parts_in(file)
    wanted = present.union(extras)
    origin = target.client.setup.origin(target.scope)
    table = plan.hooks_table(target.agent, wanted, origin)
    file.expect(HOOKS, dict)
    for event in _not_worth_a_review(target, document, wanted - present):
        del table[event]
    event_lists = [(*HOOKS, event) for event in table]
    for place in event_lists:
        file.expect(place, list)

    if earlier and present:
        record = earlier
    else:
        record = FileRecord(target.agent, target.scope, created=not file.exists)
    _remember_blanks(file, [TOP, HOOKS, *event_lists], record)

    hook_edits.add(document, table, partial(_is_reviewed_as_it_is, target))
    _take_out(target, document, _too_new(target, document), record)
    if status_line.NAME in wanted and target.client.status_line:
        _add_status_line(file)
    return Change(target, file, document.text, record, sorted(parts_in(file)))


def needs_repair(target: Target) -> bool:
    """Whether the file has hooks of ours that upset some supported client, or that work in one home only."""
    if target.is_loader:
        return False
    document = target.read().document
    if _too_new(target, document):
        return True
    return any(_should_become_portable(target, entry) for entry in hook_edits.own_entries(document))


def uninstalling(target: Target, only: Collection[str], earlier: FileRecord | None) -> Change:
    """Take out the parts named in `only`, or else everything."""
    if target.is_loader:
        return loader_changes.uninstalling(target, only)
    file = target.read()
    document = file.document
    present = parts_in(file)
    leaving = present.intersection(only) if only else present
    staying = present - leaving
    record = earlier or FileRecord(target.agent, target.scope)
    kept_record = record if staying else None
    if not leaving:
        return Change(target, file, file.text_on_disk, kept_record, sorted(present))

    if status_line.NAME in leaving:
        status_line.remove(document)
    entries = [entry for entry in hook_edits.own_entries(document) if entry.name in leaving]
    placeholders = _take_out(target, document, entries, record)

    text: str | None = document.text
    if _has_no_settings(document.text):
        text = _blank_as_it_was(record)
    return Change(target, file, text, kept_record, sorted(parts_in(file)), placeholders)


def _add_status_line(file: SettingsFile) -> None:
    file.expect(status_line.TABLE, dict)
    if file.document.get(status_line.TABLE) is not None:
        file.expect(status_line.COMMAND, str, required=True)
    status_line.add(file.document)


def _too_new(target: Target, document: JsonText) -> list[Entry]:
    newer_events = target.client.releases.newer_events
    return [entry for entry in hook_edits.own_entries(document) if entry.event in newer_events]


def _should_become_portable(target: Target, entry: Entry) -> bool:
    return not own_hooks.is_portable(entry.command) and not _is_reviewed_as_it_is(target, entry)


def _not_worth_a_review(target: Target, document: JsonText, new_parts: Collection[str]) -> set[str]:
    """Minor events wait until the user has to review the hooks for some other reason."""
    entries = hook_edits.own_entries(document)
    if new_parts or not entries or not all(_is_reviewed_as_it_is(target, entry) for entry in entries):
        return set()
    return set(target.client.setup.minor_events) - {entry.event for entry in entries}


def _is_reviewed_as_it_is(target: Target, entry: Entry) -> bool:
    """A command that works here and that the user has reviewed is not worth another review."""
    if not discovery.is_ours(entry.command):
        return False
    return entry.group in target.client.setup.pinned_groups(target.path, entry.event)


def _take_out(target: Target, document: JsonText, entries: list[Entry], record: FileRecord) -> int:
    """Remove the entries and the lists that held only them. Returns how many empty groups stay behind."""
    if not entries:
        return 0
    pinned_groups = partial(target.client.setup.pinned_groups, target.path)
    placeholders = hook_edits.remove(document, entries, pinned_groups)
    for event in {entry.event for entry in entries}:
        _restore_if_blank(document, (*HOOKS, event), record)
    _restore_if_blank(document, HOOKS, record)
    _restore_if_blank(document, TOP, record)
    return placeholders


def _remember_blanks(file: SettingsFile, places: list[Place], record: FileRecord) -> None:
    """Keep the text of what is empty now, so that an uninstall can give it back byte for byte."""
    if file.exists and _has_no_settings(file.text):
        record.blank_file = file.text
    for place in places:
        if file.document.is_blank(place):
            record.blanks[dotted(place)] = file.document.source(place)


def _restore_if_blank(document: JsonText, place: Place, record: FileRecord) -> None:
    if not document.is_blank(place):
        return
    if original := record.blanks.get(dotted(place)):
        document.set_source(place, original)
    elif place != TOP:
        document.remove(place)


def _blank_as_it_was(record: FileRecord) -> str | None:
    """The text of a file that has no settings left. None if it was we who made the file."""
    if record.created:
        return None
    if record.blank_file is None:
        return "{}\n"
    return record.blank_file


def _has_no_settings(text: str) -> bool:
    return not text.strip("{} \t\r\n")
