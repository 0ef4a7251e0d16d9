"""Where the client finds hooks: four settings files, and its extensions."""

import glob
import os
from abc import abstractmethod
from collections.abc import Iterator
from typing import NamedTuple

from hud.agents.protocol import SettingsFinder
from hud.hookconfig import hook_tables, plugins
from hud.hookconfig.documents import Dialect, Layer, read_json, table
from hud.hookconfig.hook_tables import Found, Hook
from hud.hookconfig.plugins import PluginHooks
from hud.hookconfig.rules import HookRules
from hud.hookconfig.sampling import substitute

STRICT = Dialect()
_NOT_EVENTS = ("enabled", "disabled", "notifications")


class SettingsFile(NamedTuple):
    scope: str
    path: str


class GeminiStyleSettings(SettingsFinder):
    """The client's folder and the files of its extensions are named after it."""

    dialect = Dialect(comments=True)
    variable_prefix: str  # of the variables that move its files

    def __init__(self, rules: HookRules) -> None:
        self._rules = rules
        self._folder = f".{rules.agent}"
        self._manifest = f"{rules.agent}-extension.json"
        self.trust_step = (
            f"start `{rules.agent}` in this folder and trust it when asked, or type /permissions there"
        )

    @abstractmethod
    def home(self) -> str:
        """The folder of the user's own settings."""

    @abstractmethod
    def switched_off(self, hook: Hook, layers: list[Layer]) -> str:
        """Which setting keeps the hook from running, or "" if none does."""

    @abstractmethod
    def extension_variables(self, root: str, directory: str) -> dict[str, str]:
        """What it fills in, in the commands of an extension."""

    def extension_table(self, root: str) -> PluginHooks:
        return plugins.default_hooks(root, STRICT)

    def refusal(self, scope: str) -> str:
        """What it does about a settings file that it can't read."""
        return "refuses to start"

    def heeds_trust(self, layers: list[Layer]) -> bool:
        return True

    def find(self, directory: str) -> Found:
        found = Found([], [], [])
        layers = self.layers(directory)
        hooks = []
        for layer in layers:
            hooks += self._settings_hooks(found, layer)
        hooks += self._extension_hooks(found, directory)
        distrusted = self.heeds_trust(layers) and self._is_distrusted(directory)
        for hook in hooks:
            untrusted = self.trust_step if distrusted and hook.scope in self.needs_trust else ""
            found.hooks.append(self._completed(hook._replace(untrusted=untrusted), layers))
        return found

    def find_shared(self, directory: str) -> Found:
        return self.find_in_file(os.path.join(directory, self._folder, "settings.json"), "project")

    def find_in_file(self, path: str, scope: str) -> Found:
        found = Found([], [], [])
        layer = Layer(scope, read_json(path, self.dialect))
        for hook in self._settings_hooks(found, layer):
            found.hooks.append(self._completed(hook, [layer]))
        return found

    def plugins_in(self, folder: str, borrowed: bool = False) -> list[str]:
        return [folder] if os.path.isfile(os.path.join(folder, self._manifest)) else []

    def find_in_plugin(self, root: str) -> Found:
        found = Found([], [], [])
        for hook in self._hooks_at(found, os.path.basename(root), root, directory=root):
            found.hooks.append(self._completed(hook, layers=[]))
        return found

    def layers(self, directory: str) -> list[Layer]:
        return self.read(self.files(directory))

    def read(self, files: tuple[SettingsFile, ...]) -> list[Layer]:
        return [Layer(file.scope, read_json(file.path, self.dialect)) for file in files]

    def files(self, directory: str) -> tuple[SettingsFile, ...]:
        project = os.path.join(directory, self._folder)
        files = [("managed", self.defaults_file()), ("user", os.path.join(self.home(), "settings.json"))]
        if os.path.realpath(project) != os.path.realpath(self.home()):
            files.append(("project", os.path.join(project, "settings.json")))
        files.append(("managed", self._system_file()))
        return tuple(SettingsFile(scope, path) for scope, path in files)

    def defaults_file(self) -> str:
        """The machine's settings that a user's override."""
        usual = os.path.join(os.path.dirname(self._system_file()), "system-defaults.json")
        return self._moved("SYSTEM_DEFAULTS_PATH") or usual

    def _system_file(self) -> str:
        return self._moved("SYSTEM_SETTINGS_PATH") or os.path.join(self.managed_folder, "settings.json")

    def _moved(self, variable: str) -> str | None:
        return os.environ.get(self.variable_prefix + variable)

    def _settings_hooks(self, found: Found, layer: Layer) -> list[Hook]:
        source = PluginHooks(layer.document, layer.document.content.get("hooks", {}))
        return self._hooks(found, source, layer.scope, self.refusal(layer.scope))

    def _hooks(self, found: Found, source: PluginHooks, scope: str, refusal: str) -> list[Hook]:
        hooks = hook_tables.only_events(source.table, _NOT_EVENTS)
        items = list(hook_tables.entries(self._rules, source.document, scope, hooks))
        return hook_tables.collect(found, source.document, items, f"{self._rules.title} {refusal}")

    def _extension_hooks(self, found: Found, directory: str) -> Iterator[Hook]:
        store = os.path.join(self.home(), "extensions")
        enablement = read_json(os.path.join(store, "extension-enablement.json"), STRICT).content
        for folder in sorted(glob.glob(os.path.join(glob.escape(store), "*"))):
            root = self._extension_root(folder)
            name = read_json(os.path.join(root, self._manifest), STRICT).content.get("name")
            if not isinstance(name, str):
                continue
            enabled = _is_enabled_in(directory, table(enablement, name).get("overrides"))
            reason = "" if enabled else f"the extension {name} is turned off"
            for hook in self._hooks_at(found, name, root, directory):
                yield hook_tables.disable(hook, reason)

    def _extension_root(self, folder: str) -> str:
        install = read_json(os.path.join(folder, f"{self._folder}-extension-install.json"), STRICT).content
        if install.get("type") == "link":
            return str(install.get("source"))
        return folder

    def _hooks_at(self, found: Found, name: str, root: str, directory: str) -> Iterator[Hook]:
        values = self.extension_variables(root, directory)
        for hook in self._hooks(found, self.extension_table(root), "extension", "skips the whole file"):
            # In place, because a copy of the handler would not know its line.
            table(hook.handler)["command"] = substitute(hook.command, values)
            yield hook._replace(plugin=name)

    def _completed(self, hook: Hook, layers: list[Layer]) -> Hook:
        variables = {name: str(value) for name, value in table(hook.handler, "env").items()}
        background = self._rules.has_async and hook.flag("async")
        completed = hook._replace(variables=variables, background=background)
        return hook_tables.disable(completed, self.switched_off(hook, layers))

    def _is_distrusted(self, directory: str) -> bool:
        """Whether the user has refused to trust this folder. For an unknown one the client asks by itself."""
        path = self._moved("TRUSTED_FOLDERS_PATH") or os.path.join(self.home(), "trustedFolders.json")
        answers = read_json(path, self.dialect).content
        covering = [folder for folder in answers if _with_slash(directory).startswith(_with_slash(folder))]
        if not covering:
            return False
        nearest = max(covering, key=len)
        return bool(answers[nearest] == "DO_NOT_TRUST")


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
