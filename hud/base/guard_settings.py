"""The `[guard]` settings. They live here because checkpoints share the guard's idea of a secret file."""

import os
import re
from contextlib import suppress
from typing import NamedTuple

from hud.base import config, paths
from hud.base.errors import ConfigError

_QUOTED = r"""(?:"[^"\n]*+"|'[^'\n]*+')"""
_SECRET_PATHS_LIST = rf"""(?i)secret[_-]paths?\s*+=\s*+\[?((?:{_QUOTED}|#[^\n]*+|[\s,])*+)"""


class GuardSettings(NamedTuple):
    secret_paths: tuple[str, ...] = ()
    exempt_paths: tuple[str, ...] = ()
    write_folders: tuple[str, ...] = ()
    allowed_programs: tuple[str, ...] = ()
    disabled_rules: tuple[str, ...] = ()
    ask_commands: tuple[str, ...] = ()


class SettingsByTrust(NamedTuple):
    trusted: GuardSettings  # the user's, with a trusted project's lists added
    untrusted: GuardSettings  # of a `.hud.toml` that is not trusted: they may only ever tighten

    @property
    def ask_commands(self) -> tuple[str, ...]:
        return self.trusted.ask_commands + self.untrusted.ask_commands


DEFAULTS = SettingsByTrust(GuardSettings(), GuardSettings())


def load(project: str | None) -> SettingsByTrust:
    users = config.user_values("guard", GuardSettings)
    _check_commands(users, paths.config_file())
    if not project:
        return SettingsByTrust(_normalised(users), GuardSettings())
    projects, is_trusted = config.project_values("guard", GuardSettings, project)
    _check_commands(projects, os.path.join(project, paths.PROJECT_CONFIG))
    if not is_trusted:
        return SettingsByTrust(_normalised(users), _normalised(projects))
    merged = {key: users.get(key, ()) + projects.get(key, ()) for key in GuardSettings._fields}
    return SettingsByTrust(_normalised(merged), GuardSettings())


def salvage(project: str) -> GuardSettings:
    """The secret paths that can still be made out in a project's broken file. They may only tighten."""
    path = os.path.join(project, paths.PROJECT_CONFIG)
    text = ""
    if os.path.isfile(path):
        with suppress(OSError), open(path, encoding="utf-8", errors="replace") as file:
            text = file.read(config.MAX_BYTES)
    lists = " ".join(re.findall(_SECRET_PATHS_LIST, text))
    patterns = tuple(quoted[1:-1] for quoted in re.findall(_QUOTED, lists))
    return _normalised({"secret_paths": patterns})


def _check_commands(values: dict[str, tuple[str, ...]], path: str) -> None:
    """An entry that could never match would look like protection and give none."""
    for entry in values.get("ask_commands", ()):
        if problem := _problem_with(entry.split()):
            raise ConfigError(f"{path}: guard.ask_commands has {entry!r}, which {problem}")


def _problem_with(words: list[str]) -> str:
    if not words:
        return ""
    if re.search(r"^[-!^]|^\.\.\.$|[*=]", words[0]):
        return 'does not start with the name of a program, as "make deploy" does'
    if any(re.search(r"""[;&<>()$`"'\\]""", word) for word in words):
        return "holds quotes, shell syntax or a regular expression; write one command as plain words"
    if any("" in word.removeprefix("!").split("|") for word in words):
        return "has a | or ! without a word beside it; write a|b for either, and !a for without"
    return ""


def _normalised(values: dict[str, tuple[str, ...]]) -> GuardSettings:
    lists = {}
    for key, items in values.items():
        lists[key] = tuple(item.strip() for item in items if item.strip())
    settings = GuardSettings(**lists)
    rules = tuple(rule.lower().replace("_", "-") for rule in settings.disabled_rules)
    return settings._replace(disabled_rules=rules)
