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
from collections.abc import Callable, Iterator, Sequence
from functools import partial
from typing import TextIO

from hud.agents import NAMES
from hud.base import text
from hud.base.errors import HudError
from hud.cli.output import add_json_flag, add_yes_flag, confirm, marked, print_error, print_json, print_table
from hud.diagnose import explanations, measurements
from hud.diagnose.inventory import ListedHook
from hud.diagnose.jobs import Job
from hud.diagnose.measurements import Measurement, Spread
from hud.diagnose.runs import Run
from hud.services.profiling import Profiler
from hud.state.alerts import AlertSettings

MAX_ITERATIONS = 10_000
COMMAND_WIDTH = 40

_CLEAR_LINE = "\r\x1b[K"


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
    agents = [args.agent] if args.agent else NAMES
    profiler = Profiler(agents, os.getcwd(), args.event)
    for problem in profiler.problems:
        print_error(problem)

    results = _ask_and_measure(profiler, args)

    settings = profiler.alert_settings
    explain = args.event is not None
    if args.json:
        hooks = [_measurement_as_json(measurement, settings, explain) for measurement in results]
        print_json({"iterations": args.iterations, "hooks": hooks})
    elif results:
        _print_results(results, settings, several=args.iterations > 1)
        if explain:
            _print_explanations(results)
    elif profiler.found_nothing:
        print("No hooks are configured here, so there is nothing to profile.")
    else:
        print("No hooks to profile.")
    return 1 if profiler.problems and not results else 0


def _ask_and_measure(profiler: Profiler, args: argparse.Namespace) -> list[Measurement]:
    hooks = profiler.choose(args.hook)
    preview = sys.stderr if args.json else sys.stdout
    for listed, reason in hooks.left_out:
        print(text.one_line(f"Left out: {listed.name} ({listed.hook.agent}): {reason}."), file=preview)
    with profiler.prepared(hooks) as jobs:
        if jobs:
            _announce(jobs, args.iterations, preview)
            confirm("Run them?", args.yes)
        return _measure(jobs, args.iterations)


def _announce(jobs: Sequence[Job], iterations: int, preview: TextIO) -> None:
    times = "once" if iterations == 1 else f"{iterations} times"
    print(f"This runs {text.plural(len(jobs), 'hook')} {times}, side effects and all:", file=preview)
    for job in jobs:
        hook = job.listed.hook
        event = f"{hook.agent} {hook.event} {job.subject}".strip()
        cautions = "".join(f" [{caution}]" for caution in _cautions(job.listed))
        print("  " + text.one_line(f"{event}: {job.listed.command}{cautions}"), file=preview)
    preview.flush()


def _cautions(listed: ListedHook) -> Iterator[str]:
    if listed.novelty:
        yield f"this hook is {listed.novelty}"
    if listed.hook.untrusted:
        yield f"not trusted in {listed.hook.rules.title} yet"
    if listed.hook.disabled:
        yield "disabled"


def _measure(jobs: Sequence[Job], iterations: int) -> list[Measurement]:
    """One at a time, so that no hook slows another."""
    results = []
    for number, job in enumerate(jobs, 1):
        name = text.cut_middle(text.one_line(job.listed.name), COMMAND_WIDTH)
        step = f"[{number}/{len(jobs)}] {name}"
        if not sys.stderr.isatty():
            print(step, file=sys.stderr, flush=True)
        results.append(measurements.measure(job, iterations, partial(_show_run, step, iterations)))
    _rewrite_progress_line("")
    return results


def _show_run(step: str, iterations: int, iteration: int) -> None:
    _rewrite_progress_line(f"{step}, run {iteration} of {iterations}")


def _rewrite_progress_line(line: str) -> None:
    if sys.stderr.isatty():
        print(_CLEAR_LINE + line, end="", file=sys.stderr, flush=True)


def _print_results(results: Sequence[Measurement], settings: AlertSettings, several: bool) -> None:
    """`several` says that each hook ran more than once."""
    rows = [_cells(measurement, several) for measurement in results]
    figures = ("Time", "Characters", "Tokens")
    print()
    print_table(("Command", *figures, "Event", "Result"), rows, right=figures)
    if several:
        print("Each figure is the mean (min–max) of the runs that did not fail.")
    remarks = [remark for measurement in results for remark in _remarks(measurement, settings, several)]
    if remarks:
        print()
    for remark in remarks:
        print(text.one_line(remark))


def _cells(measurement: Measurement, several: bool) -> list[str]:
    hook = measurement.listed.hook
    tokens = _figure(measurement.tokens, _whole_number, several)
    return [
        text.cut_middle(text.one_line(measurement.listed.command), COMMAND_WIDTH),
        _figure(measurement.time_ms, text.duration, several),
        _figure(measurement.characters, _whole_number, several),
        marked(tokens, estimated=measurement.tokens is not None),
        f"{hook.agent} {hook.event}",
        _result(measurement),
    ]


def _figure(spread: Spread | None, worded: Callable[[float], str], several: bool) -> str:
    if spread is None:
        return "-"
    if several:
        return f"{worded(spread.mean)} ({worded(spread.min)}–{worded(spread.max)})"
    return worded(spread.mean)


def _whole_number(value: float) -> str:
    return f"{value:.0f}"


def _result(measurement: Measurement) -> str:
    outcomes = measurement.outcomes
    if len(outcomes) == 1:
        return next(iter(outcomes))
    return ", ".join(f"{times} {outcome}" for outcome, times in outcomes.items())


def _remarks(measurement: Measurement, settings: AlertSettings, several: bool) -> Iterator[str]:
    name = measurement.listed.name
    for alarm in measurements.alarms(measurement, settings):
        yield f"warning: {name} {alarm.text}"
    for failure, times in measurement.failures.items():
        share = f" ({times} of {len(measurement.runs)} runs)" if several else ""
        yield f"error: {name} {failure}{share}"


def _print_explanations(results: Sequence[Measurement]) -> None:
    for measurement in results:
        print(f"\n{text.one_line(measurement.listed.name)}:")
        for paragraph in measurement.explain_last_run():
            print("  " + text.printable(paragraph).replace("\n", "\n  "))


def _measurement_as_json(
    measurement: Measurement, settings: AlertSettings, explain: bool
) -> dict[str, object]:
    listed = measurement.listed
    return {
        "agent": listed.hook.agent,
        "name": listed.name,
        "command": listed.command,
        "event": listed.hook.event,
        "source": listed.hook.source or None,
        "time_ms": _spread_as_json(measurement.time_ms),
        "characters": _spread_as_json(measurement.characters),
        "tokens": _spread_as_json(measurement.tokens),
        "failures": len(measurement.runs) - len(measurement.good_runs),
        "runs": [_run_as_json(listed, run) for run in measurement.runs],
        "warnings": [alarm._asdict() for alarm in measurements.alarms(measurement, settings)],
        "explanation": measurement.explain_last_run() if explain else None,
    }


def _spread_as_json(spread: Spread | None) -> dict[str, float] | None:
    if spread is None:
        return None
    return {name: round(value, 1) for name, value in spread._asdict().items()}


def _run_as_json(listed: ListedHook, run: Run) -> dict[str, object]:
    return {
        "outcome": run.verdict.outcome,
        "exit_code": run.exit_code,
        "duration_ms": round(run.duration_ms, 1),
        "characters": run.characters,
        "injected_chars": len(run.verdict.injected),
        "decision": run.verdict.decision or None,
        "error": explanations.failure(listed, run) if run.failed else None,
    }
