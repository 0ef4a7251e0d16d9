"""What a git command that discards work would find in the working tree."""

import os
from contextlib import suppress

from hud.base import paths, repository
from hud.base.git import GitError
from hud.guard.programs.call import Call, Options
from hud.guard.working_tree import Change, WorkingTree
from hud.shell import marks

_WHOLE_TREE = ":/"
_CURRENT = ("HEAD", "@")
_IGNORED = "!"


def overwrites_no_edits(call: Call, verb: str, options: Options) -> bool:
    """Of `restore`, `checkout` and `switch`. False if that can't be told."""
    tree = _tree_of(call)
    if tree is None or options.has("--recurse-submodules"):
        return False
    try:
        if not tree.has_commit("HEAD"):
            return False
        if verb == "checkout":
            return _checks_out_no_edits(call, tree, options.operands)
        if verb == "switch":
            return _finds_no_edits(call, tree, [], options.first_operand or "HEAD")
        default = "HEAD" if options.has("-S --staged") else ""
        *_, source = default, *options.values("-s --source")
        return _finds_no_edits(call, tree, options.operands, source)
    except GitError:
        return False


def note_ignored_files(call: Call, options: Options) -> None:
    """Those that `git clean -x` would delete."""
    tree = _tree_of(call)
    if tree is None:
        return
    with suppress(GitError):  # the command is asked about as it is
        listing = ["--untracked-files=normal", "--ignored=matching"]
        for change in tree.changes(call.cwd, options.operands or ["."], listing):
            if change.staged == _IGNORED:
                call.check.removals.note(change.path, recursive=True)


def _tree_of(call: Call) -> WorkingTree | None:
    if marks.is_vague(call.cwd) or not os.path.isdir(call.cwd):
        return None
    top = paths.project_root(call.cwd)
    if not repository.is_top(top):
        return None
    return WorkingTree(top, call.check.places.project)


def _checks_out_no_edits(call: Call, tree: WorkingTree, operands: list[str]) -> bool:
    if "--" in call.args:
        pathspecs = call.args[call.args.index("--") + 1 :]
        source = operands[0] if len(operands) > len(pathspecs) else ""
    elif operands and (marks.is_vague(operands[0]) or tree.has_commit(operands[0])):
        source, *pathspecs = operands
    else:
        source = ""
        pathspecs = operands
    if not pathspecs:
        source = source or "HEAD"
    return _finds_no_edits(call, tree, pathspecs, source)


def _finds_no_edits(call: Call, tree: WorkingTree, pathspecs: list[str], source: str) -> bool:
    """`source` is the commit that the files come from, or empty for the index."""
    are_known = bool(pathspecs) and not any(map(marks.is_vague, pathspecs))
    if not are_known:
        pathspecs = [_WHOLE_TREE]
    listing = ["--untracked-files=no"]
    is_other_commit = source not in ("", *_CURRENT)
    if is_other_commit:  # it may have files that are untracked here
        listing = ["--untracked-files=normal"]
        if any(os.path.isfile(call.absolute(word)) for word in pathspecs):
            listing.append("--ignored")
    if tree.may_hide_edits(call.cwd, pathspecs, must_match=not is_other_commit):
        return False
    changes = tree.changes(call.cwd, pathspecs, listing)
    if any(_is_lost(change, resets_index=bool(source)) for change in changes):
        return False
    if is_other_commit and are_known:
        for word in pathspecs:
            call.check.write(word, call.cwd)
    return True


def _is_lost(change: Change, resets_index: bool) -> bool:
    """Bringing back a deleted file loses nothing."""
    is_staged = change.staged != " "
    is_edited = change.unstaged not in (" ", "D")
    return is_edited or (resets_index and is_staged)
