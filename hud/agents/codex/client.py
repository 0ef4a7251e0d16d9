"""Codex as a whole."""

from functools import cached_property
from typing import TYPE_CHECKING

from hud.agents.codex.hook_io import HOOK_IO
from hud.agents.codex.rules import CodexRules
from hud.agents.codex.traits import TRAITS
from hud.agents.protocol import Client, Launcher, LaunchHooks, SettingsFinder, Setup
from hud.agents.releases import Releases, Version

if TYPE_CHECKING:
    from hud.agents.allow_protocol import AllowRules
    from hud.agents.decoding import HookDecoder, RecordReader, TranscriptReader
    from hud.agents.launch import Launch
    from hud.agents.past import PastLogs
    from hud.agents.status_line import Limit
    from hud.hookconfig.sampling import Sampler


class Codex(Client):
    name = HOOK_IO.name
    title = CodexRules.title
    hook_io = HOOK_IO
    rules = CodexRules()
    # No event is too new: it passes over one that it doesn't know.
    releases = Releases("@openai/codex", oldest=Version(0, 144, 0))
    traits = TRAITS
    status_line = None

    @cached_property
    def decoder(self) -> "HookDecoder":
        from hud.agents.codex.decode import CodexDecoder

        return CodexDecoder()

    @cached_property
    def transcript(self) -> "TranscriptReader":
        from hud.agents.codex.transcript import CodexTranscript

        return CodexTranscript()

    @cached_property
    def timing_log(self) -> "RecordReader":
        from hud.agents.codex.log import CodexLog

        return CodexLog()

    @cached_property
    def past_logs(self) -> "PastLogs":
        from hud.agents.codex.past import CodexPastLogs

        return CodexPastLogs()

    @cached_property
    def settings(self) -> SettingsFinder:
        from hud.agents.codex.settings import CodexSettings

        return CodexSettings(self.rules)

    @cached_property
    def sampler(self) -> "Sampler":
        from hud.agents.codex.sampler import CodexSampler

        return CodexSampler()

    @cached_property
    def allow_rules(self) -> "AllowRules":
        from hud.agents.codex.allow_rules import CodexAllowRules

        return CodexAllowRules()

    @cached_property
    def setup(self) -> Setup:
        from hud.agents.codex.setup import CodexSetup

        return CodexSetup()

    @cached_property
    def launcher(self) -> Launcher:
        from hud.agents.codex.launcher import CodexLauncher

        return CodexLauncher()

    @cached_property
    def launch_hooks(self) -> LaunchHooks:
        from hud.agents.codex.launcher import add_hooks

        return add_hooks

    def configured_limit(self, launch: "Launch") -> "Limit | None":
        from hud.agents.codex.compaction import limit

        return limit(launch)


CLIENT: Client = Codex()
