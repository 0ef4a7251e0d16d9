"""Doctor's check that this project's checkpoints can be read back."""

from collections.abc import Iterator

from hud import checkpoints
from hud.base.errors import HudError
from hud.checkpoints import messages
from hud.checkpoints.damage import StoreHealth
from hud.checkpoints.store import Busy
from hud.diagnose.findings import Finding

_KIND = "checkpoints_damaged"
_REPAIR = "run: hud checkpoint create, which repairs what it can"


def check(project: str) -> Iterator[Finding]:
    try:
        health = checkpoints.examine(checkpoints.nearest_with_checkpoints(project))
    except Busy:
        what = "the checkpoints are in use and were not checked"
        yield Finding("note", "checkpoints_busy", what, "try again")
    except (HudError, OSError) as error:
        cause, _, remedy = str(error).partition("; ")
        yield Finding("error", _KIND, f"the checkpoints can't be read: {cause}", remedy or _REPAIR)
    else:
        yield from _about_health(health)


def _about_health(health: StoreHealth) -> Iterator[Finding]:
    if health.list_is_lost:
        what = "the list of checkpoints is damaged, so none can be restored"
        yield Finding("error", _KIND, what, "run: hud checkpoint create, which starts a new list")
    elif health.damaged:
        yield _about_losses(health)
    elif health.needs_repair:
        yield Finding("warning", _KIND, "the checkpoint store is damaged, but has lost nothing", _REPAIR)


def _about_losses(health: StoreHealth) -> Finding:
    what = f"the checkpoint store is damaged: {messages.what_was_lost(health.damaged)}"
    if health.needs_repair:
        return Finding("error", _KIND, what, _REPAIR)
    ids = " ".join(map(str, sorted(health.damaged)))
    fix = f"restore by name the files that you need, then run: hud checkpoint prune {ids}"
    return Finding("warning", _KIND, what, fix)
