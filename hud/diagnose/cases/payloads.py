"""A case's event, as each client would send it."""

import os
import re
from typing import Any

from hud.agents import NAMES, client, hook_io, senders
from hud.agents.payload import text
from hud.base.errors import HudError
from hud.diagnose.cases.reading import MOMENTS, Case, Spec
from hud.hookconfig.sampling import Payload, SampleContext

_TRANSCRIPT_FIELDS = ("transcript_path", "agent_transcript_path")


def sender_of(saved: Payload) -> str:
    return senders.recognised_borrower(saved) or senders.LENDER


def knows(agent: str, case: Case) -> bool:
    """Whether the case's event is one of this client's as it stands."""
    return case.event in MOMENTS or case.event in client(agent).rules.events


def event_name(agent: str, case: Case) -> str:
    """The client's own name for the case's event; empty if it has no such event."""
    if case.event in client(agent).rules.events:
        return case.event
    for moment in MOMENTS:
        if case.event in (moment, *(getattr(hook_io(other).events, moment) for other in NAMES)):
            return str(getattr(hook_io(agent).events, moment))
    return ""


def make(agent: str, case: Case, context: SampleContext) -> Payload:
    """Raises HudError where this client has nothing like the saved event."""
    event = event_name(agent, case)
    if case.saved is None:
        return _overlaid(_made_up(agent, event, case.spec, context), case.fields) | {"hook_event_name": event}
    saved = _moved_here(case.saved, context)
    sender = sender_of(case.saved)
    if agent == sender:
        return saved | {"hook_event_name": event}
    return _translated(agent, event, sender, saved, context)


def _made_up(agent: str, event: str, spec: Spec, context: SampleContext) -> Payload:
    sampler = client(agent).sampler
    tool = sampler.shell_tool
    if spec.command is not None:
        context = context._replace(command=spec.command)
    if spec.prompt is not None:
        context = context._replace(prompt=spec.prompt)
    if spec.file is not None:
        tool = sampler.edit_tool
        path = os.path.normpath(os.path.join(context.directory, spec.file))
        context = context._replace(file=path, content="", new_text=spec.content)
    return sampler.payload(event, spec.tool or tool, context)


def _overlaid(payload: Payload, fields: Payload) -> Payload:
    if fields.get("tool_name", payload.get("tool_name")) != payload.get("tool_name"):
        payload = payload | {"tool_input": {}}  # the made-up one is another tool's
    return payload | fields


def _translated(agent: str, event: str, sender: str, saved: Payload, context: SampleContext) -> Payload:
    spec = Spec(prompt=text(saved, "prompt") or None)
    if tool_name := text(saved, "tool_name"):
        call = hook_io(sender).tool_request(tool_name, saved.get("tool_input"))
        if call.kind == "shell":
            spec.command = call.command
        elif call.kind == "write" and len(call.paths) == 1:
            spec.file = call.paths[0]
            spec.content = "\n".join(call.written)
        else:
            raise HudError(f"hud can't make {client(agent).title}'s form of this {tool_name} call")
    payload = _made_up(agent, event, spec, context)
    if "stop_hook_active" in saved:
        payload["stop_hook_active"] = saved["stop_hook_active"]
    return payload


def _moved_here(saved: Payload, context: SampleContext) -> Payload:
    """It was saved in someone's checkout, and names a transcript that only they have."""
    moved = dict(saved)
    if old_root := _project_of(text(saved, "cwd"), context.directory):
        moved = _with_root(saved, old_root, context.directory)
    for field in _TRANSCRIPT_FIELDS:
        if field in moved:
            moved[field] = context.transcript
    return moved


def _project_of(cwd: str, project: str) -> str:
    """What is left of `cwd` without the longest ending that is a folder of `project`."""
    if not os.path.isabs(cwd) or os.path.join(cwd, "").startswith(os.path.join(project, "")):
        return ""
    parts = cwd.rstrip("/").split("/")
    for start in range(2, len(parts)):
        is_named_as_project = parts[start:] == [os.path.basename(project)]  # as its package often is
        if not is_named_as_project and os.path.isdir(os.path.join(project, *parts[start:])):
            return "/".join(parts[:start])
    return "/".join(parts)


def _with_root(value: Any, old: str, new: str) -> Any:
    if isinstance(value, dict):
        return {key: _with_root(item, old, new) for key, item in value.items()}
    if isinstance(value, list):
        return [_with_root(item, old, new) for item in value]
    if isinstance(value, str):
        return re.sub(rf"(?<![\w./-]){re.escape(old)}(?![\w.-])", lambda _: new, value)
    return value
