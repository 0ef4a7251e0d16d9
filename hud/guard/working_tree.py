"""What git says of a working tree. It only reads: no locks, and none of the repository's own programs."""

import os
from bisect import bisect_left
from collections.abc import Iterator, Mapping, Sequence
from functools import cached_property
from typing import NamedTuple

from hud.base import files, git, repository
from hud.base.git import GitError

_SECONDS = 2.0  # for one run of git; less than the guard's own deadline, so that git never outlives it
_NO_MATCH = 1  # the exit status of `check-ignore` and `config`
_PLACEHOLDERS = (".gitkeep", ".keep", ".gitignore", "README", "README.md")


class Change(NamedTuple):
    """A line of `git status --short`."""

    staged: str
    unstaged: str
    path: str


class WorkingTree:
    """A repository's, or a plain folder. Paths are absolute. Its methods raise GitError."""

    def __init__(self, top: str, project: str) -> None:
        self.top = top
        self.is_repository = repository.is_top(top)
        folders = [folder for folder in os.get_exec_path() if os.path.isabs(folder)]
        outside = [folder for folder in folders if not f"{folder}/".startswith(f"{project}/")]
        self._search_path = os.pathsep.join(outside)  # the project may have a `git` of its own

    def matching_ignore_rules(self, paths: Sequence[str]) -> set[str]:
        """Those that a rule ignores, whether or not they are tracked."""
        names = b"".join(b"./%s\0" % self._name(path) for path in paths)
        if self.is_repository:
            matched = self._check_ignore(names, ".git")
        else:
            matched = self._check_ignore_without_repository(names)
        return {self.top + os.fsdecode(name).removeprefix(".") for name in git.names(matched)}

    def _check_ignore(self, names: bytes, git_dir: str) -> bytes:
        command = ("check-ignore", "--no-index", "--stdin", "-z")
        variables = {"GIT_DIR": git_dir, "GIT_WORK_TREE": "."}
        return self._run(command, input=names, variables=variables, may_find_nothing=True)

    def _check_ignore_without_repository(self, names: bytes) -> bytes:
        from tempfile import TemporaryDirectory  # slow to load

        with TemporaryDirectory(prefix="hud-") as empty:  # git reads ignore files only in a repository
            for folder in ("objects", "refs"):
                os.mkdir(os.path.join(empty, folder))
            files.replace_file(os.path.join(empty, "HEAD"), b"ref: refs/heads/main\n")
            return self._check_ignore(names, empty)

    def tracks(self, path: str) -> bool:
        name = self._name(path)
        return next(self._tracked_from(name), None) == name

    def tracks_files_in(self, folder: str) -> bool:
        """Other than those that only keep an empty folder in git."""
        prefix = self._name(folder) + b"/"
        for name in self._tracked_from(prefix):
            if not name.startswith(prefix):
                break
            if os.fsdecode(os.path.basename(name)) not in _PLACEHOLDERS:
                return True
        return False

    def _tracked_from(self, name: bytes) -> Iterator[bytes]:
        for index in range(bisect_left(self._tracked, name), len(self._tracked)):
            yield self._tracked[index]

    @cached_property
    def _tracked(self) -> list[bytes]:
        """In order."""
        if not self.is_repository:
            return []
        return git.names(self._run(self._list_index(), variables={"GIT_DIR": ".git", "GIT_WORK_TREE": "."}))

    def _list_index(self) -> list[str]:
        command = ["ls-files", "-z"]
        if os.path.exists(f"{repository.git_dir(self.top)}/info/sparse-checkout"):
            command.append("--sparse")  # or git writes tree objects to expand the index
        return command

    @cached_property
    def edited(self) -> set[str]:
        """The tracked files that differ from the last commit."""
        return {change.path for change in self.changes(self.top, [], ["--untracked-files=no"])}

    def changes(self, cwd: str, pathspecs: Sequence[str], options: Sequence[str]) -> list[Change]:
        """A file that only a filter could compare counts as changed."""
        command = ["status", "--porcelain", "-z", "--no-renames", "--ignore-submodules=dirty", *options]
        output = self._run([*self._without_filters(), *command, "--", *pathspecs], cwd)
        lines = map(os.fsdecode, git.names(output))
        return [Change(line[0], line[1], os.path.join(self.top, line[3:].rstrip("/"))) for line in lines]

    def _without_filters(self) -> list[str]:
        options = []
        for key in self._setting_names(r"^filter\..*\.(clean|process|required)$"):
            if "=" in key:
                raise GitError("git has a filter that can't be turned off")
            options += ["-c", f"{key}="]
        return options

    def _setting_names(self, pattern: str) -> list[str]:
        output = self._run(("config", "-z", "--name-only", "--get-regexp", pattern), may_find_nothing=True)
        return [os.fsdecode(name) for name in git.names(output)]

    def may_hide_edits(self, cwd: str, pathspecs: Sequence[str], must_match: bool) -> bool:
        """Whether git would overwrite files there that `changes` doesn't look at."""
        if os.path.exists(f"{self.top}/.gitmodules") and self._setting_names(r"^submodule\.recurse$"):
            return True
        options = ["-v", "--error-unmatch"] if must_match else ["-v"]
        entries = git.names(self._run([*self._list_index(), *options, "--", *pathspecs], cwd))
        return any(entry[:1].islower() for entry in entries)  # the mark of --assume-unchanged

    def has_commit(self, name: str) -> bool:
        command = ("rev-parse", "--quiet", "--verify", "--end-of-options", name + "^{commit}")
        return bool(self._run(command, may_find_nothing=True))

    def is_all_pushed(self) -> bool:
        """Whether a remote is known to have every branch, and nothing is stashed."""
        local = ("HEAD", "--branches", "--glob=refs/stash*")
        return not self._run(("rev-list", "--max-count=1", *local, "--not", "--remotes", "--"))

    def _name(self, path: str) -> bytes:
        return os.fsencode(path.removeprefix(self.top + "/"))

    def _run(
        self,
        arguments: Sequence[str],
        cwd: str = "",
        input: bytes = b"",
        variables: Mapping[str, str] | None = None,
        may_find_nothing: bool = False,
    ) -> bytes:
        variables = {"PATH": self._search_path, **(variables or {})}
        with git.running(cwd or self.top, arguments, variables) as process:
            try:
                output, _ = git.finish(process, input, _SECONDS)
            except GitError:
                if may_find_nothing and process.returncode == _NO_MATCH:
                    return b""
                raise
        return output
