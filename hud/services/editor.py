"""Opens a file at a line in the user's editor."""

import os
import shlex
import shutil

from hud.base.errors import HudError

# Most editors take `+LINE FILE`. These take `FILE:LINE`, after these options.
_WITH_A_COLON = {
    "code": ["--goto"],
    "code-insiders": ["--goto"],
    "codium": ["--goto"],
    "cursor": ["--goto"],
    "windsurf": ["--goto"],
    "hx": [],
    "helix": [],
    "subl": [],
    "zed": [],
}


def command(project: str, path: str, line: int) -> list[str]:
    """No shell reads it, and the path is absolute, so no file's name can pass for an option."""
    setting = os.environ.get("VISUAL", "").strip() or os.environ.get("EDITOR", "").strip() or "vi"
    try:
        words = shlex.split(setting)
    except ValueError as error:
        raise HudError(f"$VISUAL or $EDITOR can't be read: {str(error).lower()}") from None
    program = shutil.which(os.path.expanduser(words[0]))
    if program is None:
        raise HudError(f"the editor {words[0]} was not found; set $EDITOR")
    file = os.path.join(project, path)
    if not os.path.exists(file):
        raise HudError(f"{path} is not there now")
    options = _WITH_A_COLON.get(os.path.basename(program))
    if options is None:
        return [program, *words[1:], f"+{line}", file]
    return [program, *words[1:], *options, f"{file}:{line}"]
