"""What a client of Claude Code's dialect reports."""

from hud.agents.traits import Traits


def traits_for(name: str) -> Traits:
    return Traits(
        gap_floor_ms=100,  # with no hook at all a gap reads 6 to 18 ms on an idle machine
        records_failures=True,
        reports_delivery=True,
        asks_at_once=True,
        logs_together=False,
        tags_subagents=True,
        resumes_turn=True,
        unanswered="unknown",
        polling_tools=("TaskOutput", "BashOutput", "TaskList", "TaskGet", "ListAgents", "ScheduleWakeup"),
        timing_gap=f"Silent hooks may be missing; `hud run {name}` times them all.",
        skill_tool="Skill",
        provider="anthropic",
        cache_expires=True,
        has_limit_settings=True,
    )
