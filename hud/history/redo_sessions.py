"""Redacts again the events of one session that an older release stored. Its rows are then rebuilt.

The events are edited as plain JSON, so that nothing but their text can change.
"""

import json
from collections.abc import Iterator
from functools import lru_cache
from typing import Any, NamedTuple

from hud import agents
from hud.agents import withholding
from hud.agents.withholding import Site, Sites
from hud.base.redaction import redact
from hud.base.request import ToolRequest
from hud.events import WITHHELD
from hud.history.database import Database

_PAGE = 50
_LISTING_TOOLS = ("Glob", "LS", "List")
# Ids and places, by which events find each other.
_NOT_TEXT = frozenset(
    "type id call key turn subagent spawned tasks agent model project folder branch source status kind event "
    "outcome".split()
)

Fields = dict[str, Any]


class Withheld(NamedTuple):
    """What stands in for the text of a call."""

    preview: str
    outline: str  # for its summary and detail, where those must go too


class _Row(NamedTuple):
    rowid: int
    text: str


def redact_session(database: Database, key: int, sites: Sites) -> None:
    """Call inside a transaction."""
    query = "SELECT id, agent, project, CAST(state AS BLOB) FROM sessions WHERE key = ?"
    for id, agent, project, state in database.rows(query, [key]):
        redactor = _Redactor(agent, sites.of(id, _folder(state) or project))
        for row in _rows(database, "calls", "data", key):
            redactor.judge(_fields(row.text))
        for row in _rows(database, "events", "batch", key):
            redacted = redactor.batch(row.text)
            if redacted != row.text:
                database.rows("UPDATE events SET batch = ? WHERE rowid = ?", [redacted, row.rowid])


def _folder(state: bytes | None) -> str:
    """Where the client started. The session may have been rebuilt already, by a hurried reader."""
    fields = _fields(state or b"")
    return str(fields.get("folder") or fields.get("attribution", {}).get("folder", ""))


def _rows(database: Database, table: str, column: str, session: int) -> Iterator[_Row]:
    rowids = [rowid for (rowid,) in database.rows(f"SELECT rowid FROM {table} WHERE session = ?", [session])]
    query = (
        f"SELECT rowid, CAST({column} AS BLOB) FROM {table} WHERE rowid IN (SELECT value FROM json_each(?))"
    )
    for start in range(0, len(rowids), _PAGE):
        for rowid, data in database.rows(query, [str(rowids[start : start + _PAGE])]):
            yield _Row(rowid, data.decode(errors="replace"))


def _fields(data: str | bytes) -> Fields:
    try:
        value = json.loads(data)
    except ValueError:
        return {}
    return value if isinstance(value, dict) else {}


class _Redactor:
    def __init__(self, agent: str, site: Site) -> None:
        self._agent = agent
        self._site = site
        self._redact = lru_cache(maxsize=4096)(redact)  # a call's events repeat its text
        self._by_id: dict[str, Withheld | None] = {}
        self._by_summary: dict[str, Withheld] = {}  # for events that have no call's id

    def judge(self, call: Fields) -> None:
        """A call's row has what its events tell apart: its input and its result."""
        if "id" not in call:
            return
        withheld = self._by_id[call["id"]] = self._withheld(call)
        if withheld:
            self._by_summary[call.get("summary", "")] = withheld

    def batch(self, data: str) -> str:
        try:
            events = json.loads(data)
        except ValueError:
            return redact(data)
        redacted = self._value(events, "")
        if redacted == events:
            return data
        return json.dumps(redacted, ensure_ascii=False, separators=(",", ":"))

    def _withheld(self, call: Fields) -> Withheld | None:
        request = _request(call)
        site = self._site
        exposure = site.exposure(request)
        if not exposure.secret and site.project not in ("", site.cwd):
            exposure = site._replace(cwd=site.project).exposure(request)
        preview = site.in_place_of(call.get("preview", "").replace("\n…", "\n"), request, exposure)
        if not preview:
            return None
        if exposure.secret and request.kind in ("mcp", "other"):
            return Withheld(preview, f"path={', '.join(request.paths)}")
        return Withheld(preview, exposure.outline)

    def _value(self, value: Any, key: str) -> Any:
        if key in _NOT_TEXT:
            return value
        if isinstance(value, str):
            return self._redact(value)
        if isinstance(value, list):
            return [self._value(item, key) for item in value]
        if isinstance(value, dict):
            return {name: self._value(item, name) for name, item in self._emptied(value).items()}
        return value

    def _emptied(self, event: Fields) -> Fields:
        """An event without the text that may not be kept."""
        if event.get("type") == "PayloadKept":
            is_secret = withholding.is_secret_payload(self._agent, event.get("text", ""), self._site)
            return event | {"text": ""} if is_secret else event
        if event.get("injected"):
            return event | {"injected": self._site.hook_text(event.get("command", ""), event["injected"])}
        if "summary" in event or "preview" in event:
            return self._emptied_call(dict(event))
        return event

    def _emptied_call(self, event: Fields) -> Fields:
        if event.get("status") == "denied" and "preview" in event:
            event["preview"] = agents.client(self._agent).transcript.refusal_alone(event["preview"])
        withheld = self._find(event)
        if withheld is None:
            return event
        had_text = event.pop("diff", "") or event.get("preview")
        if had_text and event.get("preview") not in WITHHELD:
            event["preview"] = withheld.preview
        if withheld.outline:
            for name in event.keys() & {"summary", "detail"}:
                event[name] = withheld.outline
        return event

    def _find(self, event: Fields) -> Withheld | None:
        if event.get("call") in self._by_id:
            return self._by_id[event["call"]]
        return self._by_summary.get(event.get("summary", "")) or self._withheld(event)


def _request(call: Fields) -> ToolRequest:
    kind = call.get("kind", "other")
    summary = call.get("summary", "")
    command = ""
    if kind == "shell":
        command = call.get("detail") or summary
    files = call.get("files") or ()
    if kind in ("read", "write") and not files:  # the call's start was missed
        files = summary.split(", ")
    lists_names = call.get("label") in _LISTING_TOOLS
    return ToolRequest(call.get("name", ""), kind, command, paths=tuple(files), names_only=lists_names)
