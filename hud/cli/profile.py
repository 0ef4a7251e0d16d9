"""Run hooks as their client would, on a realistic event, and measure their time and output.

Hooks have side effects, so it lists what it will run and asks first.

examples:
  hud profile                            every configured command hook, once
  hud profile format.sh -i 10            one hook, by its name or a part of its command
  hud profile lint-changed               a bundled hook, configured or not
  hud profile guard --event saved.json   try a hook on a saved payload, and explain the client's reaction
  hud profile gate.py --last             the same on its latest real event
  hud profile gate.py --save push.json   write that event to a file, and run nothing
  hud profile gate.py --replay           run it on all its kept events, and list the decisions that change
  hud profile --command ./new.sh --last  try a command that is not configured
"""

import argparse
import os
import sys
import time
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from functools import partial
from typing import TextIO

from hud.agents import NAMES, discovery
from hud.base import text
from hud.base.errors import HudError
from hud.cli import profile_replay
from hud.cli.output import add_json_flag, add_yes_flag, confirm, marked, print_error, print_json, print_table
from hud.diagnose import explanations, measurements, real_events, replays, runs, saved_events
from hud.diagnose.inventory import ListedHook
from hud.diagnose.jobs import Job
from hud.diagnose.measurements import Measurement, Spread
from hud.diagnose.replays import Given, Replayed
from hud.diagnose.runs import Run
from hud.diagnose.trials import Trial
from hud.services.profiling import Profiler, Wanted
from hud.state.alerts import AlertSettings

MAX_ITERATIONS = 10_000
COMMAND_WIDTH = 40

_ABOUT_WIDTH = 60
_CLEAR_LINE = "\r\x1b[K"


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("hook", nargs="?", metavar="HOOK", help="a hook's name, or a part of its command")
    parser.add_argument(
        "-i", "--iterations", type=int, default=1, metavar="N", help="runs of each (default: 1)"
    )
    events = parser.add_mutually_exclusive_group()
    events.add_argument("--event", metavar="FILE", help="use this saved payload, and explain the reply")
    events.add_argument(
        "--last", action="store_true", help="use its latest real event, and explain the reply"
    )
    events.add_argument(
        "--replay", action="store_true", help="use all its kept events, and list what changes"
    )
    parser.add_argument("--save", metavar="FILE", help="write its latest real event to this file")
    parser.add_argument(
        "--command", dest="trial", metavar="COMMAND", help="run this as a hook, or in place of HOOK's command"
    )
    parser.add_argument("--on", metavar="EVENT", help="the event of --command (default: before a tool call)")
    parser.add_argument("--matcher", default="", help="the matcher of --command")
    parser.add_argument("--agent", choices=NAMES, type=str.lower, help="run this client's hooks only")
    add_yes_flag(parser)
    add_json_flag(parser)


def run(args: argparse.Namespace) -> int:
    _check_arguments(args)
    agents = discovery.with_command_hooks(args.agent)
    trial = None if args.trial is None else Trial(args.trial, args.on, args.matcher)
    profiler = Profiler(agents, os.getcwd(), args.event, Wanted(args.hook, trial))
    for problem in profiler.problems:
        print_error(problem)
    if args.replay:
        _replay(profiler, args)
        return 0
    if not args.last and args.save is None:
        return _report(profiler, _on_made_up_events(profiler, args), args)
    latest = replays.latest_of_each(profiler.kept_events())
    if args.save is not None:
        _save(latest[0], args)
    if args.last:
        return _report(profiler, _on_real_events(profiler, latest, args), args)
    if args.json:
        print_json({"saved": args.save})
    return 0


def _check_arguments(args: argparse.Namespace) -> None:
    if not 1 <= args.iterations <= MAX_ITERATIONS:
        raise HudError(f"--iterations is {args.iterations}; it must be from 1 to {MAX_ITERATIONS}")
    if args.trial is not None and not args.trial.strip():
        raise HudError("--command is empty; give the command as you would write it in the settings")
    if (args.on or args.matcher) and (args.trial is None or args.hook is not None):
        raise HudError("--on and --matcher describe a --command that stands for no HOOK; leave them out")
    wants_real_events = args.last or args.replay or args.save is not None
    if wants_real_events and args.hook is None and args.trial is None:
        raise HudError("name the hook whose real events you want, or give --command; see `hud hooks`")
    if args.save is not None and (args.replay or args.event is not None):
        raise HudError("--save writes the latest real event, so it goes alone or with --last")
    if args.replay and args.iterations > 1:
        raise HudError("--replay runs the hook once on each event; leave out --iterations")


def _report(profiler: Profiler, results: Sequence[Measurement], args: argparse.Namespace) -> int:
    settings = profiler.alert_settings
    explain = args.event is not None or args.last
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


def _preview(args: argparse.Namespace) -> TextIO:
    return sys.stderr if args.json else sys.stdout


def _save(given: Given, args: argparse.Namespace) -> None:
    if os.path.isfile(args.save):
        confirm(f"Overwrite {text.one_line(args.save)}?", args.yes)
    saved_events.write(args.save, real_events.payload_of(given.kept))
    advice = "It is redacted by patterns, so read it before you commit it."
    print(text.one_line(f"Saved {_described(given)} to {args.save}. {advice}"), file=_preview(args))


def _described(given: Given) -> str:
    kept = given.kept
    about = text.cut_middle(text.one_line(real_events.about(kept)), _ABOUT_WIDTH)
    event = f"the {kept.event} event of {time.strftime('%b %d %H:%M:%S', time.localtime(kept.at))}"
    return f"{event} ({about})" if about else event


def _on_real_events(
    profiler: Profiler, latest: Sequence[Given], args: argparse.Namespace
) -> list[Measurement]:
    for given in latest:
        print(text.one_line(f"Using {_described(given)}."), file=_preview(args))
    with profiler.prepared_on(latest) as jobs:
        _announce(jobs, args.iterations, _preview(args))
        confirm("Run them?", args.yes)
        return _measure(jobs, args.iterations)


def _replay(profiler: Profiler, args: argparse.Namespace) -> None:
    events = profiler.kept_events()[::-1]  # a hook that keeps state gets them in their order
    before = profiler.on_record(events)
    replayed = []
    with profiler.prepared_on(events) as jobs:
        _announce_replay(jobs, _preview(args))
        confirm("Run them?", args.yes)
        for number, (job, occasion) in enumerate(zip(jobs, before, strict=True), 1):
            _rewrite_progress_line(f"event {number} of {len(jobs)}")
            now = runs.run_once(job.listed, job.payload, job.context, job.cwd)
            replayed.append(Replayed(job.listed, occasion, now))
    _rewrite_progress_line("")
    if args.json:
        print_json(profile_replay.as_json(replayed))
    else:
        profile_replay.print_changes(replayed)


def _announce_replay(jobs: Sequence[Job], preview: TextIO) -> None:
    print(f"This replays {text.plural(len(jobs), 'kept event')}, side effects and all:", file=preview)
    lines = Counter(_line_for(job.listed, subject="") for job in jobs)
    for line, times in lines.items():
        print(f"  {line} ×{times}", file=preview)
    preview.flush()


def _on_made_up_events(profiler: Profiler, args: argparse.Namespace) -> list[Measurement]:
    """Or on a saved one."""
    hooks = profiler.choose()
    preview = _preview(args)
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
        print(f"  {_line_for(job.listed, job.subject)}", file=preview)
    preview.flush()


def _line_for(listed: ListedHook, subject: str) -> str:
    event = f"{listed.hook.agent} {listed.hook.event} {subject}".strip()
    cautions = "".join(f" [{caution}]" for caution in _cautions(listed))
    return text.one_line(f"{event}: {listed.command}{cautions}")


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
        "effect": run.verdict.effect,
        "error": explanations.failure(listed, run) if run.failed else None,
    }
