"""One small file per agent process: where it sits, and what became of its HUD."""

import json
import os
from collections.abc import Iterator
from contextlib import AbstractContextManager, suppress
from typing import Literal, NamedTuple

from hud.base import files, paths
from hud.pane.place import Place

# In the file's name, so that another version's records are neither read nor replaced.
_SUFFIX = ".v1.json"
_LOCK_SECONDS = 30
# A HUD that was open before an upgrade refuses a record with any other.
_PLACE_FIELDS = ("terminal", "server", "pane", "columns", "tty", "root")


class PaneRecord(NamedTuple):
    pid: int
    born: float  # tells this process from a later one with its pid
    place: Place
    sessions: list[str]  # the present one last
    # "opened" stays when the user closes the pane, which keeps it closed. "dismissed": we closed it.
    hud: Literal["none", "opened", "dismissed"] = "none"

    @property
    def earlier_sessions(self) -> list[str]:
        return self.sessions[:-1]


def locked() -> AbstractContextManager[None]:
    """Hold this to change any record: two agents may claim one pane at the same moment."""
    folder = files.private_dir(paths.state("panes"))
    return files.locked(os.path.join(folder, "lock"), _LOCK_SECONDS)


def read(pid: int) -> PaneRecord | None:
    try:
        with open(_path(pid), "rb") as file:
            fields = json.load(file)
        fields["place"] = Place(**fields["place"])
        return PaneRecord(**fields)
    except (OSError, ValueError, TypeError, KeyError):
        return None


def write(record: PaneRecord) -> None:
    place = {name: getattr(record.place, name) for name in _PLACE_FIELDS}
    fields = record._asdict() | {"place": place}
    files.replace_file(_path(record.pid), json.dumps(fields).encode())


def remove(pid: int) -> None:
    with suppress(FileNotFoundError):
        os.unlink(_path(pid))


def every() -> Iterator[PaneRecord]:
    for name in os.listdir(paths.state("panes")):
        pid = name.removesuffix(_SUFFIX)
        if pid.isdecimal() and (record := read(int(pid))):
            yield record


def _path(pid: int) -> str:
    return paths.state("panes", f"{pid}{_SUFFIX}")
