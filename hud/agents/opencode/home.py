"""Where OpenCode keeps the user's settings and sessions."""

import os

from hud.agents.opencode.hook_io import HOOK_IO


def default_config_folder() -> str:
    return _own_folder("XDG_CONFIG_HOME", "~/.config")


def config_folder() -> str:
    """The variable names one more folder, which it reads after the default one."""
    return os.environ.get(HOOK_IO.home_variable) or default_config_folder()


def databases() -> list[str]:
    """A build that is not a release has one of its own, such as opencode-dev.db."""
    folder = _own_folder("XDG_DATA_HOME", "~/.local/share")
    try:
        names = [name for name in os.listdir(folder) if name.startswith("opencode") and name.endswith(".db")]
    except OSError:
        names = []
    if chosen := os.environ.get("OPENCODE_DB"):
        names.append(chosen)
    paths = {os.path.join(folder, name) for name in names}
    return sorted(filter(os.path.isfile, paths))


def _own_folder(variable: str, default: str) -> str:
    return os.path.join(os.environ.get(variable) or os.path.expanduser(default), HOOK_IO.name)
