"""Copilot CLI as a whole."""

from functools import cached_property
from typing import TYPE_CHECKING

from hud.agents.copilot.hook_io import HOOK_IO
from hud.agents.copilot.rules import CopilotRules
from hud.agents.copilot.traits import TRAITS
from hud.agents.protocol import Client, Launcher, LaunchHooks, SettingsFinder, Setup
from hud.agents.releases import Releases, Version

if TYPE_CHECKING:
    from hud.agents.allow_protocol import AllowRules
    from hud.agents.decoding import HookDecoder, TranscriptReader
    from hud.agents.past import PastLogs
    from hud.hookconfig.sampling import Sampler


class Copilot(Client):
    name = HOOK_IO.name
    title = CopilotRules.title
    hook_io = HOOK_IO
    rules = CopilotRules()
    releases = Releases("@github/copilot", oldest=Version(1, 0, 102), has_namesake=True)  # AWS Copilot
    traits = TRAITS
    status_line = None
    timing_log = None

    @cached_property
    def decoder(self) -> "HookDecoder":
        from hud.agents.copilot.decode import CopilotDecoder

        return CopilotDecoder()

    @cached_property
    def transcript(self) -> "TranscriptReader":
        from hud.agents.copilot.transcript import CopilotTranscript

        return CopilotTranscript()

    @cached_property
    def past_logs(self) -> "PastLogs":
        from hud.agents.copilot.past import CopilotPastLogs

        return CopilotPastLogs()

    @cached_property
    def settings(self) -> SettingsFinder:
        from hud.agents.copilot.settings import CopilotSettings

        return CopilotSettings()

    @cached_property
    def sampler(self) -> "Sampler":
        from hud.agents.copilot.sampler import CopilotSampler

        return CopilotSampler()

    @cached_property
    def allow_rules(self) -> "AllowRules":
        from hud.agents.copilot.allow_rules import CopilotAllowRules

        return CopilotAllowRules()

    @cached_property
    def setup(self) -> Setup:
        from hud.agents.copilot.setup import CopilotSetup

        return CopilotSetup()

    @cached_property
    def launcher(self) -> Launcher:
        from hud.agents.copilot.launcher import CopilotLauncher

        return CopilotLauncher(self.settings)

    @cached_property
    def launch_hooks(self) -> LaunchHooks:
        from hud.agents.copilot.launcher import add_hooks

        return add_hooks


CLIENT: Client = Copilot()
