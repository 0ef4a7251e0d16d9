"""The top-level keys of config.toml, as one launch of Codex has them."""

import os
import tomllib
from collections.abc import Iterator, Sequence
from itertools import takewhile
from typing import Any

from hud.agents.codex.home import home
from hud.agents.codex.hook_io import HOOK_IO
from hud.agents.codex.settings import CodexSettings, project_folders
from hud.agents.launch import Launch
from hud.base import paths
from hud.hookconfig.documents import read_toml, table


def home_of(launch: Launch) -> str:
    return launch.environment.get(HOOK_IO.home_variable) or home()


def in_force(launch: Launch) -> dict[str, Any]:
    managed = CodexSettings.managed_folder
    keys = _read(managed, "config.toml") | _read(home_of(launch), "config.toml")
    for profile in _values(launch.arguments, "-p", "--profile"):
        keys |= _read(home_of(launch), f"{profile}.config.toml")
    if _is_trusted(launch.folder, keys):
        for folder in project_folders(launch.folder):
            keys |= _read(folder, "config.toml")
    for override in _values(launch.arguments, "-c", "--config"):
        key, _, value = override.partition("=")
        keys[key.strip()] = _parse(value)
    return keys | _read(managed, "managed_config.toml")


def _read(folder: str, name: str) -> dict[str, Any]:
    return read_toml(os.path.join(folder, name)).content


def _is_trusted(folder: str, keys: dict[str, Any]) -> bool:
    if not os.path.isdir(folder):
        return False
    entry = table(keys, "projects", folder) or table(keys, "projects", paths.project_root(folder))
    return entry.get("trust_level") == "trusted"


def _values(arguments: Sequence[str], short: str, long: str) -> Iterator[str]:
    words = takewhile(lambda word: word != "--", arguments)
    for word in words:
        if word in (short, long):
            yield next(words, "")
        elif word.startswith(f"{long}="):
            yield word.removeprefix(f"{long}=")
        elif word.startswith(short):
            yield word.removeprefix(short).removeprefix("=")


def _parse(value: str) -> object:
    """What is not TOML is a string."""
    try:
        return tomllib.loads(f"value = {value}")["value"]
    except (ValueError, RecursionError):
        return value.strip()
