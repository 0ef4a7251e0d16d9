"""Programs that show what is in a file. For some, the first operand is a pattern and no file."""

import os
import re
from itertools import pairwise

from hud.guard.programs.call import Call, Options, first, table
from hud.shell import globs, marks

_SHOW = (
    "cat tac nl less more most bat batcat strings xxd od hexdump hd base32 rev paste join comm diff sdiff "
    "colordiff cmp column fold fmt expand pr iconv zcat zless bzcat xzcat gzip bzip2 xz zstd split "
    "vi vim nvim view nano emacs ed ex code open xdg-open pbcopy xclip envsubst"
)
# Each with its options that take a value.
_FILTERS = {
    "head": "-n -c",
    "tail": "-n -c",
    "sort": "-k -t -o -S -T --output",
    "uniq": "-f -s",
    "shuf": "-n",
    "cut": "-d -f -c -b",
}
_NAMES_ONLY = (
    "stat file du df wc tree lsof md5sum sha1sum sha256sum sha512sum shasum cksum ssh ssh-add "
    "ssh-copy-id direnv virtualenv tr alias"
)
_SED_SCRIPT_OPTIONS = "-e -f --expression --file"
_SUBSTITUTION_START = r"s(?P<delimiter>[^\w\s])(?:\\.|(?!\1).)*+\1"


def unknown(call: Call) -> None:
    """An option's value is taken as the program's own use of a secret, as with `--env-file .env`."""
    for before, word in pairwise(["", *call.args]):
        if word.startswith("-") or before.startswith("-") or globs.is_pattern(word):
            continue
        if os.path.isfile(call.absolute(word)):
            call.check.read(word, call.cwd, "secret-use")


def _read_all(call: Call, words: list[str]) -> str:
    """Check the files, and return the text that the program takes in."""
    text = ""
    for word in words or ["-"]:
        if word == "-":
            text += call.stdin
        elif word.startswith(marks.HERESTRING):
            text += word[1:]
        elif word != os.devnull:
            call.check.read(word, call.cwd)
            text += call.check.saved(word, call.cwd) or marks.UNKNOWN + "\n"
    return text


def some_lines_of(text: str, name: str = "") -> str:
    """After a filter, a list of every file in a folder holds only those called `name`, or unknown ones."""
    name = name or marks.UNKNOWN
    hidden_name = "." + name.removeprefix(".")
    text = text.replace("/*\n", f"/{name}\n")
    text = text.replace(f"/{marks.UNKNOWN}\n", f"/{name}\n")
    return text.replace("/.*\n", f"/{hidden_name}\n")


def show(call: Call) -> str | None:
    options = call.options("-x --exclude" if "diff" in call.name else "")
    text = _read_all(call, options.operands)
    if call.name in ("cat", "envsubst"):
        return text
    return None


def _filter(call: Call) -> str:
    options = call.options(_FILTERS[call.name])
    for word in options.values("-o --output"):
        call.check.write(word, call.cwd)
    text = _read_all(call, options.operands)
    if call.name in ("sort", "uniq"):
        return text
    return some_lines_of(text)


def _base64(call: Call) -> str | None:
    options = call.options("-w")
    text = _read_all(call, options.operands)
    if options.has("-d -D --decode"):
        return marks.derived(text + marks.DECODED)
    return None


def _sed(call: Call) -> str:
    options = Options(_without_backup_suffix(call.args), _SED_SCRIPT_OPTIONS)
    if options.has(_SED_SCRIPT_OPTIONS):
        scripts = options.values("-e --expression")
        files = options.operands
    else:
        scripts = options.operands[:1]
        files = options.operands[1:]
    if options.has("-i --in-place"):
        edit_in_place(call, scripts, files)
        return ""
    return marks.derived(_read_all(call, files)) + "\n"


def _without_backup_suffix(args: list[str]) -> list[str]:
    """`-i.bak`, and the `-i ''` of macOS, as a plain `-i`."""
    kept = []
    for before, word in pairwise(["", *args]):
        if word.startswith("-i"):
            kept.append("-i")
        elif word or before != "-i":
            kept.append(word)
    return kept


def edit_in_place(call: Call, scripts: list[str], files: list[str]) -> None:
    for word in files:
        call.check.write(word, call.cwd)
    for script in scripts:
        call.check.write_text(_text_written_by(script))


def _text_written_by(script: str) -> str:
    """Of `s/old/new/`, only the new text."""
    start = re.match(_SUBSTITUTION_START, script)
    if not start:
        return script
    return script[start.end() :].rpartition(start["delimiter"])[0]


def _query(call: Call) -> str:
    """awk, jq and yq: a program, then files."""
    options = Options(_without_jq_variables(call.args), "-f -F -v -o --indent --from-file")
    operands = options.operands
    if options.first_operand in ("e", "eval"):  # yq's subcommand
        operands = operands[1:]
    files = _queried_files(call, options, operands)
    if options.has("-i --inplace"):
        edit_in_place(call, operands[:1], files)
    output = marks.derived(_read_all(call, files))
    if not call.name.endswith("awk"):
        # The arguments go on as possible output, so that a secret among them is seen if it is written.
        return f"{output} {call.args!r}\n"
    for command in re.findall(r'\bsystem\("([^"]*+)"\)', first(operands)):
        call.script(command)
    for file in re.findall(r'\bgetline\b[^<;"]{0,40}<\s*"([^"]*+)"', first(operands)):
        call.check.read(file, call.cwd)
    return output + "\n"


def _without_jq_variables(args: list[str]) -> list[str]:
    kept = []
    rest = iter(args)
    for word in rest:
        if word in ("--arg", "--argjson"):
            next(rest, "")  # its name
            next(rest, "")  # its value
        else:
            kept.append(word)
    return kept


def _queried_files(call: Call, options: Options, operands: list[str]) -> list[str]:
    if call.name == "yq" and len(operands) == 1:  # a file or a program
        return [word for word in operands if os.path.isfile(call.absolute(word))]
    if options.has("-f --from-file"):
        return operands
    return operands[1:]


def _ssh_keygen(call: Call) -> None:
    options = call.options("-f -t -b -N -C -P -F -R -E")
    leaves_key_alone = options.has("-l -y -e -F -R -L -Y -s")
    if options.has("-p") or not leaves_key_alone:
        _write_keys(call, options.values("-f"))


def _write_keys(call: Call, words: list[str]) -> None:
    """Making a new key loses nothing; making one over an old key does."""
    for word in words:
        is_new = not os.path.exists(call.absolute(word))
        call.check.write(word, call.cwd, may_be_secret=is_new)


def _gpg(call: Call) -> None:
    if any(word.startswith("--export-secret") for word in call.args):
        call.check.flag("secret-use", "gpg's keyring")
    unknown(call)


def _openssl(call: Call) -> None:
    options = call.options("-in -out -keyout")
    _write_keys(call, options.values("-out -keyout"))
    prints_public_part = any(word in call.args for word in ("-pubout", "-noout", "x509"))
    prints_private_numbers = "rsa" in call.args and "-text" in call.args
    if prints_private_numbers or not prints_public_part:
        _read_all(call, options.values("-in"))


CHECKS = table(
    (_SHOW, show),
    (" ".join(_FILTERS), _filter),
    (_NAMES_ONLY, lambda call: None),
    ("base64", _base64),
    ("sed gsed", _sed),
    ("awk gawk mawk nawk jq yq", _query),
    ("openssl", _openssl),
    ("ssh-keygen", _ssh_keygen),
    ("gpg gpg2", _gpg),
)
