"""The sheet of the chosen row beside the panels, or with none chosen that of the most telling one."""

from hud.state.model import Call
from hud.ui import work
from hud.ui.lines import Line
from hud.ui.snapshot import Snapshot
from hud.ui.widgets.document import Document
from hud.ui.widgets.now import Prompt, Reply


class Preview(Document):
    follows_the_cursor = False

    def subtitle(self) -> Line:
        return [(" preview", "muted")]

    def allow_focus(self) -> bool:
        """It would take the cursor from the row that it shows. Enter opens the whole sheet."""
        return False

    def height_wanted(self, width: int) -> int:
        wanted = super().height_wanted(width)
        if self.follows_the_cursor:  # or its neighbours would change size at each step
            return self.app.size.height
        return wanted


def most_telling(snapshot: Snapshot) -> object:
    """What waits, else the latest failure, edit or reply, else whatever came last."""
    session = snapshot.session
    if session is None:
        return None
    if waiting := work.waiting_calls(snapshot):
        return waiting[0]
    if session.wants:
        return session.wants
    turn = session.turn
    call = max(filter(_is_telling, snapshot.calls), key=_ended_at, default=None)
    if turn and turn.reply and turn.ended_at and (call is None or turn.ended_at >= _ended_at(call)):
        return Reply(turn)
    if call:
        return call
    if snapshot.calls:
        return snapshot.calls[-1]
    return Prompt(turn) if turn else None


def _is_telling(call: Call) -> bool:
    if call.kind == "write":
        return call.status in ("ok", "failed")
    return call.status == "failed" or call.verdict.endswith("failed")


def _ended_at(call: Call) -> float:
    return call.ended_at or call.started_at or 0
