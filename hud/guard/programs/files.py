"""Programs that delete, move, copy or write files."""

import os

from hud.base.patch import read_patch
from hud.guard import places
from hud.guard.deletion import delete, empty
from hud.guard.programs.call import Call, Options, first, table
from hud.secrets.file_names import is_template
from hud.shell import globs, marks

_COPY_VALUED = {
    "install": "-t -m -o -g --target-directory --mode",
    "scp": "-i -o -P -F -J -l -c",
    "rsync": "-e -f --rsh --exclude --include --filter --exclude-from --files-from",
}
_REMOVE_TREES = ("rimraf", "del-cli", "trash", "trash-put", "trash-cli", "rmtrash")
_KEEPS_TARGET = "-n -i -b --no-clobber --interactive --backup"
_BLANK_INPUTS = ("if=/dev/null", "if=/dev/zero", "if=/dev/urandom", "if=/dev/random")
_UPLOADS = "-T --upload-file --post-file --body-file"
_FIELDS = "-d -F -H --data --data-binary --data-urlencode --json --form --header"  # `@file` sends a file


def _remove(call: Call) -> str:
    options = call.options("-n -s" if call.name == "shred" else "")
    recursive = call.name in _REMOVE_TREES or options.has("-r -R --recursive")
    for word in options.operands:
        delete(call.check, word, call.cwd, recursive)
    return ""


def _copy(call: Call) -> str:
    options = call.options(_COPY_VALUED.get(call.name, "-t -S --target-directory"))
    words = list(options.operands)
    if call.name != "rsync":
        words += options.values("-t --target-directory")
    if call.name == "install" and options.has("-d"):
        return _create(call._replace(args=words))
    is_dry_run = call.name == "rsync" and options.has("-n --dry-run")
    if len(words) < 2 or is_dry_run:
        return ""
    *sources, target = words
    for source in sources:
        _check_source(call, source)
    if not _is_remote(call, target):
        if call.name in ("cp", "rsync") and options.has("-r -R -a --recursive --archive"):
            call.check.scratch.note_made(call.absolute(target))
        _check_target(call, options, sources, target)
    return ""


def _check_source(call: Call, source: str) -> None:
    if call.name == "mv":
        delete(call.check, source, call.cwd, recursive=True, moved=True)
    elif call.name == "ln":
        call.check.read(source, call.cwd, "secret-use")
    else:
        call.check.read_tree(source, call.cwd)


def _is_remote(call: Call, target: str) -> bool:
    return call.name in ("scp", "rsync") and ":" in target.partition("/")[0]


def _check_target(call: Call, options: Options, sources: list[str], target: str) -> None:
    source = sources[0]
    if options.has_prefix("--delete"):
        mirror = target
        if not source.endswith(("/", ".")):
            mirror = f"{target}/{os.path.basename(source)}"
        delete(call.check, mirror + "/*", call.cwd, recursive=True)
    if call.name == "mv" and target == "/dev/null":
        call.check.flag("device-write", target)
    from_template = call.name == "cp" and is_template(os.path.basename(source))
    for file in _target_files(call, sources, target):
        # Making a first .env from its template loses nothing.
        harmless = from_template and not _may_overwrite(call, options, file)
        call.check.write(file, call.cwd, may_be_secret=harmless)
        if len(sources) == 1 and call.check.scratch.has_filled(places.resolve(call.absolute(source))):
            call.check.scratch.note_filled(call.absolute(file))
        if _replaces(call, options, source, file):
            empty(call.check, file, call.cwd)
    if call.name in ("mv", "ln") or options.has("-s -l --symbolic-link --link"):
        _note_original_at(call, sources, target)


def _replaces(call: Call, options: Options, source: str, file: str) -> bool:
    """Not with a file that the command has just written, which is how a file is edited."""
    if call.name not in ("mv", "cp") or options.has(_KEEPS_TARGET) or call.check.saved(source, call.cwd):
        return False
    if globs.is_pattern(file) or (call.name == "mv" and os.path.islink(call.absolute(file))):
        return False
    is_there = globs.is_pattern(source) or os.path.exists(call.absolute(source))
    return is_there and not call.shell.scope.was_tested(file, call.cwd)


def _note_original_at(call: Call, sources: list[str], target: str) -> None:
    """A move or a link: what happens at `target` from here on happens to the sources themselves."""
    scratch = call.check.scratch
    if not all(scratch.owns(call.absolute(source)) for source in sources):
        scratch.note_foreign(call.absolute(target))
    if call.name != "mv":
        return
    call.check.may_ask_git = False
    into_folder = _is_folder(call, sources, target)
    for source in sources:
        moved = os.path.join(target, os.path.basename(source.rstrip("/"))) if into_folder else target
        call.check.removals.note_move(call.absolute(source), call.absolute(moved))


def _is_folder(call: Call, sources: list[str], target: str) -> bool:
    return target.endswith("/") or len(sources) > 1 or os.path.isdir(call.absolute(target))


def _target_files(call: Call, sources: list[str], target: str) -> list[str]:
    if not _is_folder(call, sources, target):
        return [target]
    return [os.path.join(target, name) for source in sources for name in _base_names(call, source)]


def _base_names(call: Call, word: str) -> list[str]:
    if not globs.is_pattern(word):
        return [os.path.basename(word)]
    paths = globs.matches(call.absolute(word))
    return [os.path.basename(path) for path in paths] or [marks.UNKNOWN]


def _may_overwrite(call: Call, options: Options, file: str) -> bool:
    if options.has("-n --no-clobber") or call.shell.scope.was_tested(file, call.cwd):
        return False
    return os.path.lexists(call.absolute(file))


def _create(call: Call) -> str:
    for word in call.options("-m -d -t -r --mode").operands:
        path = places.resolve(call.absolute(word))
        call.check.confine(path)
        if call.name == "touch":
            call.check.scratch.note_filled(path)
        elif call.name != "rmdir":
            call.check.scratch.note_made(path)
    return ""


def _tee(call: Call) -> str:
    options = call.options()
    append = options.has("-a --append")
    for word in options.operands:
        if not word.startswith(marks.HERESTRING):
            call.check.write(word, call.cwd, append)
            call.check.write_text(call.stdin)
            call.check.save(word, call.cwd, call.stdin, append)
            if not append and not marks.is_vague(call.stdin):
                call.check.scratch.note_filled(call.absolute(word))
    return call.stdin


def _truncate(call: Call) -> str:
    options = call.options("-s -r --size --reference")
    only_grows = first(options.values("-s --size")).startswith(("+", ">", "%"))
    for word in options.operands:
        call.check.write(word, call.cwd)
        if not only_grows:
            empty(call.check, word, call.cwd)
    return ""


def _dd(call: Call) -> None:
    for word in call.args:
        key, _, file = word.partition("=")
        if key == "if":
            call.check.read(os.path.expanduser(file), call.cwd)
        elif key == "of":
            call.check.write(os.path.expanduser(file), call.cwd)
            call.check.write_text(call.stdin)
            if any(source in call.args for source in _BLANK_INPUTS):
                empty(call.check, os.path.expanduser(file), call.cwd)


def _tar(call: Call) -> None:
    options = Options(_dashed(call.args), "-f -C -X -T --file --directory --exclude")
    if options.has("-x --extract"):
        _unpack(call, options)
    elif options.has("-c -r -u --create"):
        _pack(call, options, archives=options.values("-f --file"))


def _dashed(args: list[str]) -> list[str]:
    """tar's old form, `tar cfz FILE`, as `tar -czf FILE`."""
    if not args or args[0].startswith("-"):
        return args
    letters, *rest = args
    if "f" in letters:
        letters = letters.replace("f", "") + "f"
    return ["-" + letters, *rest]


def _zip(call: Call) -> None:
    args = call.args
    if call.name == "zip" and "-x" in args:  # the rest are left out
        args = args[: args.index("-x")]
    options = Options(args, "-d")
    if call.name == "unzip" or options.has("-x --extract"):
        _unpack(call, options)
    else:
        _pack(call, options, archives=options.operands[:1])


def _archive_folder(call: Call, options: Options) -> str:
    folders = options.values("-C -d --directory")
    return call.absolute(folders[-1] if folders else "")


def _unpack(call: Call, options: Options) -> None:
    only_prints = options.has("-l -t -O -p")
    if not only_prints:
        folder = _archive_folder(call, options)
        call.check.write("*" + marks.UNKNOWN, folder)
        call.check.change(places.resolve(folder))


def _pack(call: Call, options: Options, archives: list[str]) -> None:
    folder = _archive_folder(call, options)
    for word in options.operands:
        call.check.read_tree(word, folder)
    for word in archives:
        call.check.write(word, call.cwd)


def _download(call: Call) -> str:
    outputs = "-o --output" if call.name == "curl" else "-O --output-document"
    options = call.options(f"{outputs} {_UPLOADS} {_FIELDS} -X -u -A -w")
    for file in _sent_files(options):
        call.check.read(os.path.expanduser(file), call.cwd)
    for file in options.values(outputs):
        if file != "-":
            call.check.write(file, call.cwd)
            call.check.save(file, call.cwd, marks.DOWNLOADED)
    keeps_remote_name = options.has("-O --remote-name") if call.name == "curl" else not options.has(outputs)
    if keeps_remote_name:
        for address in options.operands:
            name = os.path.basename(address.partition("?")[0])
            call.check.save(name, call.cwd, marks.DOWNLOADED)
    return marks.DOWNLOADED + "\n"


def _sent_files(options: Options) -> list[str]:
    files = options.values(_UPLOADS)
    for field in options.values(_FIELDS):
        after_at = field.partition("@")[2]
        files.append(after_at.partition(";")[0])
    return files


def _apply_patch(call: Call) -> str:
    patch = read_patch(call.name, first(call.args) or call.stdin)
    for path in patch.paths:
        call.check.write(path, call.cwd)
    for path in patch.deleted:
        call.check.removals.note(call.absolute(path))
    call.check.write_text("".join(patch.written), "".join(patch.replaced))
    return ""


CHECKS = table(
    (f"rm grm unlink shred srm {' '.join(_REMOVE_TREES)}", _remove),
    ("cp mv ln install rsync scp", _copy),
    ("mkdir touch rmdir", _create),
    ("tee sponge", _tee),
    ("truncate", _truncate),
    ("dd", _dd),
    ("tar", _tar),
    ("zip unzip 7z", _zip),
    ("curl wget fetch http https xh", _download),
    ("apply_patch applypatch", _apply_patch),
)
