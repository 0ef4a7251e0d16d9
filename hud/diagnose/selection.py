"""Which hooks `hud profile` runs, and the event that each gets."""

import json
from collections.abc import Sequence

from hud.agents import NAMES, part
from hud.agents.scenes import Payload, Scene
from hud.base.errors import HudError
from hud.diagnose import matching
from hud.diagnose.inventory import Listed

MAX_EVENT_BYTES = 64 << 20


def every(hooks: Sequence[Listed]) -> tuple[list[Listed], list[tuple[Listed, str]]]:
    """The hooks to run when none is named, and the others, each with the reason."""
    chosen, left_out = [], []
    for listed in hooks:
        hook = listed.hook
        if not hook.is_command:
            left_out.append((listed, "it is not a command"))
        elif hook.disabled:
            left_out.append((listed, hook.disabled))
        elif hook.event in part(hook.agent, "rules").ENDINGS:
            left_out.append((listed, f"{hook.event} hooks clean up, so they run only when named"))
        else:
            chosen.append(listed)
    return chosen, left_out


def named(hooks: Sequence[Listed], name: str) -> list[Listed]:
    """By name or whole command; failing that, by a part of either."""
    wanted = name.casefold()
    known = [(listed, (listed.name.casefold(), listed.hook.command.casefold())) for listed in hooks]
    found = [listed for listed, names in known if wanted in names]
    return found or [listed for listed, names in known if not listed.own and wanted in " ".join(names)]


def distinct(hooks: Sequence[Listed]) -> list[Listed]:
    """Without repeats. Each of our own does the same work on every event, so it runs once per client."""
    first: dict[object, Listed] = {}
    for listed in hooks:
        hook = listed.hook
        identity = listed.own or (hook.event, hook.matcher, hook.command, hook.plugin)
        first.setdefault((hook.agent, identity), listed)
    return list(first.values())


def made_up_event(listed: Listed, scene: Scene, tools_seen: Sequence[str]) -> Payload:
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


def for_event(hooks: Sequence[Listed], payload: Payload) -> list[Listed]:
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
