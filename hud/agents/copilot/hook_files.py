"""One `hooks` table as Copilot CLI reads it. It takes its own flat entries, and Claude Code's groups too."""

from collections.abc import Iterator
from typing import Any

from hud.agents.copilot.rules import CAMEL_CASE_EVENTS, CamelCaseRules, CopilotRules
from hud.hookconfig import hook_tables
from hud.hookconfig.documents import Document, Flaw, line_of, placed, table
from hud.hookconfig.hook_tables import Entry, Hook, Problem

RULES = CopilotRules()
_CAMEL_CASE_RULES = CamelCaseRules()
_SKIPS = "Copilot CLI skips this entry"


def entries(document: Document, scope: str, hooks: object) -> Iterator[Entry]:
    if not isinstance(hooks, dict):
        yield from hook_tables.entries(RULES, document, scope, hooks)
        return
    for written, items in hooks.items():
        rules = _CAMEL_CASE_RULES if written in CAMEL_CASE_EVENTS else RULES
        event = CAMEL_CASE_EVENTS.get(written, written)
        groups = list(map(_as_group, items)) if isinstance(items, list) else items
        for entry in hook_tables.entries(rules, document, scope, {event: groups}):
            if isinstance(entry, Hook):
                yield _checked(entry, groups[entry.position.group])
            else:
                yield entry


def _as_group(item: object) -> object:
    if not isinstance(item, dict):
        return item
    handlers = item.get("hooks", [item])
    if isinstance(handlers, list):
        handlers = [_as_handler(each) for each in handlers if not _is_for_windows(each)]
    return _in_place_of(item, {**item, "hooks": handlers})


def _as_handler(handler: object) -> object:
    if not isinstance(handler, dict):
        return handler
    fields = {"type": "command", **handler}
    if "bash" in handler:
        fields["command"] = handler["bash"]
    if "timeoutSec" in handler:
        fields["timeout"] = handler["timeoutSec"]
    return _in_place_of(handler, fields)


def _is_for_windows(handler: object) -> bool:
    return table(handler).keys() & {"powershell", "bash", "command"} == {"powershell"}


def _in_place_of(original: object, fields: dict[str, Any]) -> dict[str, Any]:
    line = line_of(original)
    return fields if line is None else placed(fields, line)


def _checked(hook: Hook, group: object) -> Entry:
    if cause := _refusal(hook, table(group).get("matcher")):
        return Problem(hook.source, cause._replace(line=hook.line), _SKIPS, hook.event)
    variables = {name: str(value) for name, value in table(hook.handler, "env").items()}
    return hook._replace(variables=variables)


def _refusal(hook: Hook, matcher: object) -> Flaw | None:
    if hook.event not in RULES.events:
        return None
    is_matched = RULES.events[hook.event] is not None
    if is_matched and matcher == "":
        return Flaw(f"a matcher of {hook.event} is empty", 'remove "matcher", which means the same')
    if is_matched and matcher == "*" and hook.rules is _CAMEL_CASE_RULES:
        return Flaw('the matcher "*" is no regular expression', 'write ".*"')
    if hook.text("type") not in RULES.types_run_on(hook.event):
        return Flaw(f"a {hook.event} hook is of the type {hook.text('type')}", "make it a command")
    return None
