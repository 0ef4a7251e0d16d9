"""A session's sheet: all of what it asks or has replied, and where and how it runs."""

from hud.base import text
from hud.base.errors import HudError
from hud.history.store import History, SessionRow
from hud.services import inbox, resume
from hud.ui import figures, session_words
from hud.ui.details import choices
from hud.ui.details.sheet import Sheet

EARLIER_TURNS = 8
LATEST_CALLS = 8
BRIEF = 64  # characters of an entry in a list


def of_session(row: SessionRow, history: History, now: float) -> Sheet:
    sheet = Sheet(session_words.title(row))
    state, style = session_words.state(row)
    sheet.line([(state, style), (f" {session_words.age(row, now)}", "muted"), (f"  {row.agent}", "muted")])
    if row.wants:
        sheet.heading(f"Waits for {inbox.waits_for(row)}")
        _add_want(sheet, row, history)
    sheet.section("Error", row.error)
    if row.status == "ended":
        _add_resume(sheet, row, history)
    if row.is_unread:
        _add_unread(sheet, row)
        return sheet
    if row.status not in ("working", "waiting"):
        sheet.section("Reply", row.reply)
    _add_running(sheet, row, history, now)
    turns = history.turns(row.id, first=max(row.turns - EARLIER_TURNS, 1))
    if turns:
        sheet.section("Latest prompt", turns[-1].prompt)
    sheet.blank()
    sheet.facts(_facts(row))
    _add_calls(sheet, row, history)
    if len(turns) > 1:
        sheet.heading("Earlier prompts")
    for turn in reversed(turns[:-1]):
        prompt = _brief(turn.prompt)
        sheet.line([(f"{turn.number:>3}  ", "muted"), (prompt, "")], 5)
    return sheet


def _add_want(sheet: Sheet, row: SessionRow, history: History) -> None:
    """A command's summary is cut to a line, and what is to be allowed must be read whole."""
    assert row.wants
    call = history.call(row.id, row.wants.call) if row.wants.call else None
    if call and call.kind == "shell" and not call.question:
        sheet.text(call.detail or row.wants.text, "warn")
    elif call and (questions := choices.of_call(call)):
        choices.add(sheet, questions, "warn")
    else:
        sheet.text(row.wants.text or "The client doesn't say what.", "warn")


def _add_unread(sheet: Sheet, row: SessionRow) -> None:
    sheet.section("First prompt", row.title)
    sheet.blank()
    sheet.facts(_facts(row) | {"Work": "not read yet; Enter reads it", "Context": None})


def _add_resume(sheet: Sheet, row: SessionRow, history: History) -> None:
    sheet.heading("Resume")
    try:
        sheet.text(resume.command(history, row), "accent")
    except HudError as error:
        sheet.text(str(error), "muted")


def _add_running(sheet: Sheet, row: SessionRow, history: History, now: float) -> None:
    session = history.session(row.id) if row.subagents or row.background else None
    if session is None:
        return
    sheet.heading("Running")
    for actor in session.running.values():
        mark = figures.IN_BACKGROUND if actor.kind == "command" else figures.CALL_MARKS["running"]
        words = _brief(actor.title or actor.role or actor.kind)
        sheet.line([mark, (f" {words} ", ""), (figures.minutes(actor.started_at, now), "muted")], 2)


def _add_calls(sheet: Sheet, row: SessionRow, history: History) -> None:
    calls = history.calls(row.id, limit=LATEST_CALLS, newest=True)
    if calls:
        sheet.heading("Latest calls")
    for call in reversed(calls):
        summary = _brief(figures.call_summary(call))
        sheet.line([figures.call_mark(call), (f" {call.label or call.name} ", "muted"), (summary, "")], 2)


def _brief(words: str) -> str:
    return text.cut_middle(text.one_line(words), BRIEF)


def _facts(row: SessionRow) -> dict[str, str | None]:
    context = text.count(row.context)
    if row.percent is not None:
        context += f", {row.percent}%"
    return {
        "Folder": figures.short_path(row.project),
        "Branch": row.branch,
        "Mode": row.mode,
        "Started": figures.moment(row.started_at),
        "Work": f"{text.plural(row.turns, 'turn')}, {text.plural(row.calls, 'call')}",
        "Context": context,
        "Alert": None if row.error else row.alert,
        "Source": f"{row.agent}'s own log" if row.is_imported else None,
        "Session": row.id,
    }
