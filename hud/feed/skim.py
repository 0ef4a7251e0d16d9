"""Looks into the logs of unread sessions, for a title or for some words. It stores nothing."""

import os
import re
from collections import deque
from collections.abc import Iterator, Mapping
from contextlib import suppress
from itertools import islice
from typing import NamedTuple

import msgspec

from hud import agents, events
from hud.agents.decoding import Context, Malformed, ReaderMemory, Source
from hud.agents.documents import DocumentReader
from hud.agents.past import Found, LogFile
from hud.base.errors import HudError
from hud.feed import any_log, packed, records, tails
from hud.feed.spool import MAX_EVENT
from hud.history.ledger import PastSession
from hud.state.turns import TITLE_LENGTH

_HEAD_RECORDS = 200  # the first prompt is among them
_END_BYTES = 2**16  # clients repeat a session's name near the end of its log
_NAMING_RECORD = 600  # bytes at most
_LOOK_BACK_BYTES = 2**20
_PAUSE_EVERY = 2**22  # bytes
_ESCAPED = re.compile(r'["\\\x00-\x1f]')
_SEARCHED = ("text", "reply", "name", "label", "summary", "description", "detail", "preview", "diff")
_WITH_WORDS = (events.PromptSubmitted, events.TurnEnded, events.ToolEvent, events.FactsLearned)

_files_by_path: dict[str, LogFile] = {}  # listing them for each session would take longer than all else


class Log(NamedTuple):
    session: PastSession
    purged_until: float


class Opening(msgspec.Struct):
    title: str = ""  # the first prompt
    name: str | None = None
    folder: str = ""  # where the client was started
    is_empty: bool = False  # nothing was asked or done


def opening(log: Log, context: Context) -> Opening:
    session = log.session
    found = Opening(folder=start_folder(session))
    skimmer = _Skimmer(log, session.transcript, found.folder, context)
    with suppress(OSError):
        _read_head(skimmer, found)
        if context.privacy.prompts:
            _read_name(skimmer, found)
    return found


def start_folder(session: PastSession) -> str:
    if session.transcript not in _files_by_path:
        _files_by_path.update((file.path, file) for file in _files(session.agent))
    file = _files_by_path.get(session.transcript)
    return _identify(session.agent, file).cwd if file else ""


def search(words: str, logs: Mapping[str, Log], context: Context) -> Iterator[str]:
    """The ids of those of these sessions that have the words, where a search of history would find them.

    It gives "" now and then, so that the caller can pause.
    """
    left = dict(logs)
    for agent in sorted({log.session.agent for log in logs.values()}):
        for file in _files(agent):
            yield ""
            owner = _identify(agent, file)
            if owner.session not in left:
                continue
            skimmer = _Skimmer(left[owner.session], file.path, owner.cwd, context, owner.is_main)
            for is_found in _look_for(words, skimmer):
                if is_found:
                    del left[owner.session]
                    yield owner.session
                    break
                yield ""


class _Skimmer:
    """Translates chosen records of one file."""

    def __init__(self, log: Log, path: str, cwd: str, context: Context, is_main: bool = True) -> None:
        self.path = path
        self.agent = log.session.agent
        self._purged_until = log.purged_until
        self._recent = deque[bytes]()
        self._recent_bytes = 0
        subagent = "" if is_main else "subagent"
        context.sites.note_start(log.session.id, cwd)
        self._source = Source(context, path, log.session.id, cwd, subagent, ReaderMemory(), self._look_back)

    def pass_over(self, record: bytes) -> None:
        self._recent.appendleft(record)
        self._recent_bytes += len(record)
        while self._recent_bytes > _LOOK_BACK_BYTES:
            self._recent_bytes -= len(self._recent.pop())

    def translate(self, record: bytes) -> list[events.Event]:
        try:
            found = list(agents.client(self.agent).transcript.translate(record, self._source))
        except HudError:
            raise
        except Exception:  # reading the session whole tells of it
            found = []
        self.pass_over(record)
        return [each for each in found if isinstance(each, events.Event) and not self._is_purged(each)]

    def _is_purged(self, event: events.Event) -> bool:
        return bool(self._purged_until) and event.at <= self._purged_until

    def _look_back(self, wanted: bytes) -> Iterator[bytes]:
        return (record for record in self._recent if wanted in record)


def _read_head(skimmer: _Skimmer, found: Opening) -> None:
    has_work = False
    for count, record in enumerate(_records(skimmer.agent, skimmer.path)):
        if found.title or count == _HEAD_RECORDS:
            return
        for event in skimmer.translate(record):
            _note_name(event, found)
            has_work = has_work or isinstance(event, events.PromptSubmitted | events.ToolEvent)
            if isinstance(event, events.PromptSubmitted) and not (event.by_machine or found.title):
                found.title = agents.client(skimmer.agent).typed_part(event.text)[:TITLE_LENGTH]
                if not event.text:  # prompts are not kept
                    return
    found.is_empty = not has_work


def _read_name(skimmer: _Skimmer, found: Opening) -> None:
    reader = agents.client(skimmer.agent).transcript
    if any_log.database_of(skimmer.agent):  # its rows are never out of date
        return
    if packed.is_packed(skimmer.path) or tails.is_document(reader, skimmer.path):
        return
    with open(skimmer.path, "rb") as file:
        file.seek(max(os.fstat(file.fileno()).st_size - _END_BYTES, 0))
        last = file.read(_END_BYTES).split(reader.separator)
    for record in last:
        if len(record) > _NAMING_RECORD:
            skimmer.pass_over(record)
            continue
        for event in skimmer.translate(record):
            _note_name(event, found)


def _note_name(event: events.Event, found: Opening) -> None:
    if isinstance(event, events.FactsLearned) and event.name:
        found.name = event.name


def _look_for(words: str, skimmer: _Skimmer) -> Iterator[bool]:
    """True at a match, and False now and then."""
    sought = words.encode(errors="replace").lower()
    # The part that stands in the file as it was typed, however deep the JSON.
    plain = max(_ESCAPED.split(words), key=len).encode(errors="replace").lower()
    since_pause = 0
    with suppress(OSError):
        for record in _records(skimmer.agent, skimmer.path):
            since_pause += len(record)
            if plain not in record.lower():
                skimmer.pass_over(record)
            elif any(sought in _words_of(event) for event in skimmer.translate(record)):
                yield True
            if since_pause > _PAUSE_EVERY:
                since_pause = 0
                yield False


def _words_of(event: events.Event) -> bytes:
    if not isinstance(event, _WITH_WORDS):
        return b""
    fields = (getattr(event, field, None) or "" for field in _SEARCHED)
    return "\n".join(fields).encode(errors="replace").lower()


def _files(agent: str) -> Iterator[LogFile]:
    if logs := agents.client(agent).past_logs:
        yield from logs.files()


def _identify(agent: str, file: LogFile) -> Found:
    """Whose it is, and where that began."""
    logs = agents.client(agent).past_logs
    if logs is None:
        return Found()
    reader = logs.reader(file, b"")
    with suppress(OSError):
        for record in islice(_lines(agent, file.path, logs.is_document(file)), _HEAD_RECORDS):
            with suppress(ValueError, msgspec.DecodeError, RecursionError):
                reader.read(record.removeprefix(b"\xef\xbb\xbf"))
            if reader.found.session and reader.found.cwd:
                break
    return reader.found


def _records(agent: str, path: str) -> Iterator[bytes]:
    reader = agents.client(agent).transcript
    if not (isinstance(reader, DocumentReader) and reader.is_document(path)):
        yield from _lines(agent, path, is_document=False)
        return
    for document in _lines(agent, path, is_document=True):
        with suppress(Malformed):
            yield from reader.records_in(document)


def _lines(agent: str, path: str, is_document: bool) -> Iterator[bytes]:
    """A document comes whole."""
    import zstandard

    if database := any_log.database_of(agent):
        yield from (row.content for row in database.every_row(path))
        return
    if not os.path.isfile(path):
        return
    with suppress(zstandard.ZstdError), packed.open_log(path) as file:
        if is_document:
            yield file.read(MAX_EVENT)
        else:
            yield from (record.content for record in records.finished(file, b"\n"))
