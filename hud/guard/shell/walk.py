"""Walks a script in order, keeping its state, and hands each command to its program's check."""

import os
import re
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import NamedTuple

from tree_sitter import Node

from hud.guard import marks, places, programs
from hud.guard.inspection import Inspection
from hud.guard.programs.call import Call
from hud.guard.rules import TooBig
from hud.guard.shell import syntax
from hud.guard.shell.scope import Scope
from hud.guard.shell.words import MAX_VALUE, Words, expand_heredoc

MAX_DEPTH = 64

_BLOCKS = ("subshell", "command_substitution", "process_substitution")
_WORDS = ("word", "string", "raw_string", "concatenation", "expansion", "simple_expansion")
# The grammar takes these for commands after `time`, and in a script that it can't parse.
_KEYWORDS = frozenset("{ } ! do done then else elif fi if while until coproc".split())


class _Source(NamedTuple):
    script: syntax.Script
    words: Words


class Shell:
    """Each step takes its standard input as text and returns what it prints, with marks for the unknown."""

    def __init__(self, check: Inspection, cwd: str) -> None:
        self._check = check
        self._scope = Scope(cwd, check.places.home)
        self._functions: dict[str, tuple[_Source, Node]] = {}
        self._calling: list[str] = []
        self._depth = 0
        self._source: _Source

    def script(
        self, text: str, stdin: str = "", arguments: Sequence[str] | None = None, cwd: str = ""
    ) -> str:
        """Follow `text` in this shell, or with `arguments` ($0 first) in a new one."""
        script = syntax.parse(text)
        if script.root.has_error:
            self._check.run("a command that can't be parsed")
            if risk := programs.first_risk(self._check, script.text(script.root), self._scope.folders[0]):
                self._check.flag("unclear-command", f"its syntax is broken, and it mentions {risk}")
        source = _Source(script, Words(script, self._variable, self._substitute))
        with self._nested(source, own_scope=arguments is not None):
            if arguments is not None:
                self._scope.set_arguments(arguments)
                self._scope.folders = (cwd,)
            return self._walk(script.root, stdin)

    def run(self, words: Sequence[str], stdin: str, cwd: str) -> str:
        """Check one program with its final arguments."""
        if not words:
            return ""
        with self._nested():
            return programs.inspect(Call(words[0], list(words[1:]), stdin, cwd, self._check, self))

    def at_exit(self, text: str) -> None:
        """Follow `text` when this shell ends, with the variables and the folder that it has by then."""
        self._scope.exit_traps.append(text.replace(marks.BREAK, " "))

    @contextmanager
    def _nested(self, source: _Source | None = None, own_scope: bool = False) -> Iterator[None]:
        if self._depth >= MAX_DEPTH:
            raise TooBig(f"nesting over {MAX_DEPTH} deep")
        outer = getattr(self, "_source", source), self._scope
        self._depth += 1
        self._source = source or self._source
        self._scope = self._scope.copy() if own_scope else self._scope
        yield
        if own_scope or self._depth == 1:
            for text in tuple(self._scope.exit_traps):  # one that a trap sets never runs
                self.script(text)
        self._depth -= 1
        self._source, self._scope = outer[0] or self._source, outer[1]

    def _variable(self, name: str) -> str:
        return self._scope.variable(name)  # of whichever scope is current by then

    def _substitute(self, node: Node) -> str:
        return self._walk(node, "")

    def _walk(self, node: Node, stdin: str, redirects: Sequence[Node] = (), chained: bool = False) -> str:
        """`chained`: what follows depends on this step's success."""
        while node.type == "redirected_statement" and (body := node.child_by_field_name("body")):
            node, redirects = body, [*node.children_by_field_name("redirect"), *redirects]
        if node.type in ("list", "pipeline"):
            return self._chain(node, stdin, redirects)
        if node.type == "command":
            redirects = [*node.children_by_field_name("redirect"), *redirects]
        elif node.type == "file_redirect":  # `$(< file)` or `> file`
            return self._redirect([node], stdin)[0]
        stdin, files, more_arguments = self._redirect(redirects, stdin)
        if node.type == "command":
            output = self._command(node, stdin, more_arguments, chained)
        else:
            with self._nested(own_scope=node.type in _BLOCKS):
                output = self._compound(node, stdin)
        if len(output) > MAX_VALUE:
            raise TooBig(f"text that expands to over {MAX_VALUE:,} characters")
        for file, appends in files.items():
            if not file.startswith("/dev/"):
                self._check.content(output)
                self._check.save(file, self._scope.folders[0], output, appends)
        return "" if files else output

    def _chain(self, node: Node, stdin: str, redirects: Sequence[Node]) -> str:
        """The grammar hangs the last command's redirects on the whole chain, and nests a list leftwards."""
        kind, steps = node.type, list[Node]()
        while node.type == kind:
            node, *rest = (child for child in node.children if child.type != "comment")
            steps += reversed(rest)
        steps.append(node)
        output, operator = "", ""
        for step in reversed(steps):
            if not step.is_named:
                operator = step.type
                continue
            piped = operator in ("|", "|&")
            last = step is steps[0]
            printed = self._walk(step, output if piped else stdin, redirects if last else (), chained=True)
            output = printed if piped else (output or printed) if operator == "||" else output + printed
        return output

    def _redirect(self, redirects: Sequence[Node], stdin: str) -> tuple[str, dict[str, bool], list[str]]:
        """The standard input, the output files (True to append), and words that are really arguments."""
        files, arguments = {}, []
        for node in redirects:
            operator = next((child.type for child in node.children if not child.is_named), "")
            target, *rest = self._source.words.arguments(node.children_by_field_name("destination")) or [""]
            arguments += rest
            if not target or (operator.endswith("&") and (target.isdigit() or target == "-")):
                continue
            if operator.startswith("<"):
                stdin = self._input(target)
                continue
            if not target.startswith(marks.HERESTRING):
                for cwd in self._scope.folders:
                    self._check.write(target, cwd, append=">>" in operator)
            if not self._source.script.text(node).startswith("2"):
                files[target] = ">>" in operator
        return stdin, files, arguments

    def _input(self, target: str) -> str:
        if target.startswith(marks.HERESTRING):
            return target[1:]
        number, heredocs = target[1:], self._source.script.heredocs
        if target.startswith(marks.HEREDOC) and number.isdecimal() and int(number) < len(heredocs):
            body, expands = heredocs[int(number)]
            return expand_heredoc(body, self._variable, self._printed_by) if expands else body
        for cwd in self._scope.folders:
            self._check.read(target, cwd)
        return self._check.saved(target, self._scope.folders[0]) or marks.UNKNOWN

    def _printed_by(self, substitution: str) -> str:
        if substitution.startswith("$(("):
            return marks.UNKNOWN
        text = substitution[1:-1].removeprefix("(" * substitution.startswith("$"))
        with self._nested(own_scope=True):
            return self.script(text).rstrip("\n")

    def _compound(self, node: Node, stdin: str) -> str:
        script, words = self._source
        if node.type == "variable_assignment":
            name, value = node.child_by_field_name("name"), node.child_by_field_name("value")
            adds = any(child.type == "+=" for child in node.children)
            self._scope.assign(script.text(name or node), words.value(value) if value else "", adds)
        elif node.type == "function_definition":
            self._functions[script.text(node.named_children[0])] = self._source, node.named_children[-1]
        elif node.type == "for_statement" and (body := node.child_by_field_name("body")):
            name = node.child_by_field_name("variable")
            outputs = []
            for item in words.arguments(node.children_by_field_name("value")) or [marks.UNKNOWN]:
                self._scope.assign(script.text(name or node), item)
                outputs.append(self._walk(body, stdin))
            return "".join(outputs)
        elif node.type in _WORDS:
            self._scope.note_tested(words.value(node))
        elif node.type == "unset_command":
            for child in node.named_children:
                self._scope.assign(script.text(child), marks.UNSET)
        else:
            return "".join([self._walk(child, stdin) for child in node.named_children])
        return ""

    def _command(self, node: Node, stdin: str, more_arguments: list[str], chained: bool) -> str:
        name = node.child_by_field_name("name")
        nodes = [*(name.children if name else ()), *node.children_by_field_name("argument")]
        words = self._source.words.arguments(nodes) + more_arguments
        while words and words[0] in _KEYWORDS:
            del words[0]
        output = ""
        for child in node.named_children:
            if child.type in ("variable_assignment", "subshell", "ERROR"):
                output += self._walk(child, stdin)
        if words and words[0] in self._functions:
            return self._call_function(words, stdin, node)
        if not words or self._scope.builtin(words, stdin, chained):
            return output
        return "".join(dict.fromkeys(self.run(words, stdin, cwd) for cwd in self._scope.folders))

    def _call_function(self, words: list[str], stdin: str, node: Node) -> str:
        source, body = self._functions[words[0]]
        if words[0] in self._calling:
            if (
                re.search(r"(?<!&)&(?![&>])", source.script.text(body))
                and (node.parent or node).type == "pipeline"
            ):
                self._check.flag("system-halt", "a function that forks itself without end")
            return marks.UNKNOWN
        self._calling.append(words[0])
        with self._nested(source):
            outer = self._scope.set_arguments(words)
            output = self._walk(body, stdin)
            self._scope.set_arguments(outer)
        self._calling.pop()
        return output

    def was_tested(self, word: str, cwd: str) -> bool:
        """Whether the script has asked if this file exists."""
        return os.path.normpath(places.absolute(word, cwd)) in self._scope.tested
