"""What a JSON reply was meant to do, however it is spelt, so that a wish which the client misses is told."""

import json
from collections.abc import Callable, Iterator
from typing import Any, Literal, NamedTuple

from hud.hookconfig.replies import HookVerdict

Aim = Literal["refuse", "ask", "allow", "tell", "rewrite"]
Reply = dict[str, Any]

REASON = "why"
TEXT = "text"

_NESTED = ("hookSpecificOutput", "hook_specific_output", "decision")
# Keys are compared in lower case, without underscores. These are other clients' and common guesses.
_DECISION_KEYS = ("decision", "permissiondecision", "permission", "behavior", "result", "action")
_REFUSALS = ("deny", "denied", "block", "blocked", "reject", "rejected")
_REFUSING_WHEN_TRUE = ("block", "blocked", "deny", "cancel")
_REFUSING_WHEN_FALSE = ("allow", "allowed", "approve", "approved")
_TEXT_KEYS = ("additionalcontext", "context", "contextmodification", "feedback", "message")
_INPUT_KEYS = ("updatedinput", "modifiedinput", "modifiedargs", "toolinput")
_VERBS: dict[Aim, str] = {
    "refuse": "block",
    "ask": "ask you",
    "allow": "skip the permission prompt",
    "tell": "give the model text",
    "rewrite": "change the tool's input",
}


class Wish(NamedTuple):
    aim: Aim
    key: str  # as written, with the table that holds it


def note_ignored(
    verdict: HookVerdict, reply: Reply, event: str, form: Callable[[str, Aim], Reply | None]
) -> HookVerdict:
    """The verdict, with the reply's first wish that came to nothing. `form` words one as the client does."""
    wish = next((wish for wish in _wishes(reply) if not _is_met(wish, verdict)), None)
    if wish is None:
        return verdict
    verb = _VERBS[wish.aim]
    right = form(event, wish.aim)
    if right is None and wish.aim == "allow":  # it only means "no objection"
        return verdict
    cause = "" if verdict.rejected else f'"{wish.key}" has no effect there. '
    if right is None:
        return verdict._replace(ignored=f"{cause}No reply can {verb} on {event}.")
    return verdict._replace(ignored=f"{cause}To {verb}, print {json.dumps(right)}")


def specific(event: str, **fields: object) -> Reply:
    return {"hookSpecificOutput": {"hookEventName": event, **fields}}


def _wishes(reply: Reply) -> Iterator[Wish]:
    """The weightiest first."""
    if "session_id" in reply and "hook_event_name" in reply:  # many hooks hand their input back
        reply = {key: value for key, value in reply.items() if key in _NESTED}
    found = list(_in_table(reply, path=""))
    for aim in _VERBS:
        yield from (wish for wish in found if wish.aim == aim)


def _in_table(table: Reply, path: str) -> Iterator[Wish]:
    for key, value in table.items():
        if aim := _aim(key.lower().replace("_", ""), value):
            yield Wish(aim, path + key)
        elif key in _NESTED and isinstance(value, dict) and key not in path:
            yield from _in_table(value, f"{path}{key}.")


def _aim(key: str, value: object) -> Aim | None:
    if key in _DECISION_KEYS and isinstance(value, str):
        return _decided(key, value.lower())
    if (key in _REFUSING_WHEN_TRUE and value is True) or (key in _REFUSING_WHEN_FALSE and value is False):
        return "refuse"
    if key in _TEXT_KEYS and isinstance(value, str) and value.strip():
        return "tell"
    if key in _INPUT_KEYS and isinstance(value, dict) and value:
        return "rewrite"
    return None


def _decided(key: str, word: str) -> Aim | None:
    if word in _REFUSALS:
        return "refuse"
    if word == "ask":
        return "ask"
    if word == "allow" and key in ("permissiondecision", "behavior"):
        return "allow"
    return None


def _is_met(wish: Wish, verdict: HookVerdict) -> bool:
    """A hook that serves several clients says the same in each one's form, and one of them is enough."""
    if verdict.decision in ("deny", "halt"):
        return True
    if wish.aim == "tell":
        is_for_the_user = wish.key.endswith("message") and (verdict.shown or bool(verdict.decision))
        return bool(verdict.injected) or is_for_the_user
    if wish.aim == "rewrite":
        return verdict.changed == "input"
    if wish.aim == "allow":
        return bool(verdict.decision) or verdict.changed == "input"
    return wish.aim == "ask" and verdict.decision == "ask"
