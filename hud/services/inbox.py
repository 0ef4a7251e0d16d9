"""Who needs the user, and for what: each session's urgency, what it has to say, and where it is listed."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from enum import IntEnum
from typing import NamedTuple

from hud.base import spool
from hud.base.liveness import is_alive
from hud.base.text import one_line
from hud.history.store import History, SessionRow
from hud.services import worktrees
from hud.services.worktrees import Place

PINNED_SECONDS = 8 * 3600  # a reply or an error is news for a working day; a wait is for as long as it lasts
ENDED_UNDER_A_PARENT = 3  # more would push sessions that are under way out of sight

_WANTS = {
    "permission": "a permission",
    "question": "an answer",
    "plan": "a plan's approval",
    "input": "input",
}
_CLOSING_SENTENCES = 3  # a question among them is what the reply comes down to
_CODE_BLOCK = re.compile(r"^ *```.*?(^ *```|\Z)", re.MULTILINE | re.DOTALL)
_LIST_MARK = re.compile(r"([-*+•]|\d+[.)]) ")
_MARKDOWN = re.compile(r"^[#>]+ |\*\*|`")
_SENTENCE_END = re.compile(r"(?<=[.!?])(?<!e\.g\.)(?<!i\.e\.) (?=[^a-z])|(?<=[。！？])")


class Urgency(IntEnum):
    """The most urgent first."""

    NEEDS_YOU = 0
    API_ERROR = 1
    UNSEEN = 2
    WORKING = 3
    AT_REST = 4
    ENDED = 5


class Entry(NamedTuple):
    row: SessionRow
    depth: int = 0  # under the agents that started it


class Group(NamedTuple):
    """One worktree's sessions: those under way, or those that have ended."""

    place: Place
    entries: list[Entry]

    @property
    def has_ended(self) -> bool:
        return self.entries[0].row.status == "ended"


class _Rank(NamedTuple):
    urgency: Urgency
    place: float  # among those of that urgency, the lowest first


class _Section(NamedTuple):
    has_ended: bool
    repository: str


# One session.


def urgency(row: SessionRow) -> Urgency:
    if row.status == "ended":
        return Urgency.ENDED
    if row.status == "waiting":
        return Urgency.NEEDS_YOU
    if row.status == "working":
        return Urgency.WORKING
    if row.parent:  # what it says goes to the agent that started it
        return Urgency.AT_REST
    if row.phase == "api_error" and not row.error_seen:
        return Urgency.API_ERROR
    if row.phase == "unseen":
        return Urgency.UNSEEN
    return Urgency.AT_REST


def is_unseen(row: SessionRow) -> bool:
    return urgency(row) in (Urgency.API_ERROR, Urgency.UNSEEN)


def is_empty(row: SessionRow) -> bool:
    return not (row.is_unread or row.turns or row.calls or row.wants or row.status == "working")


def title(row: SessionRow) -> str:
    return one_line(row.name or row.title)


def gist(row: SessionRow) -> str:
    """Its question or command, its error, or the last sentence of its reply."""
    if row.wants and row.wants.kind == "plan" and row.wants.text:
        return f"plan: {one_line(row.wants.text).lstrip('# ')}"
    if row.wants:
        return one_line(row.wants.text) or waits_for(row)
    if row.phase == "api_error":
        return one_line(row.error.split(": ", 1)[-1])  # the state says that the turn failed
    if row.status == "working":  # any reply is of an earlier stop
        return ""
    return last_sentence(row.reply)


def waits_for(row: SessionRow) -> str:
    return _WANTS[row.wants.kind] if row.wants else ""


def last_sentence(reply: str) -> str:
    """Or the question just before it, as in "Shall I push? Let me know." or above a list of choices."""
    lines = [one_line(line) for line in _CODE_BLOCK.sub("", reply).splitlines()]
    lines = [line for line in lines if any(map(str.isalnum, line))]
    prose = _sentences(line for line in lines if not _LIST_MARK.match(line))
    questions = [each for each in prose[-_CLOSING_SENTENCES:] if each.endswith(("?", "？"))]
    if questions:
        return questions[-1]
    if not lines:
        return one_line(reply.replace("```", ""))
    mark = _LIST_MARK.match(lines[-1])
    last_line = lines[-1][mark.end() :] if mark else lines[-1]
    return _sentences([last_line])[-1]


def mark_seen(row: SessionRow) -> None:
    """Dated as the work that was seen, so a reply that has come since stays unseen, and no date moves."""
    if is_unseen(row):
        spool.report(row.agent, row.id, {"type": "ReplySeen"}, at=row.heard_at)


def _sentences(lines: Iterable[str]) -> list[str]:
    pieces = (piece for line in lines for piece in _SENTENCE_END.split(_MARKDOWN.sub("", line)))
    return [piece.strip() for piece in pieces if piece]


def _rank(row: SessionRow) -> _Rank:
    """The longest wait first, and else the latest. Work goes by its start, so that rows keep still."""
    level = urgency(row)
    if level == Urgency.NEEDS_YOU:
        return _Rank(level, row.since)
    if level == Urgency.WORKING:
        return _Rank(level, -row.started_at)
    if level == Urgency.ENDED:
        return _Rank(level, -row.active_at)
    return _Rank(level, -row.since)


# The pinned lines.


def calling(history: History, now: float) -> list[SessionRow]:
    """The sessions that want the user's attention, the most urgent first."""
    rows = [row for row in history.sessions(live=True) if _calls(row, now)]
    return sorted(rows, key=_rank)


def _calls(row: SessionRow, now: float) -> bool:
    is_news = is_unseen(row) and now - row.since < PINNED_SECONDS
    if not (is_news or row.status == "waiting"):
        return False
    return bool(row.pid and is_alive(row.pid))  # as the status line counts them


# The list.


def grouped(rows: Iterable[SessionRow]) -> list[Group]:
    """Those under way, then those that have ended. A repository's worktrees stay together in each part."""
    listed = sorted((row for row in rows if not is_empty(row)), key=_rank)
    families = sorted(_families(listed), key=lambda family: min(_rank(entry.row) for entry in family))
    places = worktrees.places({family[0].row.project for family in families})
    repositories = defaultdict[_Section, dict[Place, Group]](dict)
    for family in families:
        head = family[0].row
        place = places[head.project]
        groups = repositories[_Section(head.status == "ended", place.repository)]
        groups.setdefault(place, Group(place, [])).entries.extend(family)
    return [group for groups in repositories.values() for group in groups.values()]


def _families(rows: Sequence[SessionRow]) -> Iterator[list[Entry]]:
    """Each session that stands alone, with the agents under it."""
    by_id = {row.id: row for row in rows}
    children = defaultdict[str, list[SessionRow]](list)
    heads = []
    for row in rows:
        parent = by_id.get(row.parent or "")
        if parent and _goes_under(row, parent, children[parent.id]):
            children[parent.id].append(row)
        else:
            heads.append(row)
    placed: set[str] = set()
    for head in (*heads, *rows):  # sessions that resumed each other have no head
        family = []
        pending = [Entry(head)]
        while pending:
            entry = pending.pop()
            if entry.row.id not in placed:
                placed.add(entry.row.id)
                family.append(entry)
                pending += [Entry(child, entry.depth + 1) for child in reversed(children[entry.row.id])]
        if family:
            yield family


def _goes_under(row: SessionRow, parent: SessionRow, siblings: Sequence[SessionRow]) -> bool:
    if parent.status == "ended":
        return row.status == "ended"
    if row.status != "ended":
        return True
    return len([each for each in siblings if each.status == "ended"]) < ENDED_UNDER_A_PARENT
