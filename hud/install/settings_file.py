"""Reads and writes an agent's settings file, keeping its encoding mark, mode, owner and symlink."""

import codecs
import json
import os
import stat
from contextlib import suppress
from pathlib import Path

from hud.base import files
from hud.base.errors import HudError
from hud.install.json_text import JsonText, Place

MAX_BYTES = 4 << 20
_SHAPES: dict[type, str] = {dict: "an object, {...}", list: "a list, [...]", str: "text"}


class SettingsFile:
    def __init__(self, path: str, comments: bool) -> None:
        self.path = path
        self.target = Path(os.path.realpath(path))
        self._content = self._read()
        self.exists = self._content is not None
        try:
            self.text = (self._content or b"").decode("utf-8-sig")
            self.document = JsonText(self.text if self.text.strip() else "{}\n", comments)
        except UnicodeDecodeError as error:
            line = error.object.count(b"\n", 0, error.start) + 1
            raise self._refusal(f"line {line}: not UTF-8 text", "save it as UTF-8") from None
        except json.JSONDecodeError as error:
            comment = error.doc[error.pos : error.pos + 2] in ("//", "/*")
            cause = "this agent skips a file with comments" if comment else f"not valid JSON ({error.msg})"
            raise self._refusal(f"line {error.lineno}, column {error.colno}: {cause}") from None
        except (RecursionError, ValueError):
            raise self._refusal("a value is nested too deeply or a number is too long") from None
        self.expect((), dict)

    def expect(self, place: Place, kind: type, required: bool = False) -> None:
        """Refuse the file if what stands at `place` is not of this kind."""
        is_there = not place or place[-1] in (self.document.get(place[:-1]) or ())
        if (is_there or required) and not isinstance(self.document.get(place), kind):
            line = self.document.line(place if is_there else place[:-1])
            shape = _SHAPES[kind]
            raise self._refusal(f"line {line}: {'.'.join(map(str, place)) or 'the file'} must be {shape}")

    def write(self, text: str | None) -> None:
        """Replace the file in one step, or with None delete it."""
        if self._read() != self._content:
            raise self._refusal("another program changed it just now", "wait a moment")
        if self.exists and not os.access(self.target, os.W_OK):
            raise self._refusal("it is read-only", "make it writable")
        mark = codecs.BOM_UTF8 if (self._content or b"").startswith(codecs.BOM_UTF8) else b""
        try:
            if text is None:
                self.target.unlink()
            elif self.exists:
                before = self.target.stat()
                files.replace_file(str(self.target), mark + text.encode(), stat.S_IMODE(before.st_mode))
                with suppress(PermissionError):
                    os.chown(self.target, before.st_uid, before.st_gid)
            else:
                if not self.target.parent.is_dir():
                    files.private_dir(str(self.target.parent))
                files.replace_file(str(self.target), text.encode())
        except OSError as error:
            raise self._refusal(f"can't be written ({error.strerror})") from None
        except UnicodeEncodeError:
            raise self._refusal("hud's folder has a name that isn't UTF-8", "set XDG_DATA_HOME") from None

    def _read(self) -> bytes | None:
        try:
            found = self.target.stat()
            if not stat.S_ISREG(found.st_mode):
                raise self._refusal("not a regular file", "move it away")
            if found.st_size > MAX_BYTES:
                raise self._refusal("larger than the 4 MB that hud will edit", "shorten it")
            return self.target.read_bytes()
        except FileNotFoundError:
            return None
        except OSError as error:
            raise self._refusal(f"can't be read ({error.strerror})") from None

    def _refusal(self, cause: str, remedy: str = "fix that") -> HudError:
        return HudError(f"{self.path}: {cause}; it was left untouched, so {remedy} and run this again")
