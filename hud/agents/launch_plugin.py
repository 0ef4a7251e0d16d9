"""The hooks of one `hud run`, as a plugin in Claude Code's layout."""

import json
import os

from hud import agents
from hud.base import files, paths
from hud.hookconfig import plugins
from hud.hookconfig.hook_tables import HooksTable

_NAME = "hud-run"


def write(agent: str, table: HooksTable) -> str:
    """Returns its folder. The files stay, because other launches of that client share them."""
    name = _NAME if agent == agents.DEFAULT else f"{_NAME}-{agent}"
    folder = os.path.abspath(paths.state("launch", name))
    _write_json(os.path.join(folder, plugins.DEFAULT_FILE), {"hooks": table})
    _write_json(os.path.join(folder, plugins.MANIFEST), {"name": _NAME})
    return folder


def _write_json(path: str, content: object) -> None:
    files.private_dir(os.path.dirname(path))
    files.replace_file(path, json.dumps(content, indent=2).encode())
