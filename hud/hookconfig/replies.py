"""What a client makes of a hook's reply, and the parts of reading one that all clients share."""

import json
import re
from typing import Any, Literal, NamedTuple

from hud.events import HookEffect, HookOutcome

Decision = Literal["", "allow", "ask", "deny", "halt"]

_REPLY_KEY = re.compile(
    r'"(?:hookSpecificOutput|decision|continue|systemMessage|suppressOutput|stopReason)"\s*:'
)
# How shells and interpreters say that the script itself is missing or unreadable. Several exit 2 for it.
_START_FAILURE = re.compile(
    r"^(?:\S*/)?(?:(?:ba|da|z)?sh: (?:(?:line )?\d+: )?(?:\.: )?(?:cannot open|[Cc]an't open)"
    r"|(?:ba|da|z)?sh: (?:-c: )?(?:line )?\d+: [Ss]yntax error"
    r"|[Pp]ython[\d.]*: (?:can't open file|No module named)"
    r"|Error: Cannot find module|error: Failed to spawn|Can't open perl script|ruby: No such file)",
    re.MULTILINE,
)
_START_FAILURE_WITHIN = 2000  # characters: it is among the first things said
_SHELL_CANNOT_RUN = (126, 127)
_JAVASCRIPT_SPACE = " \t\r\n\v\f\xa0\ufeff"
_BRACES_TRIED = 20  # a reply's own brace is among the last few before its first known key

BLOCKING_EXIT_CODE = 2


class HookVerdict(NamedTuple):
    outcome: HookOutcome  # "blocked" is on purpose; a crash that the client takes for a refusal is not
    injected: str = ""  # text meant for the model
    cut: bool = False  # the model gets only a part of it
    voided: bool = False  # other text on stdout made the client ignore the JSON
    suppressed: bool = False  # the hook asked for its output to be hidden
    decision: Decision = ""  # what the client does, meant or not
    error: str = ""  # why the run failed
    reason: str = ""  # of a refusal, whoever gets to read it
    changed: Literal["", "input", "output"] = ""  # of a tool or the model
    shown: bool = False  # it has a message for the user
    rejected: bool = False  # the client threw out the whole reply
    ignored: str = ""  # a wish that came to nothing, and the form that would work

    @property
    def effect(self) -> HookEffect:
        """The weightiest, where a reply does several things."""
        if self.outcome == "blocked":
            return "blocked"
        if self.ignored or self.voided or self.rejected:
            return "ignored"
        if self.outcome != "ok":
            return "failed"
        if self.decision == "ask":
            return "asked"
        if self.changed:
            return "changed_input" if self.changed == "input" else "changed_output"
        if self.decision == "allow":
            return "allowed"
        if self.injected:
            return "told_model"
        return "told_user" if self.shown else "nothing"


class Ruling(NamedTuple):
    """What a JSON reply asks for."""

    decision: Decision = ""
    reason: str = ""  # of a refusal


TIMED_OUT = HookVerdict("timed_out", error="timed out")


def trim(text: str) -> str:
    """As JavaScript trims: a byte order mark goes too."""
    return text.strip(_JAVASCRIPT_SPACE)


def json_object(text: str) -> dict[str, Any] | None:
    try:
        value = json.loads(text)
    except (ValueError, RecursionError):
        return None
    return value if isinstance(value, dict) else None


def buries_json(stdout: str) -> bool:
    """Whether output that is not one JSON value holds a reply to the client among other text."""
    if stdout.rstrip().endswith("\n{}"):
        return True
    key = _REPLY_KEY.search(stdout)
    if key is None or _is_in_code_fence(stdout, key.start()):
        return False
    start = key.start()
    for _ in range(_BRACES_TRIED):
        start = stdout.rfind("{", 0, start)
        if start < 0:
            return False
        if _reply_starts_at(stdout, start):
            return True
    return False


def _is_in_code_fence(text: str, place: int) -> bool:
    """Then it is an example in a document."""
    return text.count("```", 0, place) % 2 == 1


def _reply_starts_at(text: str, brace: int) -> bool:
    try:
        value, _ = json.JSONDecoder().raw_decode(text, brace)
    except (ValueError, RecursionError):
        return False
    return any(_REPLY_KEY.match(f'"{name}":') for name in value)


def asks_to_hide(stdout: str) -> bool:
    """By pattern, so that the wish is honoured in a reply that the client rejects too."""
    return bool(re.search(r'"suppressOutput"\s*:\s*true', stdout))


def cannot_start(exit_code: int | None, stderr: str) -> bool:
    if exit_code in _SHELL_CANNOT_RUN:
        return True
    return exit_code != 0 and bool(_START_FAILURE.search(stderr[:_START_FAILURE_WITHIN]))


def failure(exit_code: int | None, stderr: str, decision: Decision = "") -> HookVerdict:
    """A run that ended badly. `decision` is "deny" where the client then refuses the action."""
    outcome: HookOutcome = "cannot_start" if cannot_start(exit_code, stderr) else "failed"
    return HookVerdict(outcome, decision=decision, error=stderr.strip() or _ending(exit_code))


def _ending(exit_code: int | None) -> str:
    if exit_code is None or exit_code < 0:
        return "ended by a signal"
    return f"exit {exit_code}"


def decided(decision: Decision, exit_code: int | None, stderr: str) -> HookVerdict:
    """A run whose JSON the client obeys, whatever the exit code."""
    if decision in ("deny", "halt"):
        return HookVerdict("blocked", decision=decision)
    if exit_code == 0:
        return HookVerdict("ok", decision=decision)
    return failure(exit_code, stderr, decision)


def rejection(error: str) -> HookVerdict:
    return HookVerdict("failed", error=f"its reply is ignored: {error}", rejected=True)


def unawaited(verdict: HookVerdict, wakes_model: bool) -> HookVerdict:
    """Of a hook that the client doesn't wait for. With `wakes_model`, the model gets a refusal's text."""
    if verdict.outcome == "blocked" and wakes_model:
        return verdict._replace(outcome="ok", decision="", injected=verdict.reason)
    if verdict.outcome not in ("ok", "blocked"):
        return verdict._replace(decision="")
    if not (verdict.decision or verdict.changed):
        return verdict
    return HookVerdict(
        "ok",
        injected=verdict.injected.removesuffix(verdict.reason).rstrip("\n"),
        suppressed=verdict.suppressed,
        ignored='It is async, so it can\'t block or change anything. Remove "async" to let it decide.',
    )


def table_at(reply: object, *keys: str) -> dict[str, Any]:
    """The table under a path of keys, or an empty one."""
    for key in keys:
        reply = reply.get(key) if isinstance(reply, dict) else None
    return reply if isinstance(reply, dict) else {}


def text_at(reply: object, *keys: str) -> str:
    """The text under a path of keys, or "" where there is none."""
    for key in keys:
        reply = reply.get(key) if isinstance(reply, dict) else None
    return reply if isinstance(reply, str) else ""


def joined(*texts: str) -> str:
    return "\n".join(filter(None, texts))
