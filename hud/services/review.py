"""Reviewing changes: reading them, marking them, and their words for the command and the HUD."""

import os
import re
from collections.abc import Iterable, Sequence

from hud.base.text import one_line, printable
from hud.checkpoints.review import changes, marks
from hud.checkpoints.review.model import Blame, FileChange, Hunk, Origin, Review, Scope

WRITERS = {
    "agent": "agent",
    "subagent": "subagent",
    "agents": "agent + subagent",
    "user": "you",
    "restore": "restore",
    "unknown": "?",
}

_SHORT_ID_CHARS = 8
_PLAIN_BYTES = b"\t\n" + bytes(range(0x20, 0x7F))
_ALL_BUT_TABS_AND_LINE_ENDS = r"[^\t\n\r]+|\r(?!\n)"


def read(project: str, scope: Scope) -> Review:
    return changes.review(project, scope)


def project_with_session(session: str, nearest: str) -> str:
    return changes.project_with_session(session, nearest)


def blame(project: str, path: str) -> Blame:
    from hud.checkpoints.review import blame

    return blame.blame(project, path)


def mark(review: Review, files: Iterable[FileChange], reviewed: bool) -> None:
    """A mark holds for that version of the file."""
    marks.set_reviewed(review, files, reviewed)


def span_words(review: Review) -> str:
    end = "now" if review.new is None else f"#{review.new}"
    span = f"#{review.old} to {end}"
    if review.session:
        return f"session {one_line(review.session)[:_SHORT_ID_CHARS]}, {span}"
    return span


def checkpoint_words(origin: Origin) -> str:
    if origin.checkpoint is None:
        return "now"
    return f"#{origin.checkpoint}"


def origin_words(origins: Sequence[Origin]) -> str:
    """Such as `#4 agent: add a changelog; #5 you`."""
    parts = []
    for origin in origins:
        words = f"{checkpoint_words(origin)} {WRITERS[origin.author]}"
        if origin.prompt:
            words += f": {origin.prompt}"
        parts.append(words)
    return one_line("; ".join(parts)) or "?"


def note_on(file: FileChange) -> str:
    """What its hunks don't show."""
    notes = []
    if file.added is None:
        notes.append("binary")
    if file.before and file.after and file.before.mode != file.after.mode:
        notes.append(f"{_mode_words(file.before.mode)} to {_mode_words(file.after.mode)}")
    if not notes and not file.hunks:
        notes.append("empty")
    return ", ".join(notes)


def _mode_words(mode: int) -> str:
    if mode > 0o7777:
        return "link"
    return f"mode {mode:o}"


def safe_lines(content: bytes) -> str:
    """Lines of a file, safe to print. Tabs and line ends stay as they are, so that a patch applies."""
    if not content.translate(None, _PLAIN_BYTES):  # the usual case, and many times quicker
        return content.decode()
    return safe_text(os.fsdecode(content))


def safe_text(text: str) -> str:
    return re.sub(_ALL_BUT_TABS_AND_LINE_ENDS, lambda found: printable(found[0]), text)


def to_paste(path: str, line: int, hunk: Hunk | None) -> str:
    """For the agent: where, and the hunk."""
    place = printable(f"{path}:{line}".replace("\n", "␊"))
    if hunk is None:
        return place
    body = safe_lines(hunk.body + b"\n").replace("\r", "")
    fence = "```"
    while fence in body:
        fence += "`"
    return f"{place}\n{fence}diff\n{hunk.header}\n{body}{fence}\n"
