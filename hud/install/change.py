"""A change to one file, planned and not yet made."""

from typing import NamedTuple

from hud.install.record import FileRecord
from hud.install.settings_file import TextFile
from hud.install.targets import Target


class Change(NamedTuple):
    target: Target
    file: TextFile
    text: str | None  # None: no file
    record: FileRecord | None  # None: nothing of hud's is left
    parts: list[str]  # what the file has of hud's once it is changed
    placeholders: int = 0  # empty groups that stay behind

    @property
    def is_needed(self) -> bool:
        return self.text != self.file.text_on_disk
