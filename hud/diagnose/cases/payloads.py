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
        payload = _overlaid(_made_up(agent, event, case.spec, context), case.fields)
    elif agent == sender_of(case.saved):
        payload = _moved_here(case.saved, context)
    else:
        payload = _translated(agent, event, sender_of(case.saved), _moved_here(case.saved, context), context)
    if case.spec.cwd:
        folder = os.path.normpath(os.path.join(context.directory, case.spec.cwd))
        if not os.path.isdir(folder):
            raise HudError(f"its cwd, {folder}, is not a folder")
        payload["cwd"] = folder
    return payload | {"hook_event_name": event}


def starting_folder(agent: str, payload: Payload, context: SampleContext) -> str:
    """Where the client would start a hook on this event."""
    cwd = text(payload, "cwd")
    if client(agent).sampler.follows_cd and _is_within(cwd, context.directory) and os.path.isdir(cwd):
        return cwd
    return context.directory


def _is_within(path: str, folder: str) -> bool:
    return os.path.join(path, "").startswith(os.path.join(folder, ""))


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
    if old_root := _project_of(saved, context.directory):
        moved = _with_root(saved, old_root, context.directory)
    for field in _TRANSCRIPT_FIELDS:
        if field in moved:
            moved[field] = context.transcript
    return moved


def _project_of(saved: Payload, project: str) -> str:
    """Where `project` lay when the event was saved: its `cwd`, or a folder above that."""
    cwd = text(saved, "cwd").rstrip("/")
    if not os.path.isabs(cwd):
        return ""
    parts = cwd.split("/")
    roots = ["/".join(parts[:end]) for end in range(2, len(parts) + 1)]
    transcript = text(saved, "transcript_path")
    for root in roots:
        is_named_by_transcript = f"/{re.sub(r'[^A-Za-z0-9]', '-', root)}/" in transcript
        if root == project or is_named_by_transcript:
            return root
    for root in roots:
        rest = os.path.relpath(cwd, root)
        is_named_as_project = rest == os.path.basename(project)  # as its package often is
        if not is_named_as_project and os.path.isdir(os.path.join(project, rest)):
            return root
    return cwd


def _with_root(value: Any, old: str, new: str) -> Any:
    if isinstance(value, dict):
        return {key: _with_root(item, old, new) for key, item in value.items()}
    if isinstance(value, list):
        return [_with_root(item, old, new) for item in value]
    if isinstance(value, str):
        return re.sub(rf"(?<![\w./-]){re.escape(old)}(?![\w.-])", lambda _: new, value)
    return value
