"""Skills, commands and agents, whose frontmatter may declare hooks that run only while they are in use."""

import glob
import os
from collections.abc import Iterator
from typing import NamedTuple

from hud.hookconfig import frontmatter
from hud.hookconfig.documents import Document


class Definition(NamedTuple):
    document: Document
    skill: str = ""
    subagent: str = ""

    @property
    def hooks(self) -> object:
        """Its `hooks` table, unchecked."""
        table = self.document.content.get("hooks") or {}
        if not isinstance(table, dict):
            return table
        return {str(event): groups for event, groups in table.items()}  # YAML has keys of any type


def skills_in(folder: str) -> Iterator[Definition]:
    """`folder` is a settings folder or a plugin's."""
    for document in _with_hooks(folder, "skills/*/SKILL.md"):
        yield Definition(document, skill=_name(document, os.path.dirname(document.path)))
    for document in _with_hooks(folder, "commands/*.md", "commands/*/*.md"):
        yield Definition(document, skill=_name(document, document.path))


def agents_in(folder: str) -> Iterator[Definition]:
    for document in _with_hooks(folder, "agents/*.md", "agents/*/*.md"):
        yield Definition(document, subagent=_name(document, document.path))


def _with_hooks(folder: str, *patterns: str) -> Iterator[Document]:
    for pattern in patterns:
        for path in sorted(glob.glob(os.path.join(glob.escape(folder), pattern))):
            document = frontmatter.read(path)
            if document.content or document.flaw:
                yield document


def _name(document: Document, path: str) -> str:
    name = document.content.get("name")
    if name and isinstance(name, str):
        return name
    return os.path.basename(path).removesuffix(".md")
