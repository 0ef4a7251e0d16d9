"""Where Codex finds hooks."""

import glob
import os
import re
from collections.abc import Iterator

from hud.agents.codex import reviews
from hud.agents.codex.home import home, user_config
from hud.agents.codex.hook_io import HOOK_IO
from hud.agents.protocol import SettingsFinder
from hud.base import paths
from hud.hookconfig import hook_tables, plugins
from hud.hookconfig.documents import Dialect, Document, Flaw, Layer, read_json, read_toml, table
from hud.hookconfig.hook_tables import Found, Hook, Problem
from hud.hookconfig.rules import HookRules

_DIALECT = Dialect()
_REFUSAL = "Codex skips the whole file"
_NOT_EVENTS = ("state", "managed_dir", "windows_managed_dir")
_ORDER = (
    "PreToolUse PermissionRequest PostToolUse PreCompact PostCompact SessionStart SessionEnd "
    "UserPromptSubmit SubagentStart SubagentStop Stop Interrupt"
).split()


class CodexSettings(SettingsFinder):
    managed_folder = "/etc/codex"
    trust_step = (
        "start `codex` in this folder, trust the folder, and review the hooks when asked or with /hooks"
    )

    def __init__(self, rules: HookRules) -> None:
        self._rules = rules

    def find(self, directory: str) -> Found:
        found = Found([], [], [])
        layers = list(self._layers(directory))
        configs = [layer.document for layer in layers if _is_config(layer.document)]
        user = next(config for config in configs if config.path == user_config())
        hooks = []
        for layer in layers:
            hooks += self._hooks(found, layer, layer.document.content.get("hooks", {}))
        for name, plugin in table(user.content, "plugins").items():
            reason = f"the plugin {name} is turned off" if table(plugin).get("enabled") is False else ""
            hooks += [hook_tables.disable(hook, reason) for hook in self._plugin_hooks(found, name)]
        for hook in _numbered(hooks):
            reviewed = self._as_reviewed(hook._replace(background=hook.flag("async")), user)
            found.hooks.append(hook_tables.disable(reviewed, _switched_off(hook, configs)))
        return found

    def find_shared(self, directory: str) -> Found:
        names = ("hooks.json", "config.toml")
        files = [os.path.join(folder, name) for folder in project_folders(directory) for name in names]
        return self._find_in(files, "project")

    def find_in_file(self, path: str, scope: str) -> Found:
        return self._find_in([path], scope)

    def plugins_in(self, folder: str, borrowed: bool = False) -> list[str]:
        manifests = [os.path.join(".codex-plugin", "plugin.json")]
        if borrowed:
            manifests.append(plugins.MANIFEST)
        roots = dict.fromkeys([folder, *plugins.offered_in(folder, _DIALECT)])
        return [root for root in roots if any(os.path.isfile(os.path.join(root, name)) for name in manifests)]

    def find_in_plugin(self, root: str) -> Found:
        found = Found([], [], [])
        hooks = list(self._hooks_at(found, os.path.basename(root), root))
        return _unreviewed(found, hooks, configs=[])

    def _find_in(self, files: list[str], scope: str) -> Found:
        found = Found([], [], [])
        documents = list(map(_read, files))
        hooks = []
        for document in documents:
            hooks += self._hooks(found, Layer(scope, document), document.content.get("hooks", {}))
        return _unreviewed(found, hooks, list(filter(_is_config, documents)))

    def _layers(self, directory: str) -> Iterator[Layer]:
        folders = [("managed", self.managed_folder), ("user", home())]
        folders += [("project", folder) for folder in project_folders(directory)]
        for scope, folder in folders:
            yield Layer(scope, read_json(os.path.join(folder, "hooks.json"), _DIALECT))
            yield Layer(scope, read_toml(os.path.join(folder, "config.toml")))
        for name in ("managed_config.toml", "requirements.toml"):
            yield Layer("managed", read_toml(os.path.join(self.managed_folder, name)))

    def _hooks(self, found: Found, layer: Layer, hooks: object) -> list[Hook]:
        document = layer.document
        hooks = hook_tables.only_events(hooks, _NOT_EVENTS)
        items = list(hook_tables.entries(self._rules, document, layer.scope, hooks))
        unknown_keys = list(_unknown_keys(document))
        if unknown_keys or any(map(self._voids_file, hook_tables.problems_in(items))):
            items = hook_tables.void_file([*items, *unknown_keys], _REFUSAL)
        refusal = "Codex refuses to start" if _is_config(document) else _REFUSAL
        return hook_tables.collect(found, document, items, refusal)

    def _voids_file(self, problem: Problem) -> bool:
        """Codex checks the types of what it knows, and takes a group without "hooks" for an empty one."""
        return problem.event in self._rules.events and hook_tables.NO_HOOKS_LIST not in problem.flaw.cause

    def _as_reviewed(self, hook: Hook, user: Document) -> Hook:
        review = reviews.review_of(hook, user)
        if not reviews.is_trusted(hook, review):
            hook = hook._replace(untrusted=self.trust_step)
        if review.get("enabled") is False:
            hook = hook_tables.disable(hook, "it is turned off in Codex's /hooks")
        return hook

    def _plugin_hooks(self, found: Found, name: str) -> Iterator[Hook]:
        plugin, _, market = name.partition("@")
        root = _newest_version(os.path.join(home(), "plugins", "cache", market, plugin))
        if root is not None:
            yield from self._hooks_at(found, name, root)

    def _hooks_at(self, found: Found, name: str, root: str) -> Iterator[Hook]:
        plugin, _, market = name.partition("@")
        data = os.path.join(home(), "plugins", "data", f"{plugin}-{market}")
        variables = {
            "PLUGIN_ROOT": root,
            "PLUGIN_DATA": data,
            "CLAUDE_PLUGIN_ROOT": root,
            "CLAUDE_PLUGIN_DATA": data,
        }
        for source in _plugin_sources(root):
            for hook in self._hooks(found, Layer("plugin", source.document), source.table):
                yield hook._replace(plugin=name, variables=variables)


def project_folders(directory: str) -> list[str]:
    """Every folder from the project's top down to `directory` may have settings."""
    root = paths.project_root(directory)
    upwards = [directory]
    while len(upwards[-1]) > len(root):
        upwards.append(os.path.dirname(upwards[-1]))
    folders = [os.path.join(place, HOOK_IO.settings_folder) for place in reversed(upwards)]
    return [folder for folder in folders if os.path.realpath(folder) != os.path.realpath(home())]


def _read(path: str) -> Document:
    return read_toml(path) if path.endswith(".toml") else read_json(path, _DIALECT)


def _unreviewed(found: Found, hooks: list[Hook], configs: list[Document]) -> Found:
    """Reviews and an administrator's requirements belong to one machine, and are left out."""
    no_requirements = Document("", {})
    for hook in hooks:
        reason = _switched_off(hook, [*configs, no_requirements])
        found.hooks.append(hook_tables.disable(hook._replace(background=hook.flag("async")), reason))
    return found


def _numbered(hooks: list[Hook]) -> list[Hook]:
    """As Codex counts them: file by file, in its own order of events, without those that it can't load."""
    sources = list(dict.fromkeys(hook.source for hook in hooks))
    loaded = [index for index, hook in enumerate(hooks) if _is_loaded(hook)]
    loaded.sort(key=lambda index: (sources.index(hooks[index].source), _ORDER.index(hooks[index].event)))
    places = {index: place for place, index in enumerate(loaded)}
    return [hook._replace(place=places.get(index)) for index, hook in enumerate(hooks)]


def _is_loaded(hook: Hook) -> bool:
    if hook.disabled or hook.event not in _ORDER or hook.handler["type"] in ("prompt", "agent"):
        return False
    has_bad_matcher = hook.rules.events[hook.event] and hook.rules.matcher_error(hook.matcher)
    return bool(hook.command.strip()) and not has_bad_matcher


def _is_config(document: Document) -> bool:
    return document.path.endswith(".toml")


def _unknown_keys(document: Document) -> Iterator[Problem]:
    if os.path.basename(document.path) != "hooks.json":
        return
    for key in document.content:
        if key not in ("hooks", "description"):
            flaw = Flaw(f'the key "{key}" is unknown', 'keep only "hooks" and "description" at the top')
            yield Problem(document.path, flaw, _REFUSAL)


def _switched_off(hook: Hook, configs: list[Document]) -> str:
    if hook.handler["type"] in ("prompt", "agent"):
        return f"Codex does not run {hook.handler['type']} hooks"
    requirements = configs[-1]
    if hook.scope != "managed" and requirements.content.get("allow_managed_hooks_only") is True:
        return f"allow_managed_hooks_only is set in {requirements.path}"
    reason = ""
    for config in configs:
        features = table(config.content, "features")
        if "hooks" in features:
            reason = "" if features["hooks"] else f"features.hooks is false in {config.path}"
    return reason


def _newest_version(folder: str) -> str | None:
    versions = glob.glob(os.path.join(glob.escape(folder), "*"))
    return max(versions, key=_numbers_in, default=None)


def _numbers_in(path: str) -> list[int]:
    return [int(number) for number in re.findall(r"\d+", path)]


def _plugin_sources(root: str) -> list[plugins.PluginHooks]:
    """The default file counts only where the manifest declares no hooks."""
    folder = os.path.join(root, ".codex-plugin")
    if not os.path.isdir(folder):
        folder = os.path.join(root, ".claude-plugin")
    manifest = read_json(os.path.join(folder, "plugin.json"), _DIALECT)
    declared = list(plugins.declared_hooks(root, manifest, _DIALECT))
    return declared or [plugins.default_hooks(root, _DIALECT)]
