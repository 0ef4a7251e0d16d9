"""Where `hud install` puts its extension for pi."""

import os

from hud.agents.pi.home import home
from hud.agents.pi.hook_io import HOOK_IO, LOADER
from hud.agents.plugin_style.setup import PluginStyleSetup

_PROJECT_FILES = {"project": f"{HOOK_IO.settings_folder}/{LOADER}"}


class PiSetup(PluginStyleSetup):
    project_files = _PROJECT_FILES
    read_from_subfolders = ()
    edit_matcher = "^(edit|write)$"
    next_step = "pi loads a project's extensions once you trust it. In open sessions, use /reload."

    def user_file(self) -> str:
        return os.path.join(home(), LOADER)

    def own_folder(self) -> str:
        return home()
