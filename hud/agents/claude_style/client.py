"""A whole client, made from an identity."""

from functools import cached_property, partial
from typing import TYPE_CHECKING

from hud.agents.claude_style import status_file
from hud.agents.claude_style.identity import Identity
from hud.agents.claude_style.rules import ClaudeStyleRules
from hud.agents.claude_style.traits import traits_for
from hud.agents.protocol import Client, Launcher, LaunchHooks, SettingsFinder, Setup, StatusFile, StatusReader

if TYPE_CHECKING:
    from hud.agents.allow_protocol import AllowRules
    from hud.agents.decoding import HookDecoder, RecordReader, TranscriptReader
    from hud.agents.launch import Launch
    from hud.agents.past import PastLogs
    from hud.agents.status_line import Limit
    from hud.agents.tools import Tools
    from hud.hookconfig.sampling import Sampler

_LABELS = {"NotebookEdit": "Edit", "AskUserQuestion": "Ask", "TodoWrite": "Todo"}


class ClaudeStyleClient(Client):
    def __init__(self, identity: Identity, status_line: StatusReader | None = None) -> None:
        self._identity = identity
        self.name = identity.name
        self.title = identity.title
        self.hook_io = identity.hook_io
        self.rules = ClaudeStyleRules(identity.name, identity.title)
        self.releases = identity.releases
        self.traits = traits_for(identity.name)
        self.status_line = status_line

    @cached_property
    def tools(self) -> "Tools":
        from hud.agents.tools import Tools

        return Tools(self.hook_io.tool_request, _LABELS, self.rules.mcp_separator)

    @cached_property
    def decoder(self) -> "HookDecoder":
        from hud.agents.claude_style.decode import ClaudeStyleDecoder

        return ClaudeStyleDecoder(self.tools)

    @cached_property
    def transcript(self) -> "TranscriptReader":
        from hud.agents.claude_style.transcript import ClaudeStyleTranscript

        return ClaudeStyleTranscript(self.tools)

    @cached_property
    def past_logs(self) -> "PastLogs":
        from hud.agents.claude_style.past import ClaudeStylePast

        return ClaudeStylePast(self._identity)

    @cached_property
    def timing_log(self) -> "RecordReader":
        from hud.agents.claude_style.log import ClaudeStyleLog

        return ClaudeStyleLog()

    @property
    def status_file(self) -> StatusFile:
        return status_file

    @cached_property
    def settings(self) -> SettingsFinder:
        from hud.agents.claude_style.settings import ClaudeStyleSettings

        return ClaudeStyleSettings(self._identity, self.rules)

    @cached_property
    def sampler(self) -> "Sampler":
        from hud.agents.claude_style.sampler import ClaudeStyleSampler

        return ClaudeStyleSampler(self.hook_io.project_variable)

    @cached_property
    def allow_rules(self) -> "AllowRules":
        from hud.agents.claude_style.allow_rules import ClaudeStyleAllowRules

        return ClaudeStyleAllowRules(self._identity)

    @cached_property
    def setup(self) -> Setup:
        from hud.agents.claude_style.setup import ClaudeStyleSetup

        return ClaudeStyleSetup(self._identity)

    @cached_property
    def launcher(self) -> Launcher:
        from hud.agents.claude_style.launcher import ClaudeStyleLauncher

        return ClaudeStyleLauncher()

    @cached_property
    def launch_hooks(self) -> LaunchHooks:
        from hud.agents.claude_style.launcher import add_hooks

        return partial(add_hooks, self.name)

    def typed_part(self, stored_prompt: str) -> str:
        from hud.agents.claude_style import prompts

        return prompts.typed_part(stored_prompt)

    def configured_limit(self, launch: "Launch") -> "Limit | None":
        from hud.agents.claude_style import configured_limit
        from hud.agents.claude_style.settings import ClaudeStyleSettings

        files = ClaudeStyleSettings(self._identity, self.rules).layers(launch.folder)
        return configured_limit.find(files, launch)
