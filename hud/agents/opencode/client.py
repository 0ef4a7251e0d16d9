"""OpenCode as a whole."""

from functools import cached_property
from typing import TYPE_CHECKING

from hud.agents.opencode.hook_io import HOOK_IO
from hud.agents.plugin_style.client import PluginStyleClient
from hud.agents.plugin_style.rules import PluginStyleRules
from hud.agents.protocol import Client, Launcher, LaunchHooks, Setup
from hud.agents.releases import Releases, Version
from hud.agents.traits import Traits

if TYPE_CHECKING:
    from hud.agents.allow_protocol import AllowRules
    from hud.agents.decoding import HookDecoder, TranscriptReader
    from hud.agents.opencode.database import OpenCodeDatabase
    from hud.agents.past import PastLogs
    from hud.hookconfig.sampling import Sampler


class OpenCodeRules(PluginStyleRules):
    agent = HOOK_IO.name
    title = "OpenCode"
    tools = ("bash", "read", "write", "edit", "apply_patch", "grep", "glob", "task", "todowrite", "webfetch")
    mcp_prefix = ""
    mcp_separator = "_"


class OpenCode(PluginStyleClient):
    name = HOOK_IO.name
    title = OpenCodeRules.title
    hook_io = HOOK_IO
    rules = OpenCodeRules()
    releases = Releases("opencode-ai", oldest=Version(1, 2, 27))  # 1.1 has no database
    traits = Traits(
        gap_floor_ms=float("inf"),  # it has no hooks that a gap could be put down to
        records_failures=True,
        reports_delivery=False,
        asks_at_once=False,
        logs_together=False,
        tags_subagents=True,
        resumes_turn=False,
        unanswered="unknown",
        timing_gap="OpenCode doesn't time its other plugins.",
        skill_tool="skill",
    )

    @cached_property
    def decoder(self) -> "HookDecoder":
        from hud.agents.opencode.decode import OpenCodeDecoder

        return OpenCodeDecoder()

    @cached_property
    def transcript(self) -> "TranscriptReader":
        from hud.agents.opencode.transcript import OpenCodeTranscript

        return OpenCodeTranscript()

    @cached_property
    def log_database(self) -> "OpenCodeDatabase":
        from hud.agents.opencode.database import OpenCodeDatabase

        return OpenCodeDatabase()

    @cached_property
    def past_logs(self) -> "PastLogs":
        from hud.agents.opencode.past import OpenCodePastLogs

        return OpenCodePastLogs(self.log_database)

    @cached_property
    def sampler(self) -> "Sampler":
        from hud.agents.opencode.sampler import OpenCodeSampler

        return OpenCodeSampler()

    @cached_property
    def allow_rules(self) -> "AllowRules":
        from hud.agents.opencode.allow_rules import OpenCodeAllowRules

        return OpenCodeAllowRules()

    @cached_property
    def setup(self) -> Setup:
        from hud.agents.opencode.setup import OpenCodeSetup

        return OpenCodeSetup()

    @cached_property
    def launcher(self) -> Launcher:
        from hud.agents.opencode.launcher import OpenCodeLauncher

        return OpenCodeLauncher()

    @cached_property
    def launch_hooks(self) -> LaunchHooks:
        from hud.agents.opencode.launcher import launch_hooks

        return launch_hooks


CLIENT: Client = OpenCode()
