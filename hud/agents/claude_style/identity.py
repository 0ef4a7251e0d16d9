"""What tells one client of Claude Code's dialect from another."""

import os
from typing import NamedTuple

from hud.agents.hook_protocol import HookIO
from hud.agents.releases import Releases


class Identity(NamedTuple):
    hook_io: HookIO  # has its name, its settings folder and its variables
    title: str
    releases: Releases
    managed_folder: str

    @property
    def name(self) -> str:
        return self.hook_io.name

    def home(self) -> str:
        """The folder of the user's own settings."""
        moved = os.environ.get(self.hook_io.home_variable)
        return moved or os.path.expanduser(f"~/{self.hook_io.settings_folder}")
