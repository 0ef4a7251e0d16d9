"""How Qwen Code is started, and what it takes for one launch."""

import hashlib
import json
import os
from collections.abc import Sequence

from hud.agents.claude_style.launcher import ClaudeStyleLauncher
from hud.agents.protocol import Additions
from hud.agents.qwen import command_line
from hud.agents.qwen.settings import QwenSettings
from hud.base import files, paths
from hud.base.errors import HudError
from hud.hookconfig.documents import as_list, read_json, table
from hud.hookconfig.hook_tables import HooksTable


class QwenLauncher(ClaudeStyleLauncher):
    def __init__(self) -> None:
        self.tmux_variables = {}

    def starts_session(self, arguments: Sequence[str]) -> bool:
        return command_line.starts_session(arguments)

    def is_headless(self, arguments: Sequence[str]) -> bool:
        return command_line.is_headless(arguments)

    def timing_log(self, arguments: Sequence[str], path: str) -> Additions | None:
        return None  # its debug log can't be moved

    def resume_elsewhere(self, session: str) -> tuple[str, ...] | None:
        return None  # it keeps its sessions by folder


def add_hooks(settings: QwenSettings, arguments: Sequence[str], ours: HooksTable) -> Additions:
    """Our file takes the place of the machine's defaults, so it holds those too."""
    defaults = read_json(settings.defaults_file(), settings.dialect)
    if defaults.flaw:
        raise HudError(f"{defaults.path} {defaults.flaw.cause}; repair it, or run `hud install --agent qwen`")
    hooks = dict(table(defaults.content, "hooks"))
    for event, groups in ours.items():
        hooks[event] = [*as_list(hooks.get(event, [])), *groups]
    name = hashlib.sha256(os.fsencode(defaults.path)).hexdigest()[:16]
    path = os.path.abspath(os.path.join(files.private_dir(paths.state("launch")), f"qwen-{name}.json"))
    files.replace_file(path, json.dumps({**defaults.content, "hooks": hooks}, indent=2).encode())
    return Additions(variables=(("QWEN_CODE_SYSTEM_DEFAULTS_PATH", path),))
