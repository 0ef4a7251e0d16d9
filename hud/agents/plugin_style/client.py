"""What holds for every client that takes a plugin."""

from functools import cached_property

from hud.agents.protocol import Client, SettingsFinder


class PluginStyleClient(Client):
    status_line = None
    timing_log = None  # there are no hooks but ours, and those time themselves

    @cached_property
    def settings(self) -> SettingsFinder:
        from hud.agents.plugin_style.finder import LoaderFinder

        return LoaderFinder(self)
