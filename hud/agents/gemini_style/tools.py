"""The built-in tools. This runs inside hooks: keep it light."""

from hud.agents.payload import Payload, file_tool, search_tool, shell_command, text, texts, unknown_tool
from hud.base.request import ToolRequest

LABELS = {
    "run_shell_command": "Shell",
    "read_file": "Read",
    "read_many_files": "Read",
    "write_file": "Write",
    "replace": "Edit",
    "grep_search": "Grep",
    "search_file_content": "Grep",
    "glob": "Glob",
    "list_directory": "List",
    "web_fetch": "Fetch",
    "enter_plan_mode": "Plan",
    "exit_plan_mode": "Plan",
}


def tool_request(name: str, fields: Payload, mcp_prefix: str) -> ToolRequest:
    folder = text(fields, "dir_path", "directory", "path")
    if name == "run_shell_command":
        return ToolRequest(name, "shell", shell_command(fields), folder)
    if name in ("grep_search", "search_file_content"):
        return search_tool(name, folder, text(fields, "include_pattern", "include"))
    if name in ("glob", "list_directory"):
        return search_tool(name, folder, text(fields, "pattern"), names_only=True)
    if name == "read_many_files":
        return ToolRequest(name, "read", paths=texts(fields, "include", "paths"))
    if name == "read_file":
        return file_tool(name, "read", fields)
    if name in ("write_file", "replace"):
        return file_tool(name, "write", fields)
    return unknown_tool(name, mcp_prefix, fields)
