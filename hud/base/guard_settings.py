"""The `[guard]` settings. They live here because checkpoints share the guard's idea of a secret file."""

from typing import NamedTuple

from hud.base import config


class GuardSettings(NamedTuple):
    secret_paths: tuple[str, ...] = ()
    exempt_paths: tuple[str, ...] = ()
    write_folders: tuple[str, ...] = ()
    allowed_programs: tuple[str, ...] = ()
    disabled_rules: tuple[str, ...] = ()


def load(project: str | None) -> tuple[GuardSettings, GuardSettings]:
    """The settings that the user stands behind, and those of a `.hud.toml` that is not trusted.

    A trusted project's lists add to the user's. The second result may only ever be used to tighten.
    """
    values = config.user_values("guard", GuardSettings)
    theirs, trusted = config.project_values("guard", GuardSettings, project) if project else ({}, False)
    if not trusted:
        return _tidy(values), _tidy(theirs)
    merged = {key: values.get(key, ()) + theirs.get(key, ()) for key in GuardSettings._fields}
    return _tidy(merged), GuardSettings()


def _tidy(values: dict[str, tuple[str, ...]]) -> GuardSettings:
    lists = {key: tuple(filter(None, map(str.strip, items))) for key, items in values.items()}
    rules = tuple(rule.lower().replace("_", "-") for rule in lists.get("disabled_rules", ()))
    return GuardSettings(**lists | {"disabled_rules": rules})
