"""A command that is tried as a hook, though no settings file has it."""

from collections.abc import Sequence
from typing import NamedTuple

from hud import agents
from hud.agents import discovery, senders
from hud.base import paths
from hud.base.errors import HudError
from hud.base.text import storable
from hud.diagnose.inventory import ListedHook
from hud.history import payload_ring
from hud.hookconfig.hook_tables import Hook
from hud.hookconfig.sampling import Payload

TRIAL_SCOPE = "trial"

_SHOWN_EVENT_CHARACTERS = 40


class Trial(NamedTuple):
    command: str
    event: str | None = None
    matcher: str = ""


def as_hook(trial: Trial, choice: Sequence[str], directory: str, saved: Payload | None) -> ListedHook:
    """By default it is asked before a tool call, by the client that was last at work here."""
    named = trial.event or str((saved or {}).get("hook_event_name") or "")
    for agent in _likeliest_first(choice, directory, saved):
        client = agents.client(agent)
        wanted = (named or client.events.before_tool).casefold()
        for event in client.rules.events:
            if event.casefold() == wanted:
                handler = {"type": "command", "command": trial.command}
                hook = Hook(client.rules, event, trial.matcher, handler, source="", scope=TRIAL_SCOPE)
                return ListedHook(hook, discovery.starting_folder(agent, directory))
    known = ", ".join(agents.client(choice[0]).events.tool_events)
    raise HudError(f"{named[:_SHOWN_EVENT_CHARACTERS]!r} is no event of {' or '.join(choice)}; try {known}")


def in_place_of(listed: ListedHook, command: str) -> ListedHook:
    """With that hook's event, matcher, time limit and variables."""
    unwanted = ("args", "name", "statusMessage")
    handler = {key: value for key, value in listed.hook.handler.items() if key not in unwanted}
    hook = listed.hook._replace(handler=handler | {"command": command}, scope=TRIAL_SCOPE)
    return ListedHook(hook._replace(untrusted="", disabled=""), listed.directory)


def _likeliest_first(choice: Sequence[str], directory: str, saved: Payload | None) -> list[str]:
    if saved is not None:
        likeliest = senders.recognised_borrower(saved) or senders.LENDER
    else:
        entries = payload_ring.entries(project=storable(paths.project_root(directory)))
        likeliest = next((kept.agent for kept in payload_ring.read(entries)), agents.DEFAULT)
    return sorted(choice, key=lambda agent: agent != likeliest)
