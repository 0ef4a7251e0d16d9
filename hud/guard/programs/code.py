"""Code given to an interpreter on its command line or standard input.

It is not parsed: its string literals are set apart, and those handed to a call that reads, writes, deletes or
runs something are checked. A literal that goes anywhere else is only text.
"""

import os
import re

from hud.guard import marks
from hud.guard.deletion import delete
from hud.guard.programs import readers, wrappers
from hud.guard.programs.call import Call, table

_CODE_OPTIONS = {"python": "-c", "pypy": "-c", "php": "-r", "ruby": "-e", "perl": "-e -E"}
_TOKEN = (
    r"""(?s)'{3}.*?'{3}|"{3}.*?"{3}|'(?:[^'\\\n]|\\.)*+'|"(?:[^"\\\n]|\\.)*+"|`[^`]*+`"""
    r"|(?<!\S)(?:#|//) [^\n]*"
)
_HOME = (
    r"(?:pathlib\.)?Path\.home\(\)|(?:os|require\(.os.\))\.homedir\(\)|Dir\.home|process\.env\.HOME"
    r"|os\.environ\[.HOME.\]"
)
_HERE = r"(?:pathlib\.)?Path\.cwd\(\)|os\.getcwd\(\)|process\.cwd\(\)|Dir\.pwd"
_DOTENV = r"\bdotenv_values\(\)|\bconfig\(\)\.parsed"  # these hand over what is in .env
_PATH_METHOD = (
    r"(?<!\w)(?:Path\(([^()\n]{1,99})\)\)?|(\w++))(?:\.expanduser\(\))?"
    r"\.((?:read|write)_(?:text|bytes)|(?<=\)\.)(?:open|unlink))\("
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
_WRITES = frozenset(
    "write_text write_bytes writeFile writeFileSync appendFileSync file_put_contents remove unlink "
    "unlinkSync".split()
)
_DELETES = frozenset("rmtree rm rmSync rmdirSync rm_rf rm_r remove_tree removeSync".split())
_RUNS = frozenset(
    "system popen Popen run call check_call check_output getoutput exec execSync spawn spawnSync "
    "execFileSync shell_exec".split()
)


def _interpreter(call: Call) -> str | None:
    inline = _CODE_OPTIONS.get(call.name, "-e -p --eval --print")
    is_python = inline == "-c"
    args = ["-e" if word in ("eval", "-pe") and "-p" in inline else word for word in call.args]
    if is_python and "-m" in args[:2]:
        name, *rest = args[args.index("-m") + 1 :] or [""]
        if name == "json.tool":
            readers.CHECKS["cat"](call._replace(args=rest))
        return wrappers.module(call, name, rest)
    options = call._replace(args=args).options(
        inline + (" -W -X" if is_python else " -r -I -M"), in_front=True
    )
    code, operands = "\n".join(options.values(inline)), options.operands
    first = "".join(operands[:1])
    if code and call.name in ("perl", "ruby") and options.has("-i"):
        readers.edit_in_place(call, [code], operands)
        return ""
    if code:
        for word in operands:
            call.check.read(word, call.cwd)
    elif first in ("", "-") or first.startswith(marks.HERESTRING):
        code = first[1:] or call.stdin
    else:
        readers.unknown(call)
        code = call.check.saved(first, call.cwd)
    if code and not wrappers.flag_unseen(call, code):
        _inspect_code(call, code)
    return None


def _inspect_code(call: Call, code: str) -> None:
    code = code.replace("\0", "")  # it marks the literals below
    literals: list[str] = []

    def set_apart(found: re.Match[str]) -> str:
        if found[0][0] in "#/":
            return ""
        literals.append(found[0].strip(found[0][0]))
        return f"\0{len(literals) - 1}\0"

    def join(found: re.Match[str]) -> str:
        literals.append("/".join(literals[int(number)] for number in re.findall(r"\d+", found[0])))
        return f"Path(\0{len(literals) - 1}\0)"

    bare = re.sub(_TOKEN, set_apart, re.sub(_HERE, "'.'", re.sub(_HOME, "'~'", code)))
    bare = re.sub(r"(?:Path\(\0\d+\0\)|\0\d+\0)(?: ?/ ?\0\d+\0)+", join, bare)
    if "dotenv" in code and re.search(_DOTENV, bare):
        call.check.read(".env", call.cwd, "secret-use")
    variables = dict(re.findall(r"(?<!\w)(\w++) ?= ?(?:[\w.]{1,30}\()?(\0\d+\0)\)?(?=[;\n]|$)", bare))
    # Path's methods act on what stands before them, so `p.read_text()` becomes `read_text(p)`.
    bare = re.sub(_PATH_METHOD, lambda found: f"{found[3]}({found[1] or found[2]}, ", bare)
    for action, arguments in re.findall(_CALL, bare):
        if action in _READS or action in _WRITES or action in _DELETES or action in _RUNS:
            head, comma, tail = arguments.partition(",")
            filled = variables.get(head.strip(), head) + comma + tail
            if action in _WRITES and "\0" not in filled.partition(",")[0]:
                continue  # the only literals are what is written
            if values := [literals[int(number)] for number in re.findall(r"\0(\d+)\0", filled)]:
                _inspect_call(call, action, filled, values)
    if re.search(r"write|Write|dump|put_contents", bare):
        call.check.content(code)


def _inspect_call(call: Call, action: str, arguments: str, values: list[str]) -> None:
    path = os.path.expanduser(values[0])
    if values[0] in ("~", ".") and values[1:]:
        path = os.path.join(path, *(part for part in values[1:] if part not in ("r", "utf8", "utf-8")))
    if action in _RUNS:
        if "[" in arguments:
            call.run([os.path.expanduser(value) for value in values])
        elif action not in ("run", "call", "exec") or "shell" in arguments or call.name == "node":
            call.script(values[0])
    elif action in _DELETES:
        if arguments.startswith("\0") or values[0].startswith("~"):
            delete(call.check, path, call.cwd, recursive=True)
    elif action in _WRITES or (action.endswith("open") and {"w", "a", "wb", "w+", ">"} & set(values[1:2])):
        call.check.write(path, call.cwd)
    else:
        for value in (path, *values[1:]):
            call.check.read(value.lstrip("<"), call.cwd)


CHECKS = table(("python pypy node nodejs deno bun ruby perl php", _interpreter))
