"""What came of a hook's runs."""

from collections import Counter
from collections.abc import Mapping
from typing import get_args

from hud.events import HookEffect
from hud.state.attribution.model import HookRun

EFFECTS: tuple[HookEffect, ...] = get_args(HookEffect)  # the weightiest first
WORDS: dict[HookEffect, str] = {
    "blocked": "blocked",
    "asked": "asked you",
    "allowed": "allowed",
    "changed_input": "changed the input",
    "changed_output": "changed the output",
    "told_model": "told the model",
    "told_user": "told you",
    "ignored": "ignored by the client",
    "failed": "failed",
    "nothing": "nothing",
    "unknown": "unknown",
}

Tally = Counter[HookEffect]


def of_run(run: HookRun, reply_would_show: bool = False) -> HookEffect:
    """`reply_would_show` says that the client would have recorded any output, so none means silence."""
    if run.outcome == "blocked":
        return "blocked"
    if run.ignored or run.voided or run.effect == "ignored":
        return "ignored"
    if run.failed:
        return "failed"
    if run.effect not in ("unknown", "nothing"):
        return run.effect
    if run.injected_chars:
        return "told_model"
    was_silent = run.output_chars == 0 or (run.output_chars is None and reply_would_show)
    return "nothing" if was_silent else run.effect


def is_act(effect: HookEffect) -> bool:
    """Whether the hook had something to say, heeded or not."""
    return effect not in ("failed", "nothing", "unknown")


def in_words(tally: Mapping[HookEffect, int]) -> str:
    """As in "blocked 2, nothing 398"."""
    return ", ".join(f"{WORDS[effect]} {tally[effect]:,}" for effect in EFFECTS if tally.get(effect))


def as_json(tally: Mapping[HookEffect, int]) -> dict[str, int]:
    return {effect: tally.get(effect, 0) for effect in EFFECTS}
