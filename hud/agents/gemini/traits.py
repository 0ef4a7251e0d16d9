"""Gemini CLI, as the reducer must know it."""

from hud.agents.traits import Traits

TRAITS = Traits(
    before_tool="BeforeTool",
    after_tool="AfterTool",
    after_failure="AfterTool",
    prompt="BeforeAgent",
    stop="AfterAgent",
    gap_floor_ms=None,
    records_failures=False,
    reports_delivery=False,
    tags_subagents=False,
    unanswered="denied",  # only a hook, a policy or the user keeps AfterTool from firing
    timing_gap="Your own hooks are missing; `hud run gemini` times them all.",
)
