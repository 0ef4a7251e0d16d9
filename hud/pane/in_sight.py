"""A pane goes when its HUD does, and would take the HUD's last error with it."""

import select
import sys
import traceback
from collections.abc import Callable

from hud.base.errors import HudError
from hud.base.liveness import is_alive
from hud.base.text import one_line

_POLL_SECONDS = 1


def keep_errors_in_sight(show: Callable[[], int], agent_pid: int) -> int:
    """Return the exit code of `show`. If it fails, first wait for Enter or for the agent's end."""
    status = _printing_errors(show)
    if status != 0:
        print("\nPress Enter to close this pane.", file=sys.stderr)
        _wait_for_enter(agent_pid)
    return status


def _printing_errors(show: Callable[[], int]) -> int:
    try:
        return show()
    except (HudError, OSError) as error:
        print(f"hud: {one_line(str(error))}", file=sys.stderr)
    except Exception:
        traceback.print_exc()
    return 1


def _wait_for_enter(agent_pid: int) -> None:
    while agent_pid > 0 and is_alive(agent_pid):
        readable, _, _ = select.select([sys.stdin], [], [], _POLL_SECONDS)
        if readable:
            return
