"""Which hooks `hud profile` runs, and the event that each gets."""

import json
import os
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from hud.agents import NAMES, hook_tables, part
from hud.agents.documents import Document
from hud.agents.hook_tables import Hook
from hud.agents.scenes import Payload, Scene
from hud.base import own_hooks, paths
from hud.base.errors import HudError
from hud.diagnose import matching, past, staging
from hud.diagnose.inventory import Listed
from hud.diagnose.runs import BUNDLED_SCOPE
from hud.install.plan import OPTIONAL_HOOKS, hooks_table

MAX_EVENT_BYTES = 64 << 20

_BUNDLED_NAMES = ", ".join(own_hooks.BUNDLED)


class Job(NamedTuple):
    listed: Listed
    payload: Payload
    scene: Scene
    subject: str  # what the event is about, for the user who must agree to it


def choose(
    hooks: Sequence[Listed], agents: Sequence[str], name: str | None, saved: Payload | None
) -> tuple[list[Listed], list[tuple[Listed, str]]]:
    """The hooks to run, and those left out, each with the reason."""
    if name is not None:
        return _distinct(_named(hooks, agents, name, saved)), []
    if saved is not None:
        if "hook_event_name" not in saved:
            raise HudError('the saved event has no "hook_event_name"; add it, or name the hook to run')
        if not (hooks := _for_event(hooks, saved)):
            raise HudError(
                f"no configured hook matches this {str(saved['hook_event_name'])[:40]!r} event;"
                " see `hud hooks` for their events and matchers, in which letter case counts"
            )
    left_out = [(listed, why) for listed in _distinct(hooks) if (why := _objection(listed.hook))]
    return _distinct([listed for listed in hooks if not _objection(listed.hook)]), left_out


def prepare(hooks: Sequence[Listed], scratch: str, saved: Payload | None) -> list[Job]:
    stages: dict[str, tuple[Scene, list[str]]] = {}
    jobs = []
    for listed in hooks:
        if (agent := listed.hook.agent) not in stages:
            recent = past.recent(agent, paths.project_root(listed.directory))
            stages[agent] = staging.stage(listed.directory, scratch, recent), [c.name for c in recent.calls]
        scene, tools_seen = stages[agent]
        if saved is None:
            payload = _made_up_event(listed, scene, tools_seen)
        else:
            payload = {"hook_event_name": listed.hook.event, **saved}
        tool = part(agent, "wire").tool_request(str(payload.get("tool_name", "")), payload.get("tool_input"))
        files = [path.removeprefix(os.path.join(scene.directory, "")) for path in tool.paths[:1]]
        jobs.append(Job(listed, payload, scene, " ".join([tool.name, *files])))
    return jobs


def saved_event(path: str) -> Payload:
    try:
        with open(path, "rb") as file:
            if file.isatty():
                raise HudError(f"{path} is a terminal; save the event in a file and name that")
            content = file.read(MAX_EVENT_BYTES + 1)
        if len(content) > MAX_EVENT_BYTES:
            raise HudError(f"{path} is larger than the 64 MB that an event may be")
        payload = json.loads(content)
    except OSError as error:
        raise HudError(f"{path}: {error.strerror}; name a file that holds one hook payload") from None
    except json.JSONDecodeError as error:
        raise HudError(
            f"{path}:{error.lineno}: {error.msg}; it must hold one hook payload, as JSON"
        ) from None
    except (ValueError, RecursionError):
        raise HudError(f"{path} is not JSON text; save one hook payload in it, as UTF-8") from None
    if not isinstance(payload, dict):
        raise HudError(f"{path} is not a JSON object; it must hold one hook payload")
    return payload


def _objection(hook: Hook) -> str:
    if not hook.is_command:
        return "it is not a command"
    if hook.event in part(hook.agent, "rules").ENDINGS:
        return f"{hook.event} hooks clean up, so they run only when named"
    return hook.disabled


def _named(hooks: Sequence[Listed], agents: Sequence[str], name: str, saved: Payload | None) -> list[Listed]:
    """By name or whole command; then among the bundled hooks; then by a part of a name or command."""
    wanted = name.casefold()
    known = [(h, (h.name.casefold(), h.hook.command.casefold())) for h in hooks if h.hook.is_command]
    bundled = [listed for listed in _bundled(agents) if listed.own == wanted]
    found = [listed for listed, names in known if wanted in names]
    if not (found or bundled):
        found = [listed for listed, names in known if not listed.own and wanted in " ".join(names)]
    if not (found or bundled):
        raise HudError(f"no command hook is named {name!r}; see `hud hooks`, or name one of {_BUNDLED_NAMES}")
    if saved is None:
        return found or bundled[:1]
    if takers := _for_event(found, saved) or _for_event(bundled, saved)[:1]:
        return takers
    hook = (found or bundled)[0].hook
    raise HudError(
        f"no client would run {name} on this event, since it is for {hook.event} with the matcher"
        f" {hook.matcher or '*'}; save an event of that kind"
    )


def _bundled(agents: Sequence[str]) -> Iterator[Listed]:
    """As `hud install` would register them."""
    for agent in agents:
        for hook in hook_tables.entries(
            agent, Document("", {}), BUNDLED_SCOPE, hooks_table(agent, OPTIONAL_HOOKS)
        ):
            if isinstance(hook, Hook):
                yield Listed(hook, paths.project_root(os.getcwd()))


def _distinct(hooks: Sequence[Listed]) -> list[Listed]:
    """Each of our own does the same work on every event, so it runs once for a client."""
    first: dict[object, Listed] = {}
    for listed in hooks:
        hook = listed.hook
        identity = listed.own or (hook.event, hook.matcher, hook.command, hook.plugin)
        first.setdefault((hook.agent, identity), listed)
    return list(first.values())


def _made_up_event(listed: Listed, scene: Scene, tools_seen: Sequence[str]) -> Payload:
    """An event that the hook's matcher selects: a command before a tool, an edit after one, if it may be."""
    hook = listed.hook
    sample, traits = part(hook.agent, "sample"), part(hook.agent, "traits").TRAITS
    usual = [sample.SHELL_TOOL, sample.EDIT_TOOL]
    if hook.event == traits.after_tool:
        usual.reverse()
    if matching.is_about_tools(hook):
        tool = next(iter(matching.selected(hook, [*usual, *tools_seen])), usual[0])
        return dict(sample.payload(hook.event, tool, scene))
    payload: Payload = sample.payload(hook.event, usual[0], scene)
    matched = part(hook.agent, "rules").EVENTS.get(hook.event)
    if matched and matched.field and (values := matching.selected(hook, [payload.get(matched.field, "")])):
        payload[matched.field] = values[0]
    return payload


def _for_event(hooks: Sequence[Listed], payload: Payload) -> list[Listed]:
    """The hooks that a client would run on this payload; its own client's, if that has any."""
    takers = [listed for listed in hooks if _takes(listed, payload)]
    sender = next((name for name in NAMES[1:] if part(name, "wire").recognises(payload)), NAMES[0])
    return [listed for listed in takers if listed.hook.agent == sender] or takers


def _takes(listed: Listed, payload: Payload) -> bool:
    hook, rules = listed.hook, part(listed.hook.agent, "rules")
    if payload.get("hook_event_name", hook.event) != hook.event:
        return False
    matched = rules.EVENTS.get(hook.event)
    value = payload.get(matched.field) if matched else None
    return not isinstance(value, str) or bool(rules.selects(hook.event, hook.matcher, value))
