"""The `hooks` table, whose shape all clients share: event, then matcher group, then handler."""

import math
from collections.abc import Iterator, Mapping
from types import MappingProxyType
from typing import Any, NamedTuple

from hud.agents import part
from hud.agents.documents import Document, Flaw, line_of

_NOTHING: Mapping[str, Any] = MappingProxyType({})
_GROUP_SHAPE = 'write it as {"matcher": "...", "hooks": [{"type": "command", "command": "..."}]}'


class Hook(NamedTuple):
    agent: str
    event: str
    matcher: str
    handler: Mapping[str, Any]  # as written
    source: str
    scope: str
    position: tuple[int, int] = (0, 0)  # of its group in the event, and its own in the group
    disabled: str = ""  # why the client doesn't run it
    skipped: bool = False  # the cause is a mistake, told of elsewhere
    untrusted: str = ""  # what the user must do before the client runs it
    background: bool = False
    plugin: str = ""
    variables: Mapping[str, str] = _NOTHING  # what its settings or its plugin add to the environment

    @property
    def is_command(self) -> bool:
        return self.text("type") == "command"

    @property
    def command(self) -> str:
        """The command line; for a hook of another type, what it calls."""
        if self.is_command:
            return " ".join([self.handler["command"], *(self.arguments or ())])
        target = self.text("url") or self.text("prompt") or f"{self.text('server')} {self.text('tool')}"
        return f"{self.handler['type']}: {target}"

    @property
    def arguments(self) -> list[str] | None:
        """Set where the client runs the command directly, with no shell."""
        arguments = self.handler.get("args")
        takes_them = part(self.agent, "settings").EXEC_FORM and isinstance(arguments, list)
        return [str(word) for word in self.handler["args"]] if takes_them else None

    @property
    def name(self) -> str:
        return self.text("name") or self.text("statusMessage")

    @property
    def timeout_ms(self) -> float | None:
        timeout = self.handler.get("timeout")
        return timeout * part(self.agent, "rules").TIMEOUT_UNIT_MS if is_number(timeout) else None

    @property
    def line(self) -> int | None:
        return line_of(self.handler)

    def text(self, key: str) -> str:
        value = self.handler.get(key)
        return value if isinstance(value, str) else ""


class Problem(NamedTuple):
    """A file or an entry that the client can't use."""

    path: str
    flaw: Flaw
    effect: str
    event: str = ""  # set for an entry


class Found(NamedTuple):
    hooks: list[Hook]
    problems: list[Problem]
    advice: list[Problem]  # on settings that are valid, but worth a word


def is_number(value: object) -> bool:
    return type(value) in (int, float) and abs(value) < 2**53 and math.isfinite(value)  # type: ignore[arg-type]


def entries(agent: str, document: Document, scope: str, table: object) -> Iterator[Hook | Problem]:
    """Each handler of a `hooks` table, or what is wrong in its place."""
    effect = f"{part(agent, 'rules').TITLE} skips this entry"

    def problem(event: str, near: object, cause: str, fix: str) -> Problem:
        return Problem(document.path, Flaw(cause, fix, line_of(near)), effect, event)

    if not isinstance(table, dict):
        yield problem("hooks", document.content, '"hooks" is not a table', "list the hooks by event in it")
        return
    for event, groups in table.items():
        if not isinstance(groups, list):
            yield problem(event, groups, f"{event} is not a list", "put its matcher groups between [ and ]")
            continue
        for index, group in enumerate(groups):
            if not isinstance(group, dict) or not isinstance(group.get("hooks"), list):
                yield problem(event, group, f'an entry of {event} has no "hooks" list', _GROUP_SHAPE)
            elif not isinstance(matcher := group.get("matcher", ""), str):
                yield problem(event, group, f"a matcher of {event} is not text", 'write it as "Edit|Write"')
            else:
                for place, handler in enumerate(group["hooks"]):
                    if mistake := _handler_mistake(agent, handler):
                        yield problem(event, handler, f"a {event} hook {mistake[0]}", mistake[1])
                    else:
                        yield Hook(agent, event, matcher, handler, document.path, scope, (index, place))


def collect(found: Found, document: Document, items: list[Hook | Problem], refusal: str) -> list[Hook]:
    """Add one file's problems to `found` and return its hooks. `refusal` is what its flaw leads to."""
    if document.flaw:
        flaw = document.flaw._replace(cause=f"the file {document.flaw.cause}")
        found.problems.append(Problem(document.path, flaw, refusal))
    found.problems.extend(item for item in items if isinstance(item, Problem))
    hooks = [item for item in items if isinstance(item, Hook)]
    hooks = [h if h.event in part(h.agent, "rules").EVENTS else skip(h, "unknown event") for h in hooks]
    return [skip(hook, f"the file {document.flaw.cause}") for hook in hooks] if document.flaw else hooks


def void_file(items: list[Hook | Problem], culprits: list[Problem], effect: str) -> list[Hook | Problem]:
    """Where some bad entries cost a file all its hooks."""
    if not culprits:
        return items
    return [
        skip(item, "another entry of its file is invalid")
        if isinstance(item, Hook)
        else item._replace(effect=effect)
        for item in items
    ]


def skip(hook: Hook, why: str) -> Hook:
    return hook._replace(disabled=why, skipped=True)


def disable(hook: Hook, why: str) -> Hook:
    return hook._replace(disabled=hook.disabled or why)


def _handler_mistake(agent: str, handler: object) -> tuple[str, str] | None:
    settings = part(agent, "settings")
    if not isinstance(handler, dict):
        return "is not a table", 'write it as {"type": "command", "command": "..."}'
    if handler.get("type") not in settings.TYPES:
        return 'has no valid "type"', f'set "type" to one of: {", ".join(settings.TYPES)}'
    if handler["type"] == "command" and not isinstance(handler.get("command"), str):
        return 'has no "command" text', 'give it one, such as "command": "./check.sh"'
    if "timeout" in handler and not settings.takes_timeout(handler["timeout"]):
        return "has an invalid timeout", "write a whole number above 0, without quotes"
    return None
