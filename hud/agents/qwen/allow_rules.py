"""Entries of `permissions.allow`, which Qwen Code writes as Claude Code does."""

from hud.agents.allow_protocol import NoRule, Rule
from hud.agents.claude_style.allow_rules import ClaudeStyleAllowRules
from hud.shell.simple import Simple


class QwenAllowRules(ClaudeStyleAllowRules):
    shell_tool = "run_shell_command"
    file = "settings.json"
    fetch_tools = ("web_fetch",)
    unasked_programs = ("echo", "head", "tail", "grep", "wc", "cat", "sort", "uniq")
    matches_exactly = False

    def for_command(self, project: str, command: Simple, open_ended: bool) -> Rule:
        """It compares a command's words without their quotes."""
        if command.assignments:
            raise NoRule("Qwen Code's rules can't name the variables that are set before a command")
        return super().for_command(project, command._replace(text=" ".join(command.words)), open_ended)

    def for_domain(self, project: str, domain: str) -> Rule:
        raise NoRule("none for an address has been tried with Qwen Code")
