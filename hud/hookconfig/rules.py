"""What must be known of a client to tell which hooks it runs, and what it makes of their replies."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple, Protocol, TypeGuard

from hud.hookconfig.replies import HookVerdict

_LARGEST_NUMBER = 2**53  # that JavaScript holds exactly


class Matched(NamedTuple):
    """What an event's matcher is compared with."""

    field: str  # of the payload; empty where we don't know
    values: tuple[str, ...] = ()  # all that it can hold, where that is a closed list


TOOL_NAME = Matched("tool_name")


class HookRules(Protocol):
    agent: str
    title: str
    has_command_hooks: bool = True  # else it takes a plugin, and these are the rules of hud's

    events: Mapping[str, Matched | None]  # None where the client ignores the matcher
    per_call_events: Sequence[str]  # fire for every call of a tool or the model
    per_chunk_events: Sequence[str]  # fire for every streamed chunk of an answer
    cleanup_events: Sequence[str]  # their hooks delete things, so none is run on a whim

    tools: Sequence[str]  # the most used first
    mcp_prefix: str  # an MCP tool's name is the prefix, its server, the separator and the tool
    mcp_separator: str

    handler_types: Sequence[str]
    has_async: bool  # a handler with "async" is not waited for
    has_exec_form: bool  # a handler with "args" runs with no shell
    timeout_unit_ms: int
    reviews_each_hook: bool = False  # and skips one that has changed since

    def types_run_on(self, event: str) -> Sequence[str]:
        """Those of `handler_types` that work on this event."""
        return self.handler_types

    def takes_timeout(self, value: object) -> bool:
        """Whether a handler may have this as its "timeout"."""

    def timeout_ms(self, written: float) -> float:
        """What a handler's "timeout" means."""
        return written * self.timeout_unit_ms

    def time_limit_ms(self, event: str, configured_ms: float | None) -> float:
        """How long the client lets a hook run."""

    def matches(self, matcher: str, tool_name: str) -> bool:
        """Whether a matcher selects a tool."""

    def selects(self, event: str, matcher: str, value: str) -> bool:
        """Whether a hook runs when the field that its event matches on has this value."""
        return self.events.get(event) is None or self.matches(matcher, value)

    def rules_out(self, condition: str, tool_name: str, command: str, files: Sequence[str]) -> bool:
        """Whether a hook's `if` is sure to keep it from a call, of which the command or files are known."""
        return False

    def matcher_error(self, matcher: str) -> str:
        """Why the client can't compile a matcher, or "" if it can."""

    def runs_both(self, name: str, other_name: str) -> bool:
        """Whether two hooks with one command and these names both run."""

    def logged_name(self, name: str) -> str:
        """What the client's log calls a hook of this name or command."""
        return name

    def condition_for(self, tool_name: str, command_start: str) -> str:
        """The `if` that selects the shell commands which begin so. Empty where the client has none."""
        return ""

    def can_block(self, event: str) -> bool:
        """Whether a hook of this event can refuse anything."""

    def read_reply(
        self, event: str, exit_code: int | None, stdout: str, stderr: str, timed_out: bool = False
    ) -> HookVerdict:
        """What the client makes of one run."""


def is_number(value: object) -> TypeGuard[float]:
    if isinstance(value, bool) or not isinstance(value, int | float):
        return False
    return abs(value) < _LARGEST_NUMBER  # which NaN is not
