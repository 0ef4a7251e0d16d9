"""The copies of the shell hooks that agents run, and the note of which Python has hud."""

import os
import sys
from contextlib import suppress
from pathlib import Path

from hud.base import files, paths

_INTERPRETER = "python"


def copy_hooks() -> str:
    """Bring the copies up to date with this hud, and return their folder."""
    folder = Path(files.private_dir(paths.installed_hooks()))
    wanted = {script.name: script.read_bytes() for script in Path(paths.packaged_hooks()).glob("*.sh")}
    wanted[_INTERPRETER] = os.fsencode(sys.executable) + b"\n"
    for name, content in wanted.items():
        copy = folder / name
        if not copy.is_file() or copy.read_bytes() != content:
            # By rename: a shell exits 2 on a half-written script, and agents read 2 as "deny".
            files.replace_file(str(copy), content, 0o600 if name == _INTERPRETER else 0o700)
    return str(folder)


def refresh_hooks() -> None:
    """Update the copies after an upgrade or a move, unless they belong to another hud that still exists."""
    with suppress(OSError):  # no copies, or no room: the old ones keep working
        python = os.fsdecode(Path(paths.installed_hooks(), _INTERPRETER).read_bytes().rstrip(b"\n"))
        if python == sys.executable or not os.path.exists(python):
            copy_hooks()


def remove_hooks() -> None:
    folder = Path(paths.installed_hooks())
    for name in (_INTERPRETER, *(script.name for script in Path(paths.packaged_hooks()).glob("*.sh"))):
        (folder / name).unlink(missing_ok=True)
    with suppress(OSError):
        folder.rmdir()
