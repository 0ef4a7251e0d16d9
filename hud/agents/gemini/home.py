"""Where Gemini CLI keeps the user's own settings."""

import os

from hud.agents.gemini.hook_io import HOOK_IO


def home() -> str:
    parent = os.environ.get(HOOK_IO.home_variable) or os.path.expanduser("~")
    return os.path.join(parent, HOOK_IO.settings_folder)


def runtime_folders() -> list[str]:
    """Where it keeps transcripts and its list of projects. The second is for macOS's sandbox."""
    parent, name = os.path.split(home())
    return [home(), os.path.join(parent, ".cache", name)]
