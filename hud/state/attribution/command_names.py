"""A short name for a command line. It is only read as words: state can't afford the shell parser."""

import posixpath
import re
from collections.abc import Iterator
from functools import lru_cache
from itertools import pairwise, takewhile

_READ_CHARS = 20_000  # more than any real hook has
_NAME_CHARS = 48
_WORD_CHARS = 32

_TOKEN = re.compile(
    r"""(?P<comment>\#[^\n]*)
    |(?P<redirect>\d*(?:<<?<?|&?>>?)&?\s*(?:"[^"]*+"|'[^']*+'|[^\s"';|&<>()])*+)
    |(?P<word>(?:"(?:\\.|[^"\\])*+"|'[^']*+'|\\.|\$\([^()]*+\)|[^\s"'\\;|&<>()])++)
    |(?P<end>[;|&()\n])""",
    re.VERBOSE | re.DOTALL,
)
_QUOTED = re.compile(r""""((?:\\.|[^"\\])*+)"|'([^']*+)'|\\(.)""", re.DOTALL)
_SCRIPT = re.compile(r"[\w.@+ -]+\.(?:sh|bash|zsh|py|[cm]?[jt]s|rb|pl|php|ps1)")
_MENTIONED_SCRIPT = re.compile(r"(?<![\w.@+-])[\w.@+-]+\.(?:sh|bash|zsh|py|[cm]?[jt]s|rb|pl)\b")
_PLAIN = re.compile(r"[\w@][\w.@+:/=,-]*")
_ASSIGNMENT_OR_DURATION = re.compile(r"\w+=.*|[\d.]+[smh]?", re.DOTALL)
_NOT_A_COMMAND = re.compile(r"(?:prompt|agent|http|mcp_tool): ")

_SHELLS = ("sh", "bash", "dash", "zsh")
_INTERPRETER = re.compile(
    r"(?:ba|da|z)?sh|python[\d.]*|py|node|ruby|perl|php|tsx|ts-node|pwsh|powershell|bun|deno|uv|source|\."
)
_PREFIXES = (
    *("if", "then", "else", "elif", "do", "while", "until", "{", "!", "env", "exec", "nohup", "nice"),
    *("time", "timeout", "xargs", "npx", "bunx", "uvx"),
)
# These carry a hook's input and output, and say little of its job.
_PLUMBING = (
    *("cd", "jq", "cat", "read", "echo", "printf", "test", "[", "[[", "true", "false", ":", "exit", "set"),
    *("export", "command", "which", "type", "grep", "sed", "tr", "head", "tail", "fi", "done", "}", "for"),
    *("case", "esac", "ls", "mkdir", "source", "."),
)
_TAKES_SETTINGS = re.compile(r"-[cr]|--(?:config|require|import|loader|env-file|with)")

Words = list[str]


@lru_cache(maxsize=1024)
def short_name(command: str) -> str:
    """Its opening comment, or the script that it runs, or else its main program and what that is told."""
    command = command.strip()[:_READ_CHARS]
    if _NOT_A_COMMAND.match(command):
        return _cut(command, _NAME_CHARS)
    if comment := re.match(r"#(?!!)[# ]*(\S.*)\n", command):
        return _cut(comment[1], _NAME_CHARS)
    calls = sorted(_calls(command), key=_says_little)
    for words in calls:
        if script := _script(words):
            return script
    if any(map(_hides_its_script, calls)) and (mentioned := _MENTIONED_SCRIPT.findall(command)):
        return str(mentioned[-1])  # earlier ones are mostly launchers
    if not calls:
        return _cut(command, _NAME_CHARS)
    return _cut(_program_and_operands(calls[0]).strip() or command, _NAME_CHARS)


def telling_words(command: str) -> Words:
    """What may tell it from a command of the same short name, the most telling first."""
    words = [word for call in _calls(command[:_READ_CHARS]) for word in call]
    plain = [posixpath.basename(word) for word in words if _PLAIN.fullmatch(posixpath.basename(word))]
    options = [word for word in words if word.startswith("-") and _PLAIN.fullmatch(word.lstrip("-"))]
    pieces = re.findall(r"\w[\w.-]*", command[:_READ_CHARS])
    return [_cut(word, _WORD_CHARS) for word in dict.fromkeys([*plain, *options, *pieces])]


def is_script(name: str) -> bool:
    return bool(_MENTIONED_SCRIPT.fullmatch(name))


def _calls(command: str, is_nested: bool = False) -> Iterator[Words]:
    """Each simple command from its program on, and those of a `sh -c` in its place."""
    for words in map(_from_the_program, _simple_commands(command)):
        if not words:
            continue
        runs_text = posixpath.basename(words[0]) in _SHELLS and words[1:2] in (["-c"], ["-lc"], ["-ec"])
        if runs_text and len(words) > 2 and not is_nested:
            yield from _calls(words[2], is_nested=True)
        else:
            yield words


def _simple_commands(command: str) -> Iterator[Words]:
    words: Words = []
    for token in _TOKEN.finditer(command.replace("\\\n", " ")):
        if token["word"]:
            words.append(_QUOTED.sub(lambda quoted: quoted[quoted.lastindex or 0], token["word"]))
        elif token["end"]:
            yield words
            words = []
    yield words


def _from_the_program(words: Words) -> Words:
    for index, word in enumerate(words):
        is_prefix = posixpath.basename(word) in _PREFIXES or word.startswith("-")
        if not is_prefix and not _ASSIGNMENT_OR_DURATION.fullmatch(word):
            return words[index:]
    return []


def _says_little(words: Words) -> bool:
    return words[0] in _PLUMBING or not _PLAIN.fullmatch(posixpath.basename(words[0]))


def _hides_its_script(words: Words) -> bool:
    """In a variable, or in code that loads it."""
    if re.fullmatch(r"\$\{?\w+\}?", words[0]):
        return True
    is_interpreter = _INTERPRETER.fullmatch(posixpath.basename(words[0]))
    return bool(is_interpreter) and any(word in ("-e", "-c") or word.startswith("$") for word in words[1:2])


def _script(words: Words) -> str:
    """The file name of the script that a call runs. One that is only a program's input doesn't count."""
    program = posixpath.basename(words[0])
    if _SCRIPT.fullmatch(program):
        return program
    if not any(_INTERPRETER.fullmatch(posixpath.basename(word)) for word in words[:3]) or "-m" in words:
        return ""
    for before, word in pairwise(words):
        name = posixpath.basename(word)
        is_code = any(mark in word for mark in ";\n")
        if _SCRIPT.fullmatch(name) and not is_code and not _TAKES_SETTINGS.fullmatch(before):
            return name
    return ""


def _program_and_operands(words: Words) -> str:
    program = posixpath.basename(words[0])
    arguments = words[1:]
    if _INTERPRETER.fullmatch(program) and arguments:
        if arguments[0] == "-m" or "/" in arguments[0]:
            return _program_and_operands(_from_the_program(arguments) or [program])
        if arguments[0].startswith("-"):
            return f"{program} {arguments[0]}"
    if program in _PLUMBING:
        return " ".join([program, *arguments])
    return " ".join([program, *takewhile(_PLAIN.fullmatch, arguments)])


def _cut(text: str, width: int) -> str:
    text = " ".join(text.split())
    if len(text) <= width:
        return text
    return text[: width - 1].rstrip() + "…"
