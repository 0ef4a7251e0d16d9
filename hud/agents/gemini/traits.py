"""Gemini CLI, as the reducer must know it."""

from hud.agents.traits import Traits

TRAITS = Traits(
    gap_floor_ms=500,  # it draws a result before it records it
    records_failures=False,
    reports_delivery=False,
    asks_at_once=False,
    logs_together=True,
    tags_subagents=False,
    resumes_turn=False,
    unanswered="denied",  # only a hook, a policy or the user keeps AfterTool from firing
    provider="gcp.gen_ai",
    timing_gap="Your own hooks may be missing; `hud run gemini` times them all.",
    command_mark="/gemini-shell-|/shell_pgrep_",  # the file in which that shell lists its jobs
    polling_tools=("list_background_processes", "read_background_output"),
)
