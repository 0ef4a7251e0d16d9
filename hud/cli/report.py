"""Print one session: its turns, tools, hooks, output sizes and alerts. Secrets are redacted.

examples:
  hud report                     the latest session in this directory
  hud report --session 7d85      by the start of its id
  hud report --json | jq .tools
"""

import argparse
import time

from hud import __version__
from hud.base import config, text
from hud.cli import output
from hud.cli.recorded import add_session_flag, current_history
from hud.history.report import report
from hud.history.store import CallFilter, History
from hud.history.turn_time import TurnTimer
from hud.state import hook_runs, usage
from hud.state.alerts import AlertSettings, alerts
from hud.state.model import Call, Session

LAST_TURNS = 20
LAST_CALLS = 60
LARGEST = 5


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_session_flag(parser)
    output.add_json_flag(parser)


def run(args: argparse.Namespace) -> int:
    settings = config.load("alerts", AlertSettings)
    with current_history() as history:
        session = history.find(args.session)
        if args.json:
            output.stream_json(report(history, session, settings))
            return 0
        _print_facts(session)
        if pinned := alerts(session, settings):
            print("\nAlerts", *(f"! {text.one_line(alert.text)}" for alert in pinned), sep="\n")
        _print_turns(history, session)
        _print_calls(history, session)
        _print_hooks(session)
        _print_sizes(history, session)
    return 0


def _print_facts(session: Session) -> None:
    percent, (done, tasks) = usage.context_percent(session), usage.task_progress(session)
    context = text.count(session.context) + (
        "" if percent is None else f" of {text.count(session.window)} ({percent}%)"
    )
    checks = (
        f"{name} {'stale' if check.stale else check.result.status}" for name, check in session.checks.items()
    )
    facts = {
        "Session": f"{session.id} ({session.status})",
        "Agent": f"{session.agent}, model {session.model or 'unknown'}; hud {__version__}",
        "Project": (session.project or "unknown") + (f" on {session.branch}" if session.branch else ""),
        "Started": time.strftime("%Y-%m-%d %H:%M:%S %Z", time.localtime(session.started_at)),
        "Tokens": f"{text.count(session.input_tokens)} in, {text.count(session.output_tokens)} out",
        "Context": context,
        "Cost": "" if session.cost_usd is None else f"${session.cost_usd:.2f}",
        "Limits": ", ".join(f"{name} {used:.0f}% used" for name, used in session.limits.items()),
        "Tasks": f"{done} of {tasks} done" if tasks else "",
        "Checks": ", ".join(checks),
        "Checkpoints": " ".join(f"#{id}" for id in session.checkpoints[-LAST_TURNS:]),
    }
    for name, value in facts.items():
        if value:
            print(f"{name:<12}{text.one_line(value)}")


def _print_turns(history: History, session: Session) -> None:
    if session.turn is None:
        return
    timer, rows = TurnTimer(history), []
    for turn in history.turns(session.id, first=session.turn.number - LAST_TURNS + 1):
        split = timer.split(session, turn, time.time())
        shares = [
            "~" * (share in split.estimated) + text.duration(getattr(split, share) * 1000)
            for share in ("total", "tools", "hooks", "waiting", "rest")
        ]
        rows.append(
            [turn.number, *shares, turn.outcome or "running", text.cut_middle(text.one_line(turn.prompt), 50)]
        )
    figures = ("#", "Time", "Tools", "Hooks", "You", "Rest")
    print(f"\nTurns{_part(len(rows), session.turn.number)}")
    output.print_table([*figures, "End", "Prompt"], rows, right=figures)


def _print_calls(history: History, session: Session) -> None:
    calls = history.calls(session.id, limit=LAST_CALLS, newest=True)
    if not calls:
        print("\nNo tool calls.")
        return
    print(f"\nTools{_part(len(calls), session.calls)}")
    _call_table(calls)
    troubled = history.calls(
        session.id, CallFilter(statuses=("failed", "denied")), limit=LAST_CALLS, newest=True
    )
    if earlier := [call for call in troubled if call.number < calls[0].number]:
        print("\nEarlier failures and denials")
        _call_table(earlier)


def _call_table(calls: list[Call]) -> None:
    rows = (
        [
            call.number,
            call.status,
            "~" * call.estimated + text.duration(call.duration_ms),
            text.count(call.output_chars),
            "└ " * bool(call.subagent) + call.label,
            text.cut_middle(call.summary, 70),
        ]
        for call in calls
    )
    output.print_table(
        ["#", "Status", "Time", "Chars", "Tool", "Summary"], rows, right=("#", "Time", "Chars")
    )


def _print_hooks(session: Session) -> None:
    rows = []
    for hook in session.hooks.values():
        totals = hook_runs.totals(hook)
        times = (*(hook_runs.percentile(totals.durations, percent) for percent in (50, 95)), totals.max_ms)
        marked = ["~" * bool(totals.estimates) + text.duration(ms) for ms in times]
        name, event = text.cut_middle(text.one_line(hook.name), 40), text.cut_middle(hook.event or "?", 24)
        rows.append([name, event, totals.runs, totals.failures, *marked, text.count(totals.output_chars)])
    print("\nHook timings")
    if rows:
        figures = ("Runs", "Failures", "p50", "p95", "Max", "Chars")
        output.print_table(["Hook", "Event", *figures], rows, right=figures)
    if caveat := hook_runs.timing_caveat(session):
        print(caveat)


def _print_sizes(history: History, session: Session) -> None:
    sizes = [
        (call.output_chars or 0, call.cut, call.label, call.summary)
        for call in history.largest_outputs(session.id)
    ]
    for hook in session.hooks.values():
        if (totals := hook_runs.totals(hook)).delivered_chars:
            sizes.append((totals.delivered_chars, totals.cuts > 0, "hook", text.one_line(hook.name)))
    rows = [
        [
            text.count(chars),
            f"~{text.count(text.estimate_tokens(chars))}",
            "cut" * cut,
            label,
            text.cut_middle(what, 70),
        ]
        for chars, cut, label, what in sorted(sizes, reverse=True)[:LARGEST]
    ]
    if rows:
        print("\nLargest outputs")
        output.print_table(["Chars", "Tokens", "", "From", ""], rows, right=("Chars", "Tokens"))
    print("\n~ marks an estimate, ? what the client didn't tell.")


def _part(shown: int, total: int) -> str:
    return f" (the last {shown} of {total:,}; --json has them all)" if shown < total else ""
