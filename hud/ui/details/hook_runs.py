"""One run of a hook: what it was given, what it printed, and how the client read that."""

import json
import shlex

from hud.base import text
from hud.diagnose import real_events
from hud.events import HookEffect
from hud.history.payload_ring import Withheld
from hud.services.hook_runs import RunDetails
from hud.state.attribution.model import HookRun
from hud.state.hook_effects import WORDS
from hud.ui import figures
from hud.ui.details.sheet import Sheet
from hud.ui.widgets.hook_timings import effect_style

_SHOWN_INPUT_CHARS = 20_000
_READINGS: dict[HookEffect, str] = {
    "blocked": "{client} took it as a refusal.",
    "asked": "{client} put the question to you.",
    "allowed": "{client} went on without asking for permission.",
    "changed_input": "{client} went on with the input that the hook gave it.",
    "changed_output": "{client} went on with the output that the hook gave it.",
    "told_model": "{client} passed its text to the model.",
    "told_user": "{client} showed you its message. The model got none of it.",
    "ignored": "{client} ignored its reply, and went on as usual.",
    "failed": "{client} took it as an error of the hook's.",
    "nothing": "{client} went on as usual. The model got nothing from it.",
    "unknown": "Unknown: {client} left no record of its reply.",
}
_WITHHELD: dict[Withheld, str] = {
    "secret": "(not kept: the call touches a secret)",
    "prompts": "(not kept: prompts = false)",
    "size": "(not kept: it is over 1 MB)",
}


def of_run(details: RunDetails) -> Sheet:
    occasion = details.occasion
    run = occasion.run
    sheet = Sheet(f"{details.hook.name} at {figures.clock(occasion.at)}")
    sheet.facts(
        {
            "Event": run.event if run else details.hook.event,
            "Effect": (WORDS[occasion.effect], effect_style(occasion.effect)),
            "Took": figures.duration(run.duration_ms, run.estimated) if run else "unknown",
            "Exit": str(run.exit_code) if run and run.exit_code is not None else "",
        }
    )
    sheet.heading("How the client read it")
    sheet.text(_READINGS[occasion.effect].format(client=details.client))
    if not occasion.certain:
        sheet.text("The record doesn't name the hook, so it may have been another of this event.", "muted")
    if run:
        _add_remarks(sheet, run)
    sheet.section("Output", _output(details))
    _add_input(sheet, details)
    return sheet


def _add_remarks(sheet: Sheet, run: HookRun) -> None:
    if run.ignored:
        sheet.text(run.ignored, "bad")
    if run.voided:
        sheet.text("Other text on stdout voided its JSON.", "bad")
    if run.injected_chars:
        mark = "~" if run.size_estimated else ""
        ending = ", which the client cut." if run.cut else "."
        sheet.text(f"It had {mark}{text.plural(run.injected_chars, 'character')} for the model{ending}")


def _output(details: RunDetails) -> str:
    run = details.occasion.run
    if details.output:
        return details.output
    if run and run.error:
        return run.error
    if run and run.output_chars:
        return f"({text.plural(run.output_chars, 'character')}, not kept)"
    return "(none)" if details.occasion.effect == "nothing" else "(unknown)"


def _add_input(sheet: Sheet, details: RunDetails) -> None:
    kept = details.occasion.kept
    if kept is None:
        offer = "" if details.keeps_events else "; p on the Hooks tab keeps events from now on"
        sheet.section("Input", f"(not kept{offer})")
    elif kept.withheld:
        sheet.section("Input", _WITHHELD[kept.withheld])
    else:
        payload = real_events.payload_of(kept)
        # The call and its result come before the ids and paths.
        in_order = dict(sorted(payload.items(), key=lambda field: not isinstance(field[1], dict)))
        whole = json.dumps(in_order, indent=2, ensure_ascii=False)
        sheet.section("Input", text.cut_middle(whole, _SHOWN_INPUT_CHARS), "redacted")
        if not details.hook.candidates:
            sheet.blank()
            sheet.text(
                f"To run it on its latest event: hud profile {shlex.quote(details.hook.name)} --last", "muted"
            )
