"""What several runs of a hook add up to, and what they mean."""

from collections import Counter
from collections.abc import Iterator, Sequence
from statistics import fmean
from typing import NamedTuple

from hud.agents import part
from hud.base import text
from hud.base.redaction import redact
from hud.diagnose.inventory import Listed
from hud.diagnose.runs import Run, time_limit_ms
from hud.state.alerts import AlertSettings

_SHOWN_TEXT = 2000
_DECISIONS = {
    "": "go on as usual",
    "allow": "go on without asking for permission",
    "ask": "ask you whether to go on",
    "halt": "stop the agent",
}


class Spread(NamedTuple):
    mean: float
    min: float
    max: float


class Measured(NamedTuple):
    listed: Listed
    runs: list[Run]

    @property
    def good(self) -> list[Run]:
        return [run for run in self.runs if not run.failed]

    @property
    def failures(self) -> Counter[str]:
        return Counter(failure(self.listed, run) for run in self.runs if run.failed)

    @property
    def result(self) -> str:
        outcomes = Counter(run.reading.outcome.replace("_", " ") for run in self.runs)
        return ", ".join(
            f"{times} {outcome}" if len(outcomes) > 1 else outcome for outcome, times in outcomes.items()
        )

    @property
    def time_ms(self) -> Spread | None:
        return _spread([run.duration_ms for run in self.good])

    @property
    def characters(self) -> Spread | None:
        return _spread([run.characters for run in self.good])

    @property
    def tokens(self) -> Spread | None:
        return _spread([text.estimate_tokens(run.characters) for run in self.good])


def warnings(measured: Measured, levels: AlertSettings) -> Iterator[tuple[str, str]]:
    """Each with its kind, which is that of the HUD's alarm."""
    good, rules = measured.good, part(measured.listed.hook.agent, "rules")
    if (time := measured.time_ms) and time.max > levels.slow_seconds * 1000:
        yield "hook_slow", f"is slow: it took {text.duration(time.max)}, over {levels.slow_seconds:g} s"
    if largest := max(good, key=lambda run: (run.reading.cut, _size(run)), default=None):
        wrote, limit = f"{_size(largest):,} characters", f"{levels.limit_chars:,}"
        unread = "" if largest.reading.injected else ", though the model is not sent this output"
        if largest.reading.cut:
            yield "hook_output_truncated", f"is over the limit: {wrote}, which {rules.TITLE} will truncate"
        elif _size(largest) > levels.limit_chars:
            yield "hook_output_over_limit", f"is over the limit of {limit}: {wrote}{unread}"
        elif _size(largest) > levels.near_limit_chars:
            yield "hook_output_near_limit", f"is near the limit of {limit}: {wrote}{unread}"
    if any(run.reading.voided for run in measured.runs):
        yield "hook_json_voided", "prints text on stdout that voids its JSON; send that text to stderr"
    if any(run.held_open for run in measured.runs):
        waits = f"leaves a background process holding its output, which {rules.TITLE} waits for"
        yield "hook_holds_output", f"{waits}; start that with >/dev/null 2>&1"


def failure(listed: Listed, run: Run) -> str:
    if run.reading.outcome == "timed_out":
        return f"timed out after {text.duration(time_limit_ms(listed))}"
    what = "can't start" if run.reading.outcome == "cannot_start" else "failed"
    code = f"exit {run.exit_code}"
    said = "" if run.reading.suppressed or run.reading.error == code else _excerpt(run.reading.error, 300)
    return what + (f" ({code})" if run.exit_code else "") + (f": {text.one_line(said)}" if said else "")


def explanation(listed: Listed, run: Run) -> list[str]:
    """How the client would take this reply."""
    hook, reading = listed.hook, run.reading
    client = part(hook.agent, "rules").TITLE
    lines = [f"The hook {failure(listed, run) if run.failed else f'exited {run.exit_code}'}."]
    if hook.background:
        return [*lines, f"{client} would not wait for it, so it can't block anything."]
    if reading.voided:
        lines.append("Other text on stdout voids its JSON, so whatever that asks for is ignored.")
    if reading.decision == "deny":
        lines.append(f"{client} would {_refusal(listed)}{', because of this failure' * run.failed}.")
    else:
        lines.append(f"{client} would {_DECISIONS[reading.decision]}.")
    if not reading.injected:
        return [*lines, "The model would get no text from it."]
    sent = f"It has {text.plural(len(reading.injected), 'character')} for the model"
    lines.append(f"{sent}, which {client} would {'cut' if reading.cut else 'pass on whole'}.")
    hidden = "(not shown: it sets suppressOutput)"
    return [*lines, hidden if reading.suppressed else _excerpt(reading.injected, _SHOWN_TEXT)]


def _refusal(listed: Listed) -> str:
    traits = part(listed.hook.agent, "traits").TRAITS
    meanings = {
        traits.before_tool: "block the tool call (deny)",
        traits.after_tool: "block: the tool has run, and the model is told to deal with the reason",
        traits.prompt: "block the prompt",
        traits.stop: "block the stop and keep the agent working",
    }
    return meanings.get(listed.hook.event, "block the action")


def _excerpt(whole: str, width: int) -> str:
    return text.cut_middle(redact(whole.strip()), width)


def _size(run: Run) -> int:
    return len(run.reading.injected) or run.characters


def _spread(values: Sequence[float]) -> Spread | None:
    return Spread(fmean(values), min(values), max(values)) if values else None
