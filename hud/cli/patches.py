"""Colours a unified diff for the terminal."""

import os
import re
import sys

# SGR codes, by the start of a line. Headers come first, as theirs begin like added and removed lines.
_COLOURS = {r"diff --git |--- |\+\+\+ ": 1, "@@": 36, r"\+": 32, "-": 31}


def coloured(patch: str) -> str:
    """`patch` is safe to print already."""
    if sys.stdout.isatty() and not os.environ.get("NO_COLOR"):
        for start, colour in _COLOURS.items():
            patch = re.sub(rf"(?m)^(?:{start}).*", f"\x1b[{colour}m\\g<0>\x1b[m", patch)
    return patch
