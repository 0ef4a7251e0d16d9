"""The sizes at which the layout changes. Each gives the screen a class, which hud.tcss uses."""

WIDE = 100  # columns from which panels stand side by side
SHORT = 14  # rows below which the HUD is a strip
MEDIUM = 22
TALL = 32

BY_WIDTH = [(0, "-narrow"), (WIDE, "-wide")]
BY_HEIGHT = [(0, "-strip"), (SHORT, "-short"), (MEDIUM, "-medium"), (TALL, "-tall")]


def classes(width: int, height: int) -> list[str]:
    by_width = [name for least, name in BY_WIDTH if width >= least]
    by_height = [name for least, name in BY_HEIGHT if height >= least]
    return [by_width[-1], by_height[-1]]
