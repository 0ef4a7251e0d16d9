"""The checks that come before any rule. Each raises NoRule."""

from collections.abc import Iterable

from hud.agents.allow_protocol import NoRule
from hud.base import guard_settings
from hud.base.errors import HudError
from hud.base.redaction import MASK
from hud.base.request import Request, ToolRequest
from hud.guard import deadline
from hud.guard.rules import Finding
from hud.runner.jobs import guard


def require_whole(text: str) -> None:
    if not text or MASK in text or "…" in text:
        raise NoRule("it was redacted or cut before it was stored")


def require_printable(text: str) -> None:
    if not text.isprintable():
        raise NoRule("it holds a line break or a character that can't be shown")


def ask_commands(project: str) -> tuple[str, ...]:
    try:
        return guard_settings.load(project).ask_commands
    except HudError:
        raise NoRule("the guard's settings are broken") from None


def require_guards_consent(agent: str, project: str, tools: Iterable[ToolRequest]) -> None:
    """With the project's settings and files as they are today. Nothing is run or logged."""
    request = Request(agent, "manual", project, project)

    def first_objection() -> list[Finding]:
        return next(filter(None, (guard.findings(request, tool, standing=True) for tool in tools)), [])

    try:
        found = deadline.in_time(first_objection)
    except (TimeoutError, HudError):
        raise NoRule("the guard could not judge it") from None
    if found:
        raise NoRule(f"the guard would stop it ({found[0].rule})")
