"""Where Codex finds hooks, and which of them the user has reviewed."""

import glob
import hashlib
import json
import os
import re
from collections.abc import Iterator
from typing import Any

from hud.agents import hook_tables, plugins
from hud.agents.codex import rules
from hud.agents.documents import Dialect, Document, Flaw, read_json, read_toml, table
from hud.agents.hook_tables import Found, Hook, Problem
from hud.base import paths

FOLDER = ".codex"
TYPES = ("command", "mcp_tool", "prompt", "agent")
EXEC_FORM = False
TRUST_STEP = "start `codex` in this folder, trust the folder, and review the hooks when asked or with /hooks"
MANAGED = "/etc/codex"

_DIALECT = Dialect()
_REFUSAL = "Codex skips the whole file"
_NOT_EVENTS = ("state", "managed_dir", "windows_managed_dir")


def takes_timeout(value: Any) -> bool:
    return type(value) is int and value >= 0


def find(directory: str) -> Found:
    """The hooks of a session started in `directory`."""
    found = Found([], [], [])
    home = os.environ.get("CODEX_HOME") or os.path.expanduser(f"~/{FOLDER}")
    configs, hooks = [], []
    for scope, path in _files(home, directory):
        document = read_toml(path) if path.endswith(".toml") else read_json(path, _DIALECT)
        hooks += _hooks(found, document, scope, document.content.get("hooks", {}))
        if path.endswith(".toml"):
            configs.append(document)
    user = next(config for config in configs if config.path == os.path.join(home, "config.toml"))
    for name, plugin in table(user.content, "plugins").items():
        reason = f"the plugin {name} is turned off" if table(plugin).get("enabled") is False else ""
        hooks += [hook_tables.disable(hook, reason) for hook in _plugin_hooks(found, home, name)]
    for hook in hooks:
        state = table(user.content, "hooks", "state", _state_key(hook))
        reason = "it is turned off in Codex's /hooks" if state.get("enabled") is False else ""
        completed = hook._replace(
            background=hook.handler.get("async") is True,
            untrusted="" if _is_reviewed(hook, state) else TRUST_STEP,
        )
        found.hooks.append(hook_tables.disable(completed, reason or _switched_off(hook, configs)))
    return found


def _files(home: str, directory: str) -> Iterator[tuple[str, str]]:
    """Later files take precedence. Every folder from the project's top down to `directory` counts."""
    root, folders = paths.project_root(directory), [directory]
    while len(folders[0]) > len(root):
        folders.insert(0, os.path.dirname(folders[0]))
    layers = [os.path.join(folder, FOLDER) for folder in folders]
    projects = [("project", layer) for layer in layers if os.path.realpath(layer) != os.path.realpath(home)]
    for scope, folder in (("managed", MANAGED), ("user", home), *projects):
        yield scope, os.path.join(folder, "hooks.json")
        yield scope, os.path.join(folder, "config.toml")
    yield "managed", os.path.join(MANAGED, "managed_config.toml")
    yield "managed", os.path.join(MANAGED, "requirements.toml")


def _hooks(found: Found, document: Document, scope: str, hooks: object) -> list[Hook]:
    if isinstance(hooks, dict):
        hooks = {event: groups for event, groups in hooks.items() if event not in _NOT_EVENTS}
    items = list(hook_tables.entries("codex", document, scope, hooks))
    # Codex checks the types of what it knows, and takes a group without "hooks" for an empty one.
    culprits = [
        item
        for item in items
        if isinstance(item, Problem) and item.event in rules.EVENTS and '"hooks" list' not in item.flaw.cause
    ]
    if os.path.basename(document.path) == "hooks.json":
        for key in document.content.keys() - {"hooks", "description"}:
            flaw = Flaw(f'the key "{key}" is unknown', 'keep only "hooks" and "description" at the top')
            culprits.append(Problem(document.path, flaw, _REFUSAL))
            items.append(culprits[-1])
    refusal = "Codex refuses to start" if document.path.endswith(".toml") else _REFUSAL
    return hook_tables.collect(found, document, hook_tables.void_file(items, culprits, _REFUSAL), refusal)


def _switched_off(hook: Hook, configs: list[Document]) -> str:
    if hook.handler["type"] in ("prompt", "agent"):
        return f"Codex does not run {hook.handler['type']} hooks"
    reason = ""
    for config in configs:
        if "hooks" in (features := table(config.content, "features")):
            reason = "" if features["hooks"] else f"features.hooks is false in {config.path}"
    if hook.scope != "managed" and configs[-1].content.get("allow_managed_hooks_only") is True:
        return f"allow_managed_hooks_only is set in {configs[-1].path}"
    return reason


def _plugin_hooks(found: Found, home: str, name: str) -> Iterator[Hook]:
    plugin, _, market = name.partition("@")
    versions = glob.glob(
        os.path.join(glob.escape(os.path.join(home, "plugins", "cache", market, plugin)), "*")
    )
    if not versions:
        return
    root = max(versions, key=lambda path: [int(number) for number in re.findall(r"\d+", path)])
    data = os.path.join(home, "plugins", "data", f"{plugin}-{market}")
    variables = {
        "PLUGIN_ROOT": root,
        "PLUGIN_DATA": data,
        "CLAUDE_PLUGIN_ROOT": root,
        "CLAUDE_PLUGIN_DATA": data,
    }
    folder = ".codex-plugin" if os.path.isdir(os.path.join(root, ".codex-plugin")) else ".claude-plugin"
    manifest = read_json(os.path.join(root, folder, "plugin.json"), _DIALECT)
    declared = list(plugins.declared_hooks(root, manifest, _DIALECT))
    for document, hooks in declared or [
        plugins.hooks_file(os.path.join(root, plugins.DEFAULT_FILE), _DIALECT)
    ]:
        for hook in _hooks(found, document, "plugin", hooks):
            yield hook._replace(plugin=name, variables=variables)


def _label(event: str) -> str:
    return re.sub(r"(?<!^)(?=[A-Z])", "_", event).lower()


def _state_key(hook: Hook) -> str:
    source = hook.source
    if hook.plugin:
        source = f"{hook.plugin}:{os.path.relpath(source, hook.variables['PLUGIN_ROOT'])}"
    return f"{source}:{_label(hook.event)}:{hook.position[0]}:{hook.position[1]}"


def _is_reviewed(hook: Hook, state: dict[str, Any]) -> bool:
    """Codex keeps a digest of each hook that the user has reviewed, and skips one that has changed since."""
    if (
        hook.scope == "managed" or hook.plugin or not hook.is_command
    ):  # a plugin's digest covers its files too
        return hook.scope == "managed" or "trusted_hash" in state
    handler = {
        "type": "command",
        "command": hook.command,
        "timeout": int(rules.time_limit_ms(hook.event, hook.timeout_ms) / 1000),
        "async": hook.handler.get("async") is True,
        **{
            key: hook.handler[key]
            for key in ("statusMessage", "additionalContextLimit")
            if key in hook.handler
        },
    }
    matchers = [{"matcher": hook.matcher}] if rules.EVENTS.get(hook.event) else []
    if not (hook.matcher and matchers):
        matchers.append({})
    for matcher in matchers:
        identity = {"event_name": _label(hook.event), "hooks": [handler], **matcher}
        text = json.dumps(identity, sort_keys=True, separators=(",", ":"), ensure_ascii=False, default=str)
        if state.get("trusted_hash") == f"sha256:{hashlib.sha256(text.encode(errors='replace')).hexdigest()}":
            return True
    return False
