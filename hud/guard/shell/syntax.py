"""Shell text to a syntax tree, around the faults of the tree-sitter-bash grammar."""

import re
from functools import cache
from importlib.machinery import PathFinder
from typing import Any, NamedTuple

from tree_sitter import Language, Node, Parser

from hud.guard import marks
from hud.guard.rules import TooBig

MAX_HEREDOCS = 100  # each costs another parse

_HEREDOC = rb"""<<(-?)[ \t]*((?:'[^'\n]*'|"[^"\n]*"|\\.|[^\s;&|<>()'"`\\])+)((?:\\\n|[^\n])*)\n?"""


class Heredoc(NamedTuple):
    body: str
    expands: bool


class Script(NamedTuple):
    root: Node
    source: bytes
    heredocs: list[Heredoc]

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
    source = script.source
    if b"\\" in source:
        source = re.sub(rb"(?<=\w)\\\n(?=\w)", b"", source)  # it would split the word
        source = re.sub(rb"\n\\(?=\w)", b"\n", source)  # it would join `\rm` to the line before
    if b"`" in source:
        source = re.sub(rb"`(?=\s+`)", b"`''", source)  # it would join two substitutions
    if script.root.has_error:
        source = re.sub(rb"(?<=[^\s\\$])\$(?=[\s|;&<>)/]|$)", rb"\\$", source).replace(b"<>", b">>")
    return script if source == script.source else script._replace(root=_tree(source), source=source)


def _lift_heredocs(source: bytes) -> Script:
    heredocs: list[Heredoc] = []
    root, at = _tree(source), -2
    while (at := source.find(b"<<", at + 2)) >= 0:
        token = root.descendant_for_byte_range(at, at + 2)
        if (
            not token
            or token.type not in ("<<", "<<-")
            or (token.parent or token).type == "binary_expression"
        ):
            continue
        if not (found := re.compile(_HEREDOC).match(source, at)):
            continue
        if len(heredocs) == MAX_HEREDOCS:
            raise TooBig(f"over {MAX_HEREDOCS} here-documents")
        indented, word, rest_of_line = found.groups()
        delimiter = word.translate(None, b"'\"\\")
        last_line = rb"(?m)^" + rb"\t*" * len(indented) + re.escape(delimiter) + rb"(?:$|(?=\)))"
        end = re.compile(last_line).search(source, found.end())
        body_end, resume = end.span() if end else (len(source), len(source))
        mark = f"<{marks.HEREDOC}{len(heredocs)} ".encode()
        heredocs.append(Heredoc(source[found.end() : body_end].decode(errors="replace"), word == delimiter))
        source = source[:at] + mark + rest_of_line + source[resume:]
        root = _tree(source)
    return Script(root, source, heredocs)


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
