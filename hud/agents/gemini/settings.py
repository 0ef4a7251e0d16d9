"""Where Gemini CLI finds hooks."""

import os
import sys
from contextlib import suppress
from functools import lru_cache
from typing import Any

from hud.agents.gemini.home import home
from hud.agents.gemini_style.settings import GeminiStyleSettings, SettingsFile
from hud.hookconfig.documents import Flaw, Layer, merged, table
from hud.hookconfig.hook_tables import Found, Hook, Problem

_MANAGED = "/Library/Application Support/GeminiCli" if sys.platform == "darwin" else "/etc/gemini-cli"


class GeminiSettings(GeminiStyleSettings):
    managed_folder = _MANAGED
    variable_prefix = "GEMINI_CLI_"
    needs_trust = ("managed", "user", "project")

    def home(self) -> str:
        return home()

    def find(self, directory: str) -> Found:
        found = super().find(directory)
        layers = self.layers(directory)
        in_use = found.hooks or any(layer.document.content for layer in layers)
        if in_use and not _redaction(layers).get("enabled"):
            found.advice.append(_redaction_advice())
        return found

    def redaction(self, directory: str) -> dict[str, Any]:
        """The settings that keep variables from hooks. It is asked once for each hook."""
        files = self.files(directory)
        return _redaction_in(self, files, tuple(_stamp(file.path) for file in files))

    def extension_variables(self, root: str, directory: str) -> dict[str, str]:
        return {"extensionPath": root, "workspacePath": directory, "/": os.sep, "pathSeparator": os.sep}

    def switched_off(self, hook: Hook, layers: list[Layer]) -> str:
        name = hook.text("name") or hook.command
        reason = ""
        for _, document in layers:
            config = table(document.content, "hooksConfig")
            disabled = config.get("disabled")
            if isinstance(disabled, list) and name in disabled:
                return f"hooksConfig.disabled lists it in {document.path}"
            if "enabled" in config:
                reason = "" if config["enabled"] else f"hooksConfig.enabled is false in {document.path}"
        return reason


def _stamp(path: str) -> object:
    """It differs once the file has changed."""
    with suppress(OSError, ValueError):
        status = os.stat(path)
        return status.st_ino, status.st_size, status.st_ctime_ns
    return None


@lru_cache(maxsize=1)
def _redaction_in(
    settings: GeminiSettings, files: tuple[SettingsFile, ...], stamps: tuple[object, ...]
) -> dict[str, Any]:
    return _redaction(settings.read(files))


def _redaction(layers: list[Layer]) -> dict[str, Any]:
    return merged(layers, "security", "environmentVariableRedaction")


def _redaction_advice() -> Problem:
    flaw = Flaw(
        cause="Gemini CLI's environment redaction is off",
        fix='set "security": {"environmentVariableRedaction": {"enabled": true}}',
    )
    return Problem(os.path.join(home(), "settings.json"), flaw, "every hook can read your API keys")
