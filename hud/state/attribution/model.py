"""What is known of a session's hooks."""

from msgspec import Struct, field

from hud.events import ConfiguredHook, HookEffect, HookOutcome, HookSource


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
    effect: HookEffect = "unknown"  # as far as a record of its reply tells; `hook_effects` knows more
    ignored: str = ""  # the right form of a reply that the client ignored
    error: str = ""
    of_subagent: bool = False
    background: bool = False  # it held nothing up
    logged_at: float = 0  # where `at` is the watcher's, and a log has told of it since
    name: str = ""  # its hook's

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
    number: int = 0  # in the order in which the session met them
    candidates: tuple[str, ...] = ()  # set when a gap could be any of these commands
    recent: list[HookRun] = []  # still open to correction by a later source
    older: HookTotals = field(default_factory=HookTotals)
    injected: str = ""  # the last text that it gave the model
    older_in_context: int = 0  # characters that those older runs gave the main agent since a compaction
    older_until: float = 0  # the time of the last of them
    ran_after: int = 0  # the prompts that there had been at its last run; its turn may be an earlier one
    silent_passes: int = 0  # since its last recorded run
    silent_turn: int = 0

    @property
    def judged(self) -> list[HookRun]:
        """The recent runs. Within a turn, one with no exit code doesn't make up for a failure."""
        runs = list(self.recent)
        while runs and runs[-1].outcome == "unknown" and not runs[-1].estimated:
            runs.pop()
        if runs and runs[-1].outcome in ("failed", "cannot_start") and runs[-1].turn == self.recent[-1].turn:
            return runs
        return self.recent


class RunningHook(Struct, omit_defaults=True):
    name: str
    event: str
    since: float
    call: str = ""
    estimated: bool = False


class Estimate(Struct, array_like=True, gc=False):
    """A run whose time was worked out from a gap, and which a measurement would replace."""

    hook: int
    run: int


class TurnGap(Struct, omit_defaults=True):
    """The latest wait for the prompt or stop hooks. A late measurement has it looked at again."""

    event: str
    start: float
    end: float
    estimates: list[Estimate] = []


Measured = dict[str, float | None]  # by command: the milliseconds of its run, if its record has them


class CallTiming(Struct, omit_defaults=True):
    """What is known of the hooks around one call."""

    overlapped: bool = False  # it ran beside another call, so its gaps mean nothing
    screened: bool = False  # the client may have stopped to judge it
    batch: int = 0  # how many results went to the model together with its own
    cleared_at: float | None = None  # when the before-tool hooks were known to be over
    recorded_at: float | None = None  # when the transcript got its result
    measured: dict[str, Measured] = {}  # by event
    estimates: list[Estimate] = []
    settled: bool = False  # its gaps have been looked at
    silence_noted: bool = False  # it has counted for the hooks that left no record


class Attribution(Struct, omit_defaults=True):
    configured: tuple[ConfiguredHook, ...] = ()
    folder: str = ""  # where they were looked up
    hooks: dict[str, Hook] = {}  # by `hook_names.key_of`
    hooks_met: int = 0
    runs: int = 0
    running: dict[str, RunningHook] = {}
    awaited: RunningHook | None = None  # the prompt or stop hooks, until the client goes on
    last_gap: TurnGap | None = None
    skills: list[str] = []  # those with hooks that have been used
    went_on_by: float | None = None  # the first sign that it has
    tells_going_on: bool = False
    responded_at: float = 0  # the main agent's latest response
    stop_passed_at: float = 0  # the latest word that Stop hooks are over
    stopped_turn: int = 0  # the latest whose Stop hooks were run
    pid: int | None = None  # the client's present process
    process_since: float = 0
    earlier_turns: int = 0  # those of the processes before it
    exact_timing: bool = False  # the log of this process is being read
    had_no_log: bool = False  # that of an earlier one was not
    watched: bool = False  # an open HUD has seen a hook of this process
    has_transcript: bool = False
