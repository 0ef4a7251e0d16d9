"""git: commands that discard work, drop commits, rewrite shared history or show a secret file."""

import os

from hud.base import paths
from hud.guard import marks, places
from hud.guard.programs import search
from hud.guard.programs.call import Call, Options, table

_SHARED_BRANCHES = ("main", "master", "trunk", "develop", "dev", "prod", "production", "staging", "release")
_VALUED = {
    "checkout": "-b -B --orphan",
    "switch": "-c -C --create",
    "restore": "-s --source",
    "clean": "-e --exclude",
    "push": "-o --push-option --repo",
    "log": "-S -G -n -L --grep --author",
    "show": "-S -G",
    "diff": "-S -G",
    "commit": "-m -F -C -c --message --file",
    "clone": "-b -o -c --branch --depth --origin --config --filter --reference",
}


def _git(call: Call) -> str | None:
    leading = call.options("-C -c --git-dir --work-tree --namespace", in_front=True)
    verb, *args = leading.operands or [""]
    for folder in leading.values("-C"):
        call = call._replace(cwd=places.absolute(folder, call.cwd))
    call = call._replace(args=args)
    options = call.options(_VALUED.get(verb, ""))
    if options.has("--help --dry-run") or (
        verb in ("clean", "push", "rm", "prune", "add") and options.has("-n")
    ):
        return None
    first = "".join(options.operands[:1])
    for rule, applies in (
        ("git-discard", _discards(call, verb, first, options)),
        ("git-forget", _forgets(verb, first, options)),
        (
            "git-rewrite",
            verb in ("filter-branch", "filter-repo") or (verb == "push" and _overwrites(options)),
        ),
    ):
        if applies:
            call.check.flag(rule, " ".join(["git", verb, *args[:6]]))
    _check_secrets(call, verb, options)
    if verb == "submodule" and first == "foreach":
        command = call._replace(args=args[args.index("foreach") + 1 :]).options(in_front=True).operands
        return call.script(" ".join(command))
    if verb == "rev-parse" and options.has("--show-toplevel --git-dir"):
        top = paths.project_root(call.cwd)
        return f"{top}/.git\n" if options.has("--git-dir") else f"{top}\n"
    if verb == "clone" and first:
        name = os.path.basename(first.rstrip("/")).removesuffix(".git")
        call.check.places.note_new(places.absolute("".join(options.operands[1:2]) or name, call.cwd))
    if verb == "ls-files" and set(args) <= {"-z"}:
        return "./**/*\n"
    if verb == "ls-files" or options.has("--name-only"):
        return f"./{marks.UNKNOWN}\n"
    return None


def _discards(call: Call, verb: str, first: str, options: Options) -> bool:
    forced = options.has("-f --force")
    match verb:
        case "reset":
            return options.has("--hard --har --ha")
        case "clean":
            return not options.has("-i --interactive")
        case "restore":
            return options.has("-W --worktree") or not options.has("-S --staged -p --patch --ours --theirs")
        case "checkout":
            return forced or (
                not options.has("-b -B --orphan -p --ours --theirs") and _names_files(call, options)
            )
        case "switch":
            return forced or options.has("--discard-changes")
        case "rm":
            return not options.has("--cached") and (first in (".", "*") or (forced and _is_sweep(options)))
        case "worktree" | "submodule":
            return forced and first in ("remove", "deinit")
        case "checkout-index":
            return forced
        case "read-tree":
            return options.has("--reset") and options.has("-u")
    return False


def _is_sweep(options: Options) -> bool:
    return options.has("-r") or any(map(places.is_pattern, options.operands))


def _names_files(call: Call, options: Options) -> bool:
    """`git checkout X` is harmless if X is a branch, and overwrites X if it is a file."""
    if "--" in call.args[:-1] or len(options.operands) > 1:
        return True
    word = "".join(options.operands)
    if word in (".", "..", ":/") or word.startswith("./") or word.endswith("/") or "*" in word:
        return True
    if not word or marks.is_vague(word):
        return False
    is_branch = os.path.isfile(os.path.join(call.check.places.project, ".git/refs/heads", word))
    return not is_branch and os.path.lexists(places.absolute(word, call.cwd))


def _forgets(verb: str, first: str, options: Options) -> bool:
    match verb:
        case "branch":
            moves = first in _SHARED_BRANCHES and len(options.operands) > 1 and not options.has("-m")
            return options.has("-D") or (options.has("-f --force") and (moves or options.has("-d --delete")))
        case "checkout" | "switch":
            return bool(first) and any(name in _SHARED_BRANCHES for name in options.values("-B -C"))
        case "stash":
            return first in ("drop", "clear")
        case "reflog":
            return first in ("expire", "delete")
        case "gc":
            return bool({"now", "all"}.intersection(options.values("--prune")))
        case "update-ref":
            return options.has("-d")
    return verb == "prune"


def _overwrites(options: Options) -> bool:
    refspecs = options.operands[1:]
    if options.has("-f --force --mirror --prune") or any(refspec.startswith("+") for refspec in refspecs):
        return True
    careful = options.has("--force-with-lease -d --delete")
    return any(
        refspec.rpartition(":")[2].removeprefix("refs/heads/").partition("/")[0] in _SHARED_BRANCHES
        for refspec in refspecs
        if careful or refspec.startswith(":")
    )


def _check_secrets(call: Call, verb: str, options: Options) -> None:
    shows = verb in ("show", "diff", "blame", "cat-file") or (verb == "log" and options.has("-p --patch"))
    if shows and not options.has("--stat --name-only --name-status --quiet"):
        for word in options.operands:
            if not word.startswith((":!", ":^", ":(exclude")):
                call.check.read(word.rpartition(":")[2], call.cwd)
    elif verb == "grep":
        search.search(call)
    elif verb == "add":
        for word in options.operands:
            if options.has("-f --force") or not places.is_pattern(word):  # git itself skips ignored matches
                call.check.read(word, call.cwd, "secret-use")
    elif verb in ("rm", "mv") and not options.has("--cached"):
        for word in options.operands:
            call.check.write(word, call.cwd)
    elif verb in ("commit", "tag", "config", "remote"):
        call.check.content("\n".join([*call.args, call.stdin]))


CHECKS = table(("git", _git))
