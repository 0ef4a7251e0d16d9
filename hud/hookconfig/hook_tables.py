"""The `hooks` table, whose shape all clients share: event, then matcher group, then handler."""

from collections.abc import Container, Iterator, Mapping
from types import MappingProxyType
from typing import Any, NamedTuple

from hud.hookconfig.documents import Document, Flaw, line_of
from hud.hookconfig.rules import HookRules, is_number

HooksTable = dict[str, list[dict[str, Any]]]

NO_HOOKS_LIST = 'has no "hooks" list'
PROJECT_SCOPES = ("project", "local")

_NOTHING: Mapping[str, Any] = MappingProxyType({})
_GROUP_SHAPE = 'write it as {"matcher": "...", "hooks": [{"type": "command", "command": "..."}]}'


class Position(NamedTuple):
    group: int  # in its event
    handler: int  # in its group


class Hook(NamedTuple):
    rules: HookRules  # of its client
    event: str
    matcher: str
    handler: Mapping[str, Any]  # as written
    source: str
    scope: str
    position: Position = Position(0, 0)
    disabled: str = ""  # why the client doesn't run it
    skipped: bool = False  # the cause is a mistake, told of elsewhere
    untrusted: str = ""  # what the user must do before the client runs it
    background: bool = False
    plugin: str = ""
    variables: Mapping[str, str] = _NOTHING  # what its settings or its plugin add to the environment
    condition: str = ""  # its `if`, where the client heeds one
    skill: str = ""  # whose frontmatter declares it
    subagent: str = ""  # the same for an agent's definition
    place: int | None = None  # the number by which the client's log knows it
    borrowed: bool = False  # it was written for Claude Code, and this client runs it too

    @property
    def agent(self) -> str:
        return self.rules.agent

    @property
    def belongs_to_project(self) -> bool:
        return self.scope in PROJECT_SCOPES

    @property
    def is_turned_off(self) -> bool:
        """By a setting, and not by a mistake."""
        return bool(self.disabled) and not self.skipped

    @property
    def awaits_trust(self) -> bool:
        return bool(self.untrusted) and not self.disabled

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
        if self.rules.has_exec_form and isinstance(arguments, list):
            return [str(word) for word in arguments]
        return None

    @property
    def name(self) -> str:
        return self.text("name") or self.text("statusMessage")

    @property
    def timeout_ms(self) -> float | None:
        timeout = self.handler.get("timeout")
        if is_number(timeout):
            return self.rules.timeout_ms(timeout)
        return None

    @property
    def line(self) -> int | None:
        return line_of(self.handler)

    def text(self, key: str) -> str:
        value = self.handler.get(key)
        return value if isinstance(value, str) else ""

    def flag(self, key: str) -> bool:
        return self.handler.get(key) is True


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


Entry = Hook | Problem


def only_events(table: object, other_keys: Container[str]) -> object:
    """A `hooks` table without the settings that a client keeps in it."""
    if not isinstance(table, dict):
        return table
    return {event: groups for event, groups in table.items() if event not in other_keys}


def entries(rules: HookRules, document: Document, scope: str, table: object) -> Iterator[Entry]:
    """Each handler of a `hooks` table, or what is wrong in its place."""
    return _TableReader(rules, document, scope).entries(table)


def collect(found: Found, document: Document, items: list[Entry], refusal: str) -> list[Hook]:
    """Add one file's problems to `found` and return its hooks. `refusal` is what its flaw leads to."""
    hooks = [item for item in items if isinstance(item, Hook)]
    if document.flaw:
        flaw = document.flaw._replace(cause=f"the file {document.flaw.cause}")
        found.problems.append(Problem(document.path, flaw, refusal))
        hooks = [_skip(hook, flaw.cause) for hook in hooks]
    else:
        hooks = [_skip_if_unknown(hook) for hook in hooks]
    found.problems.extend(problems_in(items))
    return hooks


def problems_in(items: list[Entry]) -> list[Problem]:
    return [item for item in items if isinstance(item, Problem)]


def void_file(items: list[Entry], effect: str) -> list[Entry]:
    """For a file that one bad entry costs all its hooks."""
    voided: list[Entry] = []
    for item in items:
        if isinstance(item, Hook):
            voided.append(_skip(item, "another entry of its file is invalid"))
        else:
            voided.append(item._replace(effect=effect))
    return voided


def disable(hook: Hook, why: str) -> Hook:
    """An earlier cause stays, and an empty one changes nothing."""
    return hook._replace(disabled=hook.disabled or why)


def _skip(hook: Hook, why: str) -> Hook:
    return hook._replace(disabled=why, skipped=True)


def _skip_if_unknown(hook: Hook) -> Hook:
    if hook.event in hook.rules.events:
        return hook
    return _skip(hook, "unknown event")


class _TableReader(NamedTuple):
    rules: HookRules
    document: Document
    scope: str

    def entries(self, table: object) -> Iterator[Entry]:
        if not isinstance(table, dict):
            flaw = Flaw('"hooks" is not a table', "list the hooks by event in it")
            yield self._problem("hooks", self.document.content, flaw)
            return
        for event, groups in table.items():
            if not isinstance(groups, list):
                flaw = Flaw(f"{event} is not a list", "put its matcher groups between [ and ]")
                yield self._problem(event, groups, flaw)
                continue
            for index, group in enumerate(groups):
                yield from self._group_entries(event, index, group)

    def _group_entries(self, event: str, index: int, group: object) -> Iterator[Entry]:
        if not isinstance(group, dict) or not isinstance(group.get("hooks"), list):
            yield self._problem(event, group, Flaw(f"an entry of {event} {NO_HOOKS_LIST}", _GROUP_SHAPE))
            return
        matcher = group.get("matcher", "")
        if not isinstance(matcher, str):
            flaw = Flaw(f"a matcher of {event} is not text", 'write it as "Edit|Write"')
            yield self._problem(event, group, flaw)
            return
        for place, handler in enumerate(group["hooks"]):
            if mistake := self._handler_flaw(handler):
                yield self._problem(event, handler, Flaw(f"a {event} hook {mistake.cause}", mistake.fix))
            else:
                position = Position(index, place)
                yield Hook(self.rules, event, matcher, handler, self.document.path, self.scope, position)

    def _handler_flaw(self, handler: object) -> Flaw | None:
        types = self.rules.handler_types
        if not isinstance(handler, dict):
            return Flaw("is not a table", 'write it as {"type": "command", "command": "..."}')
        if handler.get("type") not in types:
            return Flaw('has no valid "type"', f'set "type" to one of: {", ".join(types)}')
        if handler["type"] == "command" and not isinstance(handler.get("command"), str):
            return Flaw('has no "command" text', 'give it one, such as "command": "./check.sh"')
        if "timeout" in handler and not self.rules.takes_timeout(handler["timeout"]):
            return Flaw("has an invalid timeout", "write a whole number above 0, without quotes")
        return None

    def _problem(self, event: str, near: object, flaw: Flaw) -> Problem:
        effect = f"{self.rules.title} skips this entry"
        return Problem(self.document.path, flaw._replace(line=line_of(near)), effect, event)
