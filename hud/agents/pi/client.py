"""pi as a whole."""

from functools import cached_property
from typing import TYPE_CHECKING

from hud.agents.pi.hook_io import HOOK_IO
from hud.agents.plugin_style.client import PluginStyleClient
from hud.agents.plugin_style.rules import PluginStyleRules
from hud.agents.protocol import Client, Launcher, LaunchHooks, Setup
from hud.agents.releases import Releases, Version
from hud.agents.traits import Traits

if TYPE_CHECKING:
    from hud.agents.allow_protocol import AllowRules
    from hud.agents.decoding import HookDecoder, TranscriptReader
    from hud.agents.past import PastLogs
    from hud.hookconfig.sampling import Sampler


class PiRules(PluginStyleRules):
    agent = HOOK_IO.name
    title = "pi"
    tools = ("read", "bash", "edit", "write", "grep", "find", "ls", "powershell", "codemode", "tool_search")
    mcp_prefix = "mcp__"
    mcp_separator = "__"


class Pi(PluginStyleClient):
    name = HOOK_IO.name
    title = PiRules.title
    hook_io = HOOK_IO
    rules = PiRules()
    releases = Releases("@earendil-works/pi-coding-agent", oldest=Version(1, 3, 0), has_namesake=True)
    traits = Traits(
        gap_floor_ms=float("inf"),  # it has no hooks that a gap could be put down to
        records_failures=True,
        reports_delivery=False,
        asks_at_once=False,
        logs_together=False,
        tags_subagents=False,
        resumes_turn=True,
        unanswered="unknown",
        timing_gap="pi doesn't time its other extensions.",
    )

    @cached_property
    def decoder(self) -> "HookDecoder":
        from hud.agents.pi.decode import PiDecoder

        return PiDecoder()

    @cached_property
    def transcript(self) -> "TranscriptReader":
        from hud.agents.pi.transcript import PiTranscript

        return PiTranscript()

    @cached_property
    def past_logs(self) -> "PastLogs":
        from hud.agents.pi.past import PiPastLogs

        return PiPastLogs()

    @cached_property
    def sampler(self) -> "Sampler":
        from hud.agents.pi.sampler import PiSampler

        return PiSampler()

    @cached_property
    def allow_rules(self) -> "AllowRules":
        from hud.agents.pi.allow_rules import PiAllowRules

        return PiAllowRules()

    @cached_property
    def setup(self) -> Setup:
        from hud.agents.pi.setup import PiSetup

        return PiSetup()

    @cached_property
    def launcher(self) -> Launcher:
        from hud.agents.pi.launcher import PiLauncher

        return PiLauncher()

    @cached_property
    def launch_hooks(self) -> LaunchHooks:
        from hud.agents.pi.launcher import launch_hooks

        return launch_hooks


CLIENT: Client = Pi()
