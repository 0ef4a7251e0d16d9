"""A tool call, and a run of reads."""

from hud.base import text
from hud.history.store import History
from hud.state import sizes
from hud.state.attribution.hook_names import of_run, with_event
from hud.state.attribution.model import HookRun
from hud.state.calls import is_waiting
from hud.state.model import Call
from hud.ui import figures
from hud.ui.details import choices, code, context
from hud.ui.details.sheet import Sheet
from hud.ui.lines import Line, joined


def of_call(call: Call, history: History, session: str, now: float) -> Sheet:
    sheet = Sheet(call.name or "Tool call")
    mark, style = figures.call_mark(call)
    status = "waits for you" if call.status == "running" and is_waiting(call) else call.status
    took = figures.call_time(call, now)[0].removeprefix("asks ") if call.status == "running" else "unknown"
    guard = call.guard
    ruling = (f"{guard.decision} by {guard.rule}: {guard.reason}", "warn") if guard else None
    started = "unknown" if call.started_at is None else figures.moment(call.started_at)
    if call.duration_ms is not None:
        took = figures.duration(call.duration_ms, call.estimated) + ", its hooks included" * call.estimated
    sheet.facts(
        {
            "For": call.description if call.kind == "shell" else "",
            "Status": (f"{mark} {status}", style),
            "Result": "".join(words for words, _ in figures.call_result(call)),
            "Started": f"{started}, turn {call.turn}",
            "So far" if call.status == "running" else "Took": took if call.status != "denied" else "",
            "Output": _size(call),
            "Cost": _cost(call, history, session),
            "Subagent": call.role or call.subagent,
            "Files": ", ".join(call.files),
            "Guard": ruling,
        }
    )
    outcome = [[(f"{mark} {status}", style)], figures.call_result(call)]
    if call.status != "denied" and took != "unknown":
        outcome.append([(took, "muted")])
    subject = ", ".join(call.files) or (call.description if call.kind == "shell" else "")
    sheet.sum_up(joined([*outcome, [(subject, "")]]), [ruling] if ruling else [])
    questions = choices.of_call(call)
    if questions:
        sheet.heading("Question")
        choices.add(sheet, questions)
    else:
        sheet.section("Plan" if call.asked_for == "plan" else "Question", call.question)
    if call.kind == "shell":
        sheet.heading("Command")
        sheet.extend(code.command(call.detail or call.summary))
    elif not questions and (call.detail or not call.files):
        sheet.section("Input", call.detail or call.summary)
    if call.diff:
        sheet.heading("Diff")
        sheet.extend(code.diff(call.diff, call.files[0] if len(call.files) == 1 else ""))
    is_whole = len(call.preview) >= (call.output_chars or 0)
    sheet.section("Output", call.preview, "" if is_whole else "a preview")
    list_runs(sheet, "Hooks around it", history.runs_around(session, call.id))
    return sheet


def of_reads(calls: list[Call]) -> Sheet:
    sheet = Sheet(text.plural(len(calls), "read"))
    for call in reversed(calls):
        took = figures.duration(call.duration_ms, call.estimated)
        figure = f"{took:>6} {sizes.of_result(call)!s:>6} tokens  "
        sheet.line([(figure, "muted"), (call.summary, "")], len(figure))
    return sheet


def list_runs(sheet: Sheet, heading: str, runs: list[HookRun], named: bool = True) -> None:
    if runs:
        sheet.heading(heading)
    for run in runs:
        took = (f"{figures.duration(run.duration_ms, run.estimated):>6}  ", "hook")
        what = with_event(of_run(run), run.event) if named else figures.clock(run.at)
        sheet.line([took, (what, ""), *_outcome(run)], 8)


def _outcome(run: HookRun) -> Line:
    exit_code = f" ({run.exit_code})" if run.exit_code else ""
    size = "~" * run.size_estimated + text.count(run.injected_chars)
    told = f"  told {size} chars" + ", cut" * run.cut if run.injected_chars else ""
    style = "bad" if run.failed else "warn" if run.outcome == "blocked" else "muted"
    outcome = "estimated" if run.estimated else run.outcome.replace("_", " ")
    if run.ignored and not run.failed:
        return [("  reply ignored", "bad"), (told, "muted")]
    return [(f"  {outcome}{exit_code}", style), (told, "muted")]


def _size(call: Call) -> str:
    if call.output_chars is None and call.tokens is not None:
        return f"{sizes.of_result(call)} tokens"
    if call.output_chars is None:
        return "" if call.status == "running" else "size unknown"
    words = f"{call.output_chars:,} chars, {sizes.of_result(call)} tokens"
    if call.cut and call.full_chars:
        return f"{words}; cut from {call.full_chars:,} by the client"
    if call.cut:
        return f"{words}; cut by the client"
    return words


def _cost(call: Call, history: History, session_id: str) -> str:
    session = history.session(session_id) if call.tokens else None
    spending = context.spending_of(session, history) if session else None
    cost = spending.of_result(call.id) if spending else None
    if cost is None:
        return ""
    return f"{cost}, in all the requests that have read it"
