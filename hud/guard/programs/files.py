"""Programs that delete, move, copy or write files."""

import os

from hud.base.patch import read_patch
from hud.base.secret_paths import is_template
from hud.guard import marks, places
from hud.guard.deletion import delete
from hud.guard.programs.call import Call, table

_COPY_VALUED = {
    "install": "-t -m -o -g --target-directory --mode",
    "scp": "-i -o -P -F -J -l -c",
    "rsync": "-e -f --rsh --exclude --include --filter --exclude-from --files-from",
}


def _remove(call: Call) -> str:
    options = call.options("-n -s" if call.name == "shred" else "")
    recursive = options.has("-r -R --recursive") or call.name in ("rimraf", "trash", "trash-put")
    for word in options.operands:
        delete(call.check, word, call.cwd, recursive, kept=call.name.startswith("trash"))
    return ""


def _copy(call: Call) -> str:
    options = call.options(_COPY_VALUED.get(call.name, "-t -S --target-directory"))
    words = options.operands + (options.values("-t --target-directory") if call.name != "rsync" else [])
    if call.name == "install" and options.has("-d"):
        return _create(call._replace(args=words))
    if len(words) < 2 or (call.name == "rsync" and options.has("-n --dry-run")):
        return ""
    *sources, target = words
    for source in sources:
        if call.name == "mv":
            delete(call.check, source, call.cwd, recursive=True, kept=True)
        elif call.name == "ln":
            call.check.read(source, call.cwd, "secret-use")
        else:
            call.check.read_tree(source, call.cwd)
    if call.name in ("scp", "rsync") and ":" in target.partition("/")[0]:
        return ""
    if any(name.startswith("--delete") for name, _ in options.given):
        emptied = target if sources[0].endswith(("/", ".")) else f"{target}/{os.path.basename(sources[0])}"
        delete(call.check, emptied + "/*", call.cwd, recursive=True)
    if call.name == "mv" and target == "/dev/null":
        call.check.flag("device-write", target)
    into_folder = target.endswith("/") or len(sources) > 1 or os.path.isdir(places.absolute(target, call.cwd))
    names = [name for source in sources for name in _names(source, call.cwd)]
    for file in [os.path.join(target, name) for name in names] if into_folder else [target]:
        # Making a first .env from its template loses nothing.
        is_new = not os.path.lexists(places.absolute(file, call.cwd)) or call.shell.was_tested(file, call.cwd)
        from_template = is_template(os.path.basename(sources[0]))
        harmless = call.name == "cp" and from_template and (is_new or options.has("-n --no-clobber"))
        call.check.write(file, call.cwd, may_be_secret=harmless)
    return ""


def _names(word: str, cwd: str) -> list[str]:
    found = places.matches(places.absolute(word, cwd)) if places.is_pattern(word) else [word]
    return [os.path.basename(path) for path in found] or [marks.UNKNOWN]


def _create(call: Call) -> str:
    for word in call.options("-m -d -t -r --mode").operands:
        call.check.confine(places.resolve(places.absolute(word, call.cwd)))
    return ""


def _tee(call: Call) -> str:
    options = call.options()
    for word in options.operands:
        if not word.startswith(marks.HERESTRING):
            call.check.write(word, call.cwd, append=options.has("-a --append"))
            call.check.content(call.stdin)
            call.check.save(word, call.cwd, call.stdin, options.has("-a --append"))
    return call.stdin


def _truncate(call: Call) -> str:
    for word in call.options("-s -r --size --reference").operands:
        call.check.write(word, call.cwd)
    return ""


def _dd(call: Call) -> None:
    for word in call.args:
        key, _, file = word.partition("=")
        if key == "if":
            call.check.read(os.path.expanduser(file), call.cwd)
        elif key == "of":
            call.check.write(os.path.expanduser(file), call.cwd)
            call.check.content(call.stdin)


def _archive(call: Call) -> None:
    args = call.args
    if call.name == "zip" and "-x" in args:
        args = args[: args.index("-x")]
    elif call.name == "tar" and args and not args[0].startswith("-"):
        args = ["-" + args[0].replace("f", "") + "f" * ("f" in args[0]), *args[1:]]
    valued = "-f -C -X -T --file --directory --exclude" if call.name == "tar" else "-d"
    options = call._replace(args=args).options(valued)
    folder = places.absolute("".join(options.values("-C -d --directory")[-1:]), call.cwd)
    if call.name == "unzip" or options.has("-x --extract"):
        if not options.has("-l -t -O -p"):
            call.check.write("*" + marks.UNKNOWN, folder)
            call.check.change(places.resolve(folder))
    elif call.name != "tar" or options.has("-c -r -u --create"):
        for word in options.operands:
            call.check.read_tree(word, folder)
        for word in options.values("-f --file") if call.name == "tar" else options.operands[:1]:
            call.check.write(word, call.cwd)


def _download(call: Call) -> str:
    outputs = "-o --output" if call.name == "curl" else "-O --output-document"
    uploads = "-T --upload-file --post-file --body-file"
    fields = "-d -F -H --data --data-binary --data-urlencode --json --form --header"
    options = call.options(f"{outputs} {uploads} {fields} -X -u -A -w")
    sent = [value.partition("@")[2].partition(";")[0] for value in options.values(fields)]
    for file in options.values(uploads) + sent:
        call.check.read(os.path.expanduser(file), call.cwd)
    for file in options.values(outputs):
        if file != "-":
            call.check.write(file, call.cwd)
            call.check.save(file, call.cwd, marks.DOWNLOADED)
    if options.has("-O --remote-name") if call.name == "curl" else not options.has(outputs):
        for address in options.operands:
            call.check.save(os.path.basename(address.partition("?")[0]), call.cwd, marks.DOWNLOADED)
    return marks.DOWNLOADED + "\n"


def _apply_patch(call: Call) -> str:
    patch = read_patch(call.name, "".join(call.args[:1]) or call.stdin)
    for path in patch.paths:
        call.check.write(path, call.cwd)
    call.check.content("".join(patch.written), "".join(patch.replaced))
    return ""


CHECKS = table(
    ("rm unlink shred srm rimraf trash trash-put", _remove),
    ("cp mv ln install rsync scp", _copy),
    ("mkdir touch rmdir", _create),
    ("tee sponge", _tee),
    ("truncate", _truncate),
    ("dd", _dd),
    ("tar zip unzip 7z", _archive),
    ("curl wget fetch http https xh", _download),
    ("apply_patch applypatch", _apply_patch),
)
