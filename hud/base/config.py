"""Settings: one optional TOML file of the user's, and a project's `.hud.toml` once it is trusted.

Each part of hud declares its section as a NamedTuple with defaults. A field may be a bool, int, float,
str, Literal, or a tuple of str or of another NamedTuple (an array of tables).
"""

import os
from typing import Any, Literal, TypeVar, get_args, get_origin

from hud.base import paths, trust
from hud.base.errors import ConfigError

SECTIONS = ("alerts", "checkpoints", "checks", "guard", "history", "pane", "prices", "ui")
USER_ONLY = ("alerts", "history", "prices", "ui")
MAX_BYTES = 1 << 20

Schema = TypeVar("Schema", bound=tuple[Any, ...])

_NUMBER_LIMIT = 2**63  # TOML's integers have 64 bits
_EXPECTED = {
    bool: "true or false",
    int: "a whole number, 0 or more",
    float: "a number, 0 or more",
    str: "text",
}


def load(section: str, schema: type[Schema], project: str | None = None) -> Schema:
    """The section's values: defaults, then the user's file, then the project's if it is trusted."""
    values = user_values(section, schema)
    if project is not None:
        overrides, trusted = project_values(section, schema, project)
        if trusted:
            values |= overrides
    return schema(**values)


def user_values(section: str, schema: type[Schema]) -> dict[str, Any]:
    """Only the keys that the user's file sets."""
    path = paths.config_file()
    return _section(path, _read(path), section, schema)


def project_values(section: str, schema: type[Schema], project: str) -> tuple[dict[str, Any], bool]:
    """Only the keys that the project's file sets, and whether the user trusts its present content."""
    path = os.path.join(project, paths.PROJECT_CONFIG)
    content = _read(path)
    values = _section(path, content, section, schema)
    if values and section in USER_ONLY:
        raise ConfigError(f"{path}: [{section}] has no effect in a project; move it to {paths.config_file()}")
    return values, bool(content) and trust.is_trusted(path, content)


def _read(path: str) -> bytes:
    if not os.path.isfile(path):  # also keeps us from waiting on a FIFO of that name
        return b""
    try:
        with open(path, "rb") as file:
            content = file.read(MAX_BYTES + 1)
    except OSError as error:
        raise ConfigError(f"{path}: {error.strerror}; make it readable or remove it") from None
    if len(content) > MAX_BYTES:
        raise ConfigError(f"{path}: larger than the 1 MB that a settings file may be")
    return content


def _section(path: str, content: bytes, section: str, schema: type[Schema]) -> dict[str, Any]:
    if not content:
        return {}
    document = _parse(path, content)
    try:
        return _table(section, _sections(document).get(section, {}), schema)
    except ValueError as error:
        raise ConfigError(f"{path}: {error}") from None


def _parse(path: str, content: bytes) -> dict[str, Any]:
    import tomllib  # costs a hook a tenth of its time, so only when there is a file

    try:
        return tomllib.loads(content.decode("utf-8-sig") + "\n")  # or a last line's error has no number
    except UnicodeDecodeError:
        raise ConfigError(f"{path}: not UTF-8 text; save it as UTF-8") from None
    except (tomllib.TOMLDecodeError, RecursionError) as error:
        raise ConfigError(f"{path}: not valid TOML: {error}") from None


def _sections(document: dict[str, Any]) -> dict[str, Any]:
    sections = {name.lower(): table for name, table in document.items()}
    if len(sections) < len(document):
        raise ValueError("a section is set twice, in different letter case; merge the two")
    for name in sections:
        if name not in SECTIONS:
            raise ValueError(f"unknown section {name!r}; valid sections: {', '.join(SECTIONS)}")
    return sections


def _table(name: str, table: object, schema: Any) -> dict[str, Any]:
    if not isinstance(table, dict):
        raise ValueError(f"{name} must be a table, written [{name}]")
    values = {}
    for written, value in table.items():
        key = written.lower().replace("-", "_")
        if key not in schema._fields:
            raise ValueError(f"unknown key {written!r} in [{name}]; valid keys: {', '.join(schema._fields)}")
        if key in values:
            raise ValueError(f"{name}.{key} is set twice; keep one")
        values[key] = _value(f"{name}.{key}", value, schema.__annotations__[key])
    for key in schema._fields:
        if key not in values and key not in schema._field_defaults:
            raise ValueError(f"{name} lacks the key {key!r}")
    return values


def _value(key: str, value: object, kind: Any) -> object:
    if get_origin(kind) is Literal:
        return _choice(key, value, get_args(kind))
    if get_origin(kind) is tuple:
        if not isinstance(value, list):
            raise ValueError(f"{key} is {value!r}; it must be a list, written [...]")
        item_kind, _ = get_args(kind)
        return tuple(_value(key, item, item_kind) for item in value)
    if hasattr(kind, "_fields"):
        return kind(**_table(key, value, kind))
    if not _fits(value, kind):
        raise ValueError(f"{key} is {value!r}; it must be {_EXPECTED[kind]}")
    return value


def _choice(key: str, value: object, choices: tuple[str, ...]) -> str:
    if isinstance(value, str) and value.lower() in choices:
        return value.lower()
    raise ValueError(f"{key} is {value!r}; valid values: {', '.join(choices)}")


def _fits(value: object, kind: type) -> bool:
    if isinstance(value, int | float) and not 0 <= value < _NUMBER_LIMIT:
        return False
    return type(value) is kind or (kind is float and type(value) is int)  # to isinstance, True is an int
