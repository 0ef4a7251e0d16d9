"""Shell text to a syntax tree, around the faults of the tree-sitter-bash grammar."""

import re
from functools import cache
from importlib.machinery import PathFinder
from typing import Any

from tree_sitter import Language, Node, Parser

from hud.base.errors import TooBig
from hud.shell import marks

MAX_HEREDOCS = 100  # each costs another parse

_HEREDOC_START = (
    rb"<<(?P<dash>-?)[ \t]*"
    rb"""(?P<word>(?:'[^'\n]*'|"[^"\n]*"|\\.|[^\s;&|<>()'"`\\])+)"""
    rb"(?P<rest_of_line>(?:\\\n|[^\n])*)\n?"
)


class Heredoc:
    def __init__(self, body: str, expands: bool) -> None:
        self.body = body
        self.expands = expands  # its delimiter is not quoted


class Script:
    def __init__(self, root: Node, source: bytes, heredocs: list[Heredoc]) -> None:
        self.root = root
        self.source = source
        self.heredocs = heredocs

    def text(self, node: Node) -> str:
        return self.between(node.start_byte, node.end_byte)

    def between(self, start: int, end: int) -> str:
        return self.source[start:end].decode(errors="replace")


def parse(text: str) -> Script:
    """Here-documents and here-strings become `<` redirects from a mark, which the grammar gets right."""
    source = text.replace("\r\n", "\n").encode(errors="replace")
    if b"<<<" in source:
        source = re.sub(rb"(?<!<)<<<(?!<)[ \t]*", f"<{marks.HERESTRING}".encode(), source)
    script = _lift_heredocs(source)
    repaired = _repair(script)
    if repaired == script.source:
        return script
    return Script(_tree(repaired), repaired, script.heredocs)


def _repair(script: Script) -> bytes:
    """The same script, without the forms that the grammar misreads."""
    source = script.source
    if b"\\" in source:
        source = re.sub(rb"(?<=\w)\\\n(?=\w)", b"", source)  # it would split the word
        source = re.sub(rb"\n\\(?=\w)", b"\n", source)  # it would join `\rm` to the line before
    if b"`" in source:
        source = re.sub(rb"`(?=\s+`)", b"`''", source)  # it would join two substitutions
    if script.root.has_error:
        source = re.sub(rb"(?<=[^\s\\$])\$(?=[\s|;&<>)/]|$)", rb"\\$", source)  # a `$` that ends a word
        source = source.replace(b"<>", b">>")  # it doesn't know this redirect
    return source


def _lift_heredocs(source: bytes) -> Script:
    heredocs: list[Heredoc] = []
    root = _tree(source)
    at = source.find(b"<<")
    while at >= 0:
        start = _is_heredoc_operator(root, at) and re.compile(_HEREDOC_START).match(source, at)
        if start:
            if len(heredocs) == MAX_HEREDOCS:
                raise TooBig(f"over {MAX_HEREDOCS} here-documents")
            heredoc, after = _read_heredoc(source, start)
            redirect = f"<{marks.HEREDOC}{len(heredocs)} ".encode()
            heredocs.append(heredoc)
            source = source[:at] + redirect + start["rest_of_line"] + after
            root = _tree(source)
        at = source.find(b"<<", at + 2)
    return Script(root, source, heredocs)


def _is_heredoc_operator(root: Node, at: int) -> bool:
    """A `<<` may also be quoted text, or a shift in arithmetic."""
    token = root.descendant_for_byte_range(at, at + 2)
    if token is None or token.type not in ("<<", "<<-"):
        return False
    return token.parent is None or token.parent.type != "binary_expression"


def _read_heredoc(source: bytes, start: re.Match[bytes]) -> tuple[Heredoc, bytes]:
    """The here-document, and the source that follows its last line."""
    delimiter = start["word"].translate(None, b"'\"\\")
    indent = rb"\t*" if start["dash"] else b""
    last_line = re.compile(rb"(?m)^" + indent + re.escape(delimiter) + rb"(?:$|(?=\)))")
    end = last_line.search(source, start.end())
    if end:
        body = source[start.end() : end.start()]
        after = source[end.end() :]
    else:
        body = source[start.end() :]
        after = b""
    return Heredoc(body.decode(errors="replace"), expands=start["word"] == delimiter), after


def _tree(source: bytes) -> Node:
    return Parser(_language()).parse(source).root_node


@cache
def _language() -> Language:
    """Load the grammar's extension alone: its package imports importlib.resources, a third of our time."""
    package: Any = PathFinder.find_spec("tree_sitter_bash")
    spec: Any = PathFinder.find_spec("tree_sitter_bash._binding", package.submodule_search_locations)
    binding = spec.loader.create_module(spec)
    spec.loader.exec_module(binding)
    return Language(binding.language())
