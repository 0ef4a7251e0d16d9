"""A tool call put into words: a label, a one-line summary, and as much detail as history may keep."""

import json
from collections import deque
from collections.abc import Callable, Iterable, Iterator, Mapping
from itertools import islice
from typing import Any, NamedTuple, TypeVar

from hud.agents import results
from hud.agents.decoding import LONG_TEXT, PREVIEW, redact_and_truncate, redact_keeping_ends
from hud.agents.withholding import Site
from hud.base.redaction import MASK
from hud.base.request import ToolRequest
from hud.events import TasksChanged, ToolEvent, ToolFinished, ToolRequested, ToolStarted
from hud.guard.exposure import Exposure
from hud.secrets.names import names_a_phrase

SUMMARY = 200
DETAIL = 4000
MOST_FILES = 20
MOST_TASKS = 500
STATUS_CHARS = 20
_TELLING_VALUES = 3
_REMEMBERED = 4  # calls
_SHRINKAGE = 5  # redaction may shorten a text this many times

# The input that says most about a call, for tools that we have no better words for.
_TELLING = ("url", "query", "subject", "title", "description", "skill", "task_name", "prompt", "question")
_LISTS = ("todos", "plan", "questions")
_ITEM_WORDS = ("content", "step", "description", "question")

Kind = TypeVar("Kind", bound=ToolEvent)
Start = TypeVar("Start", bound=ToolStarted)


class CallRef(NamedTuple):
    """When an event tells of a call, of which, and whose it is."""

    at: float
    call: str = ""
    subagent: str = ""


class ToolUse(NamedTuple):
    request: ToolRequest
    fields: dict[str, Any]
    site: Site
    label: str
    summary: str
    exposure: Exposure

    def event(self, kind: type[Kind], ref: CallRef) -> Kind:
        return kind(
            at=ref.at,
            call=ref.call,
            name=self.request.name[:SUMMARY],
            label=self.label,
            kind=self.request.kind,
            summary=self.summary,
            subagent=ref.subagent,
        )

    def started(self, ref: CallRef) -> ToolStarted:
        return self._with_input(self.event(ToolStarted, ref))

    def requested(self, ref: CallRef) -> ToolRequested:
        event = self._with_input(self.event(ToolRequested, ref))
        event.from_transcript = True
        return event

    def add_result(self, event: ToolFinished, output: str = "", diff: str = "") -> None:
        if not (output or diff):
            return
        if diff:
            event.added, event.removed = results.line_counts(diff)
        if stand_in := self.site.in_place_of(output, self.request, self.exposure):
            event.preview = stand_in
            return
        if self.request.kind == "shell":
            event.preview = redact_keeping_ends(output, PREVIEW)
            event.verdict = results.verdict(output)
        else:
            event.preview = redact_and_truncate(output, PREVIEW)
        event.diff = diff and redact_and_truncate(diff, LONG_TEXT)

    def _with_input(self, event: Start) -> Start:
        event.detail = self._detail()
        event.description = self._description()
        files = _files(self.request, self.site.project)
        event.files = tuple([redact_and_truncate(file, PREVIEW) for file in files])
        event.secret = self.exposure.secret
        return event

    def _description(self) -> str:
        """A command's own, or the values of a tool whose summary is only its arguments."""
        if self.request.kind == "shell" and not self.exposure.outline:
            return short_text(self.fields.get("description"))
        if self.request.kind not in ("mcp", "other") or _own_words(self.fields):
            return ""
        values = " · ".join(islice(_values(self.fields, self.site.project), _TELLING_VALUES))
        if self.request.kind == "mcp":
            tool = self.summary.partition(" ")[0].replace("_", " ")
            return short_text(f"{tool} {values}")
        return short_text(values)

    def _detail(self) -> str:
        request = self.request
        if request.kind in ("read", "write"):  # an edit's diff tells more
            return ""
        if request.kind != "shell":
            return redact_and_truncate("\n".join(_pairs(self.fields, DETAIL)), DETAIL)
        if request.command == self.summary:  # which is redacted already
            return self.summary
        return redact_and_truncate(request.command, DETAIL)


class _Worded(NamedTuple):
    tool_input: object
    use: ToolUse


class Tools:
    """One client's tools."""

    def __init__(
        self, request: Callable[[str, object], ToolRequest], labels: Mapping[str, str], mcp_separator: str
    ) -> None:
        self._request = request
        self._labels = labels
        self._mcp_separator = mcp_separator
        self._latest = deque[_Worded](maxlen=_REMEMBERED)

    def use(self, name: str, tool_input: object, site: Site) -> ToolUse:
        """Each event of a call repeats its input, so the latest wordings are kept."""
        for worded in tuple(self._latest):
            if (
                worded.use.request.name == name
                and worded.tool_input == tool_input
                and worded.use.site == site
            ):
                return worded.use
        use = self._word(name, tool_input, site)
        self._latest.appendleft(_Worded(tool_input, use))
        return use

    def _word(self, name: str, tool_input: object, site: Site) -> ToolUse:
        fields = tool_input if isinstance(tool_input, dict) else {}
        request = self._request(name, fields)
        exposure = site.exposure(request)
        if exposure.outline:
            request = request._replace(command=exposure.outline)
        elif exposure.secret and request.kind in ("mcp", "other"):  # any field may hold the file's text
            fields = {"path": ", ".join(request.paths)}
        label = self._labels.get(name, name)
        summary = _summary(request, fields, site.project)
        if request.kind == "mcp":
            label, _, tool = name.removeprefix(f"mcp{self._mcp_separator}").partition(self._mcp_separator)
            summary = f"{tool} {summary}"
        return ToolUse(request, fields, site, label[:SUMMARY], short_text(summary), exposure)


def task_list(at: float, items: object) -> TasksChanged:
    """A whole to-do list, each item an object with a status."""
    changed = TasksChanged(at=at, whole=True)
    for number, task in enumerate(_objects(items)[:MOST_TASKS]):
        changed.tasks[str(number)] = str(task.get("status"))[:STATUS_CHARS]
        if task.get("status") == "in_progress":  # no other is ever shown
            changed.titles[str(number)] = short_text(_words_of(task))
    return changed


def short_text(words: object) -> str:
    """One redacted line. Empty for what is not text."""
    if not isinstance(words, str):
        return ""
    return " ".join(redact_and_truncate(words, SUMMARY).split())


def _summary(request: ToolRequest, fields: dict[str, Any], project: str) -> str:
    if request.kind == "shell":
        return request.command
    if request.kind == "search":
        return _search_summary(fields, project)
    if request.kind in ("read", "write") and request.paths:
        return ", ".join(_files(request, project))
    if request.kind == "agent":
        role = fields.get("subagent_type") or fields.get("agent_name") or fields.get("agent_type") or "agent"
        return f"{role}: {_telling(fields)}"
    return _own_words(fields) or " ".join(_pairs(fields, SUMMARY))


def _search_summary(fields: dict[str, Any], project: str) -> str:
    place = _relative(str(fields.get("path") or fields.get("dir_path") or ""), project)
    if "pattern" in fields:
        return f'"{fields["pattern"]}" {place}'
    return place


def _own_words(fields: dict[str, Any]) -> str:
    if "taskId" in fields:
        return f"#{fields['taskId']} {fields.get('status') or _telling(fields)}"
    for key in _LISTS:
        items = fields.get(key)
        if items and isinstance(items, list):
            return _current_item(items)
    return _telling(fields)


def _telling(fields: dict[str, Any]) -> str:
    return next((fields[key] for key in _TELLING if isinstance(fields.get(key), str)), "")


def _current_item(items: list[Any]) -> str:
    objects = _objects(items) or [{}]
    item = next((item for item in objects if item.get("status") == "in_progress"), objects[0])
    if len(items) > 1:
        return f"{_words_of(item)} ({len(items)} in all)"
    return _words_of(item)


def _words_of(item: dict[str, Any]) -> str:
    return str(next((item[key] for key in _ITEM_WORDS if key in item), ""))


def _objects(items: object) -> list[dict[str, Any]]:
    if not isinstance(items, list):
        return []
    return [item for item in items if isinstance(item, dict)]


def _pairs(fields: dict[str, Any], limit: int) -> Iterable[str]:
    for key, value in fields.items():
        if not isinstance(value, str):
            shown = json.dumps(value, ensure_ascii=False)
        elif " " in value and names_a_phrase(key):  # only here is its end known
            shown = MASK
        else:
            shown = value
        yield f"{key}={shown[: limit * _SHRINKAGE]}"


def _values(fields: dict[str, Any], project: str) -> Iterator[str]:
    """The first line of each text. It is redacted beside its name, which may be what marks it as secret."""
    texts = {key: value for key, value in fields.items() if value and isinstance(value, str)}
    for key, pair in zip(texts, _pairs(texts, SUMMARY), strict=True):
        redacted = redact_and_truncate(pair, SUMMARY)
        if MASK not in redacted:
            first_line = redacted.removeprefix(f"{key}=").lstrip("# \n").partition("\n")[0]
            yield _relative(first_line, project)


def _files(request: ToolRequest, project: str) -> list[str]:
    return [_relative(path, project) for path in request.paths[:MOST_FILES]]


def _relative(path: str, project: str) -> str:
    if not project:
        return path
    if path == project:
        return "."
    return path.removeprefix(f"{project}/")
