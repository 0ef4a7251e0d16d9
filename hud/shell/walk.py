"""Walks a script in order, keeping its state. A subclass says what to make of each step."""

import re
from collections.abc import Iterator, Sequence
from contextlib import contextmanager

from tree_sitter import Node

from hud.base.errors import TooBig
from hud.shell import marks, parser
from hud.shell.scope import Scope
from hud.shell.words import MAX_VALUE, Words, expand_heredoc

MAX_DEPTH = 64

_SUBSHELLS = ("subshell", "command_substitution", "process_substitution")
_WORD_NODES = ("word", "string", "raw_string", "concatenation", "expansion", "simple_expansion")
# The grammar takes these for commands after `time`, and in a script that it can't parse.
_KEYWORDS = frozenset("{ } ! do done then else elif fi if while until coproc".split())
_IN_BACKGROUND = r"(?<!&)&(?![&>])"


class Streams:
    """Where one step reads and writes, once its redirects are applied."""

    def __init__(self, stdin: str) -> None:
        self.stdin = stdin
        self.output_files: dict[str, bool] = {}  # True to append
        self.stray_arguments: list[str] = []  # the grammar counts the `b` of `echo > a b` to the redirect


class _Function:
    def __init__(self, body: Node, words: Words) -> None:
        self.body = body
        self.words = words  # of the script that defined it


class Walker:
    """Each step takes its standard input as text and returns what it prints, with marks for the unknown.

    Every branch is taken. Raises TooBig past a limit.
    """

    def __init__(self, scope: Scope) -> None:
        self.scope = scope
        self.words = Words(parser.parse(""), self)
        self._functions: dict[str, _Function] = {}
        self._running_functions: list[str] = []
        self._depth = 0

    # What a subclass is told.

    def on_step(self, node: Node) -> None:
        """The walk has come to a statement, or to an operator such as `||`."""

    def on_syntax_error(self, source: str) -> None:
        """The walk goes on over what the parser could make out."""

    def on_write(self, word: str, append: bool) -> None:
        """A redirect opens a file for writing."""

    def on_output(self, word: str, text: str, append: bool) -> None:
        """A step's standard output goes into a file."""

    def on_fork_bomb(self) -> None:
        """A function pipes into itself in the background."""

    # What a subclass may answer in its own way.

    def run(self, words: Sequence[str], stdin: str, cwd: str) -> str:
        """What a program prints, given its final arguments."""
        return marks.UNKNOWN

    def read_file(self, word: str) -> str:
        """What a redirect reads from a file."""
        return marks.UNKNOWN

    def variable(self, name: str) -> str:
        return self.scope.variable(name)

    def unknown_home(self, prefix: str) -> str:
        """What becomes of `~name` if this machine has no such user."""
        return prefix

    def substitute(self, node: Node) -> str:
        """What a `$(…)` or a `<(…)` prints."""
        return self._walk(node, "")

    def split(self, value: str, source: str) -> str:
        """What becomes of the value of the unquoted expansion `source`."""
        return marks.BREAK.join(value.split())

    def glob(self, source: str) -> str:
        """What becomes of unquoted text, which may hold wildcards."""
        return source

    def input(self, target: str) -> str:
        """What a `<` redirect reads: a here-string, a here-document or a file."""
        if target.startswith(marks.HERESTRING):
            return target[1:]
        heredoc = self._heredoc(target)
        if heredoc is None:
            return self.read_file(target)
        if heredoc.expands:
            return expand_heredoc(heredoc.body, self.variable, self._substitute_text)
        return heredoc.body

    def command(self, node: Node, streams: Streams, chained: bool) -> str:
        """Follow a simple command: a function, a builtin or a program."""
        words = self.words.arguments(word_nodes(node)) + streams.stray_arguments
        while words and words[0] in _KEYWORDS:
            del words[0]
        output = ""
        for child in node.named_children:
            if child.type in ("variable_assignment", "subshell", "ERROR"):
                output += self._walk(child, streams.stdin)
        if not words:
            return output
        if words[0] in self._functions:
            return self._call_function(words, streams.stdin, node)
        if self.scope.apply_builtin(words, streams.stdin, chained):
            return output
        outputs = [self.run(words, streams.stdin, cwd) for cwd in self.scope.folders]
        return "".join(dict.fromkeys(outputs))

    # The walk.

    def follow(self, text: str, stdin: str = "") -> str:
        """Follow `text` in this shell."""
        words = self._parse(text)
        with self.nested(words):
            return self._walk(words.script.root, stdin)

    def follow_in_new_shell(self, text: str, stdin: str, arguments: Sequence[str], cwd: str) -> str:
        """`arguments` start with $0."""
        words = self._parse(text)
        with self.nested(words, subshell=True):
            self.scope.arguments = arguments
            self.scope.folders = (cwd,)
            return self._walk(words.script.root, stdin)

    def follow_at_exit(self, text: str) -> None:
        """Follow `text` when this shell ends, with the variables and the folder that it has by then."""
        self.scope.exit_traps.append(text.replace(marks.BREAK, " "))

    @contextmanager
    def nested(self, words: Words | None = None, subshell: bool = False) -> Iterator[None]:
        """One level deeper, perhaps in another script. An exception ends the walk, so needs no undoing."""
        if self._depth >= MAX_DEPTH:
            raise TooBig(f"nesting over {MAX_DEPTH} deep")
        outer_words = self.words
        outer_scope = self.scope
        self._depth += 1
        self.words = words or outer_words
        if subshell:
            self.scope = outer_scope.subshell()
        yield
        if subshell or self._depth == 1:
            for text in tuple(self.scope.exit_traps):  # one that a trap sets never runs
                self.follow(text)
        self._depth -= 1
        self.words = outer_words
        self.scope = outer_scope

    def _parse(self, text: str) -> Words:
        script = parser.parse(text)
        if script.root.has_error:
            self.on_syntax_error(script.text(script.root))
        return Words(script, self)

    def _walk(self, node: Node, stdin: str, redirects: Sequence[Node] = (), chained: bool = False) -> str:
        """`chained`: what follows depends on this step's success."""
        while node.type == "redirected_statement" and (body := node.child_by_field_name("body")):
            redirects = [*node.children_by_field_name("redirect"), *redirects]
            node = body
        self.on_step(node)
        if node.type in ("list", "pipeline"):
            return self._chain(node, stdin, redirects)
        if node.type == "file_redirect":  # `$(< file)` or `> file`
            streams = self._redirect([node], stdin)
            self._deliver("", streams)
            return streams.stdin
        if node.type == "command":
            streams = self._redirect([*node.children_by_field_name("redirect"), *redirects], stdin)
            output = self.command(node, streams, chained)
        else:
            streams = self._redirect(redirects, stdin)
            with self.nested(subshell=node.type in _SUBSHELLS):
                output = self._compound(node, streams.stdin)
        return self._deliver(output, streams)

    def _deliver(self, output: str, streams: Streams) -> str:
        """Send a step's output to its files, or else on."""
        if len(output) > MAX_VALUE:
            raise TooBig(f"text that expands to over {MAX_VALUE:,} characters")
        if not streams.output_files:
            return output
        for file, append in streams.output_files.items():
            if not file.startswith("/dev/"):
                self.on_output(file, output, append)
        return ""

    def _chain(self, node: Node, stdin: str, redirects: Sequence[Node]) -> str:
        """The grammar hangs the last command's redirects on the whole chain."""
        steps = _flatten(node)
        output = ""
        operator = ""
        for step in steps:
            if not step.is_named:
                self.on_step(step)
                operator = step.type
                continue
            own_redirects = redirects if step is steps[-1] else ()
            if operator in ("|", "|&"):
                output = self._walk(step, output, own_redirects, chained=True)
                continue
            printed = self._walk(step, stdin, own_redirects, chained=True)
            if operator == "||":
                output = output or printed
            else:
                output += printed
        if node.type == "list":
            self.scope.end_list(handles_failure=operator == "||")
        return output

    def _redirect(self, redirects: Sequence[Node], stdin: str) -> Streams:
        streams = Streams(stdin)
        for node in redirects:
            operator = next((child.type for child in node.children if not child.is_named), "")
            target, *stray = self.words.arguments(node.children_by_field_name("destination")) or [""]
            streams.stray_arguments += stray
            if not target or _is_descriptor(operator, target):
                continue
            if operator.startswith("<"):
                streams.stdin = self.input(target)
                continue
            append = ">>" in operator
            if not target.startswith(marks.HERESTRING):
                self.on_write(target, append)
            is_stderr = self.words.script.text(node).startswith("2")
            if not is_stderr:
                streams.output_files[target] = append
        return streams

    def _heredoc(self, target: str) -> parser.Heredoc | None:
        number = target[1:]
        heredocs = self.words.script.heredocs
        if target.startswith(marks.HEREDOC) and number.isdecimal() and int(number) < len(heredocs):
            return heredocs[int(number)]
        return None

    def _substitute_text(self, source: str) -> str:
        """A substitution in a here-document, which the parser has not seen."""
        if source.startswith("$(("):
            return marks.UNKNOWN
        text = source[2:-1] if source.startswith("$(") else source[1:-1]
        with self.nested(subshell=True):
            return self.follow(text).rstrip("\n")

    def _compound(self, node: Node, stdin: str) -> str:
        text = self.words.script.text
        if node.type == "variable_assignment":
            self._assign(node)
        elif node.type == "function_definition":
            name = text(node.named_children[0])
            self._functions[name] = _Function(node.named_children[-1], self.words)
        elif node.type == "for_statement" and (body := node.child_by_field_name("body")):
            return self._for_loop(node, body, stdin)
        elif node.type in _WORD_NODES:  # an operand of `[ … ]`
            self.scope.note_tested(self.words.value(node))
        elif node.type == "unset_command":
            for child in node.named_children:
                self.scope.assign(text(child), marks.UNSET)
        else:
            return "".join([self._walk(child, stdin) for child in node.named_children])
        return ""

    def _assign(self, node: Node) -> None:
        name = self.words.script.text(node.child_by_field_name("name") or node)
        value_node = node.child_by_field_name("value")
        value = self.words.value(value_node) if value_node else ""
        if any(child.type == "+=" for child in node.children):
            self.scope.append(name, value)
        else:
            self.scope.assign(name, value)

    def _for_loop(self, node: Node, body: Node, stdin: str) -> str:
        name = self.words.script.text(node.child_by_field_name("variable") or node)
        items = self.words.arguments(node.children_by_field_name("value"))
        outputs = []
        for item in items or [marks.UNKNOWN]:
            self.scope.assign(name, item)
            outputs.append(self._walk(body, stdin))
        return "".join(outputs)

    def _call_function(self, words: list[str], stdin: str, call: Node) -> str:
        name = words[0]
        function = self._functions[name]
        if name in self._running_functions:
            if _forks(function, call):
                self.on_fork_bomb()
            return marks.UNKNOWN
        self._running_functions.append(name)
        with self.nested(function.words):
            outer_arguments = self.scope.arguments
            self.scope.arguments = words
            output = self._walk(function.body, stdin)
            self.scope.arguments = outer_arguments
        self._running_functions.pop()
        return output


def word_nodes(command: Node) -> list[Node]:
    """A simple command's name and arguments."""
    name = command.child_by_field_name("name")
    arguments = command.children_by_field_name("argument")
    if name is None:
        return arguments
    return [*name.children, *arguments]


def _flatten(chain: Node) -> list[Node]:
    """The commands and operators of a list or a pipeline, which the grammar nests leftwards."""
    backwards: list[Node] = []
    node = chain
    while node.type == chain.type:
        node, *rest = (child for child in node.children if child.type != "comment")
        backwards += reversed(rest)
    backwards.append(node)
    return backwards[::-1]


def _is_descriptor(operator: str, target: str) -> bool:
    """As in `2>&1` and `>&-`."""
    return operator.endswith("&") and (target.isdigit() or target == "-")


def _forks(function: _Function, call: Node) -> bool:
    in_pipeline = call.parent is not None and call.parent.type == "pipeline"
    return in_pipeline and bool(re.search(_IN_BACKGROUND, function.words.script.text(function.body)))
