"""A hook, an alert, and the checks."""

from collections.abc import Sequence

from hud.base import own_hooks, text
from hud.events import ConfiguredHook
from hud.history.store import HookCost
from hud.services.hook_outcomes import Outcome
from hud.state import hook_effects, sizes
from hud.state.alerts import Alert
from hud.state.attribution import hook_totals
from hud.state.attribution.model import Hook, RunningHook
from hud.state.model import Session
from hud.ui import figures
from hud.ui.details.calls import list_runs
from hud.ui.details.sheet import Sheet
from hud.ui.lines import Line
from hud.ui.widgets.checks import Results, state_of
from hud.ui.widgets.hook_timings import HookRow, effect_style

WEEK = 7 * 86400

_SOURCES = {
    "self": "its own report",
    "log": "the client's log",
    "transcript": "the transcript",
    "process": "watching its process",
    "gap": "gaps between events (~)",
}


def of_hook(row: HookRow, session: Session, week: Sequence[HookCost], outcome: Outcome | None) -> Sheet:
    hook, totals, sheet = row.hook, row.totals, Sheet(row.hook.name)
    for alert in row.alerts:
        sheet.text(alert.text.partition(" Hook: `")[0], "bad" if alert.level == "error" else "warn")
        sheet.blank()
    if outcome:
        _add_outcome(sheet, outcome)
    configured = _configured(hook, session)
    sheet.facts(
        {
            "About": configured.description,
            "Command": f"hud's own {hook.command}" if hook.own else "" if hook.candidates else hook.command,
            "One of": "; ".join(hook.candidates),
            "Event": hook.event,
            "Matcher": configured.matcher,
            "Timeout": text.duration(configured.timeout_ms) * (configured.timeout_ms is not None),
            "File": figures.short_path(hook.source_file) or "unknown",
            "State": ", ".join(_states(row, configured)),
        }
    )
    sheet.heading("Timing")
    sheet.facts(_timing(row) | {"7 days": _cost(hook, session.agent, week)})
    if hook.recent and hook.recent[-1].error:
        sheet.section("It last said", hook.recent[-1].error)
    if totals.injected_chars:
        last = next((run for run in reversed(hook.recent) if run.injected_chars), None)
        about = "~" * any(run.size_estimated for run in hook.recent)
        got = about * (not totals.cuts) + f"{totals.delivered_chars:,} chars"
        got += f", {sizes.of_hook_text(session, totals.delivered_chars)} tokens"
        sheet.heading("What it told the model")
        sheet.facts(
            {
                "Last": f"{'~' * last.size_estimated}{last.injected_chars:,} chars" if last else "",
                "In all": f"{about}{totals.injected_chars:,} chars",
                "Arrived": got if totals.delivered_chars else "unknown",
                "Cut": (f"in {text.plural(totals.cuts, 'run')}, by the client", "bad") if totals.cuts else "",
            }
        )
    list_runs(sheet, "Latest runs", hook.recent[:-9:-1], named=False)
    if totals.injected_chars:
        sheet.section("Its last text", hook.injected or "(not kept)")
    return sheet


def _add_outcome(sheet: Sheet, outcome: Outcome) -> None:
    """Above the settings, as a side pane shows only the first few lines."""
    if outcome.effects:
        line: Line = [("Effect  ", "muted")]
        for effect in hook_effects.EFFECTS:
            if times := outcome.effects[effect]:
                line += [(f"{hook_effects.WORDS[effect]} {times:,}", effect_style(effect)), (", ", "muted")]
        sheet.line(line[:-1], len("Effect  "))
    for advice in outcome.advice:
        sheet.facts({"Advice": (advice.text, "accent")})
    if outcome.effects or outcome.advice:
        sheet.blank()


def of_own_hooks(rows: list[HookRow]) -> Sheet:
    sheet = Sheet("hud's own hooks")
    facts = {}
    for row in rows:
        slowest = figures.duration(row.totals.max_ms, bool(row.totals.estimates))
        facts[row.hook.name] = f"{text.plural(row.totals.runs, 'run')}, the slowest {slowest}"
    sheet.facts(facts)
    sheet.blank()
    sheet.text("None has failed or raised an alarm. The Hooks tab has more on each.", "muted")
    return sheet


def of_running_hook(hook: RunningHook, now: float) -> Sheet:
    sheet = Sheet(hook.name)
    sheet.facts({"Event": hook.event, "Running": "~" * hook.estimated + figures.timer(hook.since, now)})
    if hook.estimated:
        sheet.blank()
        sheet.text("The tool is done and its result has not reached the model. This is what matches it.")
    return sheet


def of_alert(alert: Alert) -> Sheet:
    sheet = Sheet(alert.level.capitalize())
    sheet.text(alert.text.replace(" Hook: `", "\n\nHook: `"))
    return sheet


def of_checks(results: Results) -> Sheet:
    sheet = Sheet("Checks")
    for name, check in sorted(results.items(), key=lambda pair: pair[1].result.status != "failed"):
        result, (word, mark, style) = check.result, state_of(check)
        was = f": it {result.status.replace('_', ' ')} before the last edit" * (word == "stale")
        sheet.blank()
        sheet.line([(f"{mark} {name} ", f"{style} bold"), (word + was, style)], 2)
        took = text.duration(result.duration_ms) * (result.duration_ms is not None)
        facts = (result.tool, took, figures.clock(result.at), ", ".join(result.files) or "the whole project")
        sheet.line([(" · ".join(filter(None, facts)), "muted")])
        if result.findings:
            sheet.text(result.findings)
    return sheet


def _configured(hook: Hook, session: Session) -> ConfiguredHook:
    for each in session.configured:
        if own_hooks.name_of(each.command) == hook.command or (each.command, each.event) == (
            hook.command,
            hook.event,
        ):
            return each
    return ConfiguredHook(hook.event, hook.command, hook.source_file)


def _states(row: HookRow, configured: ConfiguredHook) -> list[str]:
    states = {
        "disabled": configured.disabled,
        "runs in the background": configured.background,
        "muted": row.muted,
    }
    return [state for state, holds in (states | {configured.novelty: configured.novelty}).items() if holds]


def _timing(row: HookRow) -> dict[str, str]:
    totals, estimated = row.totals, bool(row.totals.estimates)
    if not totals.runs:
        return {"Runs": "none seen in this session"}
    spread = {f"p{percent}": hook_totals.percentile(totals.durations, percent) for percent in (50, 95)}
    spread["max"] = totals.max_ms
    return {
        "Runs": f"{totals.runs:,}, {totals.failures:,} failed"
        + f", {totals.blocks:,} blocked" * bool(totals.blocks),
        "Time": "  ".join(f"{name} {figures.duration(ms, estimated)}" for name, ms in spread.items()),
        "Total": figures.duration(totals.total_ms if totals.durations else None, estimated),
        "Trend": figures.sparkline(totals.durations, 30),
        "From": ", ".join(dict.fromkeys(_SOURCES[run.sources[0]] for run in row.hook.recent)),
    }


def _cost(hook: Hook, agent: str, week: Sequence[HookCost]) -> str:
    costs = [
        c
        for c in week
        if (c.agent, c.command) == (agent, hook.command) and (hook.own or c.event == hook.event)
    ]
    total = figures.duration(sum(cost.total_ms for cost in costs), any(cost.estimated for cost in costs))
    return f"{total} in {text.plural(sum(cost.runs for cost in costs), 'run')}" if costs else ""
