"""Where the client finds hooks."""

import glob
import os
import re
from collections.abc import Iterator
from typing import Any, NamedTuple

from hud.agents.claude_style import definitions
from hud.agents.claude_style.identity import Identity
from hud.agents.protocol import SettingsFinder
from hud.base import paths
from hud.hookconfig import hook_tables, plugins
from hud.hookconfig.documents import Dialect, Document, Flaw, Layer, as_list, merged, read_json, table
from hud.hookconfig.hook_tables import Found, Hook, Problem
from hud.hookconfig.rules import HookRules

_DIALECT = Dialect(bom=True, empty=True)
_GUARDING_EVENTS = ("PreToolUse", "PermissionRequest")  # a bad entry here voids its file


class _PluginStore(NamedTuple):
    folder: str
    installed: dict[str, Any]
    markets: dict[str, Any]


class ClaudeStyleSettings(SettingsFinder):
    def __init__(self, identity: Identity, rules: HookRules) -> None:
        self._identity = identity
        self._rules = rules
        self.managed_folder = identity.managed_folder
        self.trust_step = (
            f"start `{identity.name}` in this folder and accept its question whether you trust the folder"
        )

    def find(self, directory: str) -> Found:
        found = Found([], [], [])
        layers = self.layers(directory)
        usable = [layer for layer in layers if not layer.document.flaw]
        hooks = []
        for layer in layers:
            hooks += self._hooks(found, layer, layer.document.content.get("hooks", {}))
        for scope, folder in self._definition_folders(directory).items():
            for definition in (*definitions.skills_in(folder), *definitions.agents_in(folder)):
                hooks += self._defined_hooks(found, scope, definition)
        if listed_plugins := merged(usable, "enabledPlugins"):
            store = self._plugin_store()
            for name, enabled in listed_plugins.items():
                reason = "" if enabled else f"the plugin {name} is turned off"
                its_hooks = self._plugin_hooks(found, store, name, directory)
                hooks += [hook_tables.disable(hook, reason) for hook in its_hooks]
        return self._completed(found, hooks, usable)

    def find_shared(self, directory: str) -> Found:
        folder = os.path.join(directory, self._identity.hook_io.settings_folder)
        return self._find_in(os.path.join(folder, "settings.json"), "project", folder)

    def find_in_file(self, path: str, scope: str) -> Found:
        return self._find_in(path, scope, definitions_folder=None)

    def plugins_in(self, folder: str, borrowed: bool = False) -> list[str]:
        roots = plugins.offered_in(folder, _DIALECT)
        has_manifest = os.path.isfile(os.path.join(folder, plugins.MANIFEST))
        if has_manifest or plugins.is_unmarked_plugin(folder, self._rules.events, _DIALECT):
            roots.insert(0, folder)
        return list(dict.fromkeys(roots))

    def find_in_plugin(self, root: str) -> Found:
        found = Found([], [], [])
        hooks = self._hooks_at(found, self._plugin_store(), os.path.basename(root), root)
        return self._completed(found, list(hooks), usable=[])

    def _find_in(self, path: str, scope: str, definitions_folder: str | None) -> Found:
        found = Found([], [], [])
        layer = Layer(scope, read_json(path, _DIALECT))
        hooks = self._hooks(found, layer, layer.document.content.get("hooks", {}))
        if folder := definitions_folder:
            for definition in (*definitions.skills_in(folder), *definitions.agents_in(folder)):
                hooks += self._defined_hooks(found, scope, definition)
        return self._completed(found, hooks, [layer])

    def _completed(self, found: Found, hooks: list[Hook], usable: list[Layer]) -> Found:
        environment = {name: str(value) for name, value in merged(usable, "env").items()}
        for hook in hooks:
            completed = hook._replace(
                variables={**environment, **hook.variables},
                background=hook.flag("async") or hook.flag("asyncRewake"),
                condition=hook.text("if"),
            )
            found.hooks.append(hook_tables.disable(completed, _switched_off(hook, usable)))
        return found

    def layers(self, directory: str) -> list[Layer]:
        home = self._identity.home()
        folder = self._identity.hook_io.settings_folder
        scopes = {os.path.join(home, "settings.json"): "user"}
        if os.path.realpath(os.path.join(directory, folder)) != os.path.realpath(home):
            scopes[os.path.join(directory, folder, "settings.json")] = "project"
        for place in (paths.project_root(directory), directory):
            scopes[os.path.join(place, folder, "settings.local.json")] = "local"
        for path in self._managed_files():
            scopes[path] = "managed"
        return [Layer(scope, read_json(path, _DIALECT)) for path, scope in scopes.items()]

    def _managed_files(self) -> list[str]:
        drop_ins = glob.glob(os.path.join(glob.escape(self.managed_folder), "managed-settings.d", "*.json"))
        return [os.path.join(self.managed_folder, "managed-settings.json"), *sorted(drop_ins)]

    def _hooks(self, found: Found, layer: Layer, hooks: object) -> list[Hook]:
        refusal = f"{self._rules.title} skips the whole file"
        items = list(hook_tables.entries(self._rules, layer.document, layer.scope, hooks))
        items += self._misplaced_events(layer.document)
        if any(problem.event in _GUARDING_EVENTS for problem in hook_tables.problems_in(items)):
            items = hook_tables.void_file(items, refusal)
        return hook_tables.collect(found, layer.document, items, refusal)

    def _definition_folders(self, directory: str) -> dict[str, str]:
        """By scope."""
        folders = {"user": self._identity.home()}
        project = os.path.join(directory, self._identity.hook_io.settings_folder)
        if os.path.realpath(project) != os.path.realpath(folders["user"]):
            folders["project"] = project
        return folders

    def _defined_hooks(self, found: Found, scope: str, definition: definitions.Definition) -> Iterator[Hook]:
        document = definition.document
        items = list(hook_tables.entries(self._rules, document, scope, definition.hooks))
        for hook in hook_tables.collect(found, document, items, "its hooks are left out"):
            event = hook.event
            if definition.subagent and event == "Stop":
                event = "SubagentStop"
            yield hook._replace(event=event, skill=definition.skill, subagent=definition.subagent)

    def _misplaced_events(self, document: Document) -> Iterator[Problem]:
        for event in self._rules.events:
            if event in document.content:
                flaw = Flaw(f'{event} stands outside "hooks"', 'move it into "hooks": {...}')
                yield Problem(document.path, flaw, f"{self._rules.title} ignores it", event)

    def _plugin_store(self) -> _PluginStore:
        moved = os.environ.get("CLAUDE_CODE_PLUGIN_CACHE_DIR")
        folder = moved or os.path.join(self._identity.home(), "plugins")
        installed = read_json(os.path.join(folder, "installed_plugins.json"), _DIALECT).content
        markets = read_json(os.path.join(folder, "known_marketplaces.json"), _DIALECT).content
        return _PluginStore(folder, installed, markets)

    def _plugin_hooks(self, found: Found, store: _PluginStore, name: str, directory: str) -> Iterator[Hook]:
        root = _plugin_root(store, name, directory)
        if root:
            yield from self._hooks_at(found, store, name, root)

    def _hooks_at(self, found: Found, store: _PluginStore, name: str, root: str) -> Iterator[Hook]:
        data = os.path.join(store.folder, "data", re.sub(r"[^\w-]", "-", name))
        variables = {"CLAUDE_PLUGIN_ROOT": root, "CLAUDE_PLUGIN_DATA": data}
        for source in _plugin_sources(root):
            for hook in self._hooks(found, Layer("plugin", source.document), source.table):
                yield hook._replace(plugin=name, variables=variables)
        for skill in definitions.skills_in(root):  # the client ignores the hooks of a plugin's agents
            for hook in self._defined_hooks(found, "plugin", skill):
                yield hook._replace(plugin=name, variables=variables)


def _switched_off(hook: Hook, layers: list[Layer]) -> str:
    reason = ""
    for scope, document in layers:
        if hook.scope == "managed" and scope != "managed":  # only an administrator can switch theirs off
            continue
        outranks_hook = scope == "managed" and hook.scope != "managed"
        if outranks_hook and document.content.get("allowManagedHooksOnly") is True:
            return f"allowManagedHooksOnly is set in {document.path}"
        if document.content.get("disableAllHooks") is True:
            reason = f"disableAllHooks is set in {document.path}"
        elif "disableAllHooks" in document.content:
            reason = ""
    return reason


def _plugin_sources(root: str) -> list[plugins.PluginHooks]:
    """The default file always counts, and only once."""
    manifest = read_json(os.path.join(root, plugins.MANIFEST), _DIALECT)
    default = plugins.default_hooks(root, _DIALECT)
    declared = plugins.declared_hooks(root, manifest, _DIALECT)
    return [default, *(source for source in declared if source.document != default.document)]


def _plugin_root(store: _PluginStore, name: str, directory: str) -> str:
    install = _nearest_install(store, name, directory)
    _, _, market_name = name.partition("@")
    market = table(store.markets, market_name, "source")
    inside = table(install, "entryDeclarations").get("relativeSource")
    if market.get("source") == "directory" and inside:  # such a plugin runs in place, not from its copy
        return os.path.normpath(os.path.join(str(market.get("path")), str(inside)))
    return str(install.get("installPath") or "")


def _nearest_install(store: _PluginStore, name: str, directory: str) -> dict[str, Any]:
    """The plugin's install for this project, or else the user's, or else another project's."""
    installs = [table(install) for install in as_list(table(store.installed, "plugins").get(name))]
    here = (directory, paths.project_root(directory))
    for_project = [install for install in installs if install.get("projectPath") in here]
    for_user = [install for install in installs if "projectPath" not in install]
    return next(iter(for_project or for_user or installs), {})
