"""Tells what a person typed from what Gemini CLI writes in their name."""

import re

from hud import events
from hud.agents import decoding
from hud.agents.decoding import Context
from hud.agents.gemini import background
from hud.agents.gemini.hook_io import HOOK_IO

LOOP_WARNING = "System: Potential loop detected"

_BY_MACHINE = (LOOP_WARNING, "[System: You ", "System: Please continue.")
_STEERING = "User steering update:"
# What the client adds to a prompt: hooks' text, and the files that it names.
_ADDED = re.compile(r"<hook_context>|--- Content from referenced files ---")
# It puts these in the history, and asks for no answer.
_NOTES = (
    "<session_context>",
    "Here is the user's editor context",
    "Here is a summary of changes in the user's editor context",
    "I ran the following shell command:\n```",
    "User has manually exited Plan Mode.",
)


def heard(context: Context, at: float, text: str) -> list[events.Event]:
    """The ends of the commands that it reports, and then the prompt."""
    ended = reported_ends(at, text)
    typed = HOOK_IO.typed_prompt(text)
    if typed and not text.startswith(_BY_MACHINE):
        return [*ended, decoding.prompt(context, at, typed)]
    reports = ended[0].id if ended else ""
    return [*ended, events.PromptSubmitted(at=at, by_machine=True, reports=reports)]


def recorded(context: Context, at: float, text: str, shown: str | None) -> list[events.Event]:
    """`shown` is what began the exchange, where that differs from the text."""
    own_text = text if text.startswith(_STEERING) else _ADDED.split(HOOK_IO.typed_prompt(text))[0].rstrip()
    if not own_text or own_text.startswith(_NOTES):
        return []
    found = heard(context, at, "" if _is_continuation(own_text, shown) else own_text)
    prompt = found[-1]
    if isinstance(prompt, events.PromptSubmitted):
        prompt.from_transcript = True
    return found


def reported_ends(at: float, text: str) -> list[events.WorkEnded]:
    """Such news is a prompt of its own, or is added to the results of calls."""
    return background.in_report(at, text) if text.startswith(_STEERING) else []


def _is_continuation(text: str, shown: str | None) -> bool:
    """The client sends the model back to work, as when a hook has refused its stop."""
    if shown is None or (shown and text.startswith(shown.strip())):
        return False
    may_be_expanded = shown.lstrip().startswith("/") or "@" in shown
    return text == "Please continue." or not may_be_expanded
