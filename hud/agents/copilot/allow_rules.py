"""Copilot CLI takes rules on its command line. The file in which it saves approvals is its own to write."""

import shlex

from hud.agents.allow_protocol import AllowRules, Files, NoRule, Rule
from hud.shell.simple import CommandLine, Simple

_NO_FILE = "hud knows no settings file in which Copilot CLI takes one"


class CopilotAllowRules(AllowRules):
    fetch_tools = ("WebFetch",)
    unasked_programs = ()
    matches_exactly = False

    def check_line(self, tool: str, line: CommandLine) -> None:
        if line.redirects:
            raise NoRule("Copilot CLI asks about a redirect unless all tools are allowed")

    def for_command(self, project: str, command: Simple, open_ended: bool) -> Rule:
        raise NoRule(f'{_NO_FILE}; answer "don\'t ask again" to have it saved for this repository')

    def for_files(self, project: str, files: Files, writes: bool) -> Rule:
        raise NoRule(f"{_NO_FILE}: see --allow-tool and --add-dir")

    def for_domain(self, project: str, domain: str) -> Rule:
        raise NoRule(f"{_NO_FILE}: see --allow-url={shlex.quote(domain)}")

    def for_tool(self, project: str, tool: str) -> Rule:
        raise NoRule(f"{_NO_FILE}: see --allow-tool")
