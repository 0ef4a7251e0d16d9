"""Where Codex keeps the user's own settings."""

import os

from hud.agents.codex.hook_io import HOOK_IO


def home() -> str:
    return os.environ.get(HOOK_IO.home_variable) or os.path.expanduser(f"~/{HOOK_IO.settings_folder}")


def user_config() -> str:
    return os.path.join(home(), "config.toml")
