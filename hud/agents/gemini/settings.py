"""Where Gemini CLI finds hooks."""

import glob
import os
import sys
from collections.abc import Iterator
from contextlib import suppress
from functools import lru_cache
from typing import Any, NamedTuple

from hud.agents.gemini.home import home
from hud.agents.gemini.hook_io import HOOK_IO
from hud.agents.protocol import SettingsFinder
from hud.hookconfig import hook_tables, plugins
from hud.hookconfig.documents import Dialect, Flaw, Layer, merged, read_json, table
from hud.hookconfig.hook_tables import Found, Hook, Problem
from hud.hookconfig.rules import HookRules
from hud.hookconfig.sampling import substitute

_MANAGED = "/Library/Application Support/GeminiCli" if sys.platform == "darwin" else "/etc/gemini-cli"
_SETTINGS = Dialect(comments=True)
_STRICT = Dialect()
_NOT_EVENTS = ("enabled", "disabled", "notifications")


class _File(NamedTuple):
    scope: str
    path: str


class GeminiSettings(SettingsFinder):
    managed_folder = _MANAGED
    trust_step = "start `gemini` in this folder and trust it when asked, or type /permissions there"

    def __init__(self, rules: HookRules) -> None:
        self._rules = rules

    def find(self, directory: str) -> Found:
        found = Found([], [], [])
        layers = self.layers(directory)
        hooks = []
        for layer in layers:
            hooks += self._hooks(found, layer, "Gemini CLI refuses to start")
        hooks += self._extension_hooks(found, directory)
        distrusted = _is_distrusted(directory)
        for hook in hooks:
            needs_trust = distrusted and hook.scope != "extension"
            untrusted = self.trust_step if needs_trust else ""
            found.hooks.append(_completed(hook._replace(untrusted=untrusted), layers))
        in_use = hooks or any(layer.document.content for layer in layers)
        if in_use and not _redaction(layers).get("enabled"):
            found.advice.append(_redaction_advice())
        return found

    def find_shared(self, directory: str) -> Found:
        return self.find_in_file(os.path.join(directory, HOOK_IO.settings_folder, "settings.json"), "project")

    def find_in_file(self, path: str, scope: str) -> Found:
        found = Found([], [], [])
        layer = Layer(scope, read_json(path, _SETTINGS))
        for hook in self._hooks(found, layer, "Gemini CLI refuses to start"):
            found.hooks.append(_completed(hook, [layer]))
        return found

    def plugins_in(self, folder: str, borrowed: bool = False) -> list[str]:
        return [folder] if os.path.isfile(os.path.join(folder, "gemini-extension.json")) else []

    def find_in_plugin(self, root: str) -> Found:
        found = Found([], [], [])
        for hook in self._hooks_at(found, os.path.basename(root), root, directory=root):
            found.hooks.append(_completed(hook, layers=[]))
        return found

    def redaction(self, directory: str) -> dict[str, Any]:
        """The settings that keep variables from hooks. It is asked once for each hook."""
        files = self._files(directory)
        return _redaction_in(files, tuple(_stamp(file.path) for file in files))

    def layers(self, directory: str) -> list[Layer]:
        return _read(self._files(directory))

    def _files(self, directory: str) -> tuple[_File, ...]:
        system = os.environ.get("GEMINI_CLI_SYSTEM_SETTINGS_PATH")
        system = system or os.path.join(self.managed_folder, "settings.json")
        defaults = os.environ.get("GEMINI_CLI_SYSTEM_DEFAULTS_PATH")
        defaults = defaults or os.path.join(os.path.dirname(system), "system-defaults.json")
        project = os.path.join(directory, HOOK_IO.settings_folder)

        files = [("managed", defaults), ("user", os.path.join(home(), "settings.json"))]
        if os.path.realpath(project) != os.path.realpath(home()):
            files.append(("project", os.path.join(project, "settings.json")))
        files.append(("managed", system))
        return tuple(_File(scope, path) for scope, path in files)

    def _hooks(self, found: Found, layer: Layer, refusal: str) -> list[Hook]:
        hooks = hook_tables.only_events(layer.document.content.get("hooks", {}), _NOT_EVENTS)
        items = list(hook_tables.entries(self._rules, layer.document, layer.scope, hooks))
        return hook_tables.collect(found, layer.document, items, refusal)

    def _extension_hooks(self, found: Found, directory: str) -> Iterator[Hook]:
        store = os.path.join(home(), "extensions")
        enablement = read_json(os.path.join(store, "extension-enablement.json"), _STRICT).content
        for folder in sorted(glob.glob(os.path.join(glob.escape(store), "*"))):
            root = _extension_root(folder)
            name = read_json(os.path.join(root, "gemini-extension.json"), _STRICT).content.get("name")
            if not isinstance(name, str):
                continue
            enabled = _is_enabled_in(directory, table(enablement, name).get("overrides"))
            reason = "" if enabled else f"the extension {name} is turned off"
            for hook in self._hooks_at(found, name, root, directory):
                yield hook_tables.disable(hook, reason)

    def _hooks_at(self, found: Found, name: str, root: str, directory: str) -> Iterator[Hook]:
        layer = Layer("extension", read_json(os.path.join(root, plugins.DEFAULT_FILE), _STRICT))
        values = {"extensionPath": root, "workspacePath": directory, "/": os.sep, "pathSeparator": os.sep}
        for hook in self._hooks(found, layer, "Gemini CLI skips the whole file"):
            # In place, because a copy of the handler would not know its line.
            table(hook.handler)["command"] = substitute(hook.command, values)
            yield hook._replace(plugin=name)


def _completed(hook: Hook, layers: list[Layer]) -> Hook:
    variables = {name: str(value) for name, value in table(hook.handler, "env").items()}
    return hook_tables.disable(hook._replace(variables=variables), _switched_off(hook, layers))


def _read(files: tuple[_File, ...]) -> list[Layer]:
    return [Layer(file.scope, read_json(file.path, _SETTINGS)) for file in files]


def _stamp(path: str) -> object:
    """It differs once the file has changed."""
    with suppress(OSError, ValueError):
        status = os.stat(path)
        return status.st_ino, status.st_size, status.st_ctime_ns
    return None


@lru_cache(maxsize=1)
def _redaction_in(files: tuple[_File, ...], stamps: tuple[object, ...]) -> dict[str, Any]:
    return _redaction(_read(files))


def _redaction(layers: list[Layer]) -> dict[str, Any]:
    return merged(layers, "security", "environmentVariableRedaction")


def _redaction_advice() -> Problem:
    flaw = Flaw(
        cause="Gemini CLI's environment redaction is off",
        fix='set "security": {"environmentVariableRedaction": {"enabled": true}}',
    )
    return Problem(os.path.join(home(), "settings.json"), flaw, "every hook can read your API keys")


def _switched_off(hook: Hook, layers: list[Layer]) -> str:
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


def _is_distrusted(directory: str) -> bool:
    """Whether the user has refused to trust this folder. For an unknown one the client asks by itself."""
    path = os.environ.get("GEMINI_CLI_TRUSTED_FOLDERS_PATH") or os.path.join(home(), "trustedFolders.json")
    answers = read_json(path, _SETTINGS).content
    covering = [folder for folder in answers if _with_slash(directory).startswith(_with_slash(folder))]
    if not covering:
        return False
    nearest = max(covering, key=len)
    return bool(answers[nearest] == "DO_NOT_TRUST")


def _extension_root(folder: str) -> str:
    install = read_json(os.path.join(folder, ".gemini-extension-install.json"), _STRICT).content
    if install.get("type") == "link":
        return str(install.get("source"))
    return folder


def _is_enabled_in(directory: str, overrides: object) -> bool:
    """The last rule that covers the folder decides: "!" turns off, and a final "*" takes in subfolders."""
    if not isinstance(overrides, list):
        return True
    here = _with_slash(directory)
    for rule in map(str, reversed(overrides)):
        folder = rule.removeprefix("!")
        is_above = folder.endswith("*") and here.startswith(folder.removesuffix("*"))
        if here == folder or is_above:
            return not rule.startswith("!")
    return True


def _with_slash(folder: str) -> str:
    return folder.rstrip("/") + "/"
