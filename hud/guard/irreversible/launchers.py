"""Finds the tool in `python manage.py flush`, `yarn prisma migrate reset` and the like."""

from collections.abc import Sequence

from hud.guard.programs.call import Options

# Each with its options that take a value. The first operand is a script or a module.
_INTERPRETERS = {
    "python": "-W -X -c",
    "pypy": "-W -X -c",
    "php": "-d -c -r",
    "ruby": "-I -r -e",
    "node": "-r -e -p --require --import --loader",
    "tsx": "-r -e --tsconfig",
    "ts-node": "-r -e -P --require --project",
    "sh": "-o -c",
    "bash": "-o -c",
    "sail": "",
    "lando": "",
    "ddev": "",
    "symfony": "",
    "microk8s": "",
    "k3s": "",
}
# These run a package's program by its bare name, or a script that is usually named after it.
_PACKAGE_TOOLS = ("npm", "pnpm", "yarn", "bun", "deno")
_PACKAGE_VALUED = "-C -F -w --dir --cwd --filter --prefix --workspace"
# The options that take no value, among those of the programs that run a command for you.
_SWITCHES = frozenset(
    "--rm --detach --interactive --tty --no-tty --no-TTY --stdin --privileged --init --read-only --quiet "
    "--publish-all --no-deps --build --service-ports --use-aliases --remove-orphans --quiet-pull --replace "
    "--no-healthcheck --oom-kill-disable --sig-proxy --latest --exit-code --reuse --primary --frozen "
    "--locked --verbose --debug --compatibility --all-resources --tls --tlsverify --remote "
    "--overload --silent --insecure-skip-tls-verify".split()
)
_SWITCH_LETTERS = "ditTqPD"


def launched_by(program: str, args: list[str]) -> list[str]:
    """The tool and its arguments, or nothing."""
    if program in _INTERPRETERS:
        return _script(Options(args, _INTERPRETERS[program], in_front=True))
    if program == "go" and args[:1] in (["run"], ["tool"]):
        return leading_options(args[1:]).operands
    if program in _PACKAGE_TOOLS:
        return _package_program(program, args)
    return []


def _script(options: Options) -> list[str]:
    if not options.operands:
        return []
    script, *args = options.operands
    if "node_modules/" in script and "/.bin/" not in script:  # as in node_modules/typeorm/cli.js
        script = script.rpartition("node_modules/")[2].partition("/")[0]
    return [script, *args]


def _package_program(tool: str, args: list[str]) -> list[str]:
    valued = _PACKAGE_VALUED if tool == "npm" else _PACKAGE_VALUED.replace(" -w", "")
    words = Options(args, valued, in_front=True).operands
    if words[:1] == ["workspace"]:
        return [tool, *words[2:]]
    if words[:1] in (["run"], ["x"]):
        return Options(words[1:], valued, in_front=True).operands
    if tool == "npm":
        return []
    return words


def command_in(words: Sequence[str]) -> list[str]:
    """The command among a wrapper's last arguments: after `--`, or else after its options."""
    if "--" in words:
        return list(words[words.index("--") + 1 :])
    return leading_options(words).operands


def leading_options(words: Sequence[str], switches: str = "") -> Options:
    """For programs with too many options to list. All but the usual switches are taken to have a value."""
    valued = set()
    for word in words:
        if word.startswith("--"):
            valued.add(word)
        elif word.startswith("-"):
            valued.update(f"-{letter}" for letter in word[1:] if letter not in _SWITCH_LETTERS)
    valued -= _SWITCHES.union(switches.split())
    names = [name for name in valued if "=" not in name and " " not in name]
    return Options(words, " ".join(names), in_front=True)
