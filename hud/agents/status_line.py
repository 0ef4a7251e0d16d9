"""What `hud statusline` needs of a client. It loads every few seconds, so its types are plain classes."""

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Literal

    # What an event does to the status. "work" is only ever part of a turn that is under way.
    # "other" may change anything, but asks nothing of the user; "unknown" may do that too.
    Effect = Literal["begins_turn", "work", "ends_turn", "other", "unknown"]


class Limit:
    """The size within which a client keeps the context. 0 is "not known"."""

    def __init__(self, size: int, compacts_at: int) -> None:
        self.size = size
        self.compacts_at = compacts_at


class LimitRange:
    """Where the limit must lie, going by a rounded share of it."""

    def __init__(self, least: float, most: float) -> None:
        self.least = least
        self.most = most
        self.settled: Limit | None = None  # where only one is likely

    def __contains__(self, size: int) -> bool:
        return self.least <= size <= self.most


class Usage:
    """What the client hands to its status line command. None is "not told"."""

    def __init__(self) -> None:
        self.cost_usd: float | None = None
        self.limits: dict[str, float] = {}  # name of the window: percent used
        self.resets_at: dict[str, float] = {}
        self.context: int | None = None
        self.window: int | None = None
        self.limit_range: LimitRange | None = None


class Routine:
    """What a hook's event says, at a glance."""

    def __init__(self, effect: "Effect", mode: str | None) -> None:
        self.effect = effect
        self.mode = mode


class Skimmed:
    """What a transcript's new records say, where none of them ends a turn early or raises an alarm."""

    def __init__(self, context: int | None, has_input: bool, has_stopped: bool) -> None:
        self.context = context
        self.has_input = has_input  # a prompt, or a call's result
        self.has_stopped = has_stopped  # they end with a turn whose Stop hooks are over


class OwnStatus:
    """What the client itself says that it is doing, and since when."""

    def __init__(self, at: float, status: "Literal['busy', 'idle', 'waiting']", text: str) -> None:
        self.at = at
        self.status = status
        self.text = text  # what it waits for
