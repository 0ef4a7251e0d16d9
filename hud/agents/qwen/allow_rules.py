"""Entries of `permissions.allow`, which Qwen Code writes as Claude Code does."""

from hud.agents.allow_protocol import NoRule, Rule
from hud.agents.claude_style.allow_rules import ClaudeStyleAllowRules


class QwenAllowRules(ClaudeStyleAllowRules):
    shell_tool = "run_shell_command"
    file = "settings.json"
    fetch_tools = ("web_fetch",)
    matches_exactly = False

    def for_domain(self, project: str, domain: str) -> Rule:
        raise NoRule("none for an address has been tried with Qwen Code")
