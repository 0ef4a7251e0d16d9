"""Qwen Code as a whole."""

from functools import cached_property, partial
from typing import TYPE_CHECKING

from hud.agents.claude_style.identity import Identity
from hud.agents.gemini_style.tools import LABELS
from hud.agents.protocol import Client, Launcher, LaunchHooks, Setup
from hud.agents.qwen.hook_io import HOOK_IO
from hud.agents.qwen.rules import QwenRules
from hud.agents.releases import Releases, Version
from hud.agents.status_line import Limit
from hud.agents.traits import Traits
from hud.hookconfig.rules import is_number

if TYPE_CHECKING:
    from hud.agents.allow_protocol import AllowRules
    from hud.agents.decoding import HookDecoder, TranscriptReader
    from hud.agents.launch import Launch
    from hud.agents.past import PastLogs
    from hud.agents.qwen.settings import QwenSettings
    from hud.agents.tools import Tools
    from hud.hookconfig.sampling import Sampler

_LABELS = {
    **LABELS,
    "edit": "Edit",
    "notebook_edit": "Edit",
    "agent": "Agent",
    "monitor": "Monitor",
    "skill": "Skill",
    "todo_write": "Todo",
    "web_search": "Search",
    "tool_search": "Tools",
    "ask_user_question": "Ask",
}
_TRAITS = Traits(
    gap_floor_ms=500,  # starting any hook at all takes it tens of milliseconds
    records_failures=False,
    reports_delivery=False,
    asks_at_once=False,
    logs_together=False,
    tags_subagents=True,
    resumes_turn=True,
    unanswered="unknown",
    timing_gap="Your own hooks may be missing: Qwen Code records none.",
    polling_tools=("list_agents", "task_list"),
    skill_tool="skill",
    asks_first=True,
    has_limit_settings=True,
)
_DEFAULT_THRESHOLD = 0.85
_RESERVE = 33_000  # tokens that it keeps free for a summary


class Qwen(Client):
    name = HOOK_IO.name
    title = "Qwen Code"
    hook_io = HOOK_IO
    rules = QwenRules(name, title)
    releases = Releases("@qwen-code/qwen-code", oldest=Version(0, 24, 4))
    traits = _TRAITS
    status_line = None
    timing_log = None

    @cached_property
    def tools(self) -> "Tools":
        from hud.agents.tools import Tools

        return Tools(HOOK_IO.tool_request, _LABELS, self.rules.mcp_separator)

    @cached_property
    def decoder(self) -> "HookDecoder":
        from hud.agents.qwen.decode import QwenDecoder

        return QwenDecoder(self.tools)

    @cached_property
    def transcript(self) -> "TranscriptReader":
        from hud.agents.qwen.transcript import QwenTranscript

        return QwenTranscript(self.tools)

    @cached_property
    def past_logs(self) -> "PastLogs":
        from hud.agents.qwen.past import QwenPastLogs

        return QwenPastLogs(self.settings)

    @cached_property
    def settings(self) -> "QwenSettings":
        from hud.agents.qwen.settings import QwenSettings

        return QwenSettings(self.rules)

    @cached_property
    def sampler(self) -> "Sampler":
        from hud.agents.qwen.sampler import QwenSampler

        return QwenSampler(HOOK_IO.project_variable)

    @cached_property
    def allow_rules(self) -> "AllowRules":
        from hud.agents.qwen.allow_rules import QwenAllowRules

        return QwenAllowRules(Identity(HOOK_IO, self.title, self.releases, self.settings.managed_folder))

    @cached_property
    def setup(self) -> Setup:
        from hud.agents.qwen.setup import QwenSetup

        return QwenSetup(self.settings)

    @cached_property
    def launcher(self) -> Launcher:
        from hud.agents.qwen.launcher import QwenLauncher

        return QwenLauncher()

    @cached_property
    def launch_hooks(self) -> LaunchHooks:
        from hud.agents.qwen.launcher import add_hooks

        return partial(add_hooks, self.settings)

    def configured_limit(self, launch: "Launch") -> Limit | None:
        from hud.hookconfig.documents import merged

        if not launch.window:
            return None
        share = merged(self.settings.layers(launch.folder), "context").get("autoCompactThreshold")
        size = launch.window * (share if is_number(share) and 0 < share <= 1 else _DEFAULT_THRESHOLD)
        if launch.window > _RESERVE:
            size = min(size, launch.window - _RESERVE)
        return Limit(round(size), compacts_at=0)


CLIENT: Client = Qwen()
