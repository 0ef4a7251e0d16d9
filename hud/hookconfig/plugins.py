"""Plugins in Claude Code's format, which Codex reads too."""

import glob
import os
from collections.abc import Container, Iterator
from typing import NamedTuple

from hud.hookconfig.documents import Dialect, Document, as_list, read_json, table

DEFAULT_FILE = os.path.join("hooks", "hooks.json")
MANIFEST = os.path.join(".claude-plugin", "plugin.json")

_MARKETPLACE = os.path.join(".claude-plugin", "marketplace.json")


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


def offered_in(folder: str, dialect: Dialect) -> list[str]:
    """The plugins of the marketplace in `folder` that lie inside it."""
    market = read_json(os.path.join(folder, _MARKETPLACE), dialect).content
    base = os.path.join(folder, str(table(market, "metadata").get("pluginRoot", "")))
    roots = []
    for entry in as_list(market.get("plugins")):
        source = table(entry).get("source")
        if not isinstance(source, str) or "\0" in base + source:
            continue
        places = [os.path.realpath(os.path.join(start, source)) for start in (folder, base)]
        root = next(filter(os.path.isdir, places), "")
        if os.path.join(root, "").startswith(os.path.join(folder, "")):
            roots.append(root)
    return roots


def is_unmarked_plugin(folder: str, events: Container[str], dialect: Dialect) -> bool:
    """A manifest is optional, but with another client's the hooks file is that client's."""
    manifests = (".*-plugin/plugin.json", "*-extension.json")
    if any(glob.glob(pattern, root_dir=folder) for pattern in manifests):
        return False
    return any(event in events for event in table(default_hooks(folder, dialect).table))


def _read(path: str, dialect: Dialect) -> PluginHooks:
    document = read_json(os.path.normpath(path), dialect)
    return PluginHooks(document, document.content.get("hooks", {}))
