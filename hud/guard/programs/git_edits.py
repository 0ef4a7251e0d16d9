"""Whether a git command that discards edits would find any. Where that can't be told, it would."""

import os

from hud.base import paths, repository
from hud.base.git import GitError
from hud.guard.programs.call import Call, Options
from hud.guard.working_tree import Change, WorkingTree
from hud.shell import marks

_WHOLE_TREE = ":/"
_CURRENT = ("HEAD", "@")
_IGNORED = "!"


def loses_nothing(call: Call, verb: str, options: Options) -> bool:
    if marks.is_vague(call.cwd) or not os.path.isdir(call.cwd) or options.has("--recurse-submodules"):
        return False
    top = paths.project_root(call.cwd)
    if not repository.is_top(top):
        return False
    tree = WorkingTree(top, call.check.places.project)
    try:
        return tree.has_commit("HEAD") and _Discard(call, options, tree).loses_nothing(verb)
    except GitError:
        return False


class _Discard:
    def __init__(self, call: Call, options: Options, tree: WorkingTree) -> None:
        self._call = call
        self._options = options
        self._tree = tree

    def loses_nothing(self, verb: str) -> bool:
        options = self._options
        match verb:
            case "restore":
                default = "HEAD" if options.has("-S --staged") else ""
                *_, source = default, *options.values("-s --source")
                return self._overwrites_no_edits(options.operands, source)
            case "checkout":
                return self._checks_out_no_edits()
            case "switch":
                return self._overwrites_no_edits([], options.first_operand or "HEAD")
            case "reset":  # to another commit, it drops those in between
                stays = all(operand in _CURRENT for operand in options.operands)
                return stays and self._overwrites_no_edits([], "HEAD")
            case "clean":
                return self._cleans_no_work()
        return False

    def _checks_out_no_edits(self) -> bool:
        args = self._call.args
        operands = self._options.operands
        if "--" in args:
            pathspecs = args[args.index("--") + 1 :]
            source = operands[0] if len(operands) > len(pathspecs) else ""
        elif operands and (marks.is_vague(operands[0]) or self._tree.has_commit(operands[0])):
            source, *pathspecs = operands
        else:
            source = ""
            pathspecs = operands
        if not pathspecs:
            source = source or "HEAD"
        return self._overwrites_no_edits(pathspecs, source)

    def _overwrites_no_edits(self, pathspecs: list[str], source: str) -> bool:
        """`source` is the commit that the files come from, or empty for the index."""
        cwd = self._call.cwd
        if not pathspecs or any(map(marks.is_vague, pathspecs)):
            pathspecs = [_WHOLE_TREE]
        options = ["--untracked-files=no"]
        is_other_commit = source not in ("", *_CURRENT)
        if is_other_commit:  # it may have files that are untracked here
            options = ["--untracked-files=normal"]
            if any(os.path.isfile(self._call.absolute(word)) for word in pathspecs):
                options.append("--ignored")
        if self._tree.may_hide_edits(cwd, pathspecs, must_match=not is_other_commit):
            return False
        changes = self._tree.changes(cwd, pathspecs, options)
        if any(_is_lost(change, resets_index=bool(source)) for change in changes):
            return False
        if is_other_commit and pathspecs != [_WHOLE_TREE]:
            for word in pathspecs:
                self._call.check.write(word, cwd)
        return True

    def _cleans_no_work(self) -> bool:
        """Only on a clean tree. What it takes of ignored files is judged as any deletion is."""
        cwd = self._call.cwd
        pathspecs = self._options.operands
        if not pathspecs or any(map(marks.is_vague, pathspecs)):
            pathspecs = ["."]
        options = ["--untracked-files=normal"]
        if self._options.has("-x -X"):
            options.append("--ignored=matching")
        changes = self._tree.changes(cwd, pathspecs, options)
        ignored = [change.path for change in changes if change.staged == _IGNORED]
        if ignored and self._tree.top != self._call.check.places.project:
            return False
        for path in ignored:
            self._call.check.removals.note(path, recursive=True)
        return len(ignored) == len(changes)


def _is_lost(change: Change, resets_index: bool) -> bool:
    """Bringing back a deleted file loses nothing."""
    is_staged = change.staged != " "
    is_edited = change.unstaged not in (" ", "D")
    return is_edited or (resets_index and is_staged)
