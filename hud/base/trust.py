"""Which `.hud.toml` files the user trusts. Trust covers one path with one exact content."""

import os

from hud.base import files, paths


def _digest(content: bytes) -> str:
    import hashlib  # only projects that have such a file pay for it

    return hashlib.sha256(content).hexdigest()


def _record(path: str) -> str:
    """The file that holds the digest of the trusted content."""
    name = _digest(os.fsencode(os.path.abspath(path)))
    return paths.state("trusted", name)


def is_trusted(path: str, content: bytes) -> bool:
    if not os.path.isdir(paths.state("trusted")):  # saves loading hashlib
        return False
    try:
        with open(_record(path), "rb") as record:
            return record.read() == _digest(content).encode()
    except OSError:
        return False


def grant(path: str, content: bytes) -> None:
    files.private_dir(paths.state("trusted"))
    files.replace_file(_record(path), _digest(content).encode())


def revoke(path: str) -> None:
    record = _record(path)
    if os.path.exists(record):
        os.unlink(record)
