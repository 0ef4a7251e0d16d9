"""How Gemini CLI is started, and what it takes for one launch."""

import os
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path

from hud.agents.documents import table
from hud.agents.gemini import settings
from hud.agents.launches import Additions, HooksTable, has_option

FOLDERS = ("GEMINI_CLI_HOME",)
IN_OUR_TMUX: dict[str, str] = {}

_TELEMETRY = "GEMINI_TELEMETRY_"
_COMMANDS = ("mcp", "extensions", "extension", "skills", "skill", "hooks", "hook", "gemma", "models")
_LISTINGS = ("-l", "--list-extensions", "--list-models", "--list-sessions", "--delete-session")


def starts_session(arguments: Sequence[str]) -> bool:
    is_command = bool(arguments) and arguments[0] in _COMMANDS
    return not is_command and not has_option(arguments, "-h", "--help", "-v", "--version", *_LISTINGS)


def is_headless(arguments: Sequence[str]) -> bool:
    if has_option(arguments, "-i", "--prompt-interactive"):
        return False
    in_ci = "true" in (os.environ.get("CI"), os.environ.get("GITHUB_ACTIONS"))
    return in_ci or has_option(arguments, "-p", "--prompt", "--acp", "--experimental-acp")


def is_attended(arguments: Sequence[str], on_terminal: bool) -> bool:
    return on_terminal and not is_headless(arguments)


def always(arguments: Sequence[str]) -> Additions:
    return Additions()


def ignores_installed_hooks(arguments: Sequence[str]) -> bool:
    return False


def hooks(arguments: Sequence[str], wanted: HooksTable) -> Additions | None:
    """None: the only settings files that a variable can name must belong to root."""
    return None


def log(arguments: Sequence[str], path: str) -> Additions | None:
    """None where the user has set up telemetry, which our file would divert."""
    if _user_has_telemetry():
        return None
    values = {"ENABLED": "true", "TARGET": "local", "LOG_PROMPTS": "false", "OUTFILE": path}
    return Additions(variables=tuple((_TELEMETRY + name, value) for name, value in values.items()))


def _user_has_telemetry() -> bool:
    here = Path.cwd()
    for folder in (here, *here.parents, Path(settings.home()).parent):
        for dotenv in (folder / ".env", folder / settings.FOLDER / ".env"):
            with suppress(OSError):
                if dotenv.is_file() and _TELEMETRY.encode() in dotenv.read_bytes():
                    return True
    in_settings = any(
        table(file.content, "telemetry").get("enabled") for _, file in settings._layers(str(here))
    )
    return in_settings or any(name.startswith(_TELEMETRY) for name in os.environ)
