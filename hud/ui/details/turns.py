"""A turn's page."""

from hud.state.attribution.model import HookRun
from hud.state.model import Turn
from hud.state.spans import Split
from hud.ui import figures
from hud.ui.details.calls import list_runs
from hud.ui.details.sheet import Sheet


def of_turn(turn: Turn, split: Split, runs: list[HookRun]) -> Sheet:
    sheet = Sheet(f"Turn {turn.number}")
    sheet.facts(
        {
            "Started": figures.moment(turn.started_at) + ", by the client" * turn.by_machine,
            "Outcome": turn.outcome or "running",
            "Took": figures.duration(split.total * 1000),
            "Before": f"checkpoint #{turn.checkpoint_before}" * bool(turn.checkpoint_before),
            "After": f"checkpoint #{turn.checkpoint_after}" * bool(turn.checkpoint_after),
        }
    )
    sheet.heading("Where the time went", "overlaps count once; the model has the rest")
    sheet.line(figures.split_legend(split, glyphs=True))
    sheet.section("Prompt", turn.prompt)
    list_runs(sheet, "Hooks outside tool calls", runs)
    return sheet
