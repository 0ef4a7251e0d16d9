"""The shells that clients run hooks in."""

import pytest

SHELLS = [
    pytest.param(shell.split(), marks=pytest.mark.needs(shell.split()[0]), id=shell.split()[-1])
    for shell in ("dash", "bash", "busybox ash", "zsh")
]
