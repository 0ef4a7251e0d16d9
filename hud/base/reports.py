"""The events that hud's own hooks and the HUD report, as the plain dictionaries that go into the spool.

Each mirrors the Struct of its name in hud/events.py, which a hook can't afford to load. Import this module
only under TYPE_CHECKING, so that a hook pays nothing for it either.
"""

from typing import Literal, NotRequired, TypedDict

HookOutcome = Literal["ok", "blocked", "failed"]
CheckStatus = Literal["running", "passed", "failed", "timed_out", "crashed", "skipped"]


class FactsLearned(TypedDict):
    type: Literal["FactsLearned"]
    window: NotRequired[int | None]
    limit: NotRequired[int]
    compacts_at: NotRequired[int]
    parent: NotRequired[str]


class AgentStarted(TypedDict):
    type: Literal["AgentStarted"]
    id: str
    agent: str


class ReplySeen(TypedDict):
    type: Literal["ReplySeen"]


class UsageReported(TypedDict):
    type: Literal["UsageReported"]
    cost_usd: float | None
    limits: dict[str, float]
    resets_at: dict[str, float]
    live: bool


class HookStarted(TypedDict):
    type: Literal["HookStarted"]
    command: str
    event: str
    call: str


class HookRan(TypedDict):
    type: Literal["HookRan"]
    command: str
    event: str
    call: str
    source: Literal["self"]
    duration_ms: float
    outcome: HookOutcome
    effect: Literal["asked", "nothing"]  # besides what the outcome says
    exit_code: int
    output_chars: int
    injected_chars: int
    injected: str
    error: str


class GuardDecided(TypedDict):
    type: Literal["GuardDecided"]
    decision: Literal["deny", "ask"]
    rule: str
    reason: str
    call: str


class CheckpointTaken(TypedDict):
    type: Literal["CheckpointTaken"]
    id: int
    moment: str
    new: bool
    late: bool


class CheckRan(TypedDict):
    type: Literal["CheckRan"]
    check: str
    hook: str
    status: CheckStatus
    tool: NotRequired[str]
    files: NotRequired[tuple[str, ...]]
    findings: NotRequired[str]
    count: NotRequired[int]
    duration_ms: NotRequired[float | None]


class Noticed(TypedDict):
    type: Literal["Noticed"]
    kind: str
    text: str


Reported = (
    FactsLearned
    | AgentStarted
    | ReplySeen
    | UsageReported
    | HookStarted
    | HookRan
    | GuardDecided
    | CheckpointTaken
    | CheckRan
    | Noticed
)
