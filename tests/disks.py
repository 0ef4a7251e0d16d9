"""Real disks that are full, or that ignore case. Mounting one needs root."""

import os
import subprocess
from contextlib import contextmanager, suppress

import pytest

CANNOT_MOUNT = "needs the right to mount a disk"  # .ci/run knows these words


@contextmanager
def mounted(folder, *arguments):
    folder.mkdir()
    if subprocess.run(["mount", *arguments, folder], check=False).returncode:
        pytest.skip(CANNOT_MOUNT)
    try:
        yield folder
    finally:
        subprocess.run(["umount", "--lazy", folder], check=True)


def small(folder):
    return mounted(folder, "-t", "tmpfs", "-o", "size=4m", "tmpfs")


def ignoring_case(folder):
    image = folder.with_suffix(".img")
    with image.open("wb") as file:
        file.truncate(32 << 20)
    subprocess.run(["mkfs.exfat", image], check=True, capture_output=True)
    return mounted(folder, "-t", "exfat-fuse", "-o", "loop", image)


def fill(disk):
    with suppress(OSError), open(disk / "filler", "ab", buffering=0) as filler:
        while True:
            filler.write(bytes(4096))
    assert os.statvfs(disk).f_bavail == 0
