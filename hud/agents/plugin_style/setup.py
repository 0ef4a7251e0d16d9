"""What `hud install` asks of a plugin. Its files are loaders, and not settings."""

from hud.agents.plugin_style.hook_io import EVENTS
from hud.agents.protocol import Setup


class PluginStyleSetup(Setup):
    allows_comments = True
    captured_events = (EVENTS.prompt, EVENTS.before_tool, EVENTS.after_tool, EVENTS.stop)
    plugin_update = None

    def options(self, name: str, event: str, seconds: int) -> dict[str, object]:
        return {"timeout": seconds}

    def pinned_groups(self, path: str, event: str) -> set[int]:
        return set()
