"""A turn's page."""

from itertools import islice

from hud.base import text
from hud.checkpoints import Change
from hud.history import timeline
from hud.history.store import History
from hud.history.timeline import TurnRow
from hud.services import turn_files
from hud.services.turn_files import TurnFiles
from hud.state.model import Actor, Session
from hud.ui import figures
from hud.ui.actor_words import ROOM_FOR_A_TYPE, actor_time, actor_words
from hud.ui.details.calls import list_runs
from hud.ui.details.sheet import Paragraph, Sheet
from hud.ui.lines import Line, flush_right, joined
from hud.ui.snapshot import Snapshot
from hud.ui.widgets.files import change_line

MOST_ACTORS = 50
GAUGE = 20  # columns
_TIME = 7

_OUTCOMES = {"": "accent", "done": "good", "error": "bad", "unknown": "muted"}


def of_turn(number: int, session: Session, snapshot: Snapshot, history: History) -> Sheet:
    row = timeline.of(history).heading(session, number, snapshot.now)
    turn = row.turn
    sheet = Sheet(f"Turn {turn.number}")
    files = turn_files.of_turn(history, session, turn, snapshot.checkpoints)
    sheet.facts(_facts(row, session, files))
    sheet.section("Prompt", turn.prompt)
    sheet.section("Reply", turn.reply)
    if turn.outcome == "error":
        sheet.section("Error", turn.error)
    _list_files(sheet, files, session.project)
    _list_actors(sheet, session, number, snapshot, history)
    _show_time(sheet, row)
    list_runs(sheet, "Hooks outside tool calls", row.runs)
    return sheet


def _facts(row: TurnRow, session: Session, files: TurnFiles) -> dict[str, str | tuple[str, str] | None]:
    turn = row.turn
    started = figures.moment(turn.started_at)
    if turn.by_machine:
        started += ", by the client"
    outcome = turn.outcome or "running"
    if not turn.is_open and any(actor.turn == turn.number for actor in session.running.values()):
        outcome += ", and its background work goes on"
    took = figures.duration(row.split.total * 1000)
    if turn.paused >= 1:
        took += f", without {figures.duration(turn.paused * 1000)} in which it was paused"
    before = turn.checkpoint_before
    if turn.resumed_at:  # that one is then from before the client's prompt, in the midst of the turn
        before = files.saved[0].checkpoint.parent if files.saved else None
    return {
        "Outcome": (outcome, _OUTCOMES.get(turn.outcome, "warn")),
        "Started": started,
        "Taken up": figures.moment(turn.resumed_at) + ", by the client" if turn.resumed_at else "",
        "Took": took,
        "Before": f"checkpoint #{before}" if before else "",
        "After": f"checkpoint #{turn.checkpoint_after}" if turn.checkpoint_after else "",
    }


def _list_files(sheet: Sheet, files: TurnFiles, project: str) -> None:
    for checkpoint, changes in files.saved:
        remark = f"checkpoint #{checkpoint.id}"
        if checkpoint.author != "agent":
            remark += ", which may hold others' changes"
        sheet.heading("Files", remark)
        sheet.extend(Paragraph(change_line(change), 2) for change in changes)
    if files.edits:
        sheet.heading("Other edits" if files.saved else "Files", "as its edits report them")
        sheet.extend(Paragraph(_edit_line(edit, project), 2) for edit in files.edits)


def _edit_line(edit: Change, project: str) -> Line:
    counts = figures.line_counts(edit)
    return [(f"{figures.short_path(edit.path, project)}  ", ""), *counts]


def _list_actors(sheet: Sheet, session: Session, turn: int, snapshot: Snapshot, history: History) -> None:
    actors = list(islice(history.actors(session.id, turn), MOST_ACTORS + 1))
    if actors:
        sheet.heading("Actors", f"the first {MOST_ACTORS}" if len(actors) > MOST_ACTORS else "")
    for actor in actors[:MOST_ACTORS]:
        launcher = history.call(session.id, actor.call) if actor.call else None
        time = flush_right([actor_time(actor, launcher, snapshot)], _TIME - 1)
        words = joined([actor_words(actor, launcher, ROOM_FOR_A_TYPE), _figures(actor)], " · ")
        sheet.line([*time, ("  ", ""), *words], _TIME + 3)


def _figures(actor: Actor) -> Line:
    return [(text.plural(actor.calls, "call"), "muted")] if actor.calls else []


def _show_time(sheet: Sheet, row: TurnRow) -> None:
    split = row.split
    sheet.heading("Where the time went", "overlaps count once")
    for share, (word, glyph, style) in figures.SHARES.items():
        seconds = getattr(split, share)
        if seconds < 0.0005:
            continue
        figure = figures.duration(seconds * 1000, share in split.estimated)
        bar = glyph * max(round(seconds / split.total * GAUGE), 1)
        sheet.line([(f"{figure:>{_TIME - 1}}  ", ""), (f"{word:<6}", "muted"), (bar, style)])
