"""Where the latest turn's time went."""

from hud.state.spans import Split
from hud.ui import figures
from hud.ui.lines import Line, first_that_fits, spread, width_of
from hud.ui.sizes import TALL, WIDE
from hud.ui.widgets.painted import Drawing


class TurnBar(Drawing):
    def lines(self, width: int) -> list[Line]:
        session, split = self.snapshot.session, self.snapshot.split
        if not (session and session.turn and split and split.total):
            return []
        name = f"turn {session.turn.number}"
        if session.turn.number != session.turns:  # the client has taken an earlier one up again
            name += f" of {session.turns}"
        label = (name.ljust(7) + " ", "muted")
        forms = (True, "  "), (False, "  "), (False, " ")
        legend = first_that_fits(width, *(figures.split_legend(split, *form) for form in forms))
        if width >= WIDE - 2:  # the legend's room is fixed, so that the bar's end keeps still
            room = max(58, width_of(legend) + 2)
            return [spread([label, *_bar(split, width - len(label[0]) - room)], legend, width)]
        if self.app.size.height < TALL:
            return [first_that_fits(width, [label, *legend], legend)]
        return [[label, *_bar(split, width - len(label[0]))], legend]


def _bar(split: Split, width: int) -> Line:
    line, seconds, drawn = [], 0.0, 0
    for share, (_, glyph, style) in figures.SHARES.items():
        seconds += getattr(split, share)
        cells = round(seconds / split.total * width) - drawn
        line.append((glyph * cells, style))
        drawn += cells
    return line
