"""Programs that show what is in a file. For some, the first operand is a pattern and no file."""

import os
import re

from hud.guard import marks, places
from hud.guard.programs.call import Call, table

_SHOW = (
    "cat tac nl less more most bat batcat strings xxd od hexdump hd base32 rev paste join comm diff sdiff "
    "colordiff cmp column fold fmt expand pr iconv zcat zless bzcat xzcat gzip bzip2 xz zstd split "
    "vi vim nvim view nano emacs ed ex code open xdg-open pbcopy xclip envsubst"
)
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


def unknown(call: Call) -> None:
    """An option's value is taken as the program's own use of a secret, as with `--env-file .env`."""
    for before, word in zip(["", *call.args], call.args, strict=False):
        is_operand = not word.startswith("-") and not before.startswith("-") and not places.is_pattern(word)
        if is_operand and os.path.isfile(places.absolute(word, call.cwd)):
            call.check.read(word, call.cwd, "secret-use")


def _read_all(call: Call, words: list[str]) -> str:
    """Check the files, and return the text that the program takes in."""
    text = ""
    for word in words or ["-"]:
        if word.startswith(marks.HERESTRING) or word == "-":
            text += call.stdin if word == "-" else word[1:]
        else:
            call.check.read(word, call.cwd)
            text += call.check.saved(word, call.cwd) or marks.UNKNOWN + "\n"
    return text


def some_of(text: str, name: str = "") -> str:
    """Some of the lines: a list of every file in a folder is no longer that."""
    dotted = name if name.startswith(".") else f".{name or marks.UNKNOWN}"
    for every in ("*", marks.UNKNOWN):
        text = text.replace(f"/{every}\n", f"/{name or marks.UNKNOWN}\n")
    return text.replace("/.*\n", f"/{dotted}\n")


def _show(call: Call) -> str | None:
    text = _read_all(call, call.options("-x --exclude" if "diff" in call.name else "").operands)
    return text if call.name in ("cat", "envsubst") else None


def _filter(call: Call) -> str:
    options = call.options(_FILTERS[call.name])
    for word in options.values("-o --output"):
        call.check.write(word, call.cwd)
    text = _read_all(call, options.operands)
    return text if call.name in ("sort", "uniq") else some_of(text)


def _base64(call: Call) -> str | None:
    options = call.options("-w")
    text = _read_all(call, options.operands)
    return marks.derived(text + marks.DECODED) if options.has("-d -D --decode") else None


def _sed(call: Call) -> str | None:
    pairs = zip(["", *call.args], call.args, strict=False)
    args = ["-i" if word.startswith("-i") else word for flag, word in pairs if word or flag != "-i"]  # macOS
    options = call._replace(args=args).options("-e -f --expression --file")
    skipped = 0 if options.has("-e -f --expression --file") else 1
    scripts, files = (
        options.values("-e --expression") + options.operands[:skipped],
        options.operands[skipped:],
    )
    if not options.has("-i --in-place"):
        return marks.derived(_read_all(call, files)) + "\n"
    edit_in_place(call, scripts, files)
    return ""


def edit_in_place(call: Call, scripts: list[str], files: list[str]) -> None:
    for word in files:
        call.check.write(word, call.cwd)
    for script in scripts:
        found = re.match(r"s([^\w\s])((?:\\.|(?!\1).)*+)\1", script)  # what it replaces is not written
        call.check.content(script[found.end() :].rpartition(found[1])[0] if found else script)


def _query(call: Call) -> str:
    """awk, jq and yq: a program, then files."""
    args, rest = [], iter(call.args)
    for word in rest:
        if word in ("--arg", "--argjson"):
            next(rest, ""), next(rest, "")
        else:
            args.append(word)
    options = call._replace(args=args).options("-f -F -v -o --indent --from-file")
    operands = options.operands[options.operands[:1] in (["e"], ["eval"]) :]
    files = (
        operands
        if options.has("-f --from-file") or (call.name == "yq" and len(operands) == 1)
        else operands[1:]
    )
    if call.name == "yq" and len(operands) == 1 and not os.path.isfile(places.absolute(files[0], call.cwd)):
        files = []
    if options.has("-i --inplace"):
        edit_in_place(call, operands[:1], files)
    output = marks.derived(_read_all(call, files))
    if not call.name.endswith("awk"):
        # The arguments go on as possible output, so that a secret among them is seen if it is written.
        return f"{output} {call.args!r}\n"
    for command in re.findall(r'\bsystem\("([^"]*+)"\)', "".join(operands[:1])):
        call.script(command)
    return output + "\n"


def _ssh_keygen(call: Call) -> None:
    options = call.options("-f -t -b -N -C -P -F -R -E")
    if options.has("-p") or not options.has("-l -y -e -F -R -L -Y -s"):
        _write_over(call, options.values("-f"))


def _write_over(call: Call, words: list[str]) -> None:
    """Making a new key loses nothing; making one over an old key does."""
    for word in words:
        call.check.write(word, call.cwd, may_be_secret=not os.path.exists(places.absolute(word, call.cwd)))


def _gpg(call: Call) -> None:
    if any(word.startswith("--export-secret") for word in call.args):
        call.check.flag("secret-use", "gpg's keyring")
    unknown(call)


def _openssl(call: Call) -> None:
    options = call.options("-in -out -keyout")
    _write_over(call, options.values("-out -keyout"))
    if not {"-pubout", "-noout", "x509"}.intersection(call.args) or {"-text", "rsa"} <= set(call.args):
        _read_all(call, options.values("-in"))


CHECKS = table(
    (_SHOW, _show),
    (" ".join(_FILTERS), _filter),
    (_NAMES_ONLY, lambda call: None),
    ("base64", _base64),
    ("sed gsed", _sed),
    ("awk gawk mawk nawk jq yq", _query),
    ("openssl", _openssl),
    ("ssh-keygen", _ssh_keygen),
    ("gpg gpg2", _gpg),
)
