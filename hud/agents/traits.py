"""What a client does and doesn't report, as the reducer must know it."""

from typing import NamedTuple

from hud.events import CallStatus


class Traits(NamedTuple):
    gap_floor_ms: float  # the least gap between our own events that may be put down to a hook
    records_failures: bool  # a hook that left no record in the transcript ran well
    reports_delivery: bool  # it tells when the after-tool hooks are done
    asks_at_once: bool  # a permission request follows straight on the before-tool hooks
    logs_together: bool  # its log lists an event's hooks when all are done, in order, by their first word
    tags_subagents: bool
    resumes_turn: bool  # a blocked stop carries the turn on, with no new prompt event
    unanswered: CallStatus  # what it means when a turn ends well and a call had no result
    timing_gap: str  # said while only the default sources are at hand
    polling_tools: tuple[str, ...] = ()  # they wait for other work, so repeating one is no sign of a loop
    skill_tool: str = ""  # by which the agent calls on a skill
    reviewed_modes: tuple[str, ...] = ()  # in these a model answers requests for permission, and no person
    call_variable: str = ""  # tells a command which call it is, so that the process table can tell of it
    command_mark: str = ""  # else a pattern in the arguments of the shell that runs a call, and of no hook's
    waiting_title: str = ""  # is in its terminal's title while it waits for its user
    busy_title: str = ""  # a pattern for the start of that title while it works
    provider: str = ""  # whose API it speaks, as OpenTelemetry names them
    counts_late: bool = False  # it may record a response's tokens only after the results of its calls
    cache_expires: bool = False  # its cache lasts as long as a write says, and no longer
    hooks_in_turn: bool = False  # the hooks of one event run one after another
    silent_program: str = ""  # the one that runs its hooks, if it runs none before the first prompt
    asks_first: bool = False  # for a permission, so that a call which has begun has got it
    has_limit_settings: bool = False  # `Client.configured_limit` is worth asking
