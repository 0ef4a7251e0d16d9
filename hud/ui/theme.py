"""What each role looks like, and the plain stand-ins for our glyphs."""

from rich.segment import Segment
from rich.style import Style

from hud.ui.lines import Line

_THEMES = ("dark", "light", "terminal", "no colour")

# Backgrounds are neutral greys, which a terminal with 256 colours shows as they are.
_ROLES = {
    "base": ("#d4d4d4 on #171717", "#262626 on #fafafa", "none", "none"),
    "selected": ("on #303030", "on #e4e4e4", "bold", "bold"),
    "bar": ("on #212121", "on #eeeeee", "none", "none"),
    "current": ("on #303030", "on #dadada", "reverse", "reverse"),
    "bold": ("bold", "bold", "bold", "bold"),
    "muted": ("#909090", "#666666", "dim", "dim"),
    "faint": ("#4a4a4a", "#bcbcbc", "dim", "dim"),
    "accent": ("#7fb0f5", "#1c62c9", "blue", "none"),
    "good": ("#87c991", "#1d7a3a", "green", "none"),
    "bad": ("#f58585", "#c42b2b", "red", "bold"),
    "warn": ("#e8c174", "#946200", "yellow", "none"),
    "hook": ("#c3a0f0", "#7d44c4", "magenta", "none"),
    "size": ("#6bbdb8", "#16807a", "cyan", "none"),
    "area": ("#3d706d", "#9ccfcb", "cyan", "dim"),
    "badge": ("bold #171717 on #e8c174", "bold #262626 on #ffd166", "bold reverse yellow", "bold reverse"),
    "added": ("on #1b2e20", "on #e0f5e3", "green", "none"),
    "removed": ("on #382020", "on #fde5e3", "red", "none"),
}

_ASCII = str.maketrans(
    "─━═┅│┃▌└·…×−✓✗⊘▶●○◆◌■▼↑↓←→‹›▁▂▃▄▅▆▇█╸▲␊╌",
    "-#=.|#>`-.x-+x/>*o*o#v^v<><>_.,:=+*#-^$~",
) | dict.fromkeys((*range(0x2400, 0x2422), 0xFFFD), ord("?"))


class Theme:
    def __init__(self, name: str, ascii: bool) -> None:
        self.name, self._ascii = name, ascii
        self._roles = {role: Style.parse(looks[_THEMES.index(name)]) for role, looks in _ROLES.items()}
        self._styles: dict[str, Style] = {}

    def segments(self, line: Line) -> list[Segment]:
        return [
            Segment(text.translate(_ASCII) if self._ascii else text, self._style(style))
            for text, style in line
        ]

    def _style(self, roles: str) -> Style:
        if roles not in self._styles:
            self._styles[roles] = Style.combine(self._roles[role] for role in ("base", *roles.split()))
        return self._styles[roles]
