"""Linux's file events. watchfiles can't serve here: it polls, delays its news, and tells of no opening."""

import ctypes
import os
import struct
from collections.abc import Iterator
from typing import NamedTuple

WRITTEN = 0x08  # IN_CLOSE_WRITE
OPENED = 0x20  # IN_OPEN

_HEADER = struct.Struct("iIII")  # the watch, the mask, a cookie, and the length of the name
_READ_BYTES = 1 << 16


class FileEvent(NamedTuple):
    watch: int
    name: str  # within a watched folder


class Inotify:
    def __init__(self) -> None:
        self._libc = ctypes.CDLL(None, use_errno=True)
        self.descriptor = _checked(self._libc.inotify_init1(os.O_CLOEXEC))

    def add(self, path: str, mask: int) -> int:
        """One file has one watch, however often it is added."""
        return _checked(self._libc.inotify_add_watch(self.descriptor, os.fsencode(path), mask))

    def remove(self, watch: int) -> None:
        self._libc.inotify_rm_watch(self.descriptor, watch)  # it may have gone with its file

    def read(self) -> Iterator[FileEvent]:
        """Waits if there is none."""
        data = os.read(self.descriptor, _READ_BYTES)
        offset = 0
        while offset < len(data):
            watch, _, _, length = _HEADER.unpack_from(data, offset)
            offset += _HEADER.size
            yield FileEvent(watch, os.fsdecode(data[offset : offset + length].rstrip(b"\0")))
            offset += length


def _checked(result: int) -> int:
    if result < 0:
        number = ctypes.get_errno()
        raise OSError(number, os.strerror(number))
    return result
