"""The list of checkpoints, in which a range can be chosen."""

from hud.checkpoints import Checkpoint
from hud.ui.lines import Line
from hud.ui.widgets.checkpoints import Checkpoints


class CheckpointRange(Checkpoints):
    anchor_id: int | None = None  # one end of the range; the cursor is the other

    @property
    def chosen_range(self) -> list[Checkpoint]:
        """Newest first. Empty unless one has been begun."""
        if self.anchor_id is None or self.selected is None:
            return []
        first, last = sorted([self.anchor_id, self.selected.id])
        return [checkpoint for checkpoint in self.items if first <= checkpoint.id <= last]

    def is_under_the_cursor(self, index: int) -> bool:
        return index == self.cursor or self.items[index] in self.chosen_range

    def subtitle(self) -> Line:
        chosen = self.chosen_range
        if not chosen:
            return []
        return [(f"#{chosen[-1].id} to #{chosen[0].id}: d shows them", "accent")]
