"""Where pi keeps the user's own files."""

import os

from hud.agents.pi.hook_io import HOOK_IO
from hud.hookconfig.documents import Dialect, read_json


def home() -> str:
    return os.path.expanduser(os.environ.get(HOOK_IO.home_variable) or "~/.pi/agent")


def session_folders() -> list[str]:
    """The usual one has a folder for each project. One that the user has chosen holds the files itself."""
    settings = read_json(os.path.join(home(), "settings.json"), Dialect())
    chosen = (os.environ.get("PI_CODING_AGENT_SESSION_DIR"), settings.content.get("sessionDir"))
    folders = [os.path.expanduser(folder) for folder in chosen if isinstance(folder, str)]
    return [os.path.join(home(), "sessions"), *filter(os.path.isabs, folders)]
