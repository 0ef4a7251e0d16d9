"""Which calls keep no text at all, because a pattern can't tell what in it is secret."""

import json
import os
import re
from collections.abc import Callable, Iterator
from typing import NamedTuple

from hud import agents
from hud.agents.payload import table, text
from hud.base import paths
from hud.base.json_values import strings_in
from hud.base.request import ToolRequest
from hud.base.secret_paths import SecretPaths, in_force
from hud.events import FROM_SECRET_FILE, MAY_BE_SECRET
from hud.guard.exposure import Exposure, examine

_SCANNED = 1 << 20  # of an output, for the names of the files that it quotes
# How diffs, `head`, and Gemini's search and reader head a file's text.
_HEADING = r"(?m)^(?:diff --git \S+ b/|\+\+\+ (?:b/)?|--- (?:a/)?|==> |File: )([^\s]{1,500})"
_HEADING_HINTS = ("diff --git ", "--- ", "==> ", "File: ")
# How a search names a file: before each of its lines, or alone above them.
_BEFORE_MATCH = r"(?m)^(?:Output: )?([^\s:]{1,500}?)(?:-\d+-|:(?=.)|:\n(?=  Line \d)|\n(?=\d+[:-]))"
_SEARCHES = r"grep|\b(?:rg|ag|ack)\b"
_RESULT_FIELDS = ("tool_response", "tool_result", "error", "event")  # the last is a plugin's


class Site(NamedTuple):
    """Where a call is made."""

    cwd: str
    project: str  # the one that holds `cwd`
    secrets: tuple[SecretPaths, ...]  # the session's project's, and that one's if the agent has left it

    def exposure(self, request: ToolRequest) -> Exposure:
        if not (request.command or request.paths):
            return Exposure()
        return max(examine(request, self.cwd, secrets) for secrets in self.secrets)

    def in_place_of(self, output: str, request: ToolRequest, exposure: Exposure) -> str:
        """What to show for an output that may not be kept. Empty if it may."""
        if exposure.file or self.is_quoted(request, output):
            return FROM_SECRET_FILE
        return MAY_BE_SECRET if exposure.secret else ""

    def hook_text(self, command: str, text: str) -> str:
        """What may be kept of the text that a hook gave the model."""
        request = ToolRequest("", "shell", command)
        return self.in_place_of("", request, self.exposure(request)) or text

    def is_quoted(self, request: ToolRequest, output: str) -> bool:
        """Whether a secret file is among those that a search or a diff shows, though the call named none."""
        if request.names_only or (request.kind == "read" and "--- " not in output[:4]):
            return False
        names = set(_quoted_files(request, output[:_SCANNED]))
        files = [os.path.normpath(os.path.join(self.cwd, name)) for name in names]
        return any(secrets.holds(path) for secrets in self.secrets for path in (*files, *names))


class Sites:
    """Reads each project's settings once. Raises ConfigError if the user's own are broken."""

    def __init__(self, project_of: Callable[[str], str]) -> None:
        """`project_of` gives a stored session's project."""
        self._project_of = project_of
        self._secrets = {"": SecretPaths()}
        self._first_folders: dict[str, str] = {}
        self._sites: dict[tuple[str, str], Site] = {}

    def note_start(self, session: str, cwd: str) -> None:
        """For a session that is not stored yet: its project is where it was first seen."""
        if cwd:
            self._first_folders.setdefault(session, cwd)

    def of(self, session: str, cwd: str) -> Site:
        if (session, cwd) not in self._sites:
            self._sites[session, cwd] = self._look_up(session, cwd)
        return self._sites[session, cwd]

    def _look_up(self, session: str, cwd: str) -> Site:
        here = _project(cwd)
        own = self._project_of(session) or _project(self._first_folders.get(session, cwd))
        secrets = [self._secrets_of(own)]
        if not here:
            return Site(own or "/", here, tuple(secrets))
        if here != own:
            secrets.append(self._secrets_of(here))
        return Site(os.path.realpath(cwd), here, tuple(secrets))

    def _secrets_of(self, project: str) -> SecretPaths:
        if project not in self._secrets:
            self._secrets[project] = in_force(project)
        return self._secrets[project]


def is_secret_payload(agent: str, payload: str, site: Site) -> bool:
    """Whether a whole hook payload tells of a call that keeps no text."""
    try:
        fields = table(json.loads(payload))
    except (ValueError, RecursionError):
        return True
    if described := agents.client(agent).decoder.described_calls(fields):
        return any(site.exposure(request).secret for request in described)
    batch = fields.get("tool_calls")
    for call in map(table, batch if isinstance(batch, list) else [fields]):
        request = agents.hook_io(agent).tool_request(text(call, "tool_name"), call.get("tool_input"))
        outputs = strings_in([call.get(field) for field in _RESULT_FIELDS])
        if site.exposure(request).secret or any(site.is_quoted(request, output) for output in outputs):
            return True
    return False


def _quoted_files(request: ToolRequest, output: str) -> Iterator[str]:
    if "\x1b" in output:
        output = re.sub(r"\x1b\[[0-9;]*+[A-Za-z]", "", output)
    if any(map(output.__contains__, _HEADING_HINTS)):
        yield from re.findall(_HEADING, output)
    if request.kind == "search" or re.search(_SEARCHES, request.command):
        for name in re.findall(_BEFORE_MATCH, output):
            if "." in name or "/" in name or "_" in name:  # `credentials:` is a line of YAML
                yield name


def _project(cwd: str) -> str:
    return paths.project_root(cwd) if cwd and "\0" not in cwd else ""
