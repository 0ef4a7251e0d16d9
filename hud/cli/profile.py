"""Run hooks as their client would, on a realistic event, and measure their time and output.

Hooks have side effects, so it lists what it will run and asks first.

examples:
  hud profile                           every configured command hook, once
  hud profile format.sh -i 10           one hook, by its name or a part of its command
  hud profile lint-changed              a bundled hook, configured or not
  hud profile guard --event saved.json  try a hook on a saved payload, and explain the client's reaction
"""

import argparse
import os
import sys
import tempfile
from collections.abc import Callable, Sequence

from hud.agents import NAMES, part
from hud.base import config, text
from hud.base.errors import HudError
from hud.cli.output import add_json_flag, add_yes_flag, confirm, print_json, print_table
from hud.diagnose import inventory, measurements, runs, selection
from hud.diagnose.measurements import Measured, Spread
from hud.diagnose.selection import Job
from hud.state.alerts import AlertSettings

MAX_ITERATIONS = 10_000
COMMAND_WIDTH = 40


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("hook", nargs="?", metavar="HOOK", help="a hook's name, or a part of its command")
    parser.add_argument(
        "-i", "--iterations", type=int, default=1, metavar="N", help="runs of each (default: 1)"
    )
    parser.add_argument("--event", metavar="FILE", help="use this saved payload, and explain the reply")
    parser.add_argument("--agent", choices=NAMES, type=str.lower, help="run this client's hooks only")
    add_yes_flag(parser)
    add_json_flag(parser)


def run(args: argparse.Namespace) -> int:
    if not 1 <= args.iterations <= MAX_ITERATIONS:
        raise HudError(f"--iterations is {args.iterations}; it must be from 1 to {MAX_ITERATIONS}")
    levels = config.load("alerts", AlertSettings)
    saved = None if args.event is None else selection.saved_event(args.event)
    agents = [args.agent] if args.agent else NAMES
    hooks, problems, _ = inventory.take(agents, os.getcwd())
    for problem in problems:
        print(f"hud: {text.one_line(inventory.describe(problem))}", file=sys.stderr)
    chosen, left_out = selection.choose(hooks, agents, args.hook, saved)
    preview = sys.stderr if args.json else sys.stdout
    for listed, why in left_out:
        print(text.one_line(f"Left out: {listed.name} ({listed.hook.agent}): {why}."), file=preview)

    # A checkpoint that outlives its hook may still be writing there.
    with tempfile.TemporaryDirectory(prefix="hud-profile-", ignore_cleanup_errors=True) as scratch:
        jobs = selection.prepare(chosen, scratch, saved)
        if jobs:
            times = "once" if args.iterations == 1 else f"{args.iterations} times"
            print(f"This runs {text.plural(len(jobs), 'hook')} {times}, side effects and all:", file=preview)
            for job in jobs:
                print(f"  {text.one_line(_announcement(job))}", file=preview)
            preview.flush()
            confirm("Run them?", args.yes)
        results = _measure(jobs, args.iterations)

    if args.json:
        report = [_as_json(measured, levels, saved is not None) for measured in results]
        print_json({"iterations": args.iterations, "hooks": report})
    elif not results:
        print(
            "No hooks to profile."
            if hooks or problems
            else "No hooks are configured here, so there is nothing to profile."
        )
    else:
        _show(results, levels, args.iterations > 1)
        for measured in results if saved is not None else ():
            print(f"\n{text.one_line(measured.listed.name)}:")
            for paragraph in measurements.explanation(measured.listed, measured.runs[-1]):
                print("  " + text.printable(paragraph).replace("\n", "\n  "))
    return int(bool(problems) and not results)


def _announcement(job: Job) -> str:
    listed, hook = job.listed, job.listed.hook
    cautions = [f"this hook is {listed.novelty}"] * bool(listed.novelty)
    cautions += [f"not trusted in {part(hook.agent, 'rules').TITLE} yet"] * bool(hook.untrusted)
    cautions += ["disabled"] * bool(hook.disabled)
    return (
        f"{hook.agent} {hook.event} {job.subject}".strip()
        + f": {listed.command}"
        + "".join(f" [{caution}]" for caution in cautions)
    )


def _measure(jobs: Sequence[Job], iterations: int) -> list[Measured]:
    """One at a time, so that no hook slows another."""
    results, live = [], sys.stderr.isatty()
    for number, (listed, payload, scene, _) in enumerate(jobs, 1):
        step = f"[{number}/{len(jobs)}] {text.cut_middle(text.one_line(listed.name), COMMAND_WIDTH)}"
        if not live:
            print(step, file=sys.stderr, flush=True)
        if listed.own == "create-checkpoint":  # in real use the store is filled when the session starts
            runs.run(listed, payload, scene)
        results.append(Measured(listed, []))
        for iteration in range(1, iterations + 1):
            if live:
                print(f"\r\x1b[K{step}, run {iteration} of {iterations}", end="", file=sys.stderr, flush=True)
            results[-1].runs.append(runs.run(listed, payload, scene))
    if live:
        print("\r\x1b[K", end="", file=sys.stderr, flush=True)
    return results


def _show(results: Sequence[Measured], levels: AlertSettings, several: bool) -> None:
    def cell(spread: Spread | None, word: Callable[[float], str]) -> str:
        if spread is None:
            return "-"
        return word(spread.mean) + (f" ({word(spread.min)}–{word(spread.max)})" if several else "")

    rows = [
        (
            text.cut_middle(text.one_line(measured.listed.command), COMMAND_WIDTH),
            cell(measured.time_ms, text.duration),
            cell(measured.characters, "{:.0f}".format),
            "~" * bool(measured.tokens) + cell(measured.tokens, "{:.0f}".format),
            f"{measured.listed.hook.agent} {measured.listed.hook.event}",
            measured.result,
        )
        for measured in results
    ]
    print()
    figures = ("Time", "Characters", "Tokens")
    print_table(("Command", *figures, "Event", "Result"), rows, right=figures)
    if several:
        print("Each figure is the mean (min–max) of the runs that did not fail.")
    remarks = []
    for measured in results:
        name, count = measured.listed.name, len(measured.runs)
        remarks += [f"warning: {name} {what}" for _, what in measurements.warnings(measured, levels)]
        for what, times in measured.failures.items():
            remarks.append(f"error: {name} {what}" + (f" ({times} of {count} runs)" if several else ""))
    if remarks:
        print("", *map(text.one_line, remarks), sep="\n")


def _rounded(spread: Spread) -> dict[str, float]:
    return {name: round(value, 1) for name, value in spread._asdict().items()}


def _as_json(measured: Measured, levels: AlertSettings, explained: bool) -> dict[str, object]:
    listed, hook = measured.listed, measured.listed.hook
    spreads = {"time_ms": measured.time_ms, "characters": measured.characters, "tokens": measured.tokens}
    return {
        "agent": hook.agent,
        "name": listed.name,
        "command": listed.command,
        "event": hook.event,
        "source": hook.source or None,
        **{name: spread and _rounded(spread) for name, spread in spreads.items()},
        "failures": len(measured.runs) - len(measured.good),
        "runs": [
            {
                "outcome": run.reading.outcome,
                "exit_code": run.exit_code,
                "duration_ms": round(run.duration_ms, 1),
                "characters": run.characters,
                "injected_chars": len(run.reading.injected),
                "decision": run.reading.decision or None,
                "error": measurements.failure(listed, run) if run.failed else None,
            }
            for run in measured.runs
        ],
        "warnings": [{"kind": kind, "text": what} for kind, what in measurements.warnings(measured, levels)],
        "explanation": measurements.explanation(listed, measured.runs[-1]) if explained else None,
    }
