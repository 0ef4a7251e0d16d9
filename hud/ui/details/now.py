"""What the Now block lists besides calls: an actor, a question, the tasks, the prompt and the reply."""

from collections.abc import Sequence

from hud.base import text
from hud.history.store import History
from hud.state import actors, sizes
from hud.state.model import Actor, Call, Session, Turn, Want
from hud.ui import figures
from hud.ui.details import code, context
from hud.ui.details.sheet import Sheet
from hud.ui.lines import joined
from hud.ui.snapshot import Snapshot

EARLIER_TURNS = 12
GIST = 160  # characters of an earlier prompt or reply

_KINDS = {"subagent": "Subagent", "command": "Background command", "agent": "Nested agent"}
_WANTS = {"permission": "Permission", "question": "Question", "plan": "Plan", "input": "Input"}
_TASK_MARKS = {"completed": ("✓", "good"), "in_progress": ("◆", "accent")}


def of_actor(actor: Actor, launcher: Call | None, snapshot: Snapshot, history: History) -> Sheet:
    sheet = Sheet(_KINDS[actor.kind])
    mark, style = figures.CALL_MARKS[actor.status]
    outcome = f"{mark} {actor.status}"
    if actor.exit_code is not None:
        outcome += f", exit {actor.exit_code}"
    started = "unknown" if actor.started_at is None else figures.moment(actor.started_at)
    facts = {"Outcome": (outcome, style), "Started": (f"{started}, turn {actor.turn}", "")}
    if actor.kind == "command":
        purpose = launcher.description if launcher else ""
        sheet.facts({"For": purpose, **facts, "Time": _time(actor, launcher, snapshot)})
        sheet.heading("Command")
        sheet.extend(code.command((launcher and launcher.detail) or actor.title))
        return sheet
    sheet.facts(
        {
            "For": actor.title,
            "Type": actor.role,
            **facts,
            "Time": _time(actor, launcher, snapshot),
            "Calls": f"{actor.calls:,}",
            "Context": "unknown" if actor.context is None else f"{text.count(actor.context)} tokens",
            "Result": f"{sizes.of_result(launcher)} tokens" if launcher and launcher.tokens else "",
        }
    )
    sheet.section("Reply", actor.reply)
    if snapshot.session:
        context.add_subagents(sheet, actor, snapshot.session, history)
    _list_calls(sheet, "Latest calls", [call for call in snapshot.calls if call.subagent == actor.id])
    return sheet


def of_want(want: Want, now: float) -> Sheet:
    sheet = Sheet(_WANTS[want.kind])
    sheet.text(want.text or "The client waits for you.")
    sheet.blank()
    sheet.facts({"Waiting": (figures.timer(want.since, now), "warn")})
    return sheet


def of_tasks(session: Session) -> Sheet:
    sheet = Sheet("Tasks")
    for place, (id, status) in enumerate(session.tasks.items(), 1):
        mark, style = _TASK_MARKS.get(status, ("○", "muted"))
        title = session.task_titles.get(id) or f"task {place}"
        sheet.line([(f"{mark} ", style), (title, ""), (f"  {status.replace('_', ' ')}", "muted")], 2)
    return sheet


def of_prompt(turn: Turn, snapshot: Snapshot, history: History) -> Sheet:
    sheet = Sheet(f"Prompt of turn {turn.number}")
    sheet.text(turn.prompt)
    sheet.section("Reply", turn.reply)
    _list_earlier(sheet, turn, snapshot, history)
    return sheet


def of_reply(turn: Turn, snapshot: Snapshot, history: History) -> Sheet:
    sheet = Sheet(f"Reply in turn {turn.number}")
    sheet.text(turn.reply)
    sheet.section("Prompt", turn.prompt)
    edits = [call for call in snapshot.calls if call.turn == turn.number and call.kind == "write"]
    _list_calls(sheet, "Latest edits", edits)
    _list_earlier(sheet, turn, snapshot, history)
    return sheet


def _list_earlier(sheet: Sheet, turn: Turn, snapshot: Snapshot, history: History) -> None:
    if snapshot.session is None:
        return
    first = max(turn.number - EARLIER_TURNS, 1)
    turns = history.turns(snapshot.session.id, first, max(turn.number - first, 0))
    told = [each for each in reversed(turns) if each.prompt or each.reply]
    if told:
        sheet.heading("Earlier")
    for each in told:
        sheet.line([("› ", "muted"), (_gist(each.prompt), "")], 2)
        if each.reply:
            sheet.line([(f"‹ {_gist(each.reply)}", "muted")], 2)


def _gist(words: str) -> str:
    return text.cut_middle(text.one_line(words), GIST)


def _time(actor: Actor, launcher: Call | None, snapshot: Snapshot) -> str:
    if actor.status == "running" and snapshot.ticks:
        return f"{figures.timer(actor.started_at, snapshot.now)} so far"
    if actor.status == "running":
        return f"{figures.minutes(actor.started_at, snapshot.now)} so far"
    if launcher and launcher.timed and actor.kind == "command":
        return figures.duration(launcher.duration_ms)
    ms = actors.duration_ms(actor)
    return "unknown" if ms is None else figures.duration(ms, actor.estimated)


def _list_calls(sheet: Sheet, heading: str, calls: Sequence[Call]) -> None:
    if calls:
        sheet.heading(heading)
    for call in reversed(calls):
        words = [figures.call_mark(call), (f" {call.label} ", ""), (figures.call_summary(call), "muted")]
        sheet.line(joined([words, figures.call_result(call)]), 2)
