"""Where Gemini CLI finds hooks."""

import glob
import os
import sys
from collections.abc import Iterator
from typing import Any

from hud.agents import hook_tables, plugins
from hud.agents.documents import Dialect, Document, Flaw, read_json, table
from hud.agents.hook_tables import Found, Hook, Problem

FOLDER = ".gemini"
TYPES = ("command",)
EXEC_FORM = False
TRUST_STEP = "start `gemini` in this folder and trust it when asked, or type /permissions there"
MANAGED = "/Library/Application Support/GeminiCli" if sys.platform == "darwin" else "/etc/gemini-cli"

_SETTINGS = Dialect(comments=True)
_STRICT = Dialect()
_NOT_EVENTS = ("enabled", "disabled", "notifications")


def takes_timeout(value: Any) -> bool:
    return True  # it checks nothing


def find(directory: str) -> Found:
    """The hooks of a session started in `directory`."""
    found = Found([], [], [])
    layers = _layers(directory)
    hooks = []
    for scope, document in layers:
        hooks += _hooks(found, document, scope, "Gemini CLI refuses to start")
    hooks += _extension_hooks(found, directory)
    distrusted = _distrusted(directory)
    for hook in hooks:
        own = {name: str(value) for name, value in table(hook.handler, "env").items()}
        waiting = TRUST_STEP if distrusted and hook.scope != "extension" else ""
        completed = hook._replace(variables=own, untrusted=waiting)
        found.hooks.append(hook_tables.disable(completed, _switched_off(hook, layers)))
    in_use = hooks or any(document.content for _, document in layers)
    if in_use and not redaction(directory).get("enabled"):
        cause = "Gemini CLI's environment redaction is off"
        fix = 'set "security": {"environmentVariableRedaction": {"enabled": true}}'
        effect = "every hook can read your API keys"
        found.advice.append(Problem(os.path.join(home(), "settings.json"), Flaw(cause, fix), effect))
    return found


def home() -> str:
    return os.path.join(os.environ.get("GEMINI_CLI_HOME") or os.path.expanduser("~"), FOLDER)


def redaction(directory: str) -> dict[str, Any]:
    """The settings that keep variables from hooks."""
    merged: dict[str, Any] = {}
    for _, document in _layers(directory):
        merged |= table(document.content, "security", "environmentVariableRedaction")
    return merged


def _layers(directory: str) -> list[tuple[str, Document]]:
    """Later files take precedence."""
    system = os.environ.get("GEMINI_CLI_SYSTEM_SETTINGS_PATH") or os.path.join(MANAGED, "settings.json")
    defaults = os.path.join(os.path.dirname(system), "system-defaults.json")
    files = [
        ("managed", os.environ.get("GEMINI_CLI_SYSTEM_DEFAULTS_PATH") or defaults),
        ("user", os.path.join(home(), "settings.json")),
    ]
    if os.path.realpath(os.path.join(directory, FOLDER)) != os.path.realpath(home()):
        files.append(("project", os.path.join(directory, FOLDER, "settings.json")))
    return [(scope, read_json(path, _SETTINGS)) for scope, path in (*files, ("managed", system))]


def _hooks(found: Found, document: Document, scope: str, refusal: str) -> list[Hook]:
    hooks = document.content.get("hooks", {})
    if isinstance(hooks, dict):
        hooks = {event: groups for event, groups in hooks.items() if event not in _NOT_EVENTS}
    items = list(hook_tables.entries("gemini", document, scope, hooks))
    return hook_tables.collect(found, document, items, refusal)


def _switched_off(hook: Hook, layers: list[tuple[str, Document]]) -> str:
    reason = ""
    for _, document in layers:
        config = table(document.content, "hooksConfig")
        names = config.get("disabled")
        if isinstance(names, list) and (hook.text("name") or hook.command) in names:
            return f"hooksConfig.disabled lists it in {document.path}"
        if "enabled" in config:
            reason = "" if config["enabled"] else f"hooksConfig.enabled is false in {document.path}"
    return reason


def _distrusted(directory: str) -> bool:
    """Whether the user has refused to trust this folder. For an unknown one the client asks by itself."""
    path = os.environ.get("GEMINI_CLI_TRUSTED_FOLDERS_PATH") or os.path.join(home(), "trustedFolders.json")
    verdicts = read_json(path, _SETTINGS).content
    covering = [folder for folder in verdicts if f"{directory}/".startswith(folder.rstrip("/") + "/")]
    return bool(covering) and verdicts[max(covering, key=len)] == "DO_NOT_TRUST"


def _extension_hooks(found: Found, directory: str) -> Iterator[Hook]:
    store = os.path.join(home(), "extensions")
    enablement = read_json(os.path.join(store, "extension-enablement.json"), _STRICT).content
    for folder in sorted(glob.glob(os.path.join(glob.escape(store), "*"))):
        install = read_json(os.path.join(folder, ".gemini-extension-install.json"), _STRICT).content
        root = str(install.get("source")) if install.get("type") == "link" else folder
        name = read_json(os.path.join(root, "gemini-extension.json"), _STRICT).content.get("name")
        if not isinstance(name, str):
            continue
        enabled = _enabled_in(directory, table(enablement, name).get("overrides"))
        document = read_json(os.path.join(root, plugins.DEFAULT_FILE), _STRICT)
        values = {"extensionPath": root, "workspacePath": directory, "/": os.sep, "pathSeparator": os.sep}
        for hook in _hooks(found, document, "extension", "Gemini CLI skips the whole file"):
            for key, value in values.items():
                hook.handler["command"] = hook.command.replace(f"${{{key}}}", value)  # type: ignore[index]
            reason = "" if enabled else f"the extension {name} is turned off"
            yield hook_tables.disable(hook._replace(plugin=name), reason)


def _enabled_in(directory: str, overrides: object) -> bool:
    """The last rule that covers the folder decides: "!" turns off, and a final "*" takes in subfolders."""
    enabled, here = True, directory.rstrip("/") + "/"
    for rule in map(str, overrides if isinstance(overrides, list) else ()):
        folder = rule.removeprefix("!")
        if here == folder or (folder.endswith("*") and here.startswith(folder[:-1])):
            enabled = not rule.startswith("!")
    return enabled
