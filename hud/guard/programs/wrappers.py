"""Programs that run another program, or shell text."""

import os
from itertools import dropwhile

from hud.base import paths
from hud.guard.programs.call import Call, Options, as_lines, first, table
from hud.shell import marks

# Programs that stand before a command, each with its options that take a value.
_PREFIXES = {
    "sudo": "-u -g -h -p -C -D -R -T -U --user --group --chdir",
    "doas": "-u -C",
    "env": "-u -C -S --unset --chdir --split-string",
    "timeout": "-s -k --signal --kill-after",
    "gtimeout": "-s -k --signal --kill-after",
    "nice": "-n --adjustment",
    "ionice": "-c -n",
    "time": "-f -o --format --output",
    "stdbuf": "-i -o -e",
    "exec": "-a",
    "flock": "-w -E --timeout",
    "strace": "-e -o -p -s",
    "caffeinate": "-t -w",
    "npx": "-p -c -w --package --call --workspace --prefix",
    "bunx": "-p --package",
    "uvx": "-p -w --from --with --python --env-file",
    "dotenv": "-e -f -v",
}
_PLAIN_PREFIXES = "chroot taskset command builtin nohup setsid busybox pkexec unbuffer cross-env"
_ONE_OPERAND_FIRST = ("timeout", "gtimeout", "flock", "chroot", "taskset")
_CHDIR_OPTIONS = {"env": "--chdir -C", "sudo": "--chdir -D"}
_RUN_VALUED = (
    "--with --env-file --python --project --package --group --extra --filter --directory --dir --cwd "
    "--prefix --workspace --from --spec --name -p -n -C -F"
)
_RUN_TAKES_SCRIPT_NAME = ("npm", "pnpm", "yarn")
_XARGS_VALUED = "-I -J -n -P -L -s -d -E -a -j --max-args --max-procs --delimiter --arg-file --jobs"


def flag_unseen(call: Call, text: str) -> bool:
    """Flag code that nobody has read, and say whether `text` is such."""
    if marks.DOWNLOADED in text:
        call.check.flag("download-run", "a shell" if marks.is_vague(call.name) else call.name)
        return True
    if marks.DECODED in text:
        call.check.flag("unclear-command", "it runs text that is decoded at run time")
        return True
    return False


def _prefix(call: Call) -> str | None:
    options = call.options(_PREFIXES.get(call.name, ""), in_front=True)
    words = options.operands
    if call.name in _ONE_OPERAND_FIRST:
        words = words[1:]
    match call.name:
        case "command" if options.has("-v -V"):
            return as_lines(words)
        case "flock" if first(words) == "-c":
            return _run_text(call, " ".join(words[1:]))
        case "npx" if options.has("-c --call"):
            return _run_text(call, " ".join(options.values("-c --call")))
        case "env" if options.has("-S --split-string"):
            return _run_text(call, " ".join(options.values("-S --split-string") + words))
    command = list(dropwhile(_precedes_program, words))
    if command:
        with call.check.assigning(words[: -len(command)]):
            return call.run(command, _prefix_folder(call, options))
    if call.name == "sudo" and options.has("-s -i"):
        return _run_text(call, call.stdin)
    return None


def _precedes_program(word: str) -> bool:
    name, equals, _ = word.partition("=")
    is_assignment = bool(equals) and name.isidentifier()
    return is_assignment or word in ("-", "{", "!")


def _prefix_folder(call: Call, options: Options) -> str:
    folders = options.values(_CHDIR_OPTIONS.get(call.name, "--chdir"))
    if folders:
        return call.absolute(folders[-1])
    return call.cwd


def _package_tool(call: Call) -> str | None:
    """`uv run …`, `pnpm exec …` and the like."""
    valued = f"{_RUN_VALUED} -w" if call.name == "npm" else _RUN_VALUED
    verb, *rest = call.options(valued, in_front=True).operands or [""]
    if verb == "tool" and first(rest) == "run":
        verb, *rest = rest
    if verb in ("exec", "x", "dlx") or (verb == "run" and call.name not in _RUN_TAKES_SCRIPT_NAME):
        program, *args = Options(rest, valued, in_front=True).operands or [""]
        if first(args) == "--":  # as in `npm exec prisma -- db push`
            del args[0]
        return call.run([program, *args]) if program else ""
    removes = "uninstall" in call.args or "remove" in call.args
    if removes and "hookhud" in call.args:
        call.check.flag("guard-settings", "the hookhud package")
    if verb == "config":
        call.check.write_text(" ".join(rest))
    return None


def _shell(call: Call) -> str | None:
    options = call.options("-o -O --rcfile --init-file", in_front=True)
    script, *arguments = options.operands or ["-"]
    if options.has("-n --version"):
        return None
    if options.has("-c"):
        return _run_text(call, script, arguments)
    if options.has("-s") or script in ("-", "/dev/stdin"):
        return _run_text(call._replace(stdin=""), call.stdin, ["sh", *options.operands])
    return _source(call._replace(args=options.operands))


def _source(call: Call) -> str | None:
    file = first(call.args)
    if file == "/dev/stdin":
        return _run_text(call._replace(stdin=""), call.stdin)
    if file.startswith(marks.HERESTRING):
        return _run_text(call._replace(stdin=""), file[1:])
    call.check.read(file, call.cwd, "secret-use")
    return _run_text(call, call.check.saved(file, call.cwd), call.args)


def saved_script(call: Call) -> str | None:
    """A program that an earlier step of the same command saved."""
    first_line = call.check.saved(call.name, call.cwd).partition("\n")[0]
    is_shell = not first_line.startswith("#!") or first_line.endswith("sh") or "sh " in first_line
    if is_shell:
        return _source(call._replace(args=[call.name, *call.args]))
    return None


def _run_text(call: Call, text: str, arguments: list[str] | None = None) -> str | None:
    if not text:
        return None
    return call.script(text.replace(marks.BREAK, " "), arguments or ["sh"])


def _eval(call: Call) -> str:
    return call.shell.follow(" ".join(call.args), call.stdin)


def _trap(call: Call) -> str:
    action, *signals = call.options().operands or [""]
    if any(signal.upper() in ("EXIT", "0") for signal in signals):
        call.shell.follow_at_exit(action)
    else:
        _run_text(call, action)
    return ""


def _command_option(call: Call) -> str | None:
    commands = call.options("-c --command -s -u").values("-c --command")
    return _run_text(call, "".join(commands) or call.stdin)


def _watch(call: Call) -> str | None:
    return _run_text(call, " ".join(call.options("-n --interval", in_front=True).operands))


def _xargs(call: Call) -> str:
    options = _xargs_options(call)
    command = options.operands or ["echo"]
    lines = _distinct_lines(_xargs_input(call, options))
    if slot := first(options.values("-I -J --replace")):
        return call._replace(stdin="").run_each(command, slot, lines)
    for line in lines:
        if "**" in line:  # one of find's results, which may have blanks in it
            command.append(line)
        else:
            command += line.split()
    return call._replace(stdin="").run(command)


def _parallel(call: Call) -> str:
    options = _xargs_options(call)
    words = options.operands or ["echo"]
    text = _xargs_input(call, options)
    if ":::" in words:
        separator = words.index(":::")
        text = "\n".join(words[separator + 1 :])
        words = words[:separator]
    script = " ".join(words)
    if "{}" not in script:
        script += " {}"
    return call._replace(stdin="").run_each(["sh", "-c", script], "{}", _distinct_lines(text))


def _xargs_options(call: Call) -> Options:
    args = ["-I{}" if word in ("-i", "--replace") else word for word in call.args]
    return Options(args, _XARGS_VALUED, in_front=True)


def _xargs_input(call: Call, options: Options) -> str:
    files = options.values("-a --arg-file")
    for file in files:
        call.check.read(file, call.cwd)
    if files or not call.stdin:
        return marks.UNKNOWN
    return call.stdin


def _distinct_lines(text: str) -> list[str]:
    return [line for line in dict.fromkeys(text.split("\n")) if line]


def _hud(call: Call) -> None:
    verb = first(call.args)
    if verb in ("trust", "install", "uninstall", "purge") and not call.options().has("-h --help --dry-run"):
        call.check.flag("guard-settings", f"hud {verb}")


def _client(call: Call) -> None:
    words = call.options().operands
    if first(words) not in ("plugin", "plugins", "extensions"):
        return
    removes = any(word in ("disable", "uninstall", "remove") for word in words[1:3])
    names_hud = any(word.partition("@")[0] in ("hud", "hookhud") for word in words)
    if removes and (names_hud or "--all" in call.args):
        call.check.flag("guard-settings", "hud's plugin")


def python_module(call: Call, name: str, args: list[str]) -> str | None:
    """`python -m NAME`, for the modules that are also programs we know."""
    module = call._replace(name=name, args=args)
    match os.path.basename(name):
        case "hud":
            _hud(module)
        case "pip":
            return _package_tool(module)
    return None


CHECKS = table(
    (" ".join(_PREFIXES), _prefix),
    (_PLAIN_PREFIXES, _prefix),
    ("uv poetry pipenv pdm hatch pipx pip bundle conda npm pnpm yarn", _package_tool),
    ("sh bash zsh dash ksh ash fish csh tcsh", _shell),
    ("source .", _source),
    ("eval", _eval),
    ("trap", _trap),
    ("su runuser script", _command_option),
    ("watch", _watch),
    ("xargs", _xargs),
    ("parallel", _parallel),
    ("hud", _hud),
    (" ".join(paths.client_names()), _client),
)
