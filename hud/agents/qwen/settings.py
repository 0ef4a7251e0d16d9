"""Where Qwen Code finds hooks, and what else its settings say."""

import os
import sys

from hud.agents.gemini_style.settings import STRICT, GeminiStyleSettings
from hud.agents.qwen.hook_io import HOOK_IO
from hud.hookconfig import plugins
from hud.hookconfig.documents import Dialect, Layer, merged, read_json, table
from hud.hookconfig.hook_tables import Hook
from hud.hookconfig.plugins import PluginHooks

MANAGED = "/Library/Application Support/QwenCode" if sys.platform == "darwin" else "/etc/qwen-code"


class QwenSettings(GeminiStyleSettings):
    managed_folder = MANAGED
    variable_prefix = "QWEN_CODE_"
    dialect = Dialect(comments=True, utf8_bom=True)
    needs_trust = ("project",)

    def home(self) -> str:
        return os.path.expanduser(os.environ.get(HOOK_IO.home_variable) or f"~/{HOOK_IO.settings_folder}")

    def runtime_folders(self) -> list[str]:
        """Where its transcripts may be."""
        users = [layer for layer in self.layers(self.home()) if layer.scope != "project"]
        moved = os.environ.get("QWEN_RUNTIME_DIR") or merged(users, "advanced").get("runtimeOutputDir")
        if not (moved and isinstance(moved, str)):
            return [self.home()]
        return list({os.path.realpath(os.path.expanduser(folder)) for folder in (self.home(), moved)})

    def switched_off(self, hook: Hook, layers: list[Layer]) -> str:
        deciding = [document for _, document in layers if "disableAllHooks" in document.content]
        if deciding and deciding[-1].content["disableAllHooks"]:
            return f"disableAllHooks is set in {deciding[-1].path}"
        return ""

    def refusal(self, scope: str) -> str:
        return "sets the file aside and empties it" if scope == "project" else super().refusal(scope)

    def heeds_trust(self, layers: list[Layer]) -> bool:
        return bool(merged(layers, "security", "folderTrust").get("enabled"))

    def extension_variables(self, root: str, directory: str) -> dict[str, str]:
        return {"CLAUDE_PLUGIN_ROOT": root}

    def extension_table(self, root: str) -> PluginHooks:
        """The manifest's comes first, and a file may hold the events with no "hooks" around them."""
        manifest = read_json(os.path.join(root, "qwen-extension.json"), STRICT)
        source = next(plugins.declared_hooks(root, manifest, STRICT), None) or super().extension_table(root)
        if source.document is manifest:
            return source
        return source._replace(table=table(source.document.content, "hooks") or source.document.content)
