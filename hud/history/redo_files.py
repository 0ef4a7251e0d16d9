"""Redacts again what an older release wrote beside the database."""

import glob
import json
import os
from contextlib import suppress
from typing import Any

from hud.agents.withholding import Sites
from hud.base import audit, error_log, files, paths
from hud.base.redaction import redact
from hud.base.request import ToolRequest
from hud.checkpoints import log
from hud.checkpoints.store import Store
from hud.history import replay

_LOCK_WAIT = 2
_LABELS = ("prompt", "name")


def redact_audit_log(sites: Sites) -> None:
    def command_of(entry: audit.Entry) -> str:
        request = ToolRequest(entry.tool, "shell", entry.command)
        return sites.of(entry.session, entry.cwd).exposure(request).outline or entry.command

    audit.redact_again(command_of)


def redact_checkpoints() -> None:
    """Only prompts and names change, so this reads the log as plain JSON and keeps all else as it is."""
    for store in Store.every():
        with store.locked(_LOCK_WAIT):
            _redact_labels(store.path(log.FILE))
            _redact_labels(store.path(log.COPY))  # a checkpoint may have come before this chore


def _redact_labels(path: str) -> None:
    with suppress(FileNotFoundError, ValueError):
        stored = json.loads(_read(path))
        redacted = _with_labels_redacted(stored)
        if redacted != stored:
            files.replace_file(path, json.dumps(redacted).encode())


def redact_leftovers() -> None:
    replay.remove_abandoned()
    for path in glob.glob(os.path.join(glob.escape(paths.state("checks")), "*", "*", "*")):
        with suppress(FileNotFoundError):
            text = _read(path)
            if redact(text) != text:  # a check works out again whatever it has forgotten
                os.unlink(path)
    with suppress(FileNotFoundError):
        text = _read(error_log.path())
        if (redacted := redact(text)) != text:
            files.replace_file(error_log.path(), redacted.encode())


def _read(path: str) -> str:
    with open(path, encoding="utf-8", errors="replace") as file:
        return file.read()


def _with_labels_redacted(value: Any, key: str = "") -> Any:
    if isinstance(value, dict):
        return {name: _with_labels_redacted(item, name) for name, item in value.items()}
    if isinstance(value, list):
        return [_with_labels_redacted(item) for item in value]
    if isinstance(value, str) and key in _LABELS:
        return redact(value)
    return value
