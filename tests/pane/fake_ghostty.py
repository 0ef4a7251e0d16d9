"""Stands in for osascript and a Ghostty of two panes, the second on a real pseudo-terminal.

It follows Ghostty's source: a split takes half, its edge moves by points, and a title is what OSC 2 last set.
"""

import json
import os
import re
import sys
import termios
from contextlib import suppress
from pathlib import Path

CELL_POINTS = {"columns": 8.4, "rows": 17.0}


def read_title(app):
    with suppress(BlockingIOError):
        written = os.read(os.open(app["screen"], os.O_RDONLY | os.O_NONBLOCK), 4096).decode()
        if not app["fixed_title"]:
            app["title"] = [app["title"], *re.findall("\x1b]2;(.*?)\x07", written)][-1]


def resize(app, measure, points):
    app[measure] = points / CELL_POINTS[measure]
    termios.tcsetwinsize(
        os.open(app["tty"], os.O_RDONLY | os.O_NOCTTY), (int(app["rows"]), int(app["columns"]))
    )


def answer(app, script, arguments):
    read_title(app)
    if "repeat with" in script:
        other, own = ("/dev/ttys001", app["tty"]) if app["tells_tty"] else ("", "")
        return f"OTHER,{other},a, b\nAGENT,{own},{app['title']}\n"
    app["calls"].append([script, *arguments])
    if found := re.search(r"direction (\w+)", script):
        measure = "rows" if found[1] == "down" else "columns"
        resize(app, measure, app[measure] * CELL_POINTS[measure] / 2)
    elif found := re.fullmatch(r"resize_split:(\w+),(\d+)", arguments[-1]):
        measure = "rows" if found[1] == "down" else "columns"
        resize(app, measure, app[measure] * CELL_POINTS[measure] + int(found[2]))
    return "true"


if __name__ == "__main__":
    file = Path(sys.argv[1])
    app = json.loads(file.read_text())
    print(answer(app, sys.argv[3], sys.argv[4:]))
    file.write_text(json.dumps(app))
