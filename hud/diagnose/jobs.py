"""The event that each profiled hook gets."""

import os
import tempfile
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import NamedTuple

from hud.agents import hook_io
from hud.base import paths
from hud.diagnose import hook_history, matching, real_events, sample_context
from hud.diagnose.inventory import ListedHook
from hud.diagnose.replays import Given
from hud.hookconfig.sampling import Payload, SampleContext


class Job(NamedTuple):
    listed: ListedHook
    payload: Payload
    context: SampleContext
    cwd: str = ""  # where the hook starts, if not in the context's folder

    @property
    def subject(self) -> str:
        """The event's tool and file, for the user who must agree to it."""
        name = str(self.payload.get("tool_name", ""))
        tool = hook_io(self.listed.hook.agent).tool_request(name, self.payload.get("tool_input"))
        if not tool.paths:
            return tool.name
        file = tool.paths[0].removeprefix(os.path.join(self.context.directory, ""))
        return f"{tool.name} {file}"


class _Material(NamedTuple):
    """What one client's events are made from."""

    context: SampleContext
    tools_seen: list[str]


@contextmanager
def prepared(hooks: Sequence[ListedHook], saved: Payload | None) -> Iterator[list[Job]]:
    """A job for each hook, on `saved` or a made-up event. Their scratch files last as long as the block."""
    # A checkpoint that outlives its hook may still be writing there.
    with tempfile.TemporaryDirectory(prefix="hud-profile-", ignore_cleanup_errors=True) as scratch:
        materials: dict[str, _Material] = {}
        jobs = []
        for listed in hooks:
            agent = listed.hook.agent
            if agent not in materials:
                materials[agent] = _gather(agent, listed.directory, scratch)
            jobs.append(_job(listed, materials[agent], saved))
        yield jobs


@contextmanager
def on_kept(events: Sequence[Given]) -> Iterator[list[Job]]:
    """A job for each real event."""
    with tempfile.TemporaryDirectory(prefix="hud-profile-", ignore_cleanup_errors=True) as scratch:
        jobs = []
        for listed, kept in events:
            payload = real_events.payload_of(kept)
            context = SampleContext(listed.directory, scratch, kept.session)
            jobs.append(Job(listed, payload, context, _starting_folder(listed, payload)))
        yield jobs


def _starting_folder(listed: ListedHook, payload: Payload) -> str:
    """A relative path breaks after the agent's `cd`, so that is a part of the event."""
    cwd = payload.get("cwd")
    if listed.sampler.follows_cd and isinstance(cwd, str) and os.path.isdir(cwd):
        return cwd
    return ""


def _gather(agent: str, directory: str, scratch: str) -> _Material:
    latest = hook_history.latest_session(agent, paths.project_root(directory))
    return _Material(sample_context.make(directory, scratch, latest), latest.tools)


def _job(listed: ListedHook, material: _Material, saved: Payload | None) -> Job:
    if saved is not None:
        payload = {"hook_event_name": listed.hook.event, **saved}
    elif matching.is_about_tools(listed.hook):
        payload = _tool_event(listed, material)
    else:
        payload = _other_event(listed, material.context)
    return Job(listed, payload, material.context)


def _tool_event(listed: ListedHook, material: _Material) -> Payload:
    """About a tool that the hook's matcher selects."""
    usual = _usual_tools(listed)
    tools = matching.selected(listed.hook, [*usual, *material.tools_seen]) or usual
    return listed.sampler.payload(listed.hook.event, tools[0], material.context)


def _other_event(listed: ListedHook, context: SampleContext) -> Payload:
    """With a value that the hook's matcher selects, where its event has one."""
    hook = listed.hook
    payload = listed.sampler.payload(hook.event, _usual_tools(listed)[0], context)
    matched = hook.rules.events.get(hook.event)
    if matched and matched.field:
        values = matching.selected(hook, [payload.get(matched.field, "")])
        if values:
            payload[matched.field] = values[0]
    return payload


def _usual_tools(listed: ListedHook) -> list[str]:
    """The likelier first: hooks mostly vet a command before it runs, and check an edit afterwards."""
    sampler = listed.sampler
    if listed.hook.event == hook_io(listed.hook.agent).events.after_tool:
        return [sampler.edit_tool, sampler.shell_tool]
    return [sampler.shell_tool, sampler.edit_tool]
