"""Which of a transcript's `user` rows begin a turn. The client writes many others in the user's name."""

import re

from hud.agents import decoding
from hud.agents.claude_style.decode import NOTIFICATION
from hud.agents.claude_style.records import Record
from hud.agents.decoding import Source
from hud.events import PromptSubmitted

# Commands that the client carries out by itself, what they print, and a hook's reason to go on.
_NO_PROMPT = re.compile(
    r"<(?:command-name|local-command-|bash-|user-memory-input)|Caveat: The messages below"
    r"|Stop hook feedback:|/compact\b|Unknown (?:skill|slash command): "
)
_COMMAND = re.compile(
    r"<command-name>(.*?)</command-name>(?:\s*<command-args>(.*?)</command-args>)?", re.DOTALL
)


def read(record: Record, text: str, source: Source) -> PromptSubmitted | None:
    is_local = record.row_source == "local" and not record.prompt_source
    if record.is_meta or record.is_compact_summary or is_local or _NO_PROMPT.match(text):
        return None
    is_notification = isinstance(record.origin, dict) and record.origin.get("kind") == "task-notification"
    by_machine = is_notification or text.startswith(NOTIFICATION)
    return decoding.recorded_prompt(source, record.at, _as_typed(text), record.prompt_id, by_machine)


def _as_typed(text: str) -> str:
    """A command that the model carries out is recorded in tags."""
    if text.startswith("<command-message>") and (command := _COMMAND.search(text)):
        return " ".join(filter(None, command.groups()))
    return text
