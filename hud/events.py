"""The agent-neutral events. History stores them, so fields may be added but never renamed or removed.

Times are seconds since the epoch; None is "unknown". Text is redacted and cut to size before it gets here.
"""

from typing import Literal

import msgspec

from hud.base.request import ToolKind

CallStatus = Literal["running", "ok", "failed", "denied", "interrupted", "unknown"]
HookOutcome = Literal["ok", "blocked", "failed", "cannot_start", "timed_out", "unknown"]
HookEffect = Literal[
    "blocked",
    "asked",
    "allowed",
    "changed_input",
    "changed_output",
    "told_model",
    "told_user",
    "ignored",
    "failed",
    "nothing",
    "unknown",
]
HookSource = Literal["self", "log", "transcript", "process", "gap"]
ActorKind = Literal["subagent", "command", "agent"]  # an agent is another client, with a session of its own
WantKind = Literal["permission", "question", "plan", "input"]  # input is any other form or dialog
CheckStatus = Literal["running", "passed", "failed", "timed_out", "crashed", "skipped"]

# In place of a preview.
FROM_SECRET_FILE = "(not kept: it comes from a secret file)"
MAY_BE_SECRET = "(not kept: the command may print a secret)"
WITHHELD = (FROM_SECRET_FILE, MAY_BE_SECRET)

# The key of a prompt that the client is about to write, and that its hook will not tell from a person's.
RETRY = "retry"


class Event(msgspec.Struct, tag=True, kw_only=True, omit_defaults=True, gc=False):
    at: float


class FactsLearned(Event):
    """Where and on what the session runs. Only what is news is set."""

    agent: str | None = None
    pid: int | None = None
    project: str | None = None
    branch: str | None = None
    model: str | None = None
    window: int | None = None
    limit: int | None = None  # the size within which the client keeps the context; 0: no longer known
    compacts_at: int | None = None  # where it keeps some room below that limit; 0: no longer known
    mode: str | None = None  # the permission mode, in the client's word
    parent: str | None = None  # the session whose agent started this one
    name: str | None = None  # what the client or its user calls the session


class SessionStarted(Event):
    source: str = ""


class SessionEnded(Event):
    reason: str = ""


class PromptSubmitted(Event):
    text: str = ""
    key: str = ""  # the client's id for the turn
    by_machine: bool = False  # the client wrote it, so it begins no turn
    from_transcript: bool = False
    reports: str = ""  # the actor whose work such a prompt tells of
    unhooked: bool = False  # no hook will tell of this one
    may_continue: bool = False  # it begins no turn if one is under way, or if the latest has its key


class TurnEnded(Event):
    outcome: Literal["done", "error", "interrupted", "refused"] = "done"
    message: str = ""
    key: str = ""
    continuing: bool = False  # a hook blocked the stop before this one
    from_transcript: bool = False  # then it may be news of another turn
    tentative: bool = False  # the turn may go on, so this counts only where no hook tells of the turn
    reply: str = ""  # the agent's last words


class ReplySeen(Event):
    """The user has looked at the session."""


class PermissionAsked(Event):
    """The client waits for its user, for a permission or for anything else."""

    name: str = ""  # of the tool, if a call waits
    summary: str = ""  # of that call
    kind: WantKind = "permission"
    text: str = ""  # what it wants, where the summary doesn't say
    call: str = ""
    subagent: str = ""
    after_turn: bool = False  # it stays open when the turn ends, until the next prompt
    meanwhile: bool = False  # the agent goes on with other work until it has the answer
    from_transcript: bool = False


class WaitEnded(Event):
    """The user has answered what that actor asked. A call's result tells whether it was a yes."""

    subagent: str = ""


class StatusSeen(Event):
    """What the client itself says that it is doing. It knows of dialogs that no hook tells of."""

    status: Literal["busy", "idle", "waiting"] = "idle"
    text: str = ""  # what it waits for


class ToolEvent(Event):
    call: str = ""  # empty where the client has no ids: then name and summary pair the events of a call
    name: str = ""
    label: str = ""  # the name, short enough for a column
    kind: ToolKind = "other"
    summary: str = ""
    subagent: str = ""
    from_transcript: bool = False
    key: str = ""  # the transcript's own id for a call that has none elsewhere


class ToolStarted(ToolEvent):
    detail: str = ""
    files: tuple[str, ...] = ()
    turn: str = ""
    screened: bool = False  # the client may stop to judge the call, and won't say for how long
    secret: bool = False  # it touches a secret file or prints a secret, so nothing of its result is kept
    description: str = ""  # what the agent says that it is for


class ToolRequested(ToolStarted):
    """The transcript's record that the model asked for a call. It may have to wait its turn."""


class ToolApproved(ToolEvent):
    """The call got its permission and began to run."""


class ToolFinished(ToolEvent):
    status: CallStatus = "unknown"
    duration_ms: float | None = None
    ran_from: float | None = None  # when it began, where that is known and its duration is not
    output_chars: int | None = None
    full_chars: int | None = None  # the size before the client cut it
    cut: bool = False
    preview: str = ""
    diff: str = ""
    spawned: str = ""  # the subagent that the call started
    task: str = ""  # the actor, a subagent or a command, that works on after this result
    added: int | None = None  # lines of an edit, counted before its diff was cut
    removed: int | None = None
    verdict: str = ""  # a test run's result in a few words
    indirect: bool = False  # a script made the call, and the model gets only the script's result


class ToolDelivered(ToolFinished):
    """The result as the model got it. The only news of a call that was refused or never started."""

    batch: int = 0  # how many results went to the model together
    by_user: bool = False  # the user stopped it, which is a refusal if it was waiting for them


class SubagentStarted(Event):
    """Or went on after it had stopped."""

    id: str = ""
    role: str = ""
    call: str = ""  # the one that launched it, where that is known
    title: str = ""  # its task, where nothing else shows which call that was
    from_transcript: bool = False


class SubagentStopped(Event):
    id: str = ""
    status: CallStatus = "ok"
    reply: str = ""
    from_transcript: bool = False


class AgentStarted(Event):
    """One of this session's commands has started another client."""

    id: str = ""  # its session
    agent: str = ""


class WorkEnded(Event):
    """An actor has ended, at `at`. Several sources may each tell of it, and the earliest time stands."""

    id: str = ""
    call: str = ""  # the one that launched it; it names the actor where `id` is empty
    status: CallStatus = "unknown"
    exit_code: int | None = None
    reply: str = ""  # a subagent's last words
    from_transcript: bool = False


class CommandsLeftRunning(Event):
    """An agent has stopped waiting for the calls that it had begun, and the record doesn't name them.

    Those that are commands, and have not ended, run on in the background.
    """

    subagent: str = ""
    outcome: CallStatus = "unknown"  # of the wait; "failed" and "denied" are true of the latest call


class ListedWork(msgspec.Struct, frozen=True, omit_defaults=True):
    id: str
    kind: ActorKind = "command"
    role: str = ""
    title: str = ""


class WorkListed(Event):
    """All that the client has running in the background."""

    running: tuple[ListedWork, ...] = ()


class CompactionStarted(Event):
    """Of the main agent's context."""

    if_full: bool = False  # the client only looks whether the context has reached the limit


class CompactionEnded(Event):
    """Whether or not it shrank anything."""


class Compacted(Event):
    """The client shrank the context. Its new size is unknown until the next response, unless it tells."""

    context: int | None = None
    subagent: str = ""
    after_request: bool = False  # the latest request was the one for its summary


class TokenKinds(msgspec.Struct, frozen=True, omit_defaults=True, gc=False):
    """One request's tokens, by the kinds that are priced apart. None of them includes another."""

    fresh: int = 0
    cache_write_5m: int = 0  # also where the client names no lifetime
    cache_write_1h: int = 0
    cache_read: int = 0
    output: int = 0  # with thinking


class TokensUsed(Event):
    """One model response. A later event with the same `key` replaces it."""

    key: str = ""
    input: int = 0
    output: int = 0
    context: int | None = None  # a subagent's is its own
    cumulative: bool = False  # input and output are the main agent's totals so far
    model: str | None = None
    subagent: str = ""
    kinds: TokenKinds | None = None
    partial: bool = False  # it was recorded before it had finished, so its output is a lower bound
    began_at: float = 0  # its first output, where it may be recorded only after its calls' results
    after_message: bool = False  # its input has gained a message that no other event tells of
    unkept: int = 0  # of its output, the thoughts that the next request doesn't hold
    fast: bool = False
    searches: int = 0  # of the web, by the server


class TasksChanged(Event):
    tasks: dict[str, str] = {}  # id: status
    whole: bool = False
    titles: dict[str, str] = {}  # by id


class UsageReported(Event):
    cost_usd: float | None = None
    limits: dict[str, float] = {}  # name of the window: percent used
    resets_at: dict[str, float] = {}  # by the name of the window
    live: bool = False  # the cost will be told again after each request


class ConfiguredHook(msgspec.Struct, frozen=True, omit_defaults=True):
    event: str
    command: str
    source: str  # its settings file
    matcher: str = ""
    name: str = ""
    description: str = ""
    timeout_ms: float | None = None
    disabled: bool = False
    background: bool = False  # the client doesn't wait for it
    scope: str = ""  # user, project, local, managed, plugin or extension
    novelty: Literal["", "new", "changed"] = ""  # a project hook, against when it was last seen
    obstacle: str = ""  # why its script can't start, and the fix
    type: str = "command"  # for any other, `command` is the type, a colon and what it calls
    condition: str = ""  # its `if`, which a call must fit
    plugin: str = ""
    skill: str = ""  # it runs only once this skill has been used
    subagent: str = ""  # it runs only for subagents of this type
    relative_script: str = ""  # one that it no longer finds when the agent changes folder
    place: int | None = None  # the number by which the client's log knows it
    label: str = ""  # a name that tells it from the client's other hooks
    scripts_digest: str = ""  # of a project hook's scripts in the project


class HooksConfigured(Event):
    hooks: tuple[ConfiguredHook, ...] = ()
    folder: str = ""  # where the client started


class HooksPassed(Event):
    """The client has gone on, so the hooks of this event are over."""

    event: str = ""


class HookStarted(Event):
    command: str = ""
    event: str = ""
    call: str = ""


class HookRan(Event):
    """One run, ending at `at`. Several sources may each tell of the same run."""

    command: str = ""  # one of ours goes by its name; empty where the record doesn't say which hook
    event: str = ""
    source: HookSource = "self"
    call: str = ""
    duration_ms: float | None = None
    outcome: HookOutcome = "ok"
    exit_code: int | None = None
    output_chars: int | None = None  # all that it wrote
    injected_chars: int = 0  # what it meant for the model
    size_estimated: bool = False
    delivered_chars: int | None = None  # what the model got of that
    cut: bool = False
    voided: bool = False  # other text on stdout made the client ignore its JSON
    effect: HookEffect = "unknown"  # set where the record has its whole reply
    ignored: str = ""  # the right form of a reply that the client ignored
    output: str = ""  # what it printed; for the ring of payloads, and never stored with the event
    injected: str = ""
    error: str = ""
    background: bool = False  # the client did not wait for it
    place: int | None = None  # where the record names no hook, but has its `ConfiguredHook.place`
    subagent: str = ""  # whose transcript has it
    in_result: bool = False  # its text is part of the call's result


class HookTextDelivered(Event):
    """What the model got of the text that the hooks of one event injected, where the client cut it."""

    event: str = ""
    call: str = ""
    chars: int = 0
    subagent: str = ""


class GuardDecided(Event):
    decision: Literal["deny", "ask"] = "deny"
    rule: str = ""
    reason: str = ""
    call: str = ""


class CheckpointTaken(Event):
    id: int = 0
    moment: str = ""
    new: bool = True  # False: nothing had changed, and this earlier checkpoint stands for the moment
    late: bool = False


class CheckRan(Event):
    check: str = ""  # lint, types, tests, or the name of a project's own
    status: CheckStatus = "skipped"
    hook: str = ""
    tool: str = ""
    files: tuple[str, ...] = ()  # empty for the whole project
    findings: str = ""  # or why it was skipped
    count: int = 0
    duration_ms: float | None = None


class Noticed(Event):
    """Something to pin until a later notice of the same kind replaces it; empty text clears it."""

    kind: str = ""
    text: str = ""


UnreadReason = Literal["unknown", "malformed", "oversized", "dropped", "damaged"]


class Unread(Event):
    """An event that was kept without being understood."""

    why: UnreadReason = "unknown"
    name: str = ""
    size: int = 0
    count: int = 1


class PayloadKept(Event):
    """A whole payload, redacted. Earlier releases stored it with the events; now only exports make it."""

    text: str = ""


AnyEvent = (
    FactsLearned
    | SessionStarted
    | SessionEnded
    | PromptSubmitted
    | TurnEnded
    | ReplySeen
    | PermissionAsked
    | WaitEnded
    | StatusSeen
    | ToolStarted
    | ToolRequested
    | ToolApproved
    | ToolFinished
    | ToolDelivered
    | SubagentStarted
    | SubagentStopped
    | AgentStarted
    | WorkEnded
    | CommandsLeftRunning
    | WorkListed
    | CompactionStarted
    | CompactionEnded
    | Compacted
    | TokensUsed
    | TasksChanged
    | UsageReported
    | HooksConfigured
    | HooksPassed
    | HookStarted
    | HookRan
    | HookTextDelivered
    | GuardDecided
    | CheckpointTaken
    | CheckRan
    | Noticed
    | Unread
    | PayloadKept
)
