"""What the managers' modules share: what they answer, and how they read files and folders."""

import os
import re
import sys
from collections.abc import Callable, Iterable
from functools import cache
from typing import Any, NamedTuple

from hud.base.errors import HudError
from hud.checks.model import Environment
from hud.checks.place import Place, signature, table

_USER_FOLDERS = {  # the default of each XDG variable, and what macOS has instead
    "cache": ("~/.cache", "~/Library/Caches"),
    "config": ("~/.config", "~/Library/Application Support"),
    "data": ("~/.local/share", "~/Library/Application Support"),
}
_NAMES_FOR = {  # words in the name of an environment that is meant for a tool
    "pytest": ("test",),
    "mypy": ("typ", "mypy", "lint"),
    "pyright": ("typ", "pyright", "lint"),
    "ruff": ("lint", "ruff", "style"),
}


class Activation(NamedTuple):
    """What a manager does before it runs a program, besides putting the environment on PATH."""

    variables: dict[str, str]
    commands: tuple[str, ...] = ()  # for bash


class Manager(NamedTuple):
    """Each manager's module defines one, as MANAGER."""

    title: str
    sync: str  # the command that makes the environment, or brings it up to date
    # Given a folder, the project and a tool: where the folder's environments would be, the likeliest first.
    # None unless it manages that folder.
    find: Callable[[str, str, str], list[Environment] | None]
    activation: Callable[[Environment], Activation] | None = None


def has(folder: str, *names: str) -> bool:
    return any(os.path.isfile(os.path.join(folder, name)) for name in names)


def is_conda(prefix: str) -> bool:
    return os.path.isdir(os.path.join(prefix, "conda-meta"))


def text(folder: str, name: str) -> str:
    return Place(folder, folder).text(folder, name)


def lines(folder: str, name: str) -> list[str]:
    """Those that hold something, without the space around it."""
    return [line.strip() for line in text(folder, name).splitlines() if line.strip()]


def toml(folder: str, name: str) -> dict[str, Any]:
    return document(folder, name, _parse_toml)


def yaml(folder: str, name: str) -> dict[str, Any]:
    return document(folder, name, _parse_yaml)


def document(folder: str, name: str, parse: Callable[[str], object]) -> dict[str, Any]:
    """Empty if there is no such file. Raises HudError if it is malformed."""
    version = signature(os.path.join(folder, name))
    if version is None:
        return {}
    return _parsed(folder, name, parse, tuple(version))


@cache
def _parsed(folder: str, name: str, parse: Callable[[str], object], _version: object) -> dict[str, Any]:
    return Place(folder, folder).parsed(folder, name, parse)


def _parse_toml(content: str) -> object:
    import tomllib  # only a project with such a file pays for it

    return tomllib.loads(content)


def _parse_yaml(content: str) -> object:
    import yaml as library  # only a conda project pays for it

    try:
        return library.load(content, library.BaseLoader)  # every value stays text
    except library.YAMLError as error:
        raise ValueError(" ".join(str(error).split())) from None


def tool_table(folder: str, *keys: str) -> dict[str, Any]:
    """From `[tool]` in pyproject.toml."""
    return table(toml(folder, "pyproject.toml"), "tool", *keys)


def strings(value: object) -> list[str]:
    """The text in a list; nothing if it is no list."""
    if not isinstance(value, list):
        return []
    return [item for item in value if isinstance(item, str)]


def is_true(value: object) -> bool:
    return str(value).lower() in ("true", "1", "yes", "on")


def normalized(name: str) -> str:
    """A package's name, as indexes compare them."""
    return re.sub(r"[-_.]+", "-", name).lower()


def children(folder: str) -> list[str]:
    try:
        return [os.path.join(folder, name) for name in sorted(os.listdir(folder))]
    except OSError:
        return []


def resolved(path: str, folder: str) -> str:
    """A path from a setting, which may start with ~ or be relative to `folder`."""
    if "\0" in path:
        raise HudError(f"a setting in {folder} names the path {path!r}; correct it")
    return os.path.normpath(os.path.join(folder, os.path.expanduser(path)))


def user_folder(kind: str, application: str) -> str:
    """Where an application keeps its "cache", "config" or "data"."""
    usual, on_macos = _USER_FOLDERS[kind]
    base = os.environ.get(f"XDG_{kind.upper()}_HOME") or os.path.expanduser(usual)
    folder = os.path.join(base, application)
    if sys.platform == "darwin" and not os.path.isdir(folder):
        return os.path.join(os.path.expanduser(on_macos), application)
    return folder


def path_hash(path: str, algorithm: str = "sha256") -> str:
    """The eight characters by which the managers tell apart two projects of one name."""
    import base64  # both are slow to load, and most environments lie in their projects
    import hashlib

    digest = hashlib.new(algorithm, os.fsencode(path), usedforsecurity=False).digest()
    return base64.urlsafe_b64encode(digest).decode()[:8]


def last_installed_first(prefixes: Iterable[str]) -> list[str]:
    usable = [prefix for prefix in prefixes if os.path.isdir(os.path.join(prefix, "bin"))]
    return sorted(usable, key=lambda prefix: os.path.getmtime(os.path.join(prefix, "bin")), reverse=True)


def likeliest_first(environments: Iterable[Environment], tool: str, chosen: str) -> list[Environment]:
    """Of one project's: that which the user has `chosen`, those named for the tool, the default, the rest."""

    def order(environment: Environment) -> tuple[bool, ...]:
        name = environment.name
        is_meant_for_it = any(word in name for word in _NAMES_FOR[tool])
        return name != chosen, not is_meant_for_it, name != "default"

    return sorted(environments, key=order)
