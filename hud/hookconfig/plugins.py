"""Plugins in Claude Code's format, which Codex reads too."""

import os
from collections.abc import Iterator
from typing import NamedTuple

from hud.hookconfig.documents import Dialect, Document, as_list, read_json, table

DEFAULT_FILE = os.path.join("hooks", "hooks.json")


class PluginHooks(NamedTuple):
    document: Document
    table: object  # its `hooks` table, unchecked


def declared_hooks(root: str, manifest: Document, dialect: Dialect) -> Iterator[PluginHooks]:
    """The `hooks` tables that a manifest holds or names."""
    for item in as_list(manifest.content.get("hooks", [])):
        if isinstance(item, str):
            yield _read(os.path.join(root, item), dialect)
        else:
            yield PluginHooks(manifest, table(item, "hooks") or item)


def default_hooks(root: str, dialect: Dialect) -> PluginHooks:
    return _read(os.path.join(root, DEFAULT_FILE), dialect)


def _read(path: str, dialect: Dialect) -> PluginHooks:
    document = read_json(os.path.normpath(path), dialect)
    return PluginHooks(document, document.content.get("hooks", {}))
