"""Where Claude Code finds hooks."""

import glob
import os
import re
import sys
from collections.abc import Iterator
from typing import Any

from hud.agents import hook_tables, plugins
from hud.agents.claude.rules import EVENTS
from hud.agents.documents import Dialect, Document, Flaw, read_json, table
from hud.agents.hook_tables import Found, Hook, Problem
from hud.base import paths

FOLDER = ".claude"
TYPES = ("command", "prompt", "agent", "http", "mcp_tool")
EXEC_FORM = True
TRUST_STEP = "start `claude` in this folder and accept its question whether you trust the folder"
MANAGED = "/Library/Application Support/ClaudeCode" if sys.platform == "darwin" else "/etc/claude-code"

_DIALECT = Dialect(bom=True, empty=True)
_REFUSAL = "Claude Code skips the whole file"
_GUARDING_EVENTS = ("PreToolUse", "PermissionRequest")  # a bad entry here voids its file


def takes_timeout(value: Any) -> bool:
    return hook_tables.is_number(value) and value > 0


def find(directory: str) -> Found:
    """The hooks of a session started in `directory`."""
    found = Found([], [], [])
    layers = [(scope, read_json(path, _DIALECT)) for path, scope in _settings_files(directory).items()]
    usable = [(scope, document) for scope, document in layers if not document.flaw]
    hooks = []
    for scope, document in layers:
        hooks += _hooks(found, document, scope, document.content.get("hooks", {}))
    for name, enabled in _merged(usable, "enabledPlugins").items():
        for hook in _plugin_hooks(found, name, directory):
            hooks.append(hook if enabled else hook_tables.disable(hook, f"the plugin {name} is turned off"))
    environment = {name: str(value) for name, value in _merged(usable, "env").items()}
    for hook in hooks:
        background = hook.handler.get("async") is True or hook.handler.get("asyncRewake") is True
        completed = hook._replace(variables={**environment, **hook.variables}, background=background)
        found.hooks.append(hook_tables.disable(completed, _switched_off(hook, usable)))
    return found


def _home() -> str:
    return os.environ.get("CLAUDE_CONFIG_DIR") or os.path.expanduser(f"~/{FOLDER}")


def _settings_files(directory: str) -> dict[str, str]:
    """Each file's scope; later files take precedence."""
    files = {os.path.join(_home(), "settings.json"): "user"}
    if os.path.realpath(os.path.join(directory, FOLDER)) != os.path.realpath(_home()):
        files[os.path.join(directory, FOLDER, "settings.json")] = "project"
    for folder in (paths.project_root(directory), directory):
        files[os.path.join(folder, FOLDER, "settings.local.json")] = "local"
    drop_ins = sorted(glob.glob(os.path.join(glob.escape(MANAGED), "managed-settings.d", "*.json")))
    return files | dict.fromkeys([os.path.join(MANAGED, "managed-settings.json"), *drop_ins], "managed")


def _merged(layers: list[tuple[str, Document]], key: str) -> dict[str, Any]:
    return {name: value for _, document in layers for name, value in table(document.content, key).items()}


def _switched_off(hook: Hook, layers: list[tuple[str, Document]]) -> str:
    reason = ""
    for scope, document in layers:
        if "disableAllHooks" in document.content and (scope == "managed" or hook.scope != "managed"):
            off = document.content["disableAllHooks"] is True
            reason = f"disableAllHooks is set in {document.path}" if off else ""
        if scope == "managed" != hook.scope and document.content.get("allowManagedHooksOnly") is True:
            return f"allowManagedHooksOnly is set in {document.path}"
    return reason


def _hooks(found: Found, document: Document, scope: str, hooks: object) -> list[Hook]:
    items = list(hook_tables.entries("claude", document, scope, hooks))
    for event in EVENTS:
        if event in document.content:
            flaw = Flaw(f'{event} stands outside "hooks"', 'move it into "hooks": {...}')
            items.append(Problem(document.path, flaw, "Claude Code ignores it", event))
    culprits = [item for item in items if isinstance(item, Problem) and item.event in _GUARDING_EVENTS]
    return hook_tables.collect(found, document, hook_tables.void_file(items, culprits, _REFUSAL), _REFUSAL)


def _plugin_hooks(found: Found, name: str, directory: str) -> Iterator[Hook]:
    store = os.environ.get("CLAUDE_CODE_PLUGIN_CACHE_DIR") or os.path.join(_home(), "plugins")
    if not (root := _plugin_root(store, name, directory)):
        return
    data = os.path.join(store, "data", re.sub(r"[^\w-]", "-", name))
    manifest = read_json(os.path.join(root, ".claude-plugin", "plugin.json"), _DIALECT)
    default = plugins.hooks_file(os.path.join(root, plugins.DEFAULT_FILE), _DIALECT)
    named = [pair for pair in plugins.declared_hooks(root, manifest, _DIALECT) if pair[0] != default[0]]
    for document, hooks in (default, *named):
        for hook in _hooks(found, document, "plugin", hooks):
            yield hook._replace(
                plugin=name, variables={"CLAUDE_PLUGIN_ROOT": root, "CLAUDE_PLUGIN_DATA": data}
            )


def _plugin_root(store: str, name: str, directory: str) -> str:
    installed = table(read_json(os.path.join(store, "installed_plugins.json"), _DIALECT).content, "plugins")
    markets = read_json(os.path.join(store, "known_marketplaces.json"), _DIALECT).content
    market = table(markets, name.partition("@")[2], "source")
    records = installed.get(name)
    records = [table(record) for record in (records if isinstance(records, list) else [records])] or [{}]
    here = (directory, paths.project_root(directory))
    record = min(records, key=lambda r: (r.get("projectPath") not in here, "projectPath" in r))
    inside = table(record, "entryDeclarations").get("relativeSource")
    if market.get("source") == "directory" and inside:  # such a plugin runs in place, not from its copy
        return os.path.normpath(os.path.join(str(market.get("path")), str(inside)))
    return str(record.get("installPath") or "")
