"""Codex's rules for commands, which are Starlark, and its approval modes for MCP tools."""

import json
import os
import re
import tomllib

from hud.agents.allow_protocol import AllowRules, Files, NoRule, Rule
from hud.agents.codex.home import user_config
from hud.agents.codex.hook_io import HOOK_IO
from hud.hookconfig.documents import table
from hud.shell.simple import CommandLine, Simple

_MCP_TOOL = re.compile(r"mcp__(?P<server>\w+?)__(?P<tool>[\w-]+)", re.ASCII)


class CodexAllowRules(AllowRules):
    fetch_tools = ()
    unasked_programs = ()
    matches_exactly = False

    def check_line(self, tool: str, line: CommandLine) -> None:
        if line.redirects or line.has_patterns or any(command.assignments for command in line.commands):
            raise NoRule("Codex applies none to a command with a redirect, a glob or a variable")
        if any("\\" in command.text for command in line.commands):
            raise NoRule("Codex applies none to a command with a backslash")

    def for_command(self, project: str, command: Simple, open_ended: bool) -> Rule:
        pattern = json.dumps(command.words, ensure_ascii=False)
        return Rule(
            f'prefix_rule(pattern={pattern}, decision="allow")',
            os.path.join(project, HOOK_IO.settings_folder, "rules", "default.rules"),
            caveat="It then runs outside the sandbox, with any further arguments.",
        )

    def for_files(self, project: str, files: Files, writes: bool) -> Rule:
        raise NoRule("Codex has none for files: its sandbox's writable_roots decide")

    def for_domain(self, project: str, domain: str) -> Rule:
        raise NoRule("Codex has none for a domain")

    def for_tool(self, project: str, tool: str) -> Rule:
        named = _MCP_TOOL.fullmatch(tool)
        if named is None:
            raise NoRule("Codex has none for this tool")
        server = json.dumps(_configured_server(named["server"]), ensure_ascii=False)
        text = f'[mcp_servers.{server}.tools.{named["tool"]}]\napproval_mode = "approve"'
        return Rule(text, user_config(), caveat="It holds in every project.")


def _configured_server(called: str) -> str:
    """A call has `_` for the punctuation in its server's name, and a table for no server breaks the file."""
    try:
        with open(user_config(), encoding="utf-8-sig") as file:
            servers = table(tomllib.loads(file.read()), "mcp_servers")
    except (OSError, ValueError):
        servers = {}
    for server in servers:
        if re.sub(r"\W", "_", server, flags=re.ASCII) == called:
            return server
    raise NoRule(f"its server is not in {user_config()}")
