"""Entries of `permissions.allow`."""

import json
import os
import re
from collections.abc import Collection

from hud.agents.allow_protocol import AllowRules, Files, NoRule, Rule
from hud.agents.claude_style.identity import Identity
from hud.shell.simple import CommandLine, Simple

_SPECIAL_IN_COMMAND = re.compile(r"[*\\]")
_SPECIAL_IN_PATH = re.compile(r"[*?\[\]\\]|\s$")  # paths are read as in .gitignore
_WHOLE_TOOL = re.compile(r"WebSearch|mcp__[\w-]+__[\w-]+")  # without its tool, it would name a whole server


class ClaudeStyleAllowRules(AllowRules):
    shell_tool = "Bash"
    file = "settings.local.json"  # in the project's settings folder
    fetch_tools: Collection[str] = ("WebFetch",)
    unasked_programs: Collection[str] = (
        "cd",
        "echo",
        "head",
        "tail",
        "grep",
        "wc",
        "cat",
        "sort",
        "uniq",
        "true",
    )
    matches_exactly = True

    def __init__(self, identity: Identity) -> None:
        self._identity = identity

    def check_line(self, tool: str, line: CommandLine) -> None:
        if tool != self.shell_tool:
            raise NoRule(f"hud knows of none for the commands of {tool}")

    def for_command(self, project: str, command: Simple, open_ended: bool) -> Rule:
        if special := _SPECIAL_IN_COMMAND.search(command.text):
            raise NoRule(f"{self._identity.title} would not take its {special[0]} literally")
        if open_ended:
            return self._rule(project, f"Bash({command.text} *)")
        return self._rule(project, f"Bash({command.text})")

    def for_files(self, project: str, files: Files, writes: bool) -> Rule:
        if special := _SPECIAL_IN_PATH.search(os.path.join(files.folder, files.name or files.suffix)):
            raise NoRule(f"{self._identity.title} would not take the {special[0]!r} in its path literally")
        tool = "Edit" if writes else "Read"  # the first stands for every tool that writes
        path = os.path.join(files.folder, files.name or f"*{files.suffix}")
        return self._rule(project, f"{tool}(/{path})")  # only two slashes start at the root

    def for_domain(self, project: str, domain: str) -> Rule:
        return self._rule(project, f"WebFetch(domain:{domain})")

    def for_tool(self, project: str, tool: str) -> Rule:
        if not _WHOLE_TOOL.fullmatch(tool):
            raise NoRule("one for the whole tool would allow much more than was asked")
        return self._rule(project, tool)

    def _rule(self, project: str, entry: str) -> Rule:
        file = os.path.join(project, self._identity.hook_io.settings_folder, self.file)
        return Rule(json.dumps(entry, ensure_ascii=False), file, key="permissions.allow")
