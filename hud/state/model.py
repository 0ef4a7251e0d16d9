"""The state of one session.

`Session` stays small however long the session runs. What grows with it (calls, turns, hook runs, responses)
passes through a `Ledger`, and history keeps it in rows.
"""

from typing import Literal

from msgspec import Struct, field

from hud.base.request import ToolKind
from hud.events import (
    CallStatus,
    CheckRan,
    ConfiguredHook,
    GuardDecided,
    HookOutcome,
    HookSource,
    ToolDelivered,
    TurnEnded,
)

Status = Literal["working", "waiting", "idle", "interrupted", "ended"]


class Call(Struct, omit_defaults=True, gc=False):
    id: str
    number: int = 0  # 0 while only the transcript has told of it; such a call is not shown
    turn: int = 0
    name: str = ""
    label: str = ""
    kind: ToolKind = "other"
    summary: str = ""
    detail: str = ""
    files: tuple[str, ...] = ()
    subagent: str = ""  # who made the call; it nests under the call whose `spawned` this is
    role: str = ""  # that subagent's type
    spawned: str = ""
    status: CallStatus = "running"
    certainty: int = 0  # of the status: see calls.py
    started_at: float | None = None
    asked_at: float | None = None
    approved_at: float | None = None
    finished_at: float | None = None  # when the after-tool hooks began
    delivered_at: float | None = None  # when they were done
    ended_at: float | None = None
    ran_from: float | None = None  # when the tool itself began, where the client tells
    duration_ms: float | None = None
    estimated: bool = False  # the duration is a span between hooks, and includes them
    output_chars: int | None = None
    full_chars: int | None = None
    cut: bool = False
    preview: str = ""
    diff: str = ""
    guard: GuardDecided | None = None
    hook_ms: float = 0  # the slowest hook before it plus the slowest after it
    hook_estimated: bool = False
    # The rest is bookkeeping for gaps.py and for pairing events.
    confounded: bool = False  # it ran beside another call
    screened: bool = False
    batch: int = 0
    cleared_at: float | None = None  # when the before-tool hooks were known to be over
    recorded_at: float | None = None  # when the transcript got its result
    key: str = ""
    measured: tuple[tuple[str, str, float | None], ...] = ()  # event, command, ms
    estimates: tuple[tuple[str, int], ...] = ()  # hook key, run number
    settled: bool = False


class Turn(Struct, omit_defaults=True):
    number: int
    started_at: float
    key: str = ""
    prompt: str = ""
    by_machine: bool = False
    ended_at: float | None = None
    outcome: str = ""
    blocked_stops: int = 0
    checkpoint_before: int | None = None
    checkpoint_after: int | None = None


class HookRun(Struct, omit_defaults=True, gc=False):
    number: int
    command: str
    event: str
    at: float  # its end
    turn: int
    sources: tuple[HookSource, ...]  # the first gave the duration
    call: str = ""
    duration_ms: float | None = None
    outcome: HookOutcome = "ok"
    exit_code: int | None = None
    output_chars: int | None = None
    injected_chars: int = 0
    size_estimated: bool = False
    delivered_chars: int | None = None
    cut: bool = False
    voided: bool = False
    error: str = ""

    @property
    def estimated(self) -> bool:
        return self.sources[0] == "gap"

    @property
    def failed(self) -> bool:
        return self.outcome in ("failed", "cannot_start", "timed_out")


class HookTotals(Struct, omit_defaults=True):
    runs: int = 0
    failures: int = 0
    blocks: int = 0
    estimates: int = 0
    max_ms: float | None = None
    total_ms: float = 0
    output_chars: int | None = None  # the most in one run
    injected_chars: int = 0
    delivered_chars: int = 0
    cuts: int = 0
    durations: list[float] = []  # the latest, oldest first


class Hook(Struct, omit_defaults=True):
    """One hook on one event. Ours are listed once, whatever the event."""

    command: str
    event: str
    name: str
    source_file: str = ""
    own: bool = False
    candidates: tuple[str, ...] = ()  # set when a gap could be any of these commands
    recent: list[HookRun] = []  # still open to correction by a later source
    older: HookTotals = field(default_factory=HookTotals)
    injected: str = ""  # the last text that it gave the model
    silent_passes: int = 0  # since its last recorded run
    silent_turn: int = 0


class RunningHook(Struct, omit_defaults=True):
    name: str
    event: str
    since: float
    call: str = ""
    estimated: bool = False


class Check(Struct, omit_defaults=True):
    result: CheckRan
    stale: bool = False


class Response(Struct, omit_defaults=True, gc=False):
    """One point on the context chart. A compaction is one too, with no context."""

    key: str
    at: float
    input: int = 0
    output: int = 0
    context: int | None = None
    compaction: bool = False


class Session(Struct, omit_defaults=True):
    id: str
    agent: str
    started_at: float
    updated_at: float = 0
    pid: int | None = None
    project: str = ""
    branch: str | None = None
    model: str | None = None
    title: str = ""  # the first prompt
    status: Status = "idle"
    status_since: float = 0
    ended: bool = False
    events: int = 0

    turn: Turn | None = None
    reported_end: TurnEnded | None = None  # from the transcript, for a turn that may not have begun yet
    asking: bool = False  # the agent waits on a question that belongs to no call

    calls: int = 0
    open_calls: list[str] = []
    recent_calls: list[str] = []
    unpaired: list[ToolDelivered] = []
    subagents: dict[str, str] = {}  # the running ones, id: role
    failing_call: str = ""
    failing_times: int = 0

    input_tokens: int | None = None
    output_tokens: int | None = None
    counted: tuple[int, int] = (0, 0)  # the last cumulative input and output
    context: int | None = None
    window: int | None = None
    cost_usd: float | None = None
    limits: dict[str, float] = {}
    tasks: dict[str, str] = {}

    configured: tuple[ConfiguredHook, ...] = ()
    folder: str = ""  # where they were looked up
    hooks: dict[str, Hook] = {}
    hook_runs: int = 0
    running_hooks: dict[str, RunningHook] = {}
    stopped_at: float = 0
    blocked_stops: int = 0  # in a row; Gemini begins a new turn after each
    awaited: RunningHook | None = None  # the prompt or stop hooks, until the client goes on
    went_on_by: float | None = None  # the first sign that it has
    tells_going_on: bool = False
    exact_timing: bool = False  # the client's own log is being read
    has_transcript: bool = False

    checks: dict[str, Check] = {}
    checkpoints: list[int] = []
    notices: dict[str, str] = {}
    unread: dict[str, int] = {}
    oversized: list[int] = []  # sizes of the latest


class Ledger:
    """The rows that a batch of events may read or change. A run set to None was withdrawn."""

    def __init__(self) -> None:
        self.calls: dict[str, Call] = {}
        self.responses: dict[str, Response] = {}
        self.turns: dict[int, Turn] = {}
        self.runs: dict[int, HookRun | None] = {}
