"""An alert, and the user's levels for raising one."""

from typing import Literal, NamedTuple

Level = Literal["error", "warning"]


class AlertSettings(NamedTuple):
    slow_seconds: float = 5
    near_limit_chars: int = 9000
    limit_chars: int = 10000
    stop_blocks: int = 3
    repeated_failures: int = 3
    repeated_calls: int = 5
    context_percent: int = 90
    mute: tuple[str, ...] = ()  # hooks, by name or command


class Alert(NamedTuple):
    kind: str
    level: Level
    title: str  # short enough for a side pane
    text: str  # whole: the hook, its settings file and the fix
    hook: str = ""  # its key in `Session.hooks`
    command: str = ""  # that hook's, by which it is muted
    fix: str = ""
