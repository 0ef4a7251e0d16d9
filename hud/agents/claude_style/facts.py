"""What the client tells of the session itself: its permission mode and its title."""

from collections.abc import Iterator

from hud.agents.claude_style import records
from hud.agents.claude_style.records import Record
from hud.agents.decoding import WORD, Context, Source
from hud.agents.tools import short_text
from hud.events import FactsLearned


def told(at: float, mode: object, title: object, context: Context) -> Iterator[FactsLearned]:
    if mode and isinstance(mode, str):
        yield FactsLearned(at=at, mode=mode[:WORD])
    if context.privacy.prompts and (name := short_text(title)):
        yield FactsLearned(at=at, name=name)


def recorded(record: Record, source: Source) -> Iterator[FactsLearned]:
    title = record.custom_title
    if record.ai_title and not _has_users_title(source):
        title = record.ai_title
    if not (title or record.permission_mode):
        return
    # One before the first message has no time at all. The client writes each again later.
    if at := record.at or records.time_before(source):
        yield from told(at, record.permission_mode, title, source.context)


def _has_users_title(source: Source) -> bool:
    return any(source.look_back(b'"type":"custom-title"'))
