"""Finds a session's subagents, and what its transcript says was done to files. Keep it light.

All actors share one transcript, so a subagent's goes by that path, a mark and its id.
"""

import os
from contextlib import suppress

from hud.agents import transcript_rows
from hud.agents.copilot import tool_names
from hud.agents.hook_protocol import HookIO
from hud.agents.payload import table, text
from hud.base.actions import Action, SubagentFile

_MARK = ".jsonl#"
_ENDS = ("subagent.completed", "subagent.failed")
_PLACES = (b'"session.start"', b'"session.resume"', b'"session.context_changed"')


def subagent_files(transcript: str, since: float) -> list[SubagentFile]:
    found: dict[str, SubagentFile] = {}
    with suppress(OSError, ValueError):
        for at, row in transcript_rows.rows(transcript, b'{"type":"subagent.', b'"session.resume"'):
            id = text(row, "agentId")
            if row.get("type") == "subagent.started":
                parent = text(table(row.get("data")), "parentId")
                path = transcript.removesuffix(".jsonl") + _MARK + id
                found[id] = SubagentFile(id, path, os.path.getmtime(transcript), running=True, parent=parent)
            elif row.get("type") in _ENDS and id in found:
                found[id] = found[id]._replace(running=False, written_at=at)
            elif row.get("type") == "session.resume":  # those that ran have gone with their process
                found.clear()
    return [file for file in found.values() if file.running or file.written_at >= since]


def actions(hook_io: HookIO, transcript: str) -> list[Action]:
    path, is_subagents, subagent = transcript.partition(_MARK)
    if is_subagents:
        path += ".jsonl"
    cwd = ""
    by_call: dict[str, Action] = {}
    for at, row in transcript_rows.rows(path, b'{"type":"tool.execution_', *_PLACES):
        data = table(row.get("data"))
        call = text(data, "toolCallId")
        if not call:
            cwd = text(table(data.get("context", data)), "cwd") or cwd
        elif call in by_call:
            by_call[call] = by_call[call]._replace(ended_at=at)
        elif text(row, "agentId") == subagent:
            tool = hook_io.tool_request(tool_names.in_hooks(text(data, "toolName")), data.get("arguments"))
            if begun := transcript_rows.action(tool, at, cwd):
                by_call[call] = begun
    return list(by_call.values())
