"""Codex's record of the hooks that the user has reviewed: a digest of each, filed under its place.

It skips a hook that has changed or moved since.
"""

import hashlib
import json
import os
import re
import tomllib
from collections.abc import Iterator
from typing import Any

from hud.agents.codex.home import user_config
from hud.hookconfig.documents import Document, table
from hud.hookconfig.hook_tables import Hook

_PLACE = re.compile(r"(?P<source>.*):(?P<event>[^:]*):(?P<group>[^:]*):[^:]*", re.DOTALL)
_OPTIONAL_KEYS = ("statusMessage", "additionalContextLimit")  # that a digest covers


def review_of(hook: Hook, config: Document) -> dict[str, Any]:
    """What the user's `config` says of a hook."""
    return table(config.content, "hooks", "state", _place(hook))


def is_trusted(hook: Hook, review: dict[str, Any]) -> bool:
    if hook.scope == "managed":
        return True
    if hook.plugin or not hook.is_command:  # we can't make these digests: a plugin's covers its files too
        return "trusted_hash" in review
    return any(review.get("trusted_hash") == digest for digest in _digests(hook))


def reviewed_groups(path: str, event: str) -> set[int]:
    """The places in an event's list, in the file `path`, that hold a reviewed hook."""
    groups = set()
    try:
        with open(user_config(), encoding="utf-8-sig") as file:
            config = tomllib.loads(file.read())
        for key in table(config, "hooks", "state"):
            place = _PLACE.fullmatch(key)
            if place is None or place["event"].replace("_", "") != event.lower():
                continue
            if os.path.realpath(place["source"]) == os.path.realpath(path):
                groups.add(int(place["group"]))
    except (OSError, ValueError):  # Codex can't read any review from it either
        return set()
    return groups


def _place(hook: Hook) -> str:
    source = hook.source
    if hook.plugin:
        source = f"{hook.plugin}:{os.path.relpath(source, hook.variables['PLUGIN_ROOT'])}"
    return f"{source}:{_snake_case(hook.event)}:{hook.position.group}:{hook.position.handler}"


def _digests(hook: Hook) -> Iterator[str]:
    """An empty matcher may have been written or left out, and the two differ."""
    identity = {"event_name": _snake_case(hook.event), "hooks": [_normalised_handler(hook)]}
    takes_matcher = hook.rules.events.get(hook.event) is not None
    if takes_matcher:
        yield _digest({**identity, "matcher": hook.matcher})
    if not takes_matcher or not hook.matcher:
        yield _digest(identity)


def _normalised_handler(hook: Hook) -> dict[str, object]:
    limit_ms = hook.rules.time_limit_ms(hook.event, hook.timeout_ms)
    optional = {key: hook.handler[key] for key in _OPTIONAL_KEYS if key in hook.handler}
    return {
        "type": "command",
        "command": hook.command,
        "timeout": int(limit_ms / 1000),
        "async": hook.flag("async"),
        **optional,
    }


def _digest(identity: object) -> str:
    text = json.dumps(identity, sort_keys=True, separators=(",", ":"), ensure_ascii=False, default=str)
    return "sha256:" + hashlib.sha256(text.encode(errors="replace")).hexdigest()


def _snake_case(event: str) -> str:
    return re.sub(r"(?<!^)(?=[A-Z])", "_", event).lower()
