"""Plugins in Claude Code's format, which Codex reads too."""

import os
from collections.abc import Iterator

from hud.agents.documents import Dialect, Document, read_json, table

DEFAULT_FILE = os.path.join("hooks", "hooks.json")


def declared_hooks(root: str, manifest: Document, dialect: Dialect) -> Iterator[tuple[Document, object]]:
    """The `hooks` tables that a manifest holds or names, each with its file."""
    declared = manifest.content.get("hooks", [])
    for item in declared if isinstance(declared, list) else [declared]:
        if isinstance(item, str):
            yield hooks_file(os.path.join(root, item), dialect)
        else:
            yield manifest, table(item, "hooks") or item


def hooks_file(path: str, dialect: Dialect) -> tuple[Document, object]:
    document = read_json(os.path.normpath(path), dialect)
    return document, document.content.get("hooks", {})
