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
        for hook in hooks:
            reviewed = self._as_reviewed(hook._replace(background=hook.flag("async")), user)
            found.hooks.append(hook_tables.disable(reviewed, _switched_off(hook, configs)))
        return found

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
        if root is None:
            return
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
