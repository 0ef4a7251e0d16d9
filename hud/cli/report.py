"""Print one session: its turns, subagents, tools, hooks, output sizes and alerts. Secrets are redacted.

examples:
  hud report                     the latest session in this directory
  hud report --session 7d85      by the start of its id
  hud report --json | jq .tools
"""

import argparse
import time
from collections.abc import Sequence

from hud import __version__
from hud.base import config, text
from hud.cli import output
from hud.cli.hook_effects import print_effects
from hud.cli.output import marked
from hud.cli.recorded import add_session_flag, opened_session
from hud.history import contents
from hud.history.contents import PART_NAMES, Contents, Item
from hud.history.report import report
from hud.history.spending import SessionCost, Spending
from hud.history.store import History
from hud.services import session_report
from hud.services.session_report import LARGEST_OUTPUTS, LAST_TURNS, TimedTurn
from hud.state import actors, context, sizes, usage, words
from hud.state.alerts import AlertSettings, alerts
from hud.state.attribution import hook_totals
from hud.state.attribution.model import Hook
from hud.state.model import Actor, Call, Session

_LABEL_WIDTH = 12
_PROMPT_WIDTH = 50
_SUMMARY_WIDTH = 70
_REPLY_WIDTH = 200
_HOOK_WIDTH = 40
_EVENT_WIDTH = 24


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_session_flag(parser)
    output.add_json_flag(parser)


def run(args: argparse.Namespace) -> int:
    settings = config.load("alerts", AlertSettings)
    with opened_session(args.session) as (history, session):
        spent = session_report.spending_of(history, session)
        if args.json:
            output.stream_json(report(history, session, settings, spent))
        else:
            _print_report(history, session, settings, spent)
    return 0


def _print_report(history: History, session: Session, settings: AlertSettings, spent: Spending) -> None:
    _print_facts(session, spent.total(session))
    _print_alerts(session, settings)
    _print_turns(history, session)
    _print_actors(history, session)
    _print_calls(history, session)
    _print_hooks(session)
    print_effects(history, session)
    held = contents.of_main_agent(history, session, spent)
    _print_composition(held)
    _print_largest_outputs(held)
    print("\n~ marks an estimate, ? what the client didn't tell.")


def _print_facts(session: Session, total: SessionCost | None) -> None:
    facts = {
        "Session": f"{session.id} ({session.status})",
        "Now": _now(session),
        "Wants": f"{session.wants.kind}: {session.wants.text or '?'}" if session.wants else "",
        "Reply": text.cut_middle(text.one_line(session.turn.reply), _REPLY_WIDTH) if session.turn else "",
        "Started by": session.parent,
        "Mode": session.mode,
        "Agent": f"{session.agent}, model {session.model or 'unknown'}; hud {__version__}",
        "Project": _project(session),
        "Started": time.strftime("%Y-%m-%d %H:%M:%S %Z", time.localtime(session.started_at)),
        "Tokens": f"{text.count(session.input_tokens)} in, {text.count(session.output_tokens)} out",
        "Context": _context(session),
        "Cost": _cost(session, total),
        "Cache": _cache(session),
        "Limits": _limits(session),
        "Tasks": _tasks(session),
        "Checks": _checks(session),
        "Checkpoints": " ".join(f"#{id}" for id in session.checkpoints[-LAST_TURNS:]),
    }
    for label, value in facts.items():
        if value:
            print(label.ljust(_LABEL_WIDTH) + text.one_line(value))


def _now(session: Session) -> str:
    """What the status alone doesn't say."""
    parts = [words.status(session.status, session.phase)] if session.phase else []
    subagents = actors.running_of_kind(session, "subagent")
    commands = actors.running_of_kind(session, "command")
    parts += words.running(len(subagents), len(commands))
    if seconds := words.silence(session.status, session.active_at, time.time()):
        parts.append(f"silent for {text.age(seconds)}")
    return ", ".join(parts)


def _project(session: Session) -> str:
    project = session.project or "unknown"
    if session.branch:
        return f"{project} on {session.branch}"
    return project


def _context(session: Session) -> str:
    used = text.count(session.context)
    percent = context.percent(session)
    if percent is None:
        return used
    return f"{used} of {text.count(context.limit(session))} ({percent}%)"


def _cost(session: Session, total: SessionCost | None) -> str:
    if total is None:
        return ""
    if not total.estimated:
        return str(total)
    left_out = f"{text.count(total.cost.unpriced)} tokens have no price"
    if total.cost.known_usd is None:
        return f"unpriced ({left_out})"
    notes = ["at list prices"]
    if session.cost_usd is not None:
        notes = [f"the client's {text.dollars(session.cost_usd)}, and later requests at list prices"]
    if total.cost.unpriced:
        notes.append(left_out)
    return f"{total} ({'; '.join(notes)})"


def _cache(session: Session) -> str:
    expires_at = usage.cache_expires_at(session)
    if expires_at is None:
        return ""
    left = expires_at - time.time()
    return f"expires in {text.age(left)}" if left >= 1 else "expired"


def _limits(session: Session) -> str:
    limits = usage.current_limits(session, time.time())
    return ", ".join(f"{name} {used:.0f}% used" for name, used in limits.items())


def _tasks(session: Session) -> str:
    progress = usage.task_progress(session)
    if not progress.total:
        return ""
    return f"{progress.done} of {progress.total} done"


def _checks(session: Session) -> str:
    results = []
    for name, check in session.checks.items():
        status = "stale" if check.stale else check.result.status
        results.append(f"{name} {status}")
    return ", ".join(results)


def _print_alerts(session: Session, settings: AlertSettings) -> None:
    pinned = alerts(session, settings)
    if pinned:
        print("\nAlerts")
    for alert in pinned:
        print(f"! {text.one_line(alert.text)}")


def _print_turns(history: History, session: Session) -> None:
    if session.turn is None:
        return
    turns = session_report.last_turns(history, session)
    figures = ("#", "Time", "Tools", "Hooks", "You", "Rest")
    _print_heading("Turns", shown=len(turns), total=session.turns)
    output.print_table([*figures, "End", "Prompt"], map(_turn_cells, turns), right=figures)
    for timed in turns:
        if timed.split.unknown:
            held = _seconds(timed.split.unknown)
            print(f"Turn {timed.turn.number} was also held up for {held}, which no known hook explains.")


def _turn_cells(timed: TimedTurn) -> list[object]:
    turn = timed.turn
    split = timed.split
    return [
        turn.number,
        _seconds(split.total),
        marked(_seconds(split.tools), "tools" in split.estimated),
        marked(_seconds(split.hooks), "hooks" in split.estimated),
        marked(_seconds(split.waiting), "waiting" in split.estimated),
        _seconds(split.rest),
        turn.outcome or "running",
        text.cut_middle(text.one_line(turn.prompt), _PROMPT_WIDTH),
    ]


def _print_actors(history: History, session: Session) -> None:
    shown = session_report.last_actors(history, session)
    if shown:
        _print_heading("Subagents and background work", shown=len(shown), total=session.actors)
        header = ["Turn", "Status", "Time", "Calls", "Context", "Who", "What"]
        output.print_table(header, map(_actor_cells, shown), right=("Turn", "Time", "Calls", "Context"))


def _actor_cells(actor: Actor) -> list[object]:
    is_agent = actor.kind != "command"
    return [
        actor.turn,
        actor.status,
        marked(text.duration(actors.duration_ms(actor)), actor.estimated),
        actor.calls if is_agent else "",
        text.count(actor.context) if is_agent else "",
        text.one_line(actor.role or actor.kind),
        text.cut_middle(text.one_line(actor.title), _PROMPT_WIDTH),
    ]


def _print_calls(history: History, session: Session) -> None:
    calls = session_report.last_calls(history, session)
    if not calls:
        print("\nNo tool calls.")
        return
    _print_heading("Tools", shown=len(calls), total=session.calls)
    _print_call_table(calls)
    if earlier := session_report.failures_before(history, session, calls[0]):
        print("\nEarlier failures and denials")
        _print_call_table(earlier)


def _print_call_table(calls: Sequence[Call]) -> None:
    header = ["#", "Status", "Time", "Chars", "Tokens", "Tool", "Summary"]
    output.print_table(header, map(_call_cells, calls), right=("#", "Time", "Chars", "Tokens"))


def _call_cells(call: Call) -> list[object]:
    label = f"└ {call.label}" if call.subagent else call.label
    return [
        call.number,
        call.status,
        marked(text.duration(call.duration_ms), call.estimated),
        text.count(call.output_chars),
        sizes.of_result(call),
        label,
        text.cut_middle(call.summary, _SUMMARY_WIDTH),
    ]


def _print_hooks(session: Session) -> None:
    print("\nHook timings")
    if session.hooks:
        figures = ("Runs", "Failures", "p50", "p95", "Max", "Chars")
        rows = map(_hook_cells, session.hooks.values())
        output.print_table(["Hook", "Event", *figures], rows, right=figures)
    if caveat := hook_totals.timing_caveat(session):
        print(caveat)


def _hook_cells(hook: Hook) -> list[object]:
    totals = hook_totals.totals(hook)
    estimated = totals.estimates > 0
    p50_ms = hook_totals.percentile(totals.durations, 50)
    p95_ms = hook_totals.percentile(totals.durations, 95)
    return [
        text.cut_middle(text.one_line(hook.name), _HOOK_WIDTH),
        text.cut_middle(hook.event or "?", _EVENT_WIDTH),
        totals.runs,
        totals.failures,
        marked(text.duration(p50_ms), estimated),
        marked(text.duration(p95_ms), estimated),
        marked(text.duration(totals.max_ms), estimated),
        text.count(totals.output_chars),
    ]


def _print_composition(held: Contents) -> None:
    if not held.parts:
        return
    parts = [share for share in held.parts if share.size.tokens]
    rows = [[share.size, share.cost or "", PART_NAMES[share.part]] for share in parts]
    if held.dropped:
        rows.append(["", held.dropped, "compacted away"])
    print("\nIn the context, and its cost so far")
    output.print_table(["Tokens", "Cost", "Part"], rows, right=("Tokens", "Cost"))


def _print_largest_outputs(held: Contents) -> None:
    if held.largest:
        print("\nLargest outputs")
        figures = ("Chars", "Tokens", "Cost")
        rows = map(_item_cells, held.largest[:LARGEST_OUTPUTS])
        output.print_table([*figures, "", "From", ""], rows, right=figures)


def _item_cells(item: Item) -> list[object]:
    source = item.source
    if isinstance(source, Call):
        origin = source.label
        summary = source.summary
    else:
        origin = "hook"
        summary = text.one_line(source.name)
    return [
        text.count(item.chars),
        item.size,
        item.cost or "",
        "cut" if item.cut else "",
        origin,
        text.cut_middle(summary, _SUMMARY_WIDTH),
    ]


def _print_heading(title: str, shown: int, total: int) -> None:
    if shown < total:
        title += f" (the last {shown} of {total:,}; --json has them all)"
    print(f"\n{title}")


def _seconds(seconds: float) -> str:
    return text.duration(seconds * 1000)
