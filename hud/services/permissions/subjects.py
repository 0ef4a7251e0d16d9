"""What a permission prompt was about."""

import os
import re
from functools import lru_cache
from typing import Literal, NamedTuple

from hud import agents
from hud.services.permissions import programs
from hud.shell import simple
from hud.state.model import Call

Kind = Literal["command", "edit", "read", "fetch", "mcp", "tool"]

# The host must be seen to end: the text may have been cut, or a part of it masked.
_ADDRESS = re.compile(r"https?://(?P<host>[a-z0-9.-]+)(?::\d+)?(?:[/?#\s]|$)", re.IGNORECASE)
_TAKES_CODE = re.compile(r"^(?:command|cmd|code|script|function|expression|sql)=", re.MULTILINE)


class Subject(NamedTuple):
    kind: Kind
    name: str


class Request(NamedTuple):
    """All of a call that a rule may depend on."""

    project: str
    tool: str
    command: str = ""
    files: tuple[str, ...] = ()
    domain: str = ""
    takes_code: bool = False


def subject_of(agent: str, call: Call) -> Subject:
    if call.kind == "shell":
        return Subject("command", _command_name(call.detail or call.summary) or call.label)
    if call.kind == "write" and call.files:
        return Subject("edit", f"edits in {_folders(call.files)}")
    if call.kind == "read" and call.files:
        return Subject("read", f"reads in {_folders(call.files)}")
    if call.kind == "mcp":
        return Subject("mcp", f"{call.label} {call.summary.partition(' ')[0]}")
    if domain := _domain(agent, call):
        return Subject("fetch", f"fetches from {domain}")
    return Subject("tool", call.name)


def request_of(agent: str, project: str, call: Call) -> Request:
    if call.kind == "shell":  # not its summary, in which lines are joined
        return Request(project, call.name, command=call.detail)
    takes_code = bool(_TAKES_CODE.search(call.detail))
    return Request(project, call.name, files=call.files, domain=_domain(agent, call), takes_code=takes_code)


@lru_cache(maxsize=256)
def _command_name(command: str) -> str:
    return programs.name_of(simple.split(command))


def _folders(files: tuple[str, ...]) -> str:
    folders = {os.path.dirname(os.path.normpath(file)) or "." for file in files}
    return ", ".join(os.path.join(folder, "") for folder in sorted(folders))


def _domain(agent: str, call: Call) -> str:
    if call.name not in agents.client(agent).allow_rules.fetch_tools:
        return ""
    address = _ADDRESS.search(call.summary)
    return address["host"].lower() if address else ""
