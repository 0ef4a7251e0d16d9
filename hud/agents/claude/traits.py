"""Claude Code, as the reducer must know it."""

from hud.agents.traits import Traits

TRAITS = Traits(
    before_tool="PreToolUse",
    after_tool="PostToolUse",
    after_failure="PostToolUseFailure",
    prompt="UserPromptSubmit",
    stop="Stop",
    gap_floor_ms=100,  # with no hook at all a gap reads 6 to 18 ms on an idle machine
    records_failures=True,
    reports_delivery=True,
    asks_at_once=True,
    logs_together=False,
    tags_subagents=True,
    resumes_turn=True,
    unanswered="unknown",
    timing_gap="Silent hooks may be missing; `hud run claude` times them all.",
)
