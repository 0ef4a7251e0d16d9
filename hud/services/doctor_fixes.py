"""`hud doctor --fix`: gathers the repairs by file, so that they can be shown before any is made."""

import json
import os
import stat
from collections.abc import MutableMapping, Sequence
from typing import Any, NamedTuple

import tomlkit
from tomlkit.exceptions import TOMLKitError

from hud.agents import client
from hud.base.errors import HudError
from hud.diagnose import repairs
from hud.diagnose.inventory import ListedHook, distinct_names
from hud.diagnose.repairs import Repair
from hud.hookconfig.hook_tables import Hook
from hud.install.json_text import JsonText, Place
from hud.install.settings_file import SettingsFile, TextFile


class FileEdit(NamedTuple):
    file: TextFile
    new_text: str
    repairs: list[Repair]


class Plan(NamedTuple):
    edits: list[FileEdit]
    executables: list[str]
    warnings: list[str]

    @property
    def is_empty(self) -> bool:
        return not self.edits and not self.executables

    def apply(self) -> None:
        for edit in self.edits:
            edit.file.write(edit.new_text)
        for path in self.executables:
            mode = stat.S_IMODE(os.stat(path).st_mode)
            readers = mode & (stat.S_IRUSR | stat.S_IRGRP | stat.S_IROTH)
            os.chmod(path, mode | stat.S_IXUSR | readers >> 2)  # whoever may read it may run it


def plan(hooks: Sequence[ListedHook]) -> Plan:
    hooks = [listed for listed in hooks if not listed.hook.borrowed]  # their own client's rules count
    found = [repairs.of(listed) for listed in hooks if _may_be_changed(listed)]
    by_file: dict[str, list[Repair]] = {}
    for repair in found:
        if repair.values:
            by_file.setdefault(os.path.realpath(repair.listed.hook.source), []).append(repair)

    result = Plan([], list(dict.fromkeys(path for each in found for path in each.executables)), [])
    for path, of_file in by_file.items():
        if path.endswith(".md"):
            result.warnings.append(f"{path} is left alone: hud doesn't edit frontmatter")
            continue
        if _is_read_by_several_clients(path, hooks):
            result.warnings.append(f"{path} is left alone: a fix for one of its clients could break another")
            continue
        edit = _toml_edit(of_file) if path.endswith(".toml") else _json_edit(of_file)
        if edit.repairs:
            result.edits.append(edit)
    result.warnings.extend(_reviews_lost(result.edits))
    return result


def _may_be_changed(listed: ListedHook) -> bool:
    """Not an administrator's, an installed plugin's or hud's own."""
    hook = listed.hook
    if hook.disabled or listed.own_name or hook.scope == "managed":
        return False
    return not hook.plugin or listed.is_named_by_path


def _is_read_by_several_clients(path: str, hooks: Sequence[ListedHook]) -> bool:
    return len({each.hook.agent for each in hooks if os.path.realpath(each.hook.source) == path}) > 1


def _json_edit(wanted: Sequence[Repair]) -> FileEdit:
    first = wanted[0].listed.hook
    file = SettingsFile(first.source, client(first.agent).setup.allows_comments)
    made = []
    for repair in wanted:
        if place := _place_in(file.document, repair.listed.hook):
            for key, value in repair.values.items():
                _set_json(file.document, (*place, key), value)
            made.append(repair)
    return FileEdit(file, file.document.text, made)


def _place_in(document: JsonText, hook: Hook) -> Place | None:
    """None where the handler is not written as the client holds it."""
    for table in (("hooks",), ("hooks", "hooks")):  # a plugin's manifest may have the second
        place = (*table, hook.event, hook.position.group, "hooks", hook.position.handler)
        if document.get(place) == hook.handler:
            return place
    return None


def _set_json(document: JsonText, place: Place, value: object) -> None:
    """A list is set item by item, which keeps its layout."""
    if isinstance(value, list):
        for index, item in enumerate(value):
            _set_json(document, (*place, index), item)
    elif document.get(place) != value:
        document.set_source(place, json.dumps(value, ensure_ascii=False))


def _toml_edit(wanted: Sequence[Repair]) -> FileEdit:
    file = TextFile(wanted[0].listed.hook.source)
    try:
        document: Any = tomlkit.parse(file.text)
    except TOMLKitError as error:
        raise HudError(f"{file.path} can't be edited ({error}); make these fixes by hand") from None
    if document.as_string() != file.text:  # the library would move some of its tables
        raise HudError(f"{file.path} can't be edited without changing its layout; make the fixes by hand")
    for repair in wanted:
        hook = repair.listed.hook
        handler: MutableMapping[str, object]
        handler = document["hooks"][hook.event][hook.position.group]["hooks"][hook.position.handler]
        handler.update(repair.values)
    return FileEdit(file, document.as_string(), list(wanted))


def _reviews_lost(edits: Sequence[FileEdit]) -> list[str]:
    warnings = []
    for edit in edits:
        hooks = [repair.listed for repair in edit.repairs]
        rules = hooks[0].hook.rules
        if rules.reviews_each_hook:
            warnings.append(
                f"{rules.title} skips a hook that has changed until it is reviewed again, by each person who"
                f" uses it, and may do so in silence: {distinct_names(hooks)}."
                f" Afterwards, {client(rules.agent).settings.trust_step}"
            )
    return warnings
