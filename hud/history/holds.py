"""Which sessions someone is looking at. Retention leaves those until they let go, or their process ends."""

import os
from contextlib import suppress

from hud.base import files, paths
from hud.base.liveness import is_alive


def take(key: int, pid: int) -> None:
    folder = files.private_dir(paths.state("opened"))
    os.close(files.open_private(os.path.join(folder, f"{pid}-{key}"), os.O_CREAT))


def release(pid: int) -> bool:
    """Returns whether that process had any."""
    own = [name for name in _names() if name.startswith(f"{pid}-")]
    for name in own:
        _remove(name)
    return bool(own)


def keys() -> list[int]:
    held = []
    for name in _names():
        pid, _, key = name.partition("-")
        if pid.isdecimal() and key.isdecimal() and is_alive(int(pid)):
            held.append(int(key))
        else:
            _remove(name)
    return held


def _names() -> list[str]:
    try:
        return os.listdir(paths.state("opened"))
    except FileNotFoundError:
        return []


def _remove(name: str) -> None:
    with suppress(OSError):
        os.unlink(paths.state("opened", name))
