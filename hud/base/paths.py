"""Where hud keeps its files.

Paths are plain strings, because importing pathlib would slow every hook.
"""

import os

from hud.base import repository

PROJECT_CONFIG = ".hud.toml"

_PACKAGE = os.path.dirname(os.path.dirname(os.path.abspath(__file__)))


def _xdg(variable: str, default: str) -> str:
    base = os.environ.get(variable) or os.path.expanduser(f"~/{default}")
    return os.path.join(base, "hud")


def state(*parts: str) -> str:
    """A path in the state folder. hooks/capture-event.sh finds that folder the same way."""
    folder = os.environ.get("HUD_DIR") or _xdg("XDG_STATE_HOME", ".local/state")
    return os.path.join(folder, *parts)


def config_file() -> str:
    return os.path.join(_xdg("XDG_CONFIG_HOME", ".config"), "config.toml")


def installed_hooks() -> str:
    """The copies of the shell hooks that agents run. They stay put when hud is upgraded or removed."""
    return os.path.join(_xdg("XDG_DATA_HOME", ".local/share"), "hooks")


def packaged_hooks() -> str:
    """The shell hooks as shipped: inside the package in a wheel, beside it in a checkout."""
    inside = os.path.join(_PACKAGE, "hooks")
    if os.path.isdir(inside):
        return inside
    return os.path.join(os.path.dirname(_PACKAGE), "hooks")


def client_names() -> set[str]:
    """The clients' folders in hud/agents/, each named as its program. For code below that layer too."""
    folder = os.path.join(_PACKAGE, "agents")
    candidates = filter(str.isalpha, os.listdir(folder))
    return {name for name in candidates if os.path.isdir(os.path.join(folder, name))}


def project_root(directory: str) -> str:
    """The top of the working tree that holds `directory`, or `directory` itself outside any."""
    start = os.path.realpath(directory)
    folder = start
    while not repository.is_top(folder):
        parent = os.path.dirname(folder)
        # git looks no further than the disk that it starts on, or than a worktree that has gone stale.
        if parent == folder or _on_different_disks(folder, parent) or repository.is_linked_worktree(folder):
            return start
        folder = parent
    return folder


def _on_different_disks(folder: str, parent: str) -> bool:
    try:
        return os.stat(folder).st_dev != os.stat(parent).st_dev
    except OSError:
        return False
