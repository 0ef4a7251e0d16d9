"""Which `.hud.toml` files the user trusts. Trust covers one path with one exact content."""

import os

from hud.base import files, paths


def _record(path: str) -> str:
    import hashlib  # only projects that have such a file pay for it

    return paths.state("trusted", hashlib.sha256(os.fsencode(os.path.abspath(path))).hexdigest())


def _digest(content: bytes) -> bytes:
    import hashlib

    return hashlib.sha256(content).hexdigest().encode()


def is_trusted(path: str, content: bytes) -> bool:
    try:
        with open(_record(path), "rb") as record:
            return record.read() == _digest(content)
    except OSError:
        return False


def grant(path: str, content: bytes) -> None:
    files.private_dir(paths.state("trusted"))
    files.replace_file(_record(path), _digest(content))


def revoke(path: str) -> None:
    if os.path.exists(record := _record(path)):
        os.unlink(record)
