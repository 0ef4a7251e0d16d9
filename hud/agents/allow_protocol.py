"""How a client is told to stop asking for a permission. Whether that is wise is decided elsewhere."""

from collections.abc import Collection
from typing import NamedTuple, Protocol

from hud.shell.simple import CommandLine, Simple


class NoRule(Exception):
    """Says why there is none, in words that follow "no rule: "."""


class Rule(NamedTuple):
    text: str  # ready to paste
    file: str
    key: str = ""  # the list in that file that takes it; empty if it goes at the end
    caveat: str = ""  # what else follows from it


class Files(NamedTuple):
    """One file, or those of one folder whose names end alike."""

    folder: str  # absolute
    name: str = ""
    suffix: str = ""  # in place of a name


class AllowRules(Protocol):
    """Each method gives the rule for one project, or raises NoRule."""

    fetch_tools: Collection[str]
    unasked_programs: Collection[str]  # in a compound command, these need no rule of their own
    matches_exactly: bool  # else a rule for a command always lets more arguments follow

    def check_line(self, tool: str, line: CommandLine) -> None:
        """Raise NoRule if the client would ask about this plain line even with a rule for each command."""

    def for_command(self, project: str, command: Simple, open_ended: bool) -> Rule:
        """With `open_ended`, any arguments may follow."""

    def for_files(self, project: str, files: Files, writes: bool) -> Rule: ...

    def for_domain(self, project: str, domain: str) -> Rule: ...

    def for_tool(self, project: str, tool: str) -> Rule:
        """For every call of an MCP tool, or of another that takes no command, file or address."""
