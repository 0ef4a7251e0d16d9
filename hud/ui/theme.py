"""The themes: what each role looks like, in our lines and in Textual's widgets."""

from dataclasses import replace
from functools import cache

from rich.segment import Segment
from rich.style import Style
from textual.color import Color
from textual.filter import LineFilter
from textual.theme import BUILTIN_THEMES, Theme

NO_COLOR = "no-color"
_THEMES = ("dark", "light", "terminal", NO_COLOR)

# Backgrounds are neutral greys, which a terminal with 256 colours shows as they are.
_ROLES = {
    "base": ("#d4d4d4 on #171717", "#262626 on #fafafa", "none", "none"),
    "selected": ("on #303030", "on #e4e4e4", "bold", "bold"),
    "marked": ("on #2d4a73", "on #bcd7fb", "reverse", "reverse"),  # text selected with the mouse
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
    "added_word": ("on #2a5a36", "on #aee8b8", "reverse green", "reverse"),
    "removed_word": ("on #6e2f2f", "on #f8bdb8", "reverse red", "reverse"),
}

_ASCII = str.maketrans(
    "▔▷─━═┅│┃▌└·…×−✓✗⊘▶●○◆◌■▼↑↓←→‹›▁▂▃▄▅▆▇█╸▲␊╌⏎",
    "->-#=.|#>`-.x-+x/>*o*o#v^v<><>_.,:=+*#-^$~<",
) | dict.fromkeys((*range(0x2400, 0x2422), 0xFFFD), ord("?"))


@cache
def style_of(theme: str, roles: str) -> Style:
    """`roles` is such as "bad bold"."""
    place = _THEMES.index(theme)
    return Style.combine(Style.parse(_ROLES[role][place]) for role in ("base", *roles.split()))


def textual_themes() -> list[Theme]:
    return [_in_colour("dark"), _in_colour("light"), _of_the_terminal("terminal"), _of_the_terminal(NO_COLOR)]


def _in_colour(name: str) -> Theme:
    def ink(role: str) -> str:
        return Color.from_rich_color(style_of(name, role).color).hex

    def ground(role: str) -> str:
        return Color.from_rich_color(style_of(name, role).bgcolor).hex

    return Theme(
        name,
        dark=name == "dark",
        primary=ink("accent"),
        accent=ink("accent"),
        success=ink("good"),
        warning=ink("warn"),
        error=ink("bad"),
        foreground=ink("base"),
        background=ground("base"),
        surface=ground("bar"),
        panel=ground("selected"),
        variables={
            "muted": ink("muted"),
            "faint": ink("faint"),
            "muted-style": "none",
            "chosen-style": "none",
            "input-selection-background": ground("marked"),
        },
    )


def _of_the_terminal(name: str) -> Theme:
    ansi = BUILTIN_THEMES["ansi-dark"]
    ours = {
        "muted": "ansi_default",
        "faint": "ansi_default",
        "muted-style": "dim",
        "chosen-style": "reverse",
    }
    return replace(ansi, name=name, accent="ansi_blue", variables=ansi.variables | ours)


class AsciiFilter(LineFilter):
    """Puts plain stand-ins for our glyphs, in whatever widget."""

    def apply(self, segments: list[Segment], background: Color) -> list[Segment]:
        return [segment._replace(text=segment.text.translate(_ASCII)) for segment in segments]
