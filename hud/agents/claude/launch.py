"""How Claude Code is started, and what it takes for one launch."""

import json
import os
from collections.abc import Sequence

from hud.agents.launches import Additions, HooksTable, has_option
from hud.base import files, paths

FOLDERS = ("CLAUDE_CONFIG_DIR",)
IN_OUR_TMUX = {"CLAUDE_CODE_TMUX_TRUECOLOR": "1"}  # or it drops to 256 colours there

_COMMANDS = (
    "accept-program agents attach auth auto-mode config doctor gateway import install kill logs mcp plugin "
    "plugins purge respawn rm setup-token stop ultrareview update upgrade"
)
_NOT_HERE = ("--bg", "--background", "--cloud", "--desktop", "--environment")
_NO_HOOKS = ("--bare", "--safe-mode")


def starts_session(arguments: Sequence[str]) -> bool:
    """Whether these arguments start a session in this process that runs hooks."""
    is_command = bool(arguments) and arguments[0] in _COMMANDS.split()
    return not is_command and not has_option(
        arguments, "-h", "--help", "-v", "--version", *_NOT_HERE, *_NO_HOOKS
    )


def is_headless(arguments: Sequence[str]) -> bool:
    return has_option(arguments, "-p", "--print")


def is_attended(arguments: Sequence[str], on_terminal: bool) -> bool:
    """Asked inside a hook, where Claude says so itself. It stays interactive when its input is a pipe."""
    return (
        os.environ.get("CLAUDE_CODE_SESSION_ATTENDED") != "0"
        and os.environ.get("CLAUDE_CODE_ENTRYPOINT", "cli") == "cli"
        and not is_headless(arguments)
    )


def always(arguments: Sequence[str]) -> Additions:
    """What every session needs, whether or not hud is installed."""
    return Additions()


def ignores_installed_hooks(arguments: Sequence[str]) -> bool:
    return has_option(arguments, "--setting-sources")


def hooks(arguments: Sequence[str], table: HooksTable) -> Additions | None:
    """What makes the client run these hooks for one launch, or None if nothing can."""
    # The files stay, because other launches share them.
    folder = paths.state("launch", "hud-run")
    settings = _write(os.path.join(folder, "hooks", "hooks.json"), {"hooks": table})
    if not has_option(arguments, "--settings"):
        return Additions(("--settings", settings))
    # Only one --settings counts, and a merged copy would move the paths in the user's permission rules.
    _write(os.path.join(folder, ".claude-plugin", "plugin.json"), {"name": "hud-run"})
    return Additions(("--plugin-dir", folder))


def log(arguments: Sequence[str], path: str) -> Additions | None:
    """None where the user has a log of their own, which we must neither divert nor blank."""
    by_variable = os.environ.get("DEBUG") in ("1", "true") or os.environ.get("CLAUDE_CODE_DEBUG_LOGS_DIR")
    if by_variable or has_option(arguments, "-d", "--debug", "--debug-file"):
        return None
    return Additions(("--debug-file", path))


def _write(path: str, content: object) -> str:
    files.private_dir(os.path.dirname(path))
    files.replace_file(path, json.dumps(content, indent=2).encode())
    return os.path.abspath(path)
