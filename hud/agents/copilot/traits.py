"""Copilot CLI, as the reducer must know it."""

from hud.agents.traits import Traits

TRAITS = Traits(
    gap_floor_ms=300,
    records_failures=False,  # only the last of an event, and without its command
    reports_delivery=False,
    asks_at_once=True,
    logs_together=False,
    tags_subagents=True,
    resumes_turn=False,
    unanswered="denied",  # only a hook, a rule or the user keeps the after-tool hooks from firing
    timing_gap="Copilot CLI times no single hook; `hud profile --agent copilot` does.",
    polling_tools=("read_bash", "list_bash", "read_agent", "list_agents"),
    hooks_in_turn=True,
    silent_program="copilot",  # npm's command is a Node script that starts it
)
