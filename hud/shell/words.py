"""A word of the syntax tree to the arguments that it becomes. Globs stay as they are."""

import os
import re
from collections.abc import Callable, Iterable
from typing import TYPE_CHECKING

from tree_sitter import Node

from hud.base.errors import TooBig
from hud.shell import globs, marks
from hud.shell.parser import Script

if TYPE_CHECKING:
    from hud.shell.walk import Walker

MAX_VALUE = 1_000_000

_EXPANSIONS = ("simple_expansion", "expansion", "command_substitution", "arithmetic_expansion")
_NAME_NODES = ("variable_name", "special_variable_name", "subscript")
# The forms of `${…}` that are followed: plain, with a default, with `?`, and `%/*` for a path's folder.
_PARAMETER = r"\$\{(?P<name>\w+|[@*])(?:\[[@*]\])?(?P<operator>:?[-=?]|%/\*?\}|\})"
_TILDE_VARIABLES = {"~": "HOME", "~+": "PWD", "~-": "OLDPWD"}
_ESCAPE = r"\\(x[0-9a-fA-F]{1,2}|[0-7]{1,3}|.)"
_CONTROL_LETTERS = {"n": "\n", "t": "\t", "r": "\r"}
_HEREDOC_EXPANSION = r"\\(?P<escaped>[$`\\])|\$\{?(?P<name>\w+)\}?|`[^`]*`|\$\("


class Words:
    """Expands the words of one script, asking the walker for all that depends on the shell's state."""

    def __init__(self, script: Script, walker: "Walker") -> None:
        self.script = script
        self._walker = walker

    def arguments(self, nodes: Iterable[Node]) -> list[str]:
        arguments: list[str] = []
        for node in nodes:
            value = self.value(node, split=True)
            words = globs.expand_braces(value) if self._has_braces(node) else [value]
            for word in words:
                if marks.BREAK in word:
                    arguments += filter(None, word.split(marks.BREAK))
                else:
                    arguments.append(word)
        return arguments

    def value(self, node: Node, split: bool = False, starts_word: bool = True) -> str:
        """`split`: the word stands where the shell splits an unquoted expansion at its blanks."""
        text = self.script.text(node)
        match node.type:
            case "concatenation":
                parts = enumerate(node.children)
                return _join(self.value(part, split, starts_word=index == 0) for index, part in parts)
            case "raw_string":
                return text[1:-1]
            case "ansi_c_string":
                return unescape(text[2:-1])
            case "string":
                return self._double_quoted(node)
            case "array":
                return marks.BREAK.join(self.arguments(node.named_children))
            case "process_substitution":
                return marks.HERESTRING + self._walker.substitute(node)
            case "brace_expression":
                return marks.UNKNOWN
            case kind if kind in _EXPANSIONS:
                return self._expansion(node, text.strip(), split)
        if node.named_child_count:
            return _join(self.value(part) for part in node.named_children)
        return self._unquoted(text, starts_word)

    def _has_braces(self, node: Node) -> bool:
        return node.type == "concatenation" and any(self.script.text(part) == "{" for part in node.children)

    def _unquoted(self, source: str, starts_word: bool) -> str:
        text = self._walker.glob(source)
        if "\\" in text:
            text = re.sub(r"(?s)\\(.)", r"\1", text)
        if starts_word and source.startswith("~") and text.startswith("~"):
            prefix, slash, rest = text.partition("/")
            return self._tilde_folder(prefix) + slash + rest
        return text

    def _tilde_folder(self, prefix: str) -> str:
        if prefix in _TILDE_VARIABLES:
            folder = self._walker.variable(_TILDE_VARIABLES[prefix])
        else:
            folder = os.path.expanduser(prefix)
        if folder == prefix:
            return self._walker.unknown_home(prefix)
        return folder

    def _double_quoted(self, node: Node) -> str:
        pieces = []
        at = node.start_byte + 1
        for part in node.named_children:
            if part.type in _EXPANSIONS:
                text = self.script.text(part)
                blank = text[: len(text) - len(text.lstrip())]  # the grammar counts it to the expansion
                pieces += [self._quoted_text(at, part.start_byte), blank, self.value(part)]
                at = part.end_byte
        pieces.append(self._quoted_text(at, node.end_byte - 1))
        return _join(pieces)

    def _quoted_text(self, start: int, end: int) -> str:
        text = self.script.between(start, end)
        if "\\" in text:
            return re.sub(r'\\([$`"\\])|\\\n', r"\1", text)
        return text

    def _expansion(self, node: Node, source: str, split: bool) -> str:
        if node.type == "command_substitution":
            value = self._walker.substitute(node).rstrip("\n")
        elif node.type == "simple_expansion":
            value = self._walker.variable(source[1:])
        else:
            value = self._parameter(node, source)
        if split:
            return self._walker.split(value, source)
        return value

    def _parameter(self, node: Node, source: str) -> str:
        # First, since it may hold a substitution that has to be followed whatever the form is.
        operand = _join(self.value(part) for part in node.named_children if part.type not in _NAME_NODES)
        form = re.match(_PARAMETER, source)
        if not form:
            return marks.UNKNOWN
        value = self._walker.variable(form["name"])
        match form["operator"].lstrip(":"):
            case "-" | "=" if value in ("", marks.UNSET):
                return operand
            case "?":
                return value.replace(marks.UNSET, marks.UNKNOWN)
            case "%/*}":
                return os.path.dirname(value) or value
        return value


def unescape(text: str) -> str:
    """Backslash escapes, as `$'…'` and printf read them."""
    if "\\" not in text:
        return text
    return re.sub(_ESCAPE, _escaped_character, text)


def _escaped_character(escape: re.Match[str]) -> str:
    code = escape[1]
    if code.startswith("x") and code != "x":
        character = chr(int(code[1:], 16))
    elif code[0] in "01234567":
        character = chr(int(code, 8))
    else:
        return _CONTROL_LETTERS.get(code, code)
    return character.replace("\0", "\n")  # both part the items of a list


def expand_heredoc(body: str, variable: Callable[[str], str], substitute: Callable[[str], str]) -> str:
    """The body of a here-document whose delimiter is not quoted."""
    pattern = re.compile(_HEREDOC_EXPANSION)
    pieces = []
    at = 0
    while found := pattern.search(body, at):
        pieces.append(body[at : found.start()])
        at = found.end()
        if found["escaped"]:
            pieces.append(found["escaped"])
        elif found["name"]:
            pieces.append(variable(found["name"]))
        else:
            if found[0] == "$(":
                at = _past_closing_bracket(body, at)
            pieces.append(substitute(body[found.start() : at]))
    pieces.append(body[at:])
    return _join(pieces)


def _past_closing_bracket(text: str, start: int) -> int:
    depth = 1
    for token in re.compile(r"""\\.|'[^'\n]*'|[()]""").finditer(text, start):
        if token[0] == "(":
            depth += 1
        elif token[0] == ")":
            depth -= 1
        if depth == 0:
            return token.end()
    return len(text)


def _join(pieces: Iterable[str]) -> str:
    kept = []
    size = 0
    for piece in pieces:
        kept.append(piece)
        size += len(piece)
        if size > MAX_VALUE:
            raise TooBig(f"a word that expands to over {MAX_VALUE:,} characters")
    return "".join(kept)
