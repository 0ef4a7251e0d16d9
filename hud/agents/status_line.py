"""What `hud statusline` needs of a client. It loads every few seconds, so its types are plain classes."""

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Literal

    # What an event does to the status. "work" is only ever part of a turn that is under way.
    Effect = Literal["none", "begins_turn", "work", "ends_turn", "unknown"]


class Usage:
    """What the client hands to its status line command. None is "not told"."""

    def __init__(
        self, cost_usd: float | None, limits: dict[str, float], context: int | None, window: int | None
    ) -> None:
        self.cost_usd = cost_usd
        self.limits = limits  # name of the window: percent used
        self.context = context
        self.window = window


class Skimmed:
    """What a transcript's new records say, where none of them ends a turn early or raises an alarm."""

    def __init__(self, context: int | None, has_input: bool) -> None:
        self.context = context
        self.has_input = has_input  # a prompt, or a call's result
