"""Where Copilot CLI finds hooks. Among those places are a project's settings for Claude Code."""

import glob
import os
import re
from collections.abc import Iterator
from typing import Any, NamedTuple

from hud.agents.copilot import hook_files
from hud.agents.copilot.home import home
from hud.agents.copilot.hook_files import RULES
from hud.agents.protocol import SettingsFinder
from hud.base import own_hooks, paths
from hud.hookconfig import hook_tables, plugins
from hud.hookconfig.documents import Dialect, Document, Flaw, as_list, read_json, table
from hud.hookconfig.hook_tables import Found, Hook, Problem

_STRICT = Dialect()
_USERS = Dialect(comments=True, empty=True)
_SKIPS_FILE = "Copilot CLI skips the whole file"
_OWN_MANIFESTS = (".plugin/plugin.json", "plugin.json", ".github/plugin/plugin.json")
_MANIFEST_FOLDER = re.compile(r"/\.(?:\w+-|github/)?plugin$")
_MANIFESTS = (*_OWN_MANIFESTS, plugins.MANIFEST)
_ROOT_VARIABLES = ("PLUGIN_ROOT", "COPILOT_PLUGIN_ROOT", "CLAUDE_PLUGIN_ROOT")


class _Settings(NamedTuple):
    """A file with other settings beside its hooks."""

    name: str  # in the project
    scope: str
    is_claudes: bool = False


_PROJECT_SETTINGS = (
    _Settings(".claude/settings.json", "project", is_claudes=True),
    _Settings(".claude/settings.local.json", "local", is_claudes=True),
    _Settings(".github/copilot/settings.json", "project"),
    _Settings(".github/copilot/settings.local.json", "local"),
)


class CopilotSettings(SettingsFinder):
    managed_folder = "/etc/github-copilot"
    trust_step = "start `copilot` in this folder and trust it when asked"
    needs_trust = ("project", "local")

    def find(self, directory: str) -> Found:
        found = Found([], [], [])
        root = paths.project_root(directory)
        config = read_json(os.path.join(home(), "config.json"), _USERS)
        users = read_json(os.path.join(home(), "settings.json"), _USERS)
        hooks = _in_folder(found, os.path.join(self.managed_folder, "policy.d"), "managed")
        hooks += _in_folder(found, os.path.join(home(), "hooks"), "user")
        hooks += _in_settings(found, users, "user")
        hooks += _in_folder(found, os.path.join(root, ".github", "hooks"), "project")
        layers = [users]
        is_in_use = os.path.isdir(home())  # else Claude Code's hooks are nobody's concern here
        for settings in _PROJECT_SETTINGS:
            document = read_json(os.path.join(root, settings.name), _STRICT)
            layers.append(document)
            if not settings.is_claudes:
                hooks += _in_settings(found, document, settings.scope)
            elif is_in_use:
                hooks += _borrowed(found, document, settings.scope)
        for name, folder in _installed_plugins(config, users):
            hooks += _in_plugin(found, name, folder)

        untrusted = "" if _is_trusted(root, config) else self.trust_step
        switched_off = _switched_off(layers)
        for hook in hooks:
            marked = hook._replace(untrusted=untrusted) if hook.belongs_to_project else hook
            found.hooks.append(hook_tables.disable(marked, "" if hook.scope == "managed" else switched_off))
        return found

    def find_shared(self, directory: str) -> Found:
        found = Found([], [], [])
        found.hooks.extend(_in_folder(found, os.path.join(directory, ".github", "hooks"), "project"))
        document = read_json(os.path.join(directory, ".github", "copilot", "settings.json"), _STRICT)
        found.hooks.extend(_in_settings(found, document, "project"))
        return found

    def find_in_file(self, path: str, scope: str) -> Found:
        found = Found([], [], [])
        found.hooks.extend(_in_hooks_file(found, read_json(path, _STRICT), scope))
        return found

    def plugins_in(self, folder: str, borrowed: bool = False) -> list[str]:
        if _MANIFEST_FOLDER.search(folder):
            return []  # it holds a manifest for the folder above
        manifests = _MANIFESTS if borrowed else _OWN_MANIFESTS
        offered = plugins.offered_in(folder, _STRICT) if borrowed else []
        return [root for root in dict.fromkeys([folder, *offered]) if _manifest(root, manifests)]

    def find_in_plugin(self, root: str) -> Found:
        found = Found([], [], [])
        found.hooks.extend(_in_plugin(found, os.path.basename(root), root))
        return found


def _in_folder(found: Found, folder: str, scope: str) -> list[Hook]:
    files = sorted(glob.glob(os.path.join(glob.escape(folder), "**", "*.json"), recursive=True))
    return [hook for file in files for hook in _in_hooks_file(found, read_json(file, _STRICT), scope)]


def _in_hooks_file(found: Found, document: Document, scope: str) -> list[Hook]:
    """A bad entry costs only itself."""
    content = document.content
    if content.get("version", 1) != 1:
        document = document._replace(flaw=Flaw('has an unknown "version"', "set it to 1"))
    entries = list(hook_files.entries(document, scope, content.get("hooks", {})))
    hooks = hook_tables.collect(found, document, entries, _SKIPS_FILE)
    return [hook_tables.disable(hook, _switched_off([document])) for hook in hooks]


def _in_settings(found: Found, document: Document, scope: str) -> list[Hook]:
    entries = list(hook_files.entries(document, scope, document.content.get("hooks", {})))
    if scope != "user" and hook_tables.problems_in(entries):
        entries = hook_tables.void_file(entries, _SKIPS_FILE)
    return hook_tables.collect(found, document, entries, _SKIPS_FILE)


def _borrowed(found: Found, document: Document, scope: str) -> list[Hook]:
    """They are right for Claude Code, so what Copilot can't use is no error."""
    entries = list(hook_files.entries(document, scope, document.content.get("hooks", {})))
    hooks = [entry._replace(borrowed=True) for entry in entries if isinstance(entry, Hook)]
    flaws = [
        document.flaw,
        *(each.flaw for each in hook_tables.problems_in(entries) if each.event in RULES.events),
    ]
    if flaw := next(filter(None, flaws), None):
        why = f"Copilot CLI skips all of {document.path}: {flaw.cause} ({flaw.fix})"
        hooks = [hook_tables.disable(hook, why) for hook in hooks]
    return _of_known_events(found, hooks)


def _of_known_events(found: Found, hooks: list[Hook]) -> list[Hook]:
    unknown = [hook for hook in hooks if hook.event not in RULES.events]
    if missed := [hook for hook in unknown if not own_hooks.name_of(hook.command)]:
        events = ", ".join(dict.fromkeys(hook.event for hook in missed))
        flaw = Flaw(
            f"Copilot CLI runs this file's hooks too, but has no {events}", "rely on other events there"
        )
        found.advice.append(Problem(missed[0].source, flaw, "those run under Claude Code alone"))
    return [hook for hook in hooks if hook.event in RULES.events]


def _installed_plugins(config: Document, users: Document) -> Iterator[tuple[str, str]]:
    """Names and folders. Those of a marketplace on this machine stay where they are."""
    switches = table(users.content, "enabledPlugins")
    copied = set()
    for plugin in map(table, as_list(config.content.get("installedPlugins"))):
        name = "@".join(str(plugin[key]) for key in ("name", "marketplace") if plugin.get(key))
        folder = plugin.get("cache_path")
        if isinstance(folder, str) and switches.get(name, plugin.get("enabled")):
            copied.add(name)
            yield name, folder
    for market in table(users.content, "extraKnownMarketplaces"):
        place = table(users.content, "extraKnownMarketplaces", market, "source").get("path")
        for folder in plugins.offered_in(place, _STRICT) if isinstance(place, str) else []:
            name = f"{_manifest(folder).get('name')}@{market}"
            if switches.get(name) and name not in copied:
                yield name, folder


def _manifest_file(root: str, names: tuple[str, ...]) -> str:
    return next(filter(os.path.isfile, (os.path.join(root, name) for name in names)), "")


def _manifest(root: str, names: tuple[str, ...] = _MANIFESTS) -> dict[str, Any]:
    return read_json(_manifest_file(root, names), _STRICT).content


def _in_plugin(found: Found, name: str, root: str) -> list[Hook]:
    manifest = read_json(_manifest_file(root, _MANIFESTS), _STRICT)
    documents = [each.document._replace(content={"hooks": each.table}) for each in _tables(root, manifest)]
    is_claudes = manifest.path.endswith(plugins.MANIFEST)
    roots = dict.fromkeys(_ROOT_VARIABLES, root)
    hooks = []
    for document in documents:
        for hook in _in_hooks_file(found, document, "plugin"):
            hooks.append(
                hook._replace(plugin=name, borrowed=is_claudes, variables={**hook.variables, **roots})
            )
    return _of_known_events(found, hooks) if is_claudes else hooks


def _tables(root: str, manifest: Document) -> list[plugins.PluginHooks]:
    if declared := list(plugins.declared_hooks(root, manifest, _STRICT)):
        return declared
    at_top = read_json(os.path.join(root, "hooks.json"), _STRICT)
    if at_top.content or at_top.flaw:
        return [plugins.PluginHooks(at_top, at_top.content.get("hooks", {}))]
    return [plugins.default_hooks(root, _STRICT)]


def _is_trusted(root: str, config: Document) -> bool:
    folders = [folder for folder in as_list(config.content.get("trustedFolders")) if isinstance(folder, str)]
    return any(os.path.join(root, "").startswith(os.path.join(folder, "")) for folder in folders)


def _switched_off(documents: list[Document]) -> str:
    """The last that has the setting decides."""
    for document in reversed(documents):
        switch = document.content.get("disableAllHooks")
        if isinstance(switch, bool):
            return f"disableAllHooks is true in {document.path}" if switch else ""
    return ""
