"""A decision of the guard's, and a rule."""

from hud.base.audit import Entry, RuleCount
from hud.ui import figures
from hud.ui.details import code
from hud.ui.details.sheet import Sheet


def of_decision(entry: Entry) -> Sheet:
    sheet = Sheet("Denied" if entry.result == "deny" else "Asked")
    sheet.facts(
        {
            "Rule": entry.rule,
            "When": figures.moment(entry.time),
            "Tool": f"{entry.tool}, by {entry.agent}",
            "Files": ", ".join(figures.short_path(file, entry.project) for file in entry.files),
            "Folder": figures.short_path(entry.cwd),
        }
    )
    if entry.command:
        sheet.heading("Command")
        sheet.extend(code.command(entry.command))
    sheet.section("Reason", entry.reason)
    return sheet


def of_rule(count: RuleCount) -> Sheet:
    sheet = Sheet(count.rule)
    sheet.facts({"Denied": str(count.denied), "Asked": str(count.asked), "Overridden": str(count.overridden)})
    sheet.blank()
    sheet.text(
        "An ask that you overrode was probably a false alarm. `hud audit` lists every decision.", "muted"
    )
    return sheet
