"""Which hooks `hud profile` runs."""

import os
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from hud.agents import client, senders
from hud.base import own_hooks, paths
from hud.base.errors import HudError
from hud.diagnose.inventory import ListedHook
from hud.diagnose.runs import BUNDLED_SCOPE
from hud.hookconfig import hook_tables
from hud.hookconfig.documents import Document
from hud.hookconfig.hook_tables import Hook
from hud.hookconfig.sampling import Payload
from hud.install.plan import OPTIONAL_HOOKS, hooks_table

_SHOWN_EVENT_CHARACTERS = 40


class LeftOut(NamedTuple):
    listed: ListedHook
    reason: str


class Selection(NamedTuple):
    chosen: list[ListedHook]
    left_out: list[LeftOut]


def choose(
    hooks: Sequence[ListedHook], agents: Sequence[str], name: str | None, saved: Payload | None
) -> Selection:
    """A hook that the user names runs even if it would otherwise be left out."""
    if name is not None:
        return Selection(_distinct(_named(hooks, agents, name, saved)), left_out=[])
    if saved is not None:
        hooks = _for_saved_event(hooks, saved)
    chosen = _distinct([listed for listed in hooks if not _objection(listed.hook)])
    left_out = [LeftOut(listed, why) for listed in _distinct(hooks) if (why := _objection(listed.hook))]
    return Selection(chosen, left_out)


def _objection(hook: Hook) -> str:
    if not hook.is_command:
        return "it is not a command"
    if hook.event in hook.rules.cleanup_events:
        return f"{hook.event} hooks clean up, so they run only when named"
    return hook.disabled


def _for_saved_event(hooks: Sequence[ListedHook], saved: Payload) -> list[ListedHook]:
    if "hook_event_name" not in saved:
        raise HudError('the saved event has no "hook_event_name"; add it, or name the hook to run')
    if triggered := _triggered_by(saved, hooks):
        return triggered
    event = str(saved["hook_event_name"])[:_SHOWN_EVENT_CHARACTERS]
    raise HudError(
        f"no configured hook matches this {event!r} event;"
        " see `hud hooks` for their events and matchers, in which letter case counts"
    )


def _named(
    hooks: Sequence[ListedHook], agents: Sequence[str], name: str, saved: Payload | None
) -> list[ListedHook]:
    """By name or whole command; then among the bundled hooks; then by a part of a name or command."""
    wanted = name.casefold()
    configured = _called_exactly(wanted, hooks)
    bundled = [listed for listed in _bundled(agents) if listed.own_name == wanted]
    if not configured and not bundled:
        configured = _called_partly(wanted, hooks)
    candidates = configured or bundled[:1]
    if not candidates:
        bundled_names = ", ".join(own_hooks.BUNDLED)
        raise HudError(f"no command hook is named {name!r}; see `hud hooks`, or name one of {bundled_names}")
    if saved is None:
        return candidates
    if triggered := _triggered_by(saved, configured) or _triggered_by(saved, bundled)[:1]:
        return triggered
    hook = candidates[0].hook
    raise HudError(
        f"no client would run {name} on this event, since it is for {hook.event} with the matcher"
        f" {hook.matcher or '*'}; save an event of that kind"
    )


def _called_exactly(wanted: str, hooks: Sequence[ListedHook]) -> list[ListedHook]:
    return [listed for listed in hooks if listed.hook.is_command and wanted in _names(listed)]


def _called_partly(wanted: str, hooks: Sequence[ListedHook]) -> list[ListedHook]:
    """Not ours, whose long commands hold all sorts of words."""
    theirs = [listed for listed in hooks if listed.hook.is_command and not listed.own_name]
    return [listed for listed in theirs if wanted in " ".join(_names(listed))]


def _names(listed: ListedHook) -> list[str]:
    return [listed.name.casefold(), listed.hook.command.casefold()]


def _bundled(agents: Sequence[str]) -> Iterator[ListedHook]:
    """As `hud install` would register them."""
    project = paths.project_root(os.getcwd())
    for agent in agents:
        table = hooks_table(agent, OPTIONAL_HOOKS)
        for entry in hook_tables.entries(client(agent).rules, Document("", {}), BUNDLED_SCOPE, table):
            if isinstance(entry, Hook):
                yield ListedHook(entry, project)


def _distinct(hooks: Sequence[ListedHook]) -> list[ListedHook]:
    """Each of our own does the same work on every event, so it runs once for a client."""
    first: dict[object, ListedHook] = {}
    for listed in hooks:
        hook = listed.hook
        identity = listed.own_name or (hook.event, hook.matcher, hook.command, hook.plugin)
        first.setdefault((hook.agent, identity), listed)
    return list(first.values())


def _triggered_by(payload: Payload, hooks: Sequence[ListedHook]) -> list[ListedHook]:
    """The hooks that a client would run on this payload; its own client's, if that has any."""
    triggered = [listed for listed in hooks if _triggers(payload, listed.hook)]
    sender = senders.recognised_borrower(payload) or senders.LENDER
    of_sender = [listed for listed in triggered if listed.hook.agent == sender]
    return of_sender or triggered


def _triggers(payload: Payload, hook: Hook) -> bool:
    if payload.get("hook_event_name", hook.event) != hook.event:
        return False
    matched = hook.rules.events.get(hook.event)
    if matched is None:
        return True
    value = payload.get(matched.field)
    return not isinstance(value, str) or hook.rules.selects(hook.event, hook.matcher, value)
