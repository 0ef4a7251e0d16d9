"""Which prompts are a person's. The client writes many others in the user's name."""

import re

from hud import events
from hud.agents import decoding
from hud.agents.claude_style import background
from hud.agents.claude_style.hook_io import BY_MACHINE
from hud.agents.claude_style.records import Message, Record
from hud.agents.decoding import Context, Source

# Commands that the client carries out by itself, what they print, and a hook's reason to go on.
_NO_PROMPT = re.compile(
    r"<(?:command-name|local-command-|bash-(?!notification)|user-memory-input)|Caveat: The messages below"
    r"|Stop hook feedback:|/compact\b|Unknown (?:skill|slash command): "
)
_COMMAND = re.compile(
    r"<command-name>(.*?)</command-name>(?:\s*<command-args>(.*?)</command-args>)?", re.DOTALL
)
# What an editor or the client puts before a person's words.
_PREAMBLE = re.compile(r"(?:\s*<(ide_\w+|system-reminder)>.*?</\1>)*\s*", re.DOTALL)
_ALL_IN_TAGS = re.compile(r"<([\w-]+)>.*</\1>\s*", re.DOTALL)
_FROM_TEAMMATE = "<teammate-message"
_FOR_A_PERSON = ("", "human", "auto-continuation")  # the last is a plan that they approved, or the like


def heard(text: str, key: str, at: float, context: Context) -> list[events.Event]:
    """From the prompt hook."""
    words = _without_preamble(text)
    if not words.startswith(BY_MACHINE):
        return [decoding.prompt(context, at, words, key)]
    told = background.notifications(words)
    return [*background.ends(background.still_true(told), at, context), _by_machine(at, key, told)]


def recorded(record: Record, message: Message, source: Source) -> list[events.Event]:
    """From a `user` row of the main agent."""
    words = _without_preamble(_own_words(message))
    is_local = record.row_source == "local" and not record.prompt_source
    is_aside = record.is_meta and record.prompt_source != "system"
    if is_aside or record.is_compact_summary or is_local or _NO_PROMPT.match(words):
        return []
    if message.text and not words:
        return []
    looks_typed = not words.startswith(BY_MACHINE)
    if looks_typed and record.prompt_source != "system" and record.sender in _FOR_A_PERSON:
        return [decoding.recorded_prompt(source, record.at, _as_typed(words), record.prompt_id)]
    told = background.notifications(words)
    prompt = _by_machine(record.at, record.prompt_id, told)
    prompt.from_transcript = True
    prompt.unhooked = not told and _FROM_TEAMMATE in words
    if looks_typed:  # a scheduled one, which the hook takes for a person's
        return [decoding.recorded_prompt(source, record.at, "", events.RETRY, by_machine=True), prompt]
    if record.sender:  # such a version has recorded each end at its own time
        told = background.still_true(told)
    return [*background.ends(told, record.at, source.context), prompt]


def _by_machine(at: float, key: str, told: list[background.Notification]) -> events.PromptSubmitted:
    ids = (id for notification in told for id in notification.ids)
    return events.PromptSubmitted(at=at, key=key, by_machine=True, reports=next(ids, ""))


def _own_words(message: Message) -> str:
    """A host that adds something of its own gives it a block, in tags."""
    if isinstance(message.content, str):
        return message.content
    texts = [block.text for block in message.content if block.text]
    untagged = [text for text in texts if not _ALL_IN_TAGS.fullmatch(text)]
    by_client = [text for text in texts if text.startswith((*BY_MACHINE, "<command-message>"))]
    return "\n".join(untagged or by_client)


def _without_preamble(text: str) -> str:
    preamble = _PREAMBLE.match(text)
    rest = text[preamble.end() :] if preamble else text
    if not rest and text.lstrip().startswith(BY_MACHINE):  # a reminder, and nothing else
        return text.lstrip()
    return rest


def _as_typed(text: str) -> str:
    """A command that the model carries out is recorded in tags."""
    if text.startswith("<command-message>") and (command := _COMMAND.search(text)):
        return " ".join(filter(None, command.groups()))
    return text
