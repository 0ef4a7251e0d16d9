"""OpenCode's rules under `permission`. Of those that fit a call, the last counts."""

import json
import os

from hud.agents.allow_protocol import AllowRules, Files, NoRule, Rule
from hud.shell.simple import CommandLine, Simple

_ORDER = "The last rule that fits counts, so put it after the others."


class OpenCodeAllowRules(AllowRules):
    fetch_tools = ("webfetch",)
    unasked_programs = ()
    matches_exactly = True

    def check_line(self, tool: str, line: CommandLine) -> None:
        if line.redirects or any(command.assignments for command in line.commands):
            raise NoRule("OpenCode takes a redirect or a variable for part of the command")

    def for_command(self, project: str, command: Simple, open_ended: bool) -> Rule:
        if "*" in command.text or "?" in command.text:
            raise NoRule("OpenCode's rules have no way to write a plain * or ?")
        return _allow(project, "permission.bash", f"{command.text} *" if open_ended else command.text)

    def for_files(self, project: str, files: Files, writes: bool) -> Rule:
        raise NoRule("OpenCode's patterns for files can't be kept to one folder")

    def for_domain(self, project: str, domain: str) -> Rule:
        raise NoRule("OpenCode has none for a domain")

    def for_tool(self, project: str, tool: str) -> Rule:
        return _allow(project, "permission", tool)


def _allow(project: str, key: str, pattern: str) -> Rule:
    text = f'{json.dumps(pattern, ensure_ascii=False)}: "allow"'
    return Rule(text, os.path.join(project, "opencode.json"), key, caveat=_ORDER)
