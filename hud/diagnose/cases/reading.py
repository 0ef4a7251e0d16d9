"""Finds and reads files of cases."""

import glob
import json
import os
import re
from collections.abc import Sequence
from difflib import get_close_matches
from typing import Annotated, Any, NamedTuple

import msgspec

from hud.agents import NAMES, client
from hud.base.errors import HudError
from hud.diagnose import saved_events
from hud.diagnose.inventory import place
from hud.hookconfig import documents
from hud.hookconfig.sampling import Payload

DEFAULT_FILE = "hook-tests.toml"
DEFAULT_FOLDER = "hook-tests"
MOMENTS = ("session_start", "prompt", "before_tool", "after_tool", "stop", "session_end")

_DECISIONS = ("deny", "block", "ask", "halt", "allow", "approve", "none")
_CASE_HEADER = re.compile(r"\s*\[\[\s*case\s*\]\]")


class Spec(msgspec.Struct):
    """A case as it is written."""

    name: str = ""
    agents: str | list[str] = []
    hook: str = ""
    event: str = ""
    tool: str = ""
    command: str | None = None
    file: str | None = None
    content: str | None = None
    prompt: str | None = None
    cwd: str = ""
    payload: str | dict[str, Any] = {}
    decision: str = ""
    contains: str | list[str] = []
    lacks: str | list[str] = []
    max_ms: Annotated[float, msgspec.Meta(gt=0)] | None = None


class Case(NamedTuple):
    name: str
    path: str
    line: int | None
    spec: Spec
    agents: list[str]  # empty where none is named
    event: str  # one of MOMENTS, or a client's own name
    fields: Payload  # to lay over a made-up event
    saved: Payload | None


def find(named: Sequence[str], project: str) -> list[str]:
    """The files that the user has named, or else the project's."""
    if not named:
        usual = [os.path.join(project, DEFAULT_FILE), *_in_folder(os.path.join(project, DEFAULT_FOLDER))]
        return list(filter(os.path.isfile, usual))
    found = []
    for path in named:
        if os.path.isdir(path):
            found += _in_folder(path)
        elif os.path.isfile(path):
            found.append(path)
        else:
            raise HudError(f"{path} is not a file or a folder; name a TOML file of cases")
    return list(dict.fromkeys(map(os.path.abspath, found)))


def read(path: str) -> list[Case]:
    document = documents.read_toml(path)
    if flaw := document.flaw:
        raise HudError(f"{place(path, flaw.line)}: the file {flaw.cause}; {flaw.fix}")
    try:
        _refuse_unknown(document.content, ("case", "agents"), "key")
        agents = _agents(document.content.get("agents", []))
    except HudError as error:
        raise HudError(f"{path}: {error}") from None
    tables = document.content.get("case", [])
    if not isinstance(tables, list):
        raise HudError(f"{path}: case is not a list; start each case with [[case]]")

    cases = []
    for number, (table, line) in enumerate(zip(tables, _lines(path, len(tables)), strict=True), start=1):
        try:
            spec = _spec(table)
            cases.append(_case(spec, spec.name or f"case {number}", path, line, agents))
        except HudError as error:
            raise HudError(f"{place(path, line)}: case {number}: {error}") from None
    return cases


def _in_folder(folder: str) -> list[str]:
    return sorted(glob.glob(os.path.join(glob.escape(folder), "*.toml")))


def _lines(path: str, cases: int) -> Sequence[int | None]:
    """Where each case starts. The TOML reader doesn't tell."""
    with open(path, encoding="utf-8-sig") as file:
        headers = [number for number, line in enumerate(file, start=1) if _CASE_HEADER.match(line)]
    if len(headers) != cases:
        return [None] * cases
    return headers


def _spec(table: object) -> Spec:
    _refuse_unknown(documents.table(table), Spec.__struct_fields__, "key")
    try:
        spec = msgspec.convert(table, Spec)
    except msgspec.ValidationError as error:
        raise HudError(f"{str(error).replace('$.', '')}; correct that value") from None
    spec.decision = spec.decision.strip().lower()
    if spec.decision:
        _refuse_unknown([spec.decision], _DECISIONS, "decision")
    if not (spec.decision or spec.contains or spec.lacks or spec.max_ms):
        raise HudError("it expects nothing; give it decision, contains, lacks or max_ms")
    if spec.command is not None and spec.file is not None:
        raise HudError("it has both command and file; make two cases of it")
    if spec.content is not None and spec.file is None:
        raise HudError("it has content but no file; name the file that is edited")
    return spec


def _case(spec: Spec, name: str, path: str, line: int | None, agents_of_file: list[str]) -> Case:
    saved = None
    fields: Payload = {}
    if isinstance(spec.payload, str):
        saved = _saved_event(spec, spec.payload, os.path.dirname(path))
    else:
        fields = json.loads(json.dumps(spec.payload, default=str))  # TOML has dates, and JSON has none
    event = _event(spec, saved or fields)
    return Case(name, path, line, spec, _agents(spec.agents) or agents_of_file, event, fields, saved)


def _saved_event(spec: Spec, name: str, folder: str) -> Payload:
    if spec.tool or any(given is not None for given in (spec.command, spec.file, spec.prompt)):
        raise HudError("it has a saved payload and a made-up event; keep one of the two")
    path = os.path.join(folder, name)
    if not os.path.isfile(path):
        raise HudError(f"its payload {path} is not a file; give its path from the file of cases")
    return saved_events.read(path)


def _event(spec: Spec, payload: Payload) -> str:
    if named := spec.event or str(payload.get("hook_event_name", "")):
        known = [*MOMENTS, *(event for agent in NAMES for event in client(agent).rules.events)]
        _refuse_unknown([named], known, "event", MOMENTS)
        return named
    if spec.command is not None or spec.file is not None or spec.tool or "tool_name" in payload:
        return "before_tool"
    if spec.prompt is not None:
        return "prompt"
    raise HudError("it has no event; give it command, file, prompt, event or a saved payload")


def _agents(written: object) -> list[str]:
    names = [str(name).strip().lower() for name in documents.as_list(written)]
    _refuse_unknown(names, NAMES, "agent")
    return list(dict.fromkeys(names))


def _refuse_unknown(
    words: Sequence[str] | dict[str, Any], known: Sequence[str], what: str, suggested: Sequence[str] = ()
) -> None:
    for word in words:
        if word in known:
            continue
        if close := get_close_matches(word, known, n=1):
            raise HudError(f"{word!r} is an unknown {what}; did you mean {close[0]}?")
        raise HudError(f"{word!r} is an unknown {what}; use one of {', '.join(suggested or known)}")
