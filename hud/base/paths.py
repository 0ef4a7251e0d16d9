"""Where hud keeps its files.

Paths are plain strings, because importing pathlib would slow every hook.
"""

import os

PROJECT_CONFIG = ".hud.toml"


def _xdg(variable: str, default: str) -> str:
    return os.path.join(os.environ.get(variable) or os.path.expanduser(f"~/{default}"), "hud")


def state(*parts: str) -> str:
    """A path in the state folder. hooks/capture-event.sh finds that folder the same way."""
    return os.path.join(os.environ.get("HUD_DIR") or _xdg("XDG_STATE_HOME", ".local/state"), *parts)


def config_file() -> str:
    return os.path.join(_xdg("XDG_CONFIG_HOME", ".config"), "config.toml")


def installed_hooks() -> str:
    """The copies of the shell hooks that agents run. They stay put when hud is upgraded or removed."""
    return os.path.join(_xdg("XDG_DATA_HOME", ".local/share"), "hooks")


def packaged_hooks() -> str:
    """The shell hooks as shipped: inside the package in a wheel, beside it in a checkout."""
    package = os.path.dirname(os.path.dirname(os.path.abspath(__file__)))
    inside = os.path.join(package, "hooks")
    return inside if os.path.isdir(inside) else os.path.join(os.path.dirname(package), "hooks")


def project_root(directory: str) -> str:
    """The top of the working tree that holds `directory`, or `directory` itself outside any."""
    start = folder = os.path.realpath(directory)
    while not os.path.lexists(os.path.join(folder, ".git")):
        parent = os.path.dirname(folder)
        if parent == folder:
            return start
        folder = parent
    return folder
