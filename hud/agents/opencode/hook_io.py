"""Reads a request of OpenCode's plugin to a hook. It runs inside hooks: keep it light."""

import os
from collections.abc import Sequence

from hud.agents.payload import Payload, file_tool, search_tool, shell_command, table, text, texts
from hud.agents.plugin_style.hook_io import PluginStyleIO
from hud.base.request import ToolKind, ToolRequest, TurnFacts

LOADER = "plugins/hud.js"
_SETTINGS = (LOADER, "opencode.json", "opencode.jsonc", "config.json")
_WITH_UNDERSCORE = ("plan_enter", "plan_exit", "list_mcp_resources", "list_mcp_resource_templates")
_MENTION = r"(?<![\w`])@(\.?[^\s`,.]*(?:\.[^\s`,.]+)*)"


class OpenCodeIO(PluginStyleIO):
    name = "opencode"
    asks = "never"  # a plugin can't open a dialog
    settings_folder = ".opencode"
    home_variable = "OPENCODE_CONFIG_DIR"

    def hook_settings(self) -> list[str]:
        folders = [f"/{self.settings_folder}", "/.config/opencode"]
        if moved := os.environ.get("XDG_CONFIG_HOME"):
            folders.append(os.path.realpath(os.path.join(moved, self.name)))
        if added := os.environ.get(self.home_variable):
            folders.append(os.path.realpath(added))
        in_folders = [f"{folder}/{name}" for folder in folders for name in _SETTINGS]
        return ["/opencode.json", "/opencode.jsonc", *in_folders]

    def tool_request(self, name: str, tool_input: object) -> ToolRequest:
        fields = table(tool_input)
        if name == "bash":
            return ToolRequest(name, "shell", shell_command(fields), text(fields, "workdir"))
        if name in ("read", "lsp"):
            return ToolRequest(name, "read", paths=texts(fields, "filePath"))
        if name in ("write", "edit"):
            return ToolRequest(
                name,
                "write",
                paths=texts(fields, "filePath"),
                written=texts(fields, "content", "newString"),
                replaced=texts(fields, "oldString"),
            )
        if name == "apply_patch":
            from hud.base.patch import read_patch

            return read_patch(name, text(fields, "patchText"))
        if name == "grep":
            return search_tool(name, text(fields, "path"), text(fields, "include"))
        if name in ("glob", "list"):
            return search_tool(name, text(fields, "path"), text(fields, "pattern"), names_only=True)
        if name == "task":
            return ToolRequest(name, "agent", paths=_attached_files(text(fields, "prompt")))
        return _other_tool(name, fields)

    def turn_facts(self, payload: Payload) -> TurnFacts:
        return TurnFacts(
            key=text(payload, "turn_id"),
            by_machine=payload.get("by_machine") is True,
        )

    def is_daemon(self, arguments: Sequence[str]) -> bool:
        from hud.agents.opencode.command_line import is_server  # few hooks ask

        return is_server(arguments)

    def is_attended(self, arguments: Sequence[str], on_terminal: bool) -> bool:
        from hud.agents.opencode.command_line import is_headless, starts_session

        return on_terminal and starts_session(arguments) and not is_headless(arguments)


def _attached_files(prompt: str) -> tuple[str, ...]:
    """It reads each `@path` of a subagent's task into that task, with no call."""
    import re

    return tuple(filter(None, re.findall(_MENTION, prompt)))


def _other_tool(name: str, fields: Payload) -> ToolRequest:
    """An MCP server's tool is SERVER_TOOL, with no other mark."""
    kind: ToolKind = "mcp" if "_" in name and name not in _WITH_UNDERSCORE else "other"
    request = file_tool(name, kind, fields)
    return request._replace(paths=request.paths + texts(fields, "filePath"))


HOOK_IO = OpenCodeIO()
