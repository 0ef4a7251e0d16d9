"""Reading the audit log: a search of it, and the guard's statistics."""

from collections import deque
from contextlib import suppress
from functools import cache
from typing import NamedTuple

from hud.base import audit, paths
from hud.base.audit import Entry, RuleCount
from hud.base.errors import HudError
from hud.feed.ingest import ingest_pending
from hud.history.store import History

LATEST_DECISIONS = 1000  # `hud audit` has the rest
_LOCK_WAIT = 5  # seconds; after that the log is read as it is


class Query(NamedTuple):
    """Each default matches every entry."""

    hook: str | None = None
    result: str | None = None
    rule: str | None = None
    agent: str | None = None
    folder: str | None = None  # anywhere in the project
    session: str = ""  # the start of its id
    since: float = 0
    text: str = ""  # in the command, the reason or the files, in any case


class Matches(NamedTuple):
    entries: list[Entry]  # oldest first
    damaged_lines: list[str]  # their places, as "path:number"


class GuardStatistics(NamedTuple):
    decisions: list[Entry]  # the latest asks and denials, newest first
    rules: list[RuleCount]  # counted over the whole log


def search(query: Query, limit: int | None) -> Matches:
    """The latest `limit` entries that match; with None, all."""
    _finish_upgrade()
    project = None if query.folder is None else paths.project_root(query.folder)
    damaged_lines: list[str] = []
    latest: deque[Entry] = deque(maxlen=limit)
    for entry in audit.read(damaged=damaged_lines):
        if project in (None, entry.project) and _matches(query, entry):
            latest.append(entry)
    return Matches(list(latest), damaged_lines)


def last_change() -> float:
    """When the log was last written."""
    return audit.last_change()


def guard_statistics(history: History, until: float) -> GuardStatistics:
    """Of every project. History tells which asks the user overrode: those whose call then ran."""

    @cache
    def verdict_times_of_finished_calls(session: str) -> set[float]:
        return {call.guard.at for call in history.every_call(session) if call.guard and call.finished_at}

    def call_ran(entry: Entry) -> bool:
        if not entry.call:  # Gemini's calls have no id
            return entry.time in verdict_times_of_finished_calls(entry.session)
        call = history.call(entry.session, entry.call)
        return call is not None and call.finished_at is not None

    entries = audit.read(decisions_only=True)
    decisions = [entry for entry in entries if entry.hook == "guard" and entry.time <= until]
    newest_first = list(reversed(decisions[-LATEST_DECISIONS:]))
    return GuardStatistics(newest_first, audit.count_rules(decisions, call_ran))


def _finish_upgrade() -> None:
    """An older release's entries are redacted again when history is first read. The log works without it."""
    if audit.last_change():
        with suppress(HudError, OSError):
            ingest_pending(wait=_LOCK_WAIT)


def _matches(query: Query, entry: Entry) -> bool:
    return (
        query.hook in (None, entry.hook)
        and query.result in (None, entry.result)
        and query.rule in (None, entry.rule)
        and query.agent in (None, entry.agent)
        and entry.session.startswith(query.session)
        and entry.time >= query.since
        and _mentions(entry, query.text)
    )


def _mentions(entry: Entry, text: str) -> bool:
    searched = "\n".join([entry.command, entry.reason, *entry.files])
    return text.lower() in searched.lower()
