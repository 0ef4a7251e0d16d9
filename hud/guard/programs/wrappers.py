"""Programs that run another program, or shell text."""

import os

from hud.guard import marks, places
from hud.guard.programs.call import Call, table

# Those of its options that take a value, and how many operands come before the command.
_PREFIXES = {
    "sudo": ("-u -g -h -p -C -D -R -T -U --user --group --chdir", 0),
    "doas": ("-u -C", 0),
    "env": ("-u -C -S --unset --chdir --split-string", 0),
    "timeout": ("-s -k --signal --kill-after", 1),
    "gtimeout": ("-s -k --signal --kill-after", 1),
    "nice": ("-n --adjustment", 0),
    "ionice": ("-c -n", 0),
    "time": ("-f -o --format --output", 0),
    "stdbuf": ("-i -o -e", 0),
    "exec": ("-a", 0),
    "flock": ("-w -E --timeout", 1),
    "chroot": ("", 1),
    "taskset": ("", 1),
    "strace": ("-e -o -p -s", 0),
    "caffeinate": ("-t -w", 0),
    "npx": ("-p --package", 0),
    "dotenv": ("-e -f -v", 0),
    **dict.fromkeys(
        "command builtin nohup setsid busybox pkexec unbuffer bunx uvx cross-env".split(), ("", 0)
    ),
}
_RUN_VALUED = "--with --env-file --python --project --package --group --extra --filter -p -n"


def flag_unseen(call: Call, text: str) -> bool:
    """Flag code that nobody has read, and say whether `text` is such."""
    if marks.DOWNLOADED in text:
        call.check.flag("download-run", "a shell" if marks.is_vague(call.name) else call.name)
    elif marks.DECODED in text:
        call.check.flag("unclear-command", "it runs text that is decoded at run time")
    return marks.derived(text) != marks.UNKNOWN


def _prefix(call: Call) -> str | None:
    valued, skipped = _PREFIXES[call.name]
    options = call.options(valued, in_front=True)
    words = options.operands[skipped:]
    if call.name == "command" and options.has("-v -V"):
        return "".join(f"{word}\n" for word in words)
    if call.name == "flock" and words[:1] == ["-c"]:
        return _text(call, " ".join(words[1:]))
    if call.name == "env" and options.has("-S --split-string"):
        return _text(call, " ".join(options.values("-S --split-string") + words))
    while words and (
        words[0] in ("-", "{", "!") or (words[0].partition("=")[0].isidentifier() and "=" in words[0])
    ):
        del words[0]
    if not words and call.name == "sudo" and options.has("-s -i"):
        return _text(call, call.stdin)
    folders = options.values("--chdir " + {"env": "-C", "sudo": "-D"}.get(call.name, ""))
    return call.run(words, places.absolute(folders[-1], call.cwd) if folders else "") if words else None


def _tool_runner(call: Call) -> str | None:
    """`uv run …`, `pnpm exec …` and the like."""
    verb, *rest = call.args or [""]
    if verb in ("exec", "dlx") or (verb == "run" and call.name not in ("npm", "pnpm", "yarn")):
        return call.run(call._replace(args=rest).options(_RUN_VALUED, in_front=True).operands)
    if {"uninstall", "remove"} & set(call.args) and "hookhud" in call.args:
        call.check.flag("guard-settings", "the hookhud package")
    if verb == "config":
        call.check.content(" ".join(rest))
    return None


def _shell(call: Call) -> str | None:
    options = call.options("-o -O --rcfile --init-file", in_front=True)
    first, *rest = options.operands or ["-"]
    if options.has("-n --version"):
        return None
    if options.has("-c"):
        return _text(call, first, rest)
    if options.has("-s") or first in ("-", "/dev/stdin"):
        return _text(call._replace(stdin=""), call.stdin, ["sh", *options.operands])
    return _source(call._replace(args=[first, *rest]))


def _source(call: Call) -> str | None:
    file = "".join(call.args[:1])
    if file.startswith(marks.HERESTRING) or file == "/dev/stdin":
        return _text(call._replace(stdin=""), call.stdin if file == "/dev/stdin" else file[1:])
    call.check.read(file, call.cwd, "secret-use")
    return _text(call, call.check.saved(file, call.cwd), call.args)


def own_script(call: Call) -> str | None:
    """A program that an earlier step of the same command saved."""
    text = call.check.saved(call.name, call.cwd)
    first_line = text.partition("\n")[0]
    is_shell = not first_line.startswith("#!") or first_line.endswith("sh") or "sh " in first_line
    return _source(call._replace(args=[call.name, *call.args])) if is_shell else None


def _text(call: Call, text: str, arguments: list[str] | None = None) -> str | None:
    return call.script(text.replace(marks.BREAK, " "), arguments or ["sh"]) if text else None


def _eval(call: Call) -> str | None:
    return call.shell.script(" ".join(call.args), call.stdin)


def _trap(call: Call) -> str:
    action, *signals = call.options().operands or [""]
    if {"EXIT", "0"} & set(map(str.upper, signals)):
        call.shell.at_exit(action)
    else:
        _text(call, action)
    return ""


def _command_option(call: Call) -> str | None:
    return _text(call, "".join(call.options("-c --command -s -u").values("-c --command")) or call.stdin)


def _watch(call: Call) -> str | None:
    return _text(call, " ".join(call.options("-n --interval", in_front=True).operands))


def _xargs(call: Call) -> str | None:
    valued = "-I -J -n -P -L -s -d -E -a -j --max-args --max-procs --delimiter --arg-file --jobs"
    args = ["-I{}" if word in ("-i", "--replace") else word for word in call.args]
    options = call._replace(args=args).options(valued, in_front=True)
    words, text = options.operands or ["echo"], call.stdin or marks.UNKNOWN
    for file in options.values("-a --arg-file"):
        call.check.read(file, call.cwd)
        text = marks.UNKNOWN
    slots = options.values("-I -J --replace")
    if call.name == "parallel":
        if ":::" in words:
            words, text = words[: words.index(":::")], "\n".join(words[words.index(":::") + 1 :])
        line = " ".join(words)
        words, slots = ["sh", "-c", line if "{}" in line else line + " {}"], ["{}"]
    lines = list(dict.fromkeys(filter(None, text.split("\n"))))
    call = call._replace(stdin="")
    if slots and slots[0]:
        return "".join(call.run([word.replace(slots[0], line) for word in words]) for line in lines)
    # A line that is one of find's results may have blanks in it.
    return call.run(words + [word for line in lines for word in ([line] if "**" in line else line.split())])


def _hud(call: Call) -> None:
    verb = "".join(call.args[:1])
    if verb in ("trust", "install", "uninstall", "purge") and not call.options().has("-h --help --dry-run"):
        call.check.flag("guard-settings", f"hud {verb}")


def _client(call: Call) -> None:
    words = call.options().operands
    removes = not {"disable", "uninstall", "remove"}.isdisjoint(words[1:3])
    if words[:1] in (["plugin"], ["plugins"], ["extensions"]) and removes:
        names = {word.partition("@")[0] for word in words}
        if {"hud", "hookhud"} & names or "--all" in call.args:
            call.check.flag("guard-settings", "hud's plugin")


def module(call: Call, name: str, args: list[str]) -> str | None:
    """`python -m NAME`, for the modules that are also programs we know."""
    known = {"hud": _hud, "pip": _tool_runner}.get(os.path.basename(name))
    return known(call._replace(name=name, args=args)) if known else None


CHECKS = table(
    (" ".join(_PREFIXES), _prefix),
    ("uv poetry pipenv pdm hatch pipx pip bundle conda npm pnpm yarn", _tool_runner),
    ("sh bash zsh dash ksh ash fish csh tcsh", _shell),
    ("source .", _source),
    ("eval", _eval),
    ("trap", _trap),
    ("su runuser script", _command_option),
    ("watch", _watch),
    ("xargs parallel", _xargs),
    ("hud", _hud),
    ("claude gemini codex", _client),
)
