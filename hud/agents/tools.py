"""A tool call put into words: a label, a one-line summary, and as much detail as history may keep."""

import json
import os
from collections.abc import Callable, Iterable, Mapping
from functools import lru_cache
from typing import Any, NamedTuple, TypeVar

from hud.agents.decoding import LONG_TEXT, PREVIEW, Context, keep, keep_ends
from hud.base import paths
from hud.base.request import ToolRequest
from hud.events import TasksChanged, ToolEvent, ToolFinished, ToolStarted

SUMMARY = 200
DETAIL = 4000
WITHHELD = "(not kept: it comes from a secret file)"

# The input that says most about a call, for tools that we have no better words for.
_TELLING = ("url", "query", "subject", "title", "description", "skill", "task_name", "prompt", "question")
_LISTS = ("todos", "plan", "questions")

Kind = TypeVar("Kind", bound=ToolEvent)


class Tools:
    """One client's tools."""

    def __init__(
        self, request: Callable[[str, object], ToolRequest], labels: Mapping[str, str], mcp_separator: str
    ) -> None:
        self.request, self.labels, self.mcp_separator = request, labels, mcp_separator
        self._latest: tuple[object, ToolUse] | None = None

    def use(self, name: str, tool_input: object, cwd: str) -> "ToolUse":
        """Each event of a call repeats its input, so the latest wording is kept."""
        call, latest = (name, tool_input, cwd), self._latest
        if latest is None or latest[0] != call:
            latest = self._latest = call, self._word(*call)
        return latest[1]

    def _word(self, name: str, tool_input: object, cwd: str) -> "ToolUse":
        fields = tool_input if isinstance(tool_input, dict) else {}
        request, project = self.request(name, fields), _project(cwd)
        label, summary = self.labels.get(name, name), _summary(request, fields, project)
        if request.kind == "mcp":
            label, _, tool = name.removeprefix(f"mcp{self.mcp_separator}").partition(self.mcp_separator)
            summary = f"{tool} {summary}"
        return ToolUse(request, fields, project, label[:SUMMARY], " ".join(keep(summary, SUMMARY).split()))


class ToolUse(NamedTuple):
    request: ToolRequest
    fields: dict[str, Any]
    project: str
    label: str
    summary: str

    def event(self, kind: type[Kind], at: float, call: str, subagent: str) -> Kind:
        request = self.request
        name = request.name[:SUMMARY]
        return kind(
            at=at,
            call=call,
            name=name,
            label=self.label,
            kind=request.kind,
            summary=self.summary,
            subagent=subagent,
        )

    def started(self, context: Context, at: float, call: str, subagent: str) -> ToolStarted:
        event, request = self.event(ToolStarted, at, call, subagent), self.request
        if request.kind == "shell":
            event.detail = (
                event.summary if request.command == event.summary else keep(request.command, DETAIL)
            )
        elif request.kind not in ("read", "write"):  # an edit's diff tells more
            event.detail = keep("\n".join(_pairs(self.fields, DETAIL)), DETAIL)
        event.files = tuple([keep(_relative(path, self.project), PREVIEW) for path in request.paths[:20]])
        return event

    def add_result(self, event: ToolFinished, context: Context, output: str = "", diff: str = "") -> None:
        if not (output or diff):
            return
        if names_secret_file(context, self.request.command, self.request.paths):
            event.preview = WITHHELD
            return
        event.preview = (keep_ends if self.request.kind == "shell" else keep)(output, PREVIEW)
        event.diff = diff and keep(diff, LONG_TEXT)


def names_secret_file(context: Context, command: str, files: Iterable[str] = ()) -> bool:
    words = [word.strip("\"',;()<>") for word in command[:DETAIL].split()]
    named = [*files, *(word for word in words if "." in word or "/" in word)]
    return any(context.secrets.holds(os.path.expanduser(path)) for path in named if "\0" not in path)


def task_list(at: float, items: object) -> TasksChanged:
    """A whole to-do list, each item an object with a status."""
    tasks = [item for item in items if isinstance(item, dict)][:500] if isinstance(items, list) else []
    statuses = {str(number): str(task.get("status"))[:20] for number, task in enumerate(tasks)}
    return TasksChanged(at=at, tasks=statuses, whole=True)


def _summary(request: ToolRequest, fields: dict[str, Any], project: str) -> str:
    if request.kind == "shell":
        return request.command
    if request.kind == "search":
        place = fields.get("path") or fields.get("dir_path") or ""
        pattern = f'"{fields["pattern"]}"' if "pattern" in fields else ""
        return f"{pattern} {_relative(str(place), project)}"
    if request.kind in ("read", "write") and request.paths:
        return ", ".join([_relative(path, project) for path in request.paths[:20]])
    telling = next((fields[key] for key in _TELLING if isinstance(fields.get(key), str)), None)
    if request.kind == "agent":
        role = fields.get("subagent_type") or fields.get("agent_name") or fields.get("agent_type") or "agent"
        return f"{role}: {telling or ''}"
    if "taskId" in fields:
        return f"#{fields['taskId']} {fields.get('status') or telling or ''}"
    for key in _LISTS:
        if isinstance(items := fields.get(key), list) and items:
            return _current_item(items)
    return telling or " ".join(_pairs(fields, SUMMARY))


def _current_item(items: list[Any]) -> str:
    objects = [item for item in items if isinstance(item, dict)] or [{}]
    item = next((item for item in objects if item.get("status") == "in_progress"), objects[0])
    words = next((item[key] for key in ("content", "step", "description", "question") if key in item), "")
    return f"{words} ({len(items)} in all)" if len(items) > 1 else str(words)


def _pairs(fields: dict[str, Any], limit: int) -> Iterable[str]:
    for key, value in fields.items():
        shown = value if isinstance(value, str) else json.dumps(value, ensure_ascii=False)
        yield f"{key}={shown[: limit * 3]}"


@lru_cache(maxsize=64)
def _project(cwd: str) -> str:
    return paths.project_root(cwd) if cwd and "\0" not in cwd else ""


def _relative(path: str, project: str) -> str:
    if not project:
        return path
    return "." if path == project else path.removeprefix(f"{project}/")
