"""A word of the syntax tree to the arguments that it becomes. Globs stay as they are."""

import os
import re
from collections.abc import Callable, Iterable

from tree_sitter import Node

from hud.guard import marks, places
from hud.guard.rules import TooBig
from hud.guard.shell.syntax import Script

MAX_VALUE = 1_000_000

_EXPANSIONS = ("simple_expansion", "expansion", "command_substitution", "arithmetic_expansion")


class Words:
    def __init__(self, script: Script, variable: Callable[[str], str], output: Callable[[Node], str]) -> None:
        """`variable` gives a name's value; `output` follows a substitution and gives what it prints."""
        self._script, self._variable, self._output = script, variable, output

    def arguments(self, nodes: Iterable[Node]) -> list[str]:
        found: list[str] = []
        for node in nodes:
            value = self.value(node, split=True)
            braced = node.type == "concatenation" and any(self._script.text(c) == "{" for c in node.children)
            for word in places.expand_braces(value) if braced else [value]:
                found += filter(None, word.split(marks.BREAK)) if marks.BREAK in word else [word]
        return found

    def value(self, node: Node, split: bool = False, first: bool = True) -> str:
        kind, text = node.type, self._script.text(node)
        if kind == "concatenation":
            return _joined(self.value(part, split, not index) for index, part in enumerate(node.children))
        if kind == "raw_string":
            return text[1:-1]
        if kind == "ansi_c_string":
            return unescape(text[2:-1])
        if kind == "string":
            return self._string(node)
        if kind == "array":
            return marks.BREAK.join(self.arguments(node.named_children))
        if kind == "process_substitution":
            return marks.HERESTRING + self._output(node)
        if kind in _EXPANSIONS:
            value = self._expansion(node, text.strip())
            return marks.BREAK.join(value.split()) if split else value
        if kind == "brace_expression":
            return marks.UNKNOWN
        if node.named_child_count:
            return _joined(self.value(part) for part in node.named_children)
        return self._tilde(
            re.sub(r"(?s)\\(.)", r"\1", text) if "\\" in text else text, first and text[:1] == "~"
        )

    def _tilde(self, text: str, expands: bool) -> str:
        if not expands:
            return text
        user, slash, rest = text.partition("/")
        variable = {"~": "HOME", "~+": "PWD", "~-": "OLDPWD"}.get(user)
        folder = self._variable(variable) if variable else os.path.expanduser(user)
        return ("/home/" + user[1:] if folder == user else folder) + slash + rest

    def _string(self, node: Node) -> str:
        pieces, at = [], node.start_byte + 1
        for part in node.named_children:
            if part.type in _EXPANSIONS:
                text = self._script.text(part)
                blank = text[: len(text) - len(text.lstrip())]  # the grammar counts it to the expansion
                pieces += [_unquoted(self._script.between(at, part.start_byte)), blank, self.value(part)]
                at = part.end_byte
        return _joined([*pieces, _unquoted(self._script.between(at, node.end_byte - 1))])

    def _expansion(self, node: Node, text: str) -> str:
        if node.type == "command_substitution":
            return self._output(node).rstrip("\n")
        if node.type == "simple_expansion":
            return self._variable(text[1:])
        names = ("variable_name", "special_variable_name", "subscript")
        operand = _joined(self.value(part) for part in node.named_children if part.type not in names)
        found = re.match(r"\$\{(\w+|[@*])(?:\[[@*]\])?(:?[-=?]|%/\*?\}|\})", text)
        if not found:
            return marks.UNKNOWN
        value, operator = self._variable(found[1]), found[2].lstrip(":")
        if operator in "-=":
            return operand if value in ("", marks.UNSET) else value
        if operator == "?":
            return value.replace(marks.UNSET, marks.UNKNOWN)
        return os.path.dirname(value) or value if operator == "%/*}" else value


def unescape(text: str) -> str:
    """Backslash escapes, as `$'…'` and printf read them."""

    def character(found: re.Match[str]) -> str:
        code = found[1]
        if code[0] in "x01234567" and code != "x":
            return chr(int(code[1:], 16) if code[0] == "x" else int(code, 8)).replace("\0", "\n")
        return {"n": "\n", "t": "\t", "r": "\r"}.get(code, code)

    return re.sub(r"\\(x[0-9a-fA-F]{1,2}|[0-7]{1,3}|.)", character, text) if "\\" in text else text


def expand_heredoc(body: str, variable: Callable[[str], str], expand: Callable[[str], str]) -> str:
    """The body of a here-document whose delimiter is not quoted. `expand` evaluates one substitution."""
    pattern = re.compile(r"\\([$`\\])|\$\{?(\w+)\}?|`[^`]*`|\$\(")
    pieces, at = [], 0
    while found := pattern.search(body, at):
        end = _closing(body, found.end()) if found[0] == "$(" else found.end()
        value = found[1] or (variable(found[2]) if found[2] else expand(body[found.start() : end]))
        pieces += [body[at : found.start()], value]
        at = end
    return _joined([*pieces, body[at:]])


def _closing(text: str, start: int) -> int:
    depth = 1
    for found in re.compile(r"""\\.|'[^'\n]*'|[()]""").finditer(text, start):
        depth += (found[0] == "(") - (found[0] == ")")
        if not depth:
            return found.end()
    return len(text)


def _unquoted(text: str) -> str:
    return re.sub(r'\\([$`"\\])|\\\n', r"\1", text) if "\\" in text else text


def _joined(pieces: Iterable[str]) -> str:
    kept, size = [], 0
    for piece in pieces:
        kept.append(piece)
        if (size := size + len(piece)) > MAX_VALUE:
            raise TooBig(f"a word that expands to over {MAX_VALUE:,} characters")
    return "".join(kept)
