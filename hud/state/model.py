"""The state of one session.

`Session` stays small however long the session runs. What grows with it (calls, turns, actors, hook runs,
responses) passes through `RowChanges`, and history keeps it in rows.
"""

from typing import Literal

from msgspec import Struct, field

from hud.base.request import ToolKind
from hud.events import (
    ActorKind,
    CallStatus,
    CheckRan,
    ConfiguredHook,
    GuardDecided,
    PermissionAsked,
    TokenKinds,
    TurnEnded,
    WantKind,
)
from hud.state.attribution.model import Attribution, CallTiming, Hook, RunningHook

Status = Literal["working", "waiting", "idle", "interrupted", "ended"]
# What the status doesn't say: the first two go with "working", the others with "idle".
Phase = Literal["", "compacting", "stop_hooks", "unseen", "api_error"]
# Of a context. The start-up is what the first request held: system prompt, tools and instructions.
Part = Literal["startup", "hooks", "results", "conversation"]
PARTS: tuple[Part, ...] = ("startup", "hooks", "results", "conversation")


class Composition(Struct, omit_defaults=True):
    """What a context consists of."""

    tokens: dict[Part, int] = {}
    estimated: list[Part] = []
    hook_chars: int = 0  # of which the hooks' part was made

    @property
    def total(self) -> int:
        return sum(self.tokens.values())

    def copy(self) -> "Composition":
        return Composition(dict(self.tokens), list(self.estimated), self.hook_chars)

    def mark(self, part: Part) -> None:
        if part not in self.estimated:
            self.estimated.append(part)


class Addition(Struct, array_like=True):
    """Something that has happened to a context, and that no request has measured yet."""

    kind: Literal["result", "indirect", "hook", "message", "compaction"]
    at: float
    chars: int = 0
    call: str = ""  # empty for a result that is no listed call's
    key: str = ""  # the transcript's id for the result


class Chain(Struct, omit_defaults=True):
    """One actor's latest request, and what has been added to its context since."""

    steps: int = 0
    key: str = ""
    at: float = 0  # when its response began
    sent_at: float = 0  # at the earliest
    model: str | None = None
    output: int = 0
    is_whole: bool = False  # that output is just what the response added to the context
    composition: Composition = field(default_factory=Composition)
    additions: list[Addition] = []


class Step(Struct, omit_defaults=True):
    """A request's place in its actor's chain."""

    number: int
    sent_at: float
    composition: Composition
    afresh: bool = False  # nothing but the start-up is left of the context before
    added: dict[Part, int] = {}  # of results and hooks' text, the tokens that it was the first to read
    results: dict[str, int] = {}  # those tokens, by call


class Call(Struct, omit_defaults=True):
    id: str
    number: int = 0  # 0 until it is known to have begun; such a call is not listed
    turn: int = 0
    name: str = ""
    label: str = ""
    kind: ToolKind = "other"
    summary: str = ""
    description: str = ""
    detail: str = ""
    files: tuple[str, ...] = ()
    secret: bool = False  # nothing of its result may be kept
    subagent: str = ""  # who made the call; it nests under the call whose `spawned` this is
    role: str = ""  # that subagent's type
    spawned: str = ""
    task: str = ""  # the actor that works on after its result; the call runs for as long as that does
    key: str = ""  # the transcript's id for it, where the hooks have none
    hooked: bool = False  # `started_at` is from a before-tool hook, and not from the transcript
    status: CallStatus = "running"
    certainty: int = 0  # of the status: see calls.py
    started_at: float | None = None
    asked_at: float | None = None
    asked_for: WantKind = "permission"
    question: str = ""  # where the summary doesn't say what was asked
    approved_at: float | None = None
    answered_at: float | None = None  # where the client tells when, but not whether it was a yes
    finished_at: float | None = None  # when the after-tool hooks began
    delivered_at: float | None = None  # when they were done
    ended_at: float | None = None
    ran_from: float | None = None  # when the tool itself began, where the client tells
    duration_ms: float | None = None
    estimated: bool = False  # the duration is a span between two events, and includes the hooks
    timed: bool = False  # it ran in the background, and the client has told for how long
    exit_code: int | None = None  # of a background command
    output_chars: int | None = None
    full_chars: int | None = None
    tokens: int | None = None  # of its result, once a request has read that: see sizes.py
    tokens_exact: bool = False
    cut: bool = False
    preview: str = ""
    diff: str = ""
    added: int | None = None
    removed: int | None = None
    verdict: str = ""
    guard: GuardDecided | None = None
    hook_ms: float = 0  # the slowest hook before it plus the slowest after it
    hook_estimated: bool = False
    timing: CallTiming = field(default_factory=CallTiming)


class Actor(Struct, omit_defaults=True):
    """A subagent, a background command, or another agent that one of them or the main agent started."""

    id: str
    number: int = 0  # 0 until it is known to have begun; such an actor is not listed
    kind: ActorKind = "subagent"
    turn: int = 0
    call: str = ""  # the one that launched it
    parent: str = ""  # the subagent that made that call
    role: str = ""  # a subagent's type, or an agent's client
    title: str = ""
    background: bool = False
    status: CallStatus = "running"
    certainty: int = 0  # of the status: see calls.py
    started_at: float | None = None
    resumed_at: float = 0  # a subagent may go on after it has stopped
    ended_at: float | None = None
    estimated: bool = False  # it may have ended some time before that
    exit_code: int | None = None
    calls: int = 0
    latest_call: str = ""
    context: int | None = None
    chain: Chain = field(default_factory=Chain)
    reply: str = ""
    named: bool = False  # a transcript of its own has been found, where hooks don't name it
    cut_short: bool = False  # the user stopped the wait for it, which is its outcome unless another is told
    same_as: str = ""  # set where this is only the transcript's id for that actor


class Want(Struct, omit_defaults=True):
    """What the client waits for its user to do."""

    kind: WantKind
    text: str
    since: float
    call: str = ""
    subagent: str = ""


class Repeats(Struct, omit_defaults=True):
    """One actor's calls since it last did or learned something new."""

    counts: dict[str, int] = {}  # by a digest of the call and its result
    call: str = ""  # the latest, in words
    times: int = 0  # that it has had this result


class Turn(Struct, omit_defaults=True):
    """What follows from one prompt by a person. The client's own prompts take it up again."""

    number: int
    started_at: float
    key: str = ""
    prompt: str = ""
    by_machine: bool = False
    hooked: bool = False  # a hook has told of it, and not the transcript alone
    ended_at: float | None = None
    outcome: str = ""
    blocked_stops: int = 0
    checkpoint_before: int | None = None
    checkpoint_after: int | None = None
    reply: str = ""
    error: str = ""  # the client's reason, if that is its outcome
    resumed_at: float = 0  # when the client last took it up again
    resumed_key: str = ""  # the client's id for that prompt
    worked_until: float = 0  # the end of its subagents, which may outlive it
    hooks_until: float = 0  # the end of its Stop hooks
    held_until: float = 0  # when its prompt went to the model, where the client tells
    paused: float = 0  # seconds between its start and its end in which nobody worked on it

    @property
    def is_open(self) -> bool:
        return self.ended_at is None

    @property
    def latest_key(self) -> str:
        return self.resumed_key or self.key


class Check(Struct, omit_defaults=True):
    result: CheckRan
    stale: bool = False


class Response(Struct, omit_defaults=True, gc=False):
    """One request to a model, and a point on the context chart. A compaction is one too, with no context."""

    key: str
    at: float
    input: int = 0
    output: int = 0
    context: int | None = None
    compaction: bool = False
    model: str | None = None
    subagent: str = ""
    kinds: TokenKinds | None = None
    partial: bool = False
    fast: bool = False
    searches: int = 0
    step: Step | None = None  # None for a consultation in passing


class Sources(Struct, omit_defaults=True):
    """How far the hooks and the transcript have each got in telling the session."""

    heard_until: float = 0  # the time of the hooks' latest news of a turn or a call
    recorded_until: float = 0  # and the transcript's
    status_told_at: float = 0  # the client's own latest word on its status
    told_busy: bool = False  # whether that word was "busy"
    heard_turn: int = 0
    recorded_turn: int = 0
    hooks_lag: bool = False  # they are telling of a turn that the transcript has left behind
    heard_from_start: bool = False  # else the transcript holds turns that no hook will tell of
    records_model: bool = False  # a response of the main agent has named its model
    reported_end: TurnEnded | None = None  # from the transcript, for a turn that may not have begun yet
    queued_calls: list[str] = []  # requested in this turn, and not yet begun
    unrecorded_calls: list[str] = []  # without ids, and known from hooks alone
    announced_calls: list[str] = []  # without ids, requested, and yet to be begun by a hook
    retry_at: float = 0  # when the client last announced a prompt of its own
    unheard_calls: list[str] = []  # without ids, and known from the transcript alone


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
    phase: Phase = ""
    wants: Want | None = None  # the oldest, if there are several
    mode: str | None = None
    name: str | None = None
    parent: str | None = None
    active_at: float = 0  # the latest sign that an agent is at work
    ended: bool = False
    events: int = 0
    sources: Sources = field(default_factory=Sources)

    turn: Turn | None = None  # the one that the main agent works on, or last did
    turns: int = 0
    seen_at: float = 0
    compacting_since: float | None = None
    question: PermissionAsked | None = None  # one that the agent waits on, and that belongs to no known call
    dialog: Want | None = None  # the client's own word that it waits, for when nothing else tells of it
    stopped_at: float = 0
    blocked_stops: int = 0  # in a row; some clients begin a new turn after each

    calls: int = 0
    open_calls: list[str] = []
    recent_calls: list[str] = []
    actors: int = 0
    running: dict[str, Actor] = {}  # by id, oldest first
    repeats: dict[str, Repeats] = {}  # by subagent
    failing_call: str = ""
    failing_times: int = 0

    input_tokens: int | None = None
    output_tokens: int | None = None
    counted_input: int = 0  # the last totals of a client that counts cumulatively
    counted_output: int = 0
    context: int | None = None
    window: int | None = None
    limit: int | None = None  # as it was told: context.py has the one in force
    compacts_at: int | None = None
    compacted_at: float = 0
    context_at: float = 0  # when that size was true
    chain: Chain = field(default_factory=Chain)  # the main agent's
    cache_lifetime: float | None = None  # seconds, by its latest write
    cost_usd: float | None = None
    cost_at: float = 0  # when it was reported
    cost_live_in: int | None = None  # the client's process, if its status line keeps telling the cost
    requested_at: float = 0  # the time of the latest response, by any actor
    limits: dict[str, float] = {}
    resets_at: dict[str, float] = {}
    limits_at: float = 0
    tasks: dict[str, str] = {}
    task_titles: dict[str, str] = {}

    attribution: Attribution = field(default_factory=Attribution)

    checks: dict[str, Check] = {}
    checkpoints: list[int] = []
    notices: dict[str, str] = {}
    unread: dict[str, int] = {}
    oversized: list[int] = []  # sizes of the latest

    @property
    def turn_number(self) -> int:
        return self.turn.number if self.turn else 0

    @property
    def hooks(self) -> dict[str, Hook]:
        return self.attribution.hooks

    @property
    def configured(self) -> tuple[ConfiguredHook, ...]:
        return self.attribution.configured

    @property
    def running_hooks(self) -> dict[str, RunningHook]:
        return self.attribution.running
