"""Finds a session's subagents, and what a transcript says was done to files. Keep it light."""

import json
import os
from collections.abc import Iterator
from contextlib import suppress

from hud.agents import transcript_rows
from hud.agents.hook_protocol import HookIO
from hud.agents.payload import Payload, table, text
from hud.base.actions import Action, SubagentFile


def subagent_files(transcript: str, since: float) -> list[SubagentFile]:
    top = os.path.join(transcript.removesuffix(".jsonl"), "subagents")
    return [file for folder in (top, *_workflow_folders(top)) for file in subagent_files_in(folder, since)]


def subagent_files_in(folder: str, since: float) -> list[SubagentFile]:
    found = []
    for path, written_at in transcript_rows.written_since(folder, since).items():
        id = os.path.basename(path).removeprefix("agent-").removesuffix(".jsonl")
        found.append(SubagentFile(id, path, written_at, parent=_launcher_of(path)))
    return found


def _workflow_folders(top: str) -> list[str]:
    with suppress(OSError, ValueError), os.scandir(os.path.join(top, "workflows")) as entries:
        return [entry.path for entry in entries]
    return []


def _launcher_of(path: str) -> str:
    with suppress(OSError, ValueError), open(path.removesuffix(".jsonl") + ".meta.json", "rb") as file:
        return text(table(json.load(file)), "parentAgentId")
    return ""


def actions(hook_io: HookIO, transcript: str) -> list[Action]:
    by_call: dict[str, Action] = {}
    for at, row in transcript_rows.rows(transcript, b'"tool_use"', b'"tool_result"'):
        for block in _blocks(row):
            if block.get("type") == "tool_use":
                tool = hook_io.tool_request(text(block, "name"), block.get("input"))
                if begun := transcript_rows.action(tool, at, text(row, "cwd")):
                    by_call[text(block, "id")] = begun
            elif (call := text(block, "tool_use_id")) in by_call:
                by_call[call] = by_call[call]._replace(ended_at=at)
    return list(by_call.values())


def _blocks(row: Payload) -> Iterator[Payload]:
    content = table(row.get("message")).get("content")
    if row.get("type") in ("user", "assistant") and isinstance(content, list):
        yield from map(table, content)
