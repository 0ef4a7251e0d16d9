"""Reads and writes an agent's settings file, keeping its encoding mark, mode, owner and symlink."""

import codecs
import json
import os
import stat
from contextlib import suppress
from pathlib import Path

from hud.base import files
from hud.base.errors import HudError
from hud.install.json_text import TOP, JsonText, Place, dotted

MAX_BYTES = 4 << 20
_SHAPES: dict[type, str] = {dict: "an object, {...}", list: "a list, [...]", str: "text"}


class TextFile:
    def __init__(self, path: str) -> None:
        self.path = path
        self.real_path = Path(os.path.realpath(path))
        self._content = self._read()
        self.exists = self._content is not None
        self.text = self._decode(self._content or b"")

    @property
    def text_on_disk(self) -> str | None:
        return self.text if self.exists else None

    def write(self, text: str | None) -> None:
        """Replace the file in one step, or with None delete it."""
        if self._read() != self._content:
            raise self._refusal("another program changed it just now", "wait a moment")
        if self.exists and not os.access(self.real_path, os.W_OK):
            raise self._refusal("it is read-only", "make it writable")
        try:
            if text is None:
                self.real_path.unlink()
            elif self.exists:
                self._replace(text.encode())
            else:
                self._create(text.encode())
        except OSError as error:
            raise self._refusal(f"can't be written ({error.strerror})") from None
        except UnicodeEncodeError:
            raise self._refusal("hud's folder has a name that isn't UTF-8", "set XDG_DATA_HOME") from None

    def _replace(self, content: bytes) -> None:
        if self._content and self._content.startswith(codecs.BOM_UTF8):
            content = codecs.BOM_UTF8 + content
        before = self.real_path.stat()
        files.replace_file(str(self.real_path), content, stat.S_IMODE(before.st_mode))
        with suppress(PermissionError):
            os.chown(self.real_path, before.st_uid, before.st_gid)

    def _create(self, content: bytes) -> None:
        if not self.real_path.parent.is_dir():
            files.private_dir(str(self.real_path.parent))
        files.replace_file(str(self.real_path), content)

    def _decode(self, content: bytes) -> str:
        try:
            return content.decode("utf-8-sig")
        except UnicodeDecodeError as error:
            line = error.object.count(b"\n", 0, error.start) + 1
            raise self._refusal(f"line {line}: not UTF-8 text", "save it as UTF-8") from None

    def _read(self) -> bytes | None:
        try:
            found = self.real_path.stat()
            if not stat.S_ISREG(found.st_mode):
                raise self._refusal("not a regular file", "move it away")
            if found.st_size > MAX_BYTES:
                raise self._refusal("larger than the 4 MB that hud will edit", "shorten it")
            return self.real_path.read_bytes()
        except FileNotFoundError:
            return None
        except OSError as error:
            raise self._refusal(f"can't be read ({error.strerror})") from None

    def _refusal(self, cause: str, remedy: str = "fix that") -> HudError:
        return HudError(f"{self.path}: {cause}; it was left untouched, so {remedy} and run this again")


class SettingsFile(TextFile):
    """One that holds JSON."""

    def __init__(self, path: str, comments: bool) -> None:
        super().__init__(path)
        self.document = self._parse(comments)
        self.expect(TOP, dict)

    def expect(self, place: Place, kind: type, required: bool = False) -> None:
        """Refuse the file if what stands at `place` is not of this kind."""
        if isinstance(self.document.get(place), kind):
            return
        if self._has(place):
            line = self.document.line(place)
        elif required:
            line = self.document.line(place[:-1])
        else:
            return
        raise self._refusal(f"line {line}: {dotted(place) or 'the file'} must be {_SHAPES[kind]}")

    def _has(self, place: Place) -> bool:
        """Whether anything stands there, if only a null."""
        if place == TOP:
            return True
        parent = self.document.get(place[:-1]) or ()
        return place[-1] in parent

    def _parse(self, comments: bool) -> JsonText:
        text = self.text if self.text.strip() else "{}\n"
        try:
            return JsonText(text, comments)
        except json.JSONDecodeError as error:
            cause = f"not valid JSON ({error.msg})"
            if error.doc.startswith(("//", "/*"), error.pos):
                cause = "this agent skips a file with comments"
            raise self._refusal(f"line {error.lineno}, column {error.colno}: {cause}") from None
        except (RecursionError, ValueError):
            raise self._refusal("a value is nested too deeply or a number is too long") from None
