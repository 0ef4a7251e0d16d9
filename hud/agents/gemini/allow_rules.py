"""Rules of Gemini CLI's policy engine. Their patterns are matched against a call's arguments as JSON."""

import json
import os
import re

from hud.agents.allow_protocol import AllowRules, Files, NoRule, Rule
from hud.agents.gemini.home import home
from hud.shell.simple import CommandLine, Simple

_PRIORITY = 100  # of 999, so that the user's refusals can outrank it
_MCP_TOOL = re.compile(r"mcp_[^*]+_[^*]+")
_SPECIAL_IN_PATTERN = re.compile(r"[\\.^$*+?()\[\]{}|]")  # RE2 refuses some of the escapes of `re.escape`


class GeminiAllowRules(AllowRules):
    fetch_tools = ("web_fetch",)
    unasked_programs = ()
    matches_exactly = True

    def check_line(self, tool: str, line: CommandLine) -> None:
        if line.redirects:
            raise NoRule("Gemini CLI asks about a redirect unless a rule allows them all")

    def for_command(self, project: str, command: Simple, open_ended: bool) -> Rule:
        if open_ended:
            return _rule(toolName="run_shell_command", commandPrefix=command.text)
        return _rule(toolName="run_shell_command", commandRegex=f'{_literal(command.text)}"')

    def for_files(self, project: str, files: Files, writes: bool) -> Rule:
        if not writes:
            raise NoRule("Gemini CLI reads only in its workspace, which /directory add widens")
        folders = [os.path.join(files.folder, "")]
        if folders[0].startswith(f"{project}/"):  # the model may give either form
            folders.append(folders[0].removeprefix(f"{project}/"))
        either = "|".join(map(_literal, folders))
        name = _literal(files.name) or f'[^/"]*{_literal(files.suffix)}'
        pattern = rf'\x00"file_path":"(?:{either}){name}"\x00'
        return _rule(toolName=["write_file", "replace"], argsPattern=pattern)

    def for_domain(self, project: str, domain: str) -> Rule:
        raise NoRule("Gemini CLI fetches every address in a prompt, so none can hold it to one domain")

    def for_tool(self, project: str, tool: str) -> Rule:
        if _MCP_TOOL.fullmatch(tool) or tool == "google_web_search":
            return _rule(toolName=tool)
        raise NoRule("one for the whole tool would allow much more than was asked")


def _rule(**conditions: str | list[str]) -> Rule:
    lines = [f"{key} = {_toml(value)}" for key, value in conditions.items()]
    text = "\n".join(["[[rule]]", *lines, 'decision = "allow"', f"priority = {_PRIORITY}"])
    file = os.path.join(home(), "policies", "allowed.toml")  # it reads no policy of a project's
    return Rule(text, file, caveat="It holds in every project.")


def _literal(text: str) -> str:
    """A pattern for `text` inside a JSON string."""
    encoded = json.dumps(text, ensure_ascii=False)[1:-1]
    return _SPECIAL_IN_PATTERN.sub(r"\\\g<0>", encoded)


def _toml(value: str | list[str]) -> str:
    if isinstance(value, str) and '"' in value and "'" not in value:
        return f"'{value}'"
    return json.dumps(value, ensure_ascii=False)
