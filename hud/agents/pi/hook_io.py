"""Reads what pi's extension asks of a hook. It runs inside hooks: keep it light."""

import os
from collections.abc import Sequence

from hud.agents.hook_protocol import HookIO
from hud.agents.payload import (
    Payload,
    file_tool,
    search_tool,
    settings_paths,
    shell_command,
    table,
    text,
    unknown_tool,
)
from hud.agents.plugin_style.hook_io import PluginStyleIO
from hud.base.request import ToolRequest, TurnFacts

LOADER = "extensions/hud.js"
BY_EXTENSION = "extension"  # the source of a turn that no prompt began

_SPACES = dict.fromkeys((0xA0, *range(0x2000, 0x200B), 0x202F, 0x205F, 0x3000), " ")
_SKILL_START = '<skill name="'


class PiIO(PluginStyleIO):
    name = "pi"
    settings_folder = ".pi"
    home_variable = "PI_CODING_AGENT_DIR"
    session_variables = ("PI_SESSION_ID",)

    def hook_settings(self) -> list[str]:
        names = (LOADER, "settings.json", "trust.json")
        in_home = [f"/{self.settings_folder}/agent/{name}" for name in names]
        return in_home + settings_paths(self.settings_folder, self.home_variable, names)

    def tool_request(self, name: str, tool_input: object) -> ToolRequest:
        fields = table(tool_input)
        if name in ("bash", "powershell"):
            return ToolRequest(name, "shell", shell_command(fields))
        path = _as_opened(text(fields, "path"))
        if name == "grep":
            return search_tool(name, path, text(fields, "glob"))
        if name in ("find", "ls"):
            return search_tool(name, path, text(fields, "pattern"), names_only=True)
        if name == "read":
            return file_tool(name, "read", {"path": path})
        if name in ("write", "edit"):
            return file_tool(name, "write", {**fields, "path": path})
        return unknown_tool(name, "mcp__", fields)

    def turn_facts(self, payload: Payload) -> TurnFacts:
        by_machine = text(payload, "source") == BY_EXTENSION
        return TurnFacts(transcript=text(payload, "transcript_path"), by_machine=by_machine)

    def typed_prompt(self, prompt: str) -> str:
        """It puts a skill's whole text in the place of the command."""
        _, end_tag, arguments = prompt.rpartition("\n</skill>")
        if not (prompt.startswith(_SKILL_START) and end_tag):
            return prompt
        skill = prompt.removeprefix(_SKILL_START).partition('"')[0]
        return f"/skill:{skill} {arguments.strip()}".strip()

    def is_attended(self, arguments: Sequence[str], on_terminal: bool) -> bool:
        """pi writes its name over its arguments, so the extension has to tell."""
        return on_terminal and os.environ.get("HUD_ATTENDED") != "0"


def _as_opened(path: str) -> str:
    """Its tools take "@.env" and "file:///.env" for the file itself."""
    path = path.translate(_SPACES).removeprefix("@")
    if not path.startswith("file://"):
        return path
    from urllib.parse import unquote

    _, slash, below_root = path.removeprefix("file://").partition("/")
    return unquote(slash + below_root.partition("#")[0].partition("?")[0])


HOOK_IO: HookIO = PiIO()
