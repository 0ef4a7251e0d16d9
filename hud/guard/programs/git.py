"""git: commands that discard work, drop commits, rewrite shared history or show a secret file."""

import os
import re
from fnmatch import fnmatchcase

from hud.base import paths
from hud.guard.programs import git_scratch, search
from hud.guard.programs.call import Call, Options, first, table
from hud.guard.removals import Choice
from hud.shell import globs, marks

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
    "init": "-b --initial-branch --template --object-format",
    "worktree": "-b -B --reason",
}
_N_IS_DRY_RUN = ("clean", "push", "rm", "prune", "add")
# Any other may turn commits, stashes or untracked files into edits that the disk doesn't show yet.
_LEAVE_EDITS_ALONE = frozenset(
    "status diff log show grep blame fetch pull push branch tag remote rev-parse rev-list ls-files "
    "merge-base describe checkout switch restore clean".split()
)
_REDIRECTING_VARIABLES = ("GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE")
_VERSION_TAG = r":?(?:refs/tags/)?v?\d+\.\d+\.\d+[\w.+-]*"
_MAX_ARGUMENTS_SHOWN = 6


def _git(call: Call) -> str | None:
    leading = call.options("-C -c --git-dir --work-tree --namespace", in_front=True)
    for folder in leading.values("-C"):
        call = call._replace(cwd=call.absolute(folder))
    verb = leading.first_operand
    call = call._replace(args=leading.operands[1:])
    options = call.options(_VALUED.get(verb, ""))
    if _is_dry_run(verb, options):
        return None
    subject = " ".join(["git", verb, *call.args[:_MAX_ARGUMENTS_SHOWN]])
    is_redirected = leading.has("--git-dir --work-tree") or _has_redirecting_variable(call)
    if is_redirected:
        call.check.may_ask_git = False
    is_own = not is_redirected and git_scratch.is_own_tree(call)
    if not is_own and _discards_work(call, verb, options) and not _finds_no_work(call, verb, options):
        call.check.flag("git-discard", subject)
    if not (is_own and git_scratch.keeps_to_own_history(call, verb, options)):
        _check_history(call, verb, options, subject)
    _check_secrets(call, verb, options)
    _note_effects(call, verb, options)
    return _output(call, verb, options)


def _has_redirecting_variable(call: Call) -> bool:
    return any(call.shell.scope.variable(name) != marks.UNSET for name in _REDIRECTING_VARIABLES)


def _check_history(call: Call, verb: str, options: Options, subject: str) -> None:
    if _drops_commits(verb, options):
        call.check.flag("git-forget", subject)
    if _rewrites_history(verb, options):
        call.check.flag("git-rewrite", subject)
    if verb == "push" and _deletes_version(options):
        call.check.flag("unpublish", subject)


def _finds_no_work(call: Call, verb: str, options: Options) -> bool:
    if verb not in ("restore", "checkout", "switch") or not call.check.may_ask_git:
        return False
    from hud.guard.programs import git_edits  # it loads what it takes to start git

    return git_edits.overwrites_no_edits(call, verb, options)


def _note_effects(call: Call, verb: str, options: Options) -> None:
    if verb == "clean" and options.has("-x -X") and call.check.may_ask_git:
        from hud.guard.programs import git_edits

        git_edits.note_ignored_files(call, options)
    if verb not in _LEAVE_EDITS_ALONE and not (verb == "reset" and options.has("--hard")):
        call.check.may_ask_git = False
    git_scratch.note_made(call, verb, options)


def _is_dry_run(verb: str, options: Options) -> bool:
    return options.has("--help --dry-run") or (verb in _N_IS_DRY_RUN and options.has("-n"))


def _output(call: Call, verb: str, options: Options) -> str | None:
    if verb == "submodule" and options.first_operand == "foreach":
        after_foreach = call.args[call.args.index("foreach") + 1 :]
        return call.script(" ".join(Options(after_foreach, in_front=True).operands))
    if verb == "rev-parse" and options.has("--git-dir"):
        return f"{paths.project_root(call.cwd)}/.git\n"
    if verb == "rev-parse" and options.has("--show-toplevel"):
        return f"{paths.project_root(call.cwd)}\n"
    if verb == "ls-files" and set(call.args) <= {"-z"}:
        return "./**/*\n"
    if verb == "ls-files" and _lists_ignored(options):
        return _untracked_files(call, options.operands or ["*"])
    if verb == "ls-files" or options.has("--name-only"):
        return f"./{marks.UNKNOWN}\n"
    return None


def _lists_ignored(options: Options) -> bool:
    return options.has("-o --others") and (
        options.has("-i --ignored") or not options.has("--exclude-standard")
    )


def _untracked_files(call: Call, pathspecs: list[str]) -> str:
    """Stands for their names. If they are deleted, it is the ignored ones that count."""
    word = f"./{marks.UNKNOWN}"

    def choose(path: str) -> Choice:
        name = os.path.relpath(path, call.cwd)
        is_meant = any(fnmatchcase(name, spec) or name.startswith(spec) for spec in pathspecs)
        return Choice(is_meant and os.path.isfile(path), descends=True)

    call.check.removals.note_search(call.absolute(word), lambda top: choose)
    return word + "\n"


def _discards_work(call: Call, verb: str, options: Options) -> bool:
    forced = options.has("-f --force")
    match verb:
        case "reset":
            return options.has("--hard --har --ha")
        case "clean":
            return not options.has("-i --interactive")
        case "restore":
            return options.has("-W --worktree") or not options.has("-S --staged -p --patch --ours --theirs")
        case "checkout":
            return forced or _checks_out_files(call, options)
        case "switch":
            return options.has("-f --force --discard-changes")
        case "rm":
            return _removes_many(options)
        case "worktree" | "submodule":
            is_own = call.check.scratch.owns(call.absolute(first(options.operands[1:])))
            return forced and options.first_operand in ("remove", "deinit") and not is_own
        case "checkout-index":
            return forced
        case "read-tree":
            return options.has("--reset") and options.has("-u")
    return False


def _removes_many(options: Options) -> bool:
    if options.has("--cached"):
        return False
    if options.first_operand in (".", "*"):
        return True
    sweeps = options.has("-r") or any(map(globs.is_pattern, options.operands))
    return sweeps and options.has("-f --force")


def _checks_out_files(call: Call, options: Options) -> bool:
    """`git checkout X` is harmless if X is a branch, and overwrites X if it is a file."""
    if options.has("-b -B --orphan -p --ours --theirs"):
        return False
    if "--" in call.args[:-1] or len(options.operands) > 1:
        return True
    word = options.first_operand
    if _is_written_as_path(word):
        return True
    if not word or marks.is_vague(word):
        return False
    is_branch = os.path.isfile(os.path.join(call.check.places.project, ".git/refs/heads", word))
    return not is_branch and os.path.lexists(call.absolute(word))


def _is_written_as_path(word: str) -> bool:
    return word in (".", "..", ":/") or word.startswith("./") or word.endswith("/") or "*" in word


def _drops_commits(verb: str, options: Options) -> bool:
    operand = options.first_operand
    match verb:
        case "branch":
            return _forces_branch(options)
        case "checkout" | "switch":
            resets_shared = any(name in _SHARED_BRANCHES for name in options.values("-B -C"))
            return resets_shared and bool(operand)
        case "stash":
            return operand in ("drop", "clear")
        case "reflog":
            return operand in ("expire", "delete")
        case "gc":
            return any(age in ("now", "all") for age in options.values("--prune"))
        case "update-ref":
            return options.has("-d")
    return verb == "prune"


def _forces_branch(options: Options) -> bool:
    """Deletes a branch that is not merged, or points a shared one elsewhere."""
    if options.has("-D"):
        return True
    if not options.has("-f --force"):
        return False
    moves = len(options.operands) > 1 and not options.has("-m")
    return options.has("-d --delete") or (moves and options.first_operand in _SHARED_BRANCHES)


def _rewrites_history(verb: str, options: Options) -> bool:
    if verb != "push":
        return verb in ("filter-branch", "filter-repo")
    if options.has("-f --force --mirror --prune"):
        return True
    return any(_overwrites_branch(refspec, options) for refspec in options.operands[1:])


def _overwrites_branch(refspec: str, options: Options) -> bool:
    if refspec.startswith("+"):
        return True
    # These are fine on a branch of one's own.
    replaces = refspec.startswith(":") or options.has("--force-with-lease -d --delete")
    branch = refspec.rpartition(":")[2].removeprefix("refs/heads/")
    return replaces and branch.partition("/")[0] in _SHARED_BRANCHES


def _deletes_version(options: Options) -> bool:
    """A version's tag on a remote is a release, which others may depend on."""
    deleted = [name for name in options.operands[1:] if name.startswith(":") or options.has("-d --delete")]
    return any(re.fullmatch(_VERSION_TAG, name) for name in deleted)


def _check_secrets(call: Call, verb: str, options: Options) -> None:
    if _shows_content(verb, options):
        _check_shown(call, options)
    elif verb == "grep":
        search.search(call)
    elif verb == "add":
        _check_added(call, options)
    elif verb in ("rm", "mv") and not options.has("--cached"):
        for word in options.operands:
            call.check.write(word, call.cwd)
    elif verb in ("commit", "tag", "config", "remote"):
        call.check.write_text("\n".join([*call.args, call.stdin]))


def _shows_content(verb: str, options: Options) -> bool:
    if options.has("--stat --name-only --name-status --quiet"):
        return False
    if verb == "log":
        return options.has("-p --patch")
    return verb in ("show", "diff", "blame", "cat-file")


def _check_shown(call: Call, options: Options) -> None:
    for word in options.operands:
        is_excluded = word.startswith((":!", ":^", ":(exclude"))
        if not is_excluded:
            call.check.read(word.rpartition(":")[2], call.cwd)  # as in HEAD:.env


def _check_added(call: Call, options: Options) -> None:
    for word in options.operands:
        if options.has("-f --force") or not globs.is_pattern(word):  # git itself skips ignored matches
            call.check.read(word, call.cwd, "secret-use")


CHECKS = table(("git", _git))
