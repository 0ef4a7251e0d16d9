"""Opens a client's log. Codex may have packed it."""

from typing import BinaryIO

SUFFIX = ".zst"


def is_packed(path: str) -> bool:
    return path.endswith(SUFFIX)


def open_log(path: str) -> BinaryIO:
    """A packed one can only be read forwards. Where it is damaged, reading raises `zstandard.ZstdError`."""
    file = open(path, "rb")  # noqa: SIM115
    if not is_packed(path):
        return file
    import zstandard

    return zstandard.ZstdDecompressor().stream_reader(file, read_across_frames=True)
