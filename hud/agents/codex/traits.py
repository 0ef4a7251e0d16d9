"""Codex, as the reducer must know it."""

from hud.agents.traits import Traits

AUTO_REVIEW = "auto-review"

TRAITS = Traits(
    gap_floor_ms=500,  # its gaps hold the start of a sandbox and a login shell
    records_failures=False,
    reports_delivery=False,
    asks_at_once=False,
    logs_together=False,
    tags_subagents=True,
    resumes_turn=True,
    unanswered="unknown",
    timing_gap="Your own hooks may be missing; `hud run codex` times them all.",
    polling_tools=(
        "wait_agent",
        "multi_agent_v1wait_agent",
        "collaborationwait_agent",
        "collaborationlist_agents",
        "clocksleep",
    ),
    provider="openai",
    counts_late=True,
    has_limit_settings=True,
    reviewed_modes=(AUTO_REVIEW,),
    call_variable="CODEX_TOOL_CALL_ID",
    waiting_title="Action Required",
    busy_title="[\u2801-\u28ff]",  # a spinner of Braille dots
)
