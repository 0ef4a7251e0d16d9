"""Where `hud install` puts its plugin for OpenCode."""

import os

from hud.agents.opencode import home
from hud.agents.opencode.hook_io import HOOK_IO, LOADER
from hud.agents.plugin_style.setup import PluginStyleSetup

_PROJECT_FILES = {"project": f"{HOOK_IO.settings_folder}/{LOADER}"}


class OpenCodeSetup(PluginStyleSetup):
    project_files = _PROJECT_FILES
    read_from_subfolders = ("project",)
    edit_matcher = "^(edit|write|apply_patch)$"
    next_step = (
        "Restart OpenCode. With any plugin, it waits at its start until it has fetched a package from npm, "
        "once. With no network, spare it that minute with `offline=true` in .npmrc beside the plugins folder."
    )

    def user_file(self) -> str:
        return os.path.join(home.config_folder(), LOADER)

    def own_folder(self) -> str:
        return home.config_folder()
