"""Errors of work that has no stderr of its own: the detached session hooks, and the HUD's threads."""

import os
import time
import traceback
from contextlib import suppress

from hud.base import files, paths
from hud.base.errors import HudError
from hud.base.redaction import redact

MAX_BYTES = 100_000


def path() -> str:
    return paths.state("lifecycle.log")


def record(step: str, error: Exception) -> None:
    """Add the error to the log, with its traceback if it is a bug of ours. Never raises."""
    cause = _describe(error)
    with suppress(OSError, HudError):
        files.private_dir(paths.state())
        with open(path(), "a", encoding="utf-8", errors="replace", opener=files.open_private) as file:
            if os.fstat(file.fileno()).st_size > MAX_BYTES:
                file.truncate(0)
            file.write(f"{time.strftime('%F %T')} {step}: {redact(cause)}")


def explain(step: str, error: Exception) -> str:
    """One line for the screen. A bug goes to the log, and its message stays there: it may quote an event."""
    if is_expected(error):
        return str(error)
    record(step, error)
    return f"{type(error).__name__} while {step}; please report it, with {path()}"


def _describe(error: Exception) -> str:
    if is_expected(error):
        return f"{error}\n"
    return "".join(traceback.format_exception(error))


def is_expected(error: Exception) -> bool:
    return isinstance(error, HudError | OSError)
