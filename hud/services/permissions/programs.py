"""What a person calls a command, and whether any arguments at all can be allowed after it."""

import os
import re
from collections.abc import Sequence
from typing import NamedTuple

from hud.guard import programs as guard_programs
from hud.guard.irreversible.commands import may_be_stopped
from hud.shell.simple import CommandLine, Simple


def _names(text: str) -> frozenset[str]:
    return frozenset(name.strip() for name in text.split(","))


# What follows one of these is the program that matters.
_RUNNERS = _names(
    "uv run, poetry run, pipenv run, pdm run, hatch run, bundle exec, npm exec, pnpm exec, yarn exec, "
    "pixi run, rye run, npx, bunx, uvx, python -m"
)
_SILENT_RUNNERS = _names("timeout, time, nice, nohup")  # nobody counts them to a command's name
_AS_ANOTHER_USER = _names("sudo, doas, su, pkexec, runuser")
_VALUED_OPTIONS = _names(
    "-C, -c, -f, -p, -w, -n, -s, -k, --with, --group, --extra, --python, --project, --directory, "
    "--package, --prefix, --filter, --workspace, --cwd, --file, --env-file, --git-dir, --work-tree, "
    "--namespace, --from, -e"
)
# The guard knows these, and yet the word after them is a subcommand or a script, and no operand.
_DISPATCHERS = _names(
    "git, npm, pnpm, yarn, bun, deno, uv, poetry, pipenv, pdm, hatch, pip, pipx, bundle, conda, "
    "systemctl, hud"
)
_INTERPRETERS = _names("python, node, ruby, perl, php, sh, bash, zsh")
_TWO_SUBCOMMANDS = _names(
    "npm run, pnpm run, yarn run, bun run, deno task, uv pip, uv tool, go mod, docker compose, git stash, "
    "git worktree, git remote, git submodule, gh, aws, gcloud, az"
)
# These take files and options, and only check or format.
_CHECKERS = _names(
    "pytest, unittest, mypy, pyright, pylint, flake8, black, isort, jest, vitest, mocha, eslint, "
    "prettier, tsc, rspec, rubocop, phpunit, shellcheck, gofmt, rustfmt, ctest"
)
# The guard has no check for these, but their arguments are code, or reach other machines and their data.
_FAR_REACHING = _names(
    "docker, docker-compose, podman, kubectl, helm, oc, terraform, tofu, pulumi, ansible, "
    "ansible-playbook, aws, gcloud, gsutil, az, gh, glab, fly, flyctl, heroku, vercel, wrangler, vagrant, "
    "rclone, sftp, nc, psql, mysql, sqlite3, mongosh, redis-cli, dropdb, apt, apt-get, dnf, brew, gem, "
    "pkill, killall, tmux, screen, osascript, pwsh, lua, java, tsx, ts-node, timeit, pdb, mise, nix, "
    "nix-shell, op, doppler, printenv, export, go run, go install, go get, cargo install, cargo publish, "
    "yum, pacman, mount, ip, "
    "coverage run"
)
# Of those and of the guard's programs, the uses that no argument turns into something else.
_HARMLESS = _names(
    "git status, git rev-parse, git ls-files, npm test, npm ci, npm ls, npm outdated, pnpm test, "
    "pnpm build, pnpm lint, yarn test, yarn build, yarn lint, bun test, deno test, deno lint, uv sync, "
    "uv lock, pip list, pip show, docker ps, docker images, docker compose ps, gh pr view, gh pr list, "
    "gh pr checks, gh pr diff, gh issue view, gh issue list, gh run view, gh run list, cargo run"
)
# As any program's subcommand, these leave it to the arguments what is run, sent or destroyed.
_OPEN_VERBS = _names("run, x, shell, call, delete, remove, destroy, drop, reset, deploy, publish, push")
_PROJECT_SCRIPT = re.compile(r"(?:npm|pnpm|yarn) run \S+")
_FILTERS = _names("head, tail, grep, wc, sort, uniq, cat, cut, tr, jq")
_ASIDES = _names("cd, echo, true")
_SUBCOMMAND = re.compile(r"[a-z][a-z0-9:_-]{0,39}")
_SCRIPT = re.compile(r"[\w./-]{1,80}\.\w+")
_MOST_IN_A_NAME = 4  # commands


class Head(NamedTuple):
    """The words that say what a command does."""

    name: str  # as a person would say it: `uv run pytest`
    action: str  # without what runs it: `pytest`
    start: int  # the place of the action's first word
    length: int  # the words that it takes up, with any options among them

    @property
    def program(self) -> str:
        return self.action.partition(" ")[0]


def head(words: Sequence[str]) -> Head:
    said: list[str] = []
    at = 0
    while runner := _runner_at(words, at):
        following = _past_options(words, at + len(runner.split()))
        if runner == "timeout":
            following += 1
        if following >= len(words):
            break
        if runner not in _SILENT_RUNNERS:
            said.append(runner)
        at = following
    start = at
    action = [_program(words[at])]
    at += 1
    while (place := _subcommand_at(words, at, action)) is not None:
        action.append(words[place])
        at = place + 1
    return Head(" ".join(said + action), " ".join(action), start, at)


def name_of(line: CommandLine) -> str:
    """`cd web && npm test | tail` is "npm test"."""
    commands = [command for command in line.commands if command.words]
    telling = [command for command in commands if not is_aside(command)] or commands[:1]
    names = list(dict.fromkeys(head(command.words).name for command in telling))
    if len(names) > _MOST_IN_A_NAME:
        names[_MOST_IN_A_NAME:] = ["…"]
    return " + ".join(names)


def is_aside(command: Simple) -> bool:
    """Whether it only sets the scene for another command, or trims its output."""
    program = command.words[0]
    return program in _ASIDES or (command.piped and program in _FILTERS)


def changes_user(words: Sequence[str]) -> bool:
    return any(_program(word) in _AS_ANOTHER_USER for word in words)


def works_on_files_elsewhere(line: CommandLine) -> bool:
    """As `cd /tmp && rm -r data` does: without its `cd`, the same words name other files."""
    if not any(command.words[0] == "cd" for command in line.commands):
        return False
    names = {head(command.words).program for command in line.commands if not is_aside(command)}
    return any(map(guard_programs.knows, names - _DISPATCHERS - _INTERPRETERS))


def may_run_its_input(command: Simple) -> bool:
    """As `sh` and `xargs rm` do: allowed by their text, they would run whatever is piped in."""
    if is_aside(command):
        return False
    program = head(command.words).program
    is_bare = program in _INTERPRETERS and not any(map(_SCRIPT.fullmatch, command.words[1:]))
    return program in ("xargs", "parallel") or is_bare or (command.piped and _needs_care(program))


def takes_any_arguments(words: Sequence[str], ask_commands: Sequence[str] = ()) -> bool:
    """Whether a command that starts with these words is harmless, whatever follows them."""
    found = head(words)
    if changes_user(words) or may_be_stopped(words[found.start :], ask_commands):
        return False
    if found.action in _HARMLESS or _PROJECT_SCRIPT.fullmatch(found.action):
        return True
    if _needs_care(found.program) or found.action in _FAR_REACHING:
        return False
    subcommand = found.action.partition(" ")[2]
    if subcommand:  # after a wrapper that we don't know, it is a program
        return subcommand not in _OPEN_VERBS and not _needs_care(subcommand)
    is_projects_own = words[found.length - 1].startswith(("./", "scripts/", "bin/"))
    return is_projects_own or found.program in _CHECKERS


def _needs_care(program: str) -> bool:
    return guard_programs.knows(program) or program in _FAR_REACHING


def _program(word: str) -> str:
    name = os.path.basename(word) or word
    return re.sub(r"^(python|pip)[\d.]+$", r"\1", name)


def _runner_at(words: Sequence[str], at: int) -> str:
    program = _program(words[at])
    if program in _RUNNERS or program in _SILENT_RUNNERS or program in _AS_ANOTHER_USER:
        return program
    pair = " ".join([program, *words[at + 1 : at + 2]])
    return pair if pair in _RUNNERS else ""


def _past_options(words: Sequence[str], at: int) -> int:
    while at < len(words) and words[at].startswith("-"):
        at += 2 if words[at] in _VALUED_OPTIONS else 1
    return at


def _subcommand_at(words: Sequence[str], at: int, action: list[str]) -> int | None:
    """The place of the next word of the action, if it has one more."""
    program = action[0]
    if at >= len(words) or program in _CHECKERS:
        return None
    if program in _INTERPRETERS:
        return at if len(action) == 1 and _SCRIPT.fullmatch(words[at]) else None
    if guard_programs.knows(program) and program not in _DISPATCHERS:
        return None
    depth = 2 if not _TWO_SUBCOMMANDS.isdisjoint([program, " ".join(action[:2])]) else 1
    if len(action) > depth:
        return None
    if program in _DISPATCHERS or program in _FAR_REACHING:  # an unknown program's options may take values
        at = _past_options(words, at)
    return at if at < len(words) and _SUBCOMMAND.fullmatch(words[at]) else None
