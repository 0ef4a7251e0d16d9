"""What Gemini CLI's arguments ask for."""

import os
from collections.abc import Sequence

from hud.agents.arguments import has_option, starts_with_command

_COMMANDS = ("mcp", "extensions", "extension", "skills", "skill", "hooks", "hook", "gemma", "models")
_ONLY_PRINTS = ("-h", "--help", "-v", "--version")
_LISTINGS = ("-l", "--list-extensions", "--list-models", "--list-sessions", "--delete-session")


def starts_session(arguments: Sequence[str]) -> bool:
    if starts_with_command(arguments, _COMMANDS):
        return False
    return not has_option(arguments, *_ONLY_PRINTS, *_LISTINGS)


def is_headless(arguments: Sequence[str]) -> bool:
    if has_option(arguments, "-i", "--prompt-interactive"):
        return False
    in_ci = "true" in (os.environ.get("CI"), os.environ.get("GITHUB_ACTIONS"))
    return in_ci or has_option(arguments, "-p", "--prompt", "--acp", "--experimental-acp")
