"""How Gemini CLI is started."""

import os
from collections.abc import Sequence
from pathlib import Path

from hud.agents.gemini import command_line
from hud.agents.gemini.home import home
from hud.agents.gemini.hook_io import HOOK_IO
from hud.agents.gemini.settings import GeminiSettings
from hud.agents.protocol import Additions, Launcher
from hud.agents.releases import Version
from hud.base import privacy
from hud.base.errors import ConfigError
from hud.hookconfig.documents import table

_TELEMETRY = "GEMINI_TELEMETRY_"


class GeminiLauncher(Launcher):
    def __init__(self, settings: GeminiSettings) -> None:
        self._settings = settings
        self.tmux_variables = {}

    def starts_session(self, arguments: Sequence[str]) -> bool:
        return command_line.starts_session(arguments)

    def is_headless(self, arguments: Sequence[str]) -> bool:
        return command_line.is_headless(arguments)

    def ignores_installed_hooks(self, arguments: Sequence[str]) -> bool:
        return False

    def always(self, arguments: Sequence[str], version: Version | None) -> Additions:
        return Additions()

    def timing_log(self, arguments: Sequence[str], path: str) -> Additions | None:
        if _telemetry_in_dotenv() or self._telemetry_in_settings() or _telemetry_in_environment():
            return None
        log_prompts = "true" if _may_log_replies() else "false"
        values = {"ENABLED": "true", "TARGET": "local", "LOG_PROMPTS": log_prompts, "OUTFILE": path}
        return Additions(variables=tuple((_TELEMETRY + name, value) for name, value in values.items()))

    def resume(self, session: str) -> tuple[str, ...] | None:
        if session.isdigit() or session == "latest":  # these name a place in its list of sessions
            return None
        return ("--resume", session)

    def resume_elsewhere(self, session: str) -> tuple[str, ...] | None:
        return None  # it keeps its sessions by folder

    def _telemetry_in_settings(self) -> bool:
        layers = self._settings.layers(os.getcwd())
        return any(table(layer.document.content, "telemetry").get("enabled") for layer in layers)


def _may_log_replies() -> bool:
    """It logs what hooks print only along with the prompts."""
    try:
        wishes = privacy.settings()
    except ConfigError:
        return False
    return wishes.payloads and wishes.prompts


def _telemetry_in_environment() -> bool:
    return any(name.startswith(_TELEMETRY) for name in os.environ)


def _telemetry_in_dotenv() -> bool:
    here = Path.cwd()
    for folder in (here, *here.parents, Path(home()).parent):
        for dotenv in (folder / ".env", folder / HOOK_IO.settings_folder / ".env"):
            if _mentions_telemetry(dotenv):
                return True
    return False


def _mentions_telemetry(dotenv: Path) -> bool:
    try:
        return dotenv.is_file() and _TELEMETRY.encode() in dotenv.read_bytes()
    except OSError:
        return False
