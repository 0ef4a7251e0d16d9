"""The YAML block at the top of a skill's or an agent's Markdown file, where that declares hooks."""

import os
import re
from contextlib import suppress

from hud.hookconfig.documents import Document, Flaw

MAX_BYTES = 1 << 16  # of the block: a project may have hundreds of these files, read at every prompt

_BLOCK = re.compile(r"---[ \t]*\n(.*?)^---", re.DOTALL | re.MULTILINE)
_HOOKS_KEY = re.compile(r"""^["']?hooks["']?[ \t]*:""", re.MULTILINE)
_PLAIN_TEXT = re.compile(r"^(description|argument-hint|when_to_use):[ \t]+[^\s|>].*$", re.MULTILINE)
_FIRST_LINE = 2  # of the block, in its file


def read(path: str) -> Document:
    """Empty unless the block has a `hooks` key."""
    block = _BLOCK.match(_head(path))
    if block is None or not _HOOKS_KEY.search(block[1]):
        return Document(path, {})
    import yaml  # few projects get this far

    # Clients forgive the colons and brackets that people write in these, and YAML does not.
    text = _PLAIN_TEXT.sub(r"\1: text", block[1])
    try:
        if any(isinstance(token, yaml.AliasToken) for token in yaml.scan(text)):  # they multiply without end
            return _flawed(path, "has a YAML alias, which hud does not follow", "write the value out")
        content = yaml.safe_load(text)
    except yaml.MarkedYAMLError as error:
        line = error.problem_mark.line + _FIRST_LINE if error.problem_mark else None
        return _flawed(path, f"has frontmatter that is not valid YAML: {error.problem}", "repair it", line)
    except (yaml.YAMLError, RecursionError, ValueError):
        return _flawed(path, "has frontmatter that is not valid YAML", "repair it")
    return Document(path, content if isinstance(content, dict) else {})


def _flawed(path: str, cause: str, fix: str, line: int | None = None) -> Document:
    return Document(path, {}, Flaw(cause, fix, line))


def _head(path: str) -> str:
    if os.path.isfile(path):
        with suppress(OSError), open(path, encoding="utf-8-sig", errors="replace") as file:
            return file.read(MAX_BYTES)
    return ""
