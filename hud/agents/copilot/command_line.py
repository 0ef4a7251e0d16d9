"""What Copilot CLI's arguments ask for."""

from collections.abc import Sequence

from hud.agents.arguments import has_option, starts_with_command

_COMMANDS = (
    *("app", "login", "help", "init", "config", "update", "version", "workflow", "sessions", "memories"),
    *("plugin", "mcp", "skill", "instruction", "lsp", "sandbox", "completion"),
)


def starts_session(arguments: Sequence[str]) -> bool:
    if starts_with_command(arguments, _COMMANDS):
        return False
    return not has_option(arguments, "-h", "--help", "-v", "--version")


def is_headless(arguments: Sequence[str]) -> bool:
    return has_option(arguments, "-p", "--prompt", "--acp", "--headless", "--server")
