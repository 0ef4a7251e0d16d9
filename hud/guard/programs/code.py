"""Code given to an interpreter on its command line or standard input.

It is not parsed: its string literals are set apart, and those handed to a call that reads, writes, deletes or
runs something are checked. A literal that goes anywhere else is only text.
"""

import os
import re

from hud.guard.deletion import delete
from hud.guard.programs import readers, wrappers
from hud.guard.programs.call import Call, Options, table
from hud.shell import marks

_CODE_OPTIONS = {"python": "-c", "pypy": "-c", "php": "-r", "ruby": "-e", "perl": "-e -E"}
_JAVASCRIPT_CODE_OPTIONS = "-e -p --eval --print"
_LITERAL_OR_COMMENT = (
    r"""(?s)'{3}.*?'{3}|"{3}.*?"{3}|'(?:[^'\\\n]|\\.)*+'|"(?:[^"\\\n]|\\.)*+"|`[^`]*+`"""
    r"|(?<!\S)(?:#|//) [^\n]*"
)
_HOME = (
    r"(?:pathlib\.)?Path\.home\(\)|(?:os|require\(.os.\))\.homedir\(\)|Dir\.home|process\.env\.HOME"
    r"|os\.environ\[.HOME.\]"
)
_HERE = r"(?:pathlib\.)?Path\.cwd\(\)|os\.getcwd\(\)|process\.cwd\(\)|Dir\.pwd"
_DOTENV = r"\bdotenv_values\(\)|\bconfig\(\)\.parsed"  # these hand over what is in .env
# In the patterns below, a literal has become its number between two NULs.
_JOINED_PATH = r"(?:Path\(\0\d+\0\)|\0\d+\0)(?: ?/ ?\0\d+\0)+"
_JOINING_CALL = r"(?:(?:os\.)?path|File)\.join\(\0\d+\0(?:, ?\0\d+\0)+\)"
_STARTS_WITH_LITERAL = r"(?:(?:pathlib\.)?Path\()?\0\d+\0"
_ASSIGNED_LITERAL = r"(?<!\w)(\w++) ?= ?(?:[\w.]{1,30}\()?(\0\d+\0)\)?(?=[;\n]|$)"
_PATH_METHOD = (
    r"(?<!\w)(?:Path\((?P<path>[^()\n]{1,99})\)\)?|(?P<variable>\w++))(?:\.expanduser\(\))?"
    r"\.(?P<method>(?:read|write)_(?:text|bytes)|(?<=\)\.)(?:open|unlink)|unlink(?=\((?:\)|missing)))\("
)
# A name, and its arguments with up to two levels of brackets.
_CALL = (
    r"(?<!\w)(\w++)(?:\(|[ ](?=[\0\w]))"
    r"(?=((?:[^()\n;]|\((?:[^()\n]|\([^()\n]{0,99}\)){0,99}\)){0,200}+))"
)
_READS = frozenset(
    "open fopen read readlines readFile readFileSync readTextFile createReadStream file_get_contents "
    "readfile read_text read_bytes dotenv_values load_file copy copyfile copyFileSync require".split()
)
_WRITES = frozenset("write_text write_bytes writeFile writeFileSync appendFileSync file_put_contents".split())
_UNLINKS = frozenset("remove unlink unlinkSync rm_f".split())
_DELETES = frozenset("rmtree rm rmSync rmdirSync rm_rf rm_r remove_tree removeSync send2trash".split())
_RUNS = frozenset(
    "system popen Popen run call check_call check_output getoutput exec execSync spawn spawnSync "
    "execFileSync shell_exec".split()
)
_CHECKED = _READS | _WRITES | _UNLINKS | _DELETES | _RUNS
_NO_SHELL_BY_DEFAULT = ("run", "call", "exec")  # except in Node
_MAY_WIPE = ("drop", "delete", "destroy_all", "truncate", "update", "flushall", "flushdb", "force")
_WRITE_MODES = ("w", "a", "wb", "w+", ">")
_READ_OPTIONS = ("r", "utf8", "utf-8")


def _python(call: Call) -> str | None:
    if "-m" not in call.args[:2]:
        return _interpreter(call)
    name, *rest = call.args[call.args.index("-m") + 1 :] or [""]
    if name == "json.tool":
        readers.show(call._replace(args=rest))
    return wrappers.python_module(call, name, rest)


def _interpreter(call: Call) -> str | None:
    options = _options(call)
    code = "\n".join(options.values(_CODE_OPTIONS.get(call.name, _JAVASCRIPT_CODE_OPTIONS)))
    if not code:
        code = _code_from_input(call, options)
    elif call.name in ("perl", "ruby") and options.has("-i"):
        readers.edit_in_place(call, [code], options.operands)
        return ""
    else:
        for word in options.operands:
            call.check.read(word, call.cwd)
    if code and not wrappers.flag_unseen(call, code):
        _inspect_code(call, code)
    return None


def _options(call: Call) -> Options:
    if call.name in ("python", "pypy"):
        return call.options("-c -W -X", in_front=True)
    if call.name in _CODE_OPTIONS:
        return call.options(f"{_CODE_OPTIONS[call.name]} -r -I -M", in_front=True)
    args = ["-e" if word in ("eval", "-pe") else word for word in call.args]
    return Options(args, f"{_JAVASCRIPT_CODE_OPTIONS} -r -I -M", in_front=True)


def _code_from_input(call: Call, options: Options) -> str:
    """From standard input, or from a file that an earlier step saved."""
    script = options.first_operand
    if script in ("", "-") or script.startswith(marks.HERESTRING):
        return script[1:] or call.stdin
    readers.unknown(call)
    return call.check.saved(script, call.cwd)


class Code:
    """Source without its comments, and with a number between two NULs in place of each string literal."""

    def __init__(self, source: str) -> None:
        self._literals: list[str] = []
        source = re.sub(_HOME, "'~'", source)
        source = re.sub(_HERE, "'.'", source)
        source = re.sub(_LITERAL_OR_COMMENT, self._set_apart, source)
        source = re.sub(_JOINING_CALL, self._join_parts, source.replace("File.delete", "unlink"))
        self.text = re.sub(_JOINED_PATH, self._join_path, source)

    def literals_in(self, text: str) -> list[str]:
        return [self._literals[int(number)] for number in re.findall(r"\0(\d+)\0", text)]

    def _add(self, literal: str) -> str:
        self._literals.append(literal)
        return f"\0{len(self._literals) - 1}\0"

    def _set_apart(self, found: re.Match[str]) -> str:
        token = found[0]
        if token.startswith(("#", "/")):
            return ""
        quote = token[0]
        return self._add(token.strip(quote))

    def _join_path(self, found: re.Match[str]) -> str:
        return f"Path({self._join_parts(found)})"

    def _join_parts(self, found: re.Match[str]) -> str:
        return self._add("/".join(self.literals_in(found[0])))


def _inspect_code(call: Call, source: str) -> None:
    source = source.replace("\0", "")
    code = Code(source)
    if "dotenv" in source and re.search(_DOTENV, code.text):
        call.check.read(".env", call.cwd, "secret-use")
    if call.check.follows_tables and any(word in source.lower() for word in _MAY_WIPE):
        from hud.guard.irreversible import inline

        inline.inspect_code(call, source)
    variables = dict(re.findall(_ASSIGNED_LITERAL, code.text))
    text = re.sub(_PATH_METHOD, _as_function_call, code.text)
    for function, arguments in re.findall(_CALL, text):
        if function not in _CHECKED:
            continue
        subject, comma, others = arguments.partition(",")
        subject = variables.get(subject.strip(), subject)
        if function in _WRITES | _UNLINKS and "\0" not in subject:
            continue  # the only literals are what is written
        filled_in = subject + comma + others
        if literals := code.literals_in(filled_in):
            _inspect_function(call, function, filled_in, literals)
    if re.search(r"write|Write|dump|put_contents", text):
        call.check.write_text(source)


def _as_function_call(found: re.Match[str]) -> str:
    """Path's methods act on what stands before them, so `p.read_text()` becomes `read_text(p)`."""
    subject = found["path"] or found["variable"]
    return f"{found['method']}({subject}, "


def _inspect_function(call: Call, function: str, arguments: str, literals: list[str]) -> None:
    path = _path_of(literals)
    if function in _RUNS:
        _inspect_run(call, function, arguments, literals)
    elif function in _DELETES:
        if re.match(_STARTS_WITH_LITERAL, arguments) or literals[0].startswith("~"):
            delete(call.check, path, call.cwd, recursive=True)
    elif function in _UNLINKS:
        call.check.write(path, call.cwd)
        call.check.removals.note(call.absolute(path))
    elif function in _WRITES or _opens_for_writing(function, literals):
        call.check.write(path, call.cwd)
    else:
        for word in (path, *literals[1:]):
            call.check.read(word.lstrip("<"), call.cwd)  # Perl writes "<file"


def _path_of(literals: list[str]) -> str:
    """The first literal; or all of them, as in `join(homedir(), ".ssh")`."""
    start, *rest = literals
    path = os.path.expanduser(start)
    if start in ("~", "."):
        return os.path.join(path, *(part for part in rest if part not in _READ_OPTIONS))
    return path


def _opens_for_writing(function: str, literals: list[str]) -> bool:
    return function.endswith("open") and len(literals) > 1 and literals[1] in _WRITE_MODES


def _inspect_run(call: Call, function: str, arguments: str, literals: list[str]) -> None:
    if "[" in arguments:
        call.run([os.path.expanduser(word) for word in literals])
    elif function not in _NO_SHELL_BY_DEFAULT or "shell" in arguments or call.name == "node":
        call.script(literals[0])


CHECKS = table(
    ("python pypy", _python),
    ("node nodejs deno bun ruby perl php", _interpreter),
)
