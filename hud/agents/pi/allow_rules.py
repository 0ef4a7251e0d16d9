"""pi has no rules of permission, as it asks for none."""

from hud.agents.allow_protocol import AllowRules, Files, NoRule, Rule
from hud.shell.simple import CommandLine, Simple

_WHY = "pi itself never asks; the question was an extension's"


class PiAllowRules(AllowRules):
    fetch_tools = ()
    unasked_programs = ()
    matches_exactly = True

    def check_line(self, tool: str, line: CommandLine) -> None:
        raise NoRule(_WHY)

    def for_command(self, project: str, command: Simple, open_ended: bool) -> Rule:
        raise NoRule(_WHY)

    def for_files(self, project: str, files: Files, writes: bool) -> Rule:
        raise NoRule(_WHY)

    def for_domain(self, project: str, domain: str) -> Rule:
        raise NoRule(_WHY)

    def for_tool(self, project: str, tool: str) -> Rule:
        raise NoRule(_WHY)
