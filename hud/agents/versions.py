"""Which version of a client is installed, and whether hud supports it."""

import json
import os
import re
import shutil
import tempfile
from contextlib import suppress
from pathlib import Path

from hud import agents
from hud.agents.releases import Version
from hud.base import process

ANSWER_SECONDS = 10
_NUMBER = re.compile(r"(?<![\d.])(\d{1,9})\.(\d{1,9})\.(\d{1,9})")


def installed(agent: str) -> Version | None:
    """That of the program on PATH; None if there is none, or it won't tell.

    Nothing is remembered: behind a version manager's shim, the same file is another version tomorrow.
    """
    program = shutil.which(agent)
    if program is None:
        return None
    client = agents.client(agent)
    declared = _from_package(program, client.releases.package)
    return declared or _from_program(program, client.hook_io.home_variable)


def is_on_path(agent: str) -> bool:
    """Where an unrelated program has the same name, only the one from the client's package counts."""
    program = shutil.which(agent)
    releases = agents.client(agent).releases
    if program and releases.has_namesake:
        return _from_package(program, releases.package) is not None
    return program is not None


def too_old(agent: str, version: Version | None) -> str:
    """What to tell the user of a version that hud doesn't support, and "" for any other."""
    client = agents.client(agent)
    oldest = client.releases.oldest
    if version is None or version >= oldest:
        return ""
    return f"{client.title} {version} is older than {oldest}, the oldest that hud supports"


def _from_package(program: str, package: str) -> Version | None:
    """What npm installed says its version in a file. Asking Gemini CLI itself takes two seconds."""
    for folder in Path(program).resolve().parents[:3]:
        with suppress(OSError, ValueError, LookupError, TypeError):
            manifest = json.loads((folder / "package.json").read_bytes())
            if manifest["name"] == package:
                return _parse(manifest["version"])
    return None


def _from_program(program: str, home_variable: str) -> Version | None:
    # Some clients write to their settings folder even for this.
    with suppress(OSError), tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as scratch:
        env = os.environ | {home_variable: scratch}
        answer = process.run([program, "--version"], timeout=ANSWER_SECONDS, env=env)
        if answer.exit_code == 0:
            return _parse(answer.stdout.decode(errors="replace"))
    return None


def _parse(text: str) -> Version | None:
    """The last line counts: a wrapper may have spoken first."""
    last_line = text.strip().split("\n")[-1]
    found = _NUMBER.search(last_line)
    return Version(*map(int, found.groups())) if found else None
