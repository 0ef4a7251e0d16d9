"""What the user lets Codex do unasked, in a word. Its hooks say "default" for nearly all of these."""

from hud.agents.codex.traits import AUTO_REVIEW
from hud.agents.decoding import WORD
from hud.agents.payload import Payload, table, text

_REVIEWERS = ("auto_review", "guardian_subagent")
_PRESETS = {  # by sandbox and approval policy
    "read-only/on-request": "read-only",
    "workspace-write/on-request": "default",
    "danger-full-access/never": "full-access",
}


def mode(sandbox: str, policy: object, reviewer: object, planning: bool) -> str | None:
    if isinstance(policy, dict):  # its one key names it
        policy = next(iter(policy), None)
    if not (sandbox and isinstance(policy, str)):
        return None
    if reviewer in _REVIEWERS and policy in ("on-request", "granular"):  # Codex goes by no other
        return AUTO_REVIEW
    if planning:
        return "plan"
    both = f"{sandbox}/{policy}"
    return _PRESETS.get(both, both[:WORD])


def of_settings(settings: Payload) -> str | None:
    return mode(
        _sandbox(table(settings.get("permission_profile"))),
        settings.get("approval_policy"),
        settings.get("approvals_reviewer"),
        planning=text(table(settings.get("collaboration_mode")), "mode") == "plan",
    )


def _sandbox(profile: Payload) -> str:
    """The name that a turn's record has for it."""
    match profile:
        case {"type": "disabled"} | {"file_system": {"type": "unrestricted"}}:
            return "danger-full-access"
        case {"type": "external"}:
            return "external-sandbox"
        case {"file_system": {"entries": list(entries)}}:
            can_write = any(text(table(entry), "access") == "write" for entry in entries)
            return "workspace-write" if can_write else "read-only"
    return ""
