"""A digest of the project's scripts that a hook starts, by which an edit to one is noticed."""

import hashlib
import os
from contextlib import suppress

from hud.base import paths
from hud.hookconfig import startability
from hud.hookconfig.hook_tables import Hook
from hud.hookconfig.sampling import Sampler

_MAX_BYTES = 4 << 20  # of each file: this is done at every prompt


def of(hook: Hook, sampler: Sampler, directory: str) -> str:
    """Empty if it has none. What a script calls inside is not followed."""
    inside = os.path.join(paths.project_root(directory), "")
    digest = hashlib.sha256()
    has_any = False
    for script in startability.scripts(hook, sampler, directory, conditional=True):
        if script.path.startswith(inside) and os.path.isfile(script.path):
            with suppress(OSError), open(script.path, "rb") as file:
                digest.update(file.read(_MAX_BYTES))
                has_any = True
    return digest.hexdigest()[:32] if has_any else ""
