"""What the guard stopped, and how each rule has fared."""

from hud.base import text
from hud.base.audit import Entry, RuleCount
from hud.ui import figures
from hud.ui.lines import Line, fit, spread
from hud.ui.widgets.panel import Column, Panel


class Decisions(Panel[Entry]):
    title = "Decisions"

    def identity(self, item: Entry) -> Entry:
        return item

    def lead(self, item: Entry, width: int) -> Line:
        mark = ("⊘ denied ", "bad") if item.result == "deny" else ("? asked  ", "warn")
        files = (figures.short_path(file, item.project) for file in item.files)
        subject = text.one_line(item.command or " ".join((item.tool, *files)))
        right = [(f"{figures.ago(item.time, self.snapshot.now):>3}", "muted")]
        if width >= 70:
            project = figures.project_name(item.project)
            right = [*fit([(item.rule, "muted")], 19), (" ", ""), *fit([(project, "muted")], 10), *right]
        return spread([mark, (subject, "")], right, width)


class Rules(Panel[RuleCount]):
    title = "Rules"
    columns = (Column("denied", 6), Column("asked", 5), Column("overrode", 8))

    def identity(self, item: RuleCount) -> str:
        return item.rule

    def footnote(self) -> str:
        return "An overridden ask was likely a false alarm."

    def lead(self, item: RuleCount, width: int) -> Line:
        return [(item.rule, "")]

    def cells(self, item: RuleCount) -> list[Line]:
        counts = ((item.denied, ""), (item.asked, ""), (item.overridden, "warn"))
        return [[(text.count(count), style) if count else ("·", "faint")] for count, style in counts]
