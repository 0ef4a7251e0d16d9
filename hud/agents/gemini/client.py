"""Gemini CLI as a whole."""

from functools import cached_property
from typing import TYPE_CHECKING

from hud.agents.gemini.hook_io import HOOK_IO
from hud.agents.gemini.rules import GeminiRules
from hud.agents.gemini.traits import TRAITS
from hud.agents.protocol import Client, Launcher, Setup
from hud.agents.releases import Releases, Version

if TYPE_CHECKING:
    from hud.agents.allow_protocol import AllowRules
    from hud.agents.decoding import HookDecoder, RecordReader, TranscriptReader
    from hud.agents.gemini.settings import GeminiSettings
    from hud.agents.past import PastLogs
    from hud.hookconfig.sampling import Sampler


class Gemini(Client):
    name = HOOK_IO.name
    title = GeminiRules.title
    hook_io = HOOK_IO
    rules = GeminiRules()
    releases = Releases("@google/gemini-cli", oldest=Version(0, 36, 0))
    traits = TRAITS
    status_line = None
    launch_hooks = None  # the only settings files that a variable can name must belong to root

    @cached_property
    def decoder(self) -> "HookDecoder":
        from hud.agents.gemini.decode import GeminiDecoder

        return GeminiDecoder()

    @cached_property
    def transcript(self) -> "TranscriptReader":
        from hud.agents.gemini.transcript import GeminiTranscript

        return GeminiTranscript(self.settings)

    @cached_property
    def timing_log(self) -> "RecordReader":
        from hud.agents.gemini.log import GeminiLog

        return GeminiLog()

    @cached_property
    def past_logs(self) -> "PastLogs":
        from hud.agents.gemini.past import GeminiPastLogs

        return GeminiPastLogs()

    @cached_property
    def settings(self) -> "GeminiSettings":
        from hud.agents.gemini.settings import GeminiSettings

        return GeminiSettings(self.rules)

    @cached_property
    def sampler(self) -> "Sampler":
        from hud.agents.gemini.sampler import GeminiSampler

        return GeminiSampler(self.settings)

    @cached_property
    def allow_rules(self) -> "AllowRules":
        from hud.agents.gemini.allow_rules import GeminiAllowRules

        return GeminiAllowRules()

    @cached_property
    def setup(self) -> Setup:
        from hud.agents.gemini.setup import GeminiSetup

        return GeminiSetup()

    @cached_property
    def launcher(self) -> Launcher:
        from hud.agents.gemini.launcher import GeminiLauncher

        return GeminiLauncher(self.settings)

    def typed_part(self, stored_prompt: str) -> str:
        from hud.agents.gemini import prompts

        return prompts.typed_part(stored_prompt)


CLIENT: Client = Gemini()
