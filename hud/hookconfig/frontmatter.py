"""The YAML block at the top of a skill's or an agent's Markdown file, where that declares hooks."""

import os
import re
from contextlib import suppress

from hud.hookconfig.documents import Document, Flaw, placed

MAX_BYTES = 1 << 16  # of the block: a project may have hundreds of these files, read at every prompt

_BLOCK = re.compile(r"---[ \t]*\n(.*?)^---", re.DOTALL | re.MULTILINE)
_HOOKS = re.compile(r"""^["']?hooks["']?[ \t]*:.*\n(?:(?:[ \t#}\]].*)?\n)*""", re.MULTILINE)
_NAME = re.compile(r"""^name:[ \t]*["']?([^"'#\n]+)""", re.MULTILINE)
_FIRST_LINE = 2  # of the block, in its file


def read(path: str) -> Document:
    """Its `hooks` and `name`; empty if it has no hooks. In other keys, clients forgive what YAML does not."""
    found = _BLOCK.match(_head(path))
    block = found[1] if found else ""
    hooks = _HOOKS.search(block)
    if hooks is None:
        return Document(path, {})
    import yaml  # few projects get this far

    first_line = _FIRST_LINE + block.count("\n", 0, hooks.start())
    try:
        if any(isinstance(token, yaml.AliasToken) for token in yaml.scan(hooks[0])):  # they multiply
            return _flawed(path, "has a YAML alias, which hud does not follow", "write the value out")
        content = _load_with_lines(hooks[0], first_line)
    except yaml.MarkedYAMLError as error:
        line = first_line
        if error.problem_mark:
            line += error.problem_mark.line
        return _flawed(path, f"has hooks that are not valid YAML: {error.problem}", "repair them", line)
    except (yaml.YAMLError, RecursionError, ValueError):
        return _flawed(path, "has hooks that are not valid YAML", "repair them")
    if not isinstance(content, dict):
        return Document(path, {})
    if name := _NAME.search(block):
        content["name"] = name[1].strip()
    return Document(path, content)


def _load_with_lines(text: str, first_line: int) -> object:
    import yaml

    class Loader(yaml.SafeLoader):
        pass

    def construct(loader: Loader, node: yaml.MappingNode) -> object:
        return placed(loader.construct_mapping(node, deep=True), first_line + node.start_mark.line)

    Loader.add_constructor(Loader.DEFAULT_MAPPING_TAG, construct)
    return yaml.load(text, Loader)


def _flawed(path: str, cause: str, fix: str, line: int | None = None) -> Document:
    return Document(path, {}, Flaw(cause, fix, line))


def _head(path: str) -> str:
    if os.path.isfile(path):
        with suppress(OSError), open(path, encoding="utf-8-sig", errors="replace") as file:
            return file.read(MAX_BYTES)
    return ""
