"""What may be deleted or moved away."""

import os

from hud.guard import places
from hud.guard.inspection import Inspection
from hud.guard.places import Places, within
from hud.shell import globs, marks
from hud.shell.globs import Glob


def delete(check: Inspection, word: str, cwd: str, recursive: bool, moved: bool = False) -> None:
    """A move is harmless to all but what must stay where it is."""
    if word and not check.deletes_elsewhere(word, cwd, recursive, moved):
        _Deletion(check, recursive, moved).of_word(word, cwd)


def empty(check: Inspection, word: str, cwd: str) -> None:
    """A file's content goes, as by truncation. That reaches through a link."""
    if not marks.is_vague(word):  # a name that is made up at run time is likely a new one
        check.removals.note(places.resolve(globs.absolute(word, cwd)))


class _Deletion:
    def __init__(self, check: Inspection, recursive: bool, moved: bool) -> None:
        self._check = check
        self._places = check.places
        self._recursive = recursive
        self._moved = moved

    def of_word(self, word: str, cwd: str) -> None:
        pattern = globs.absolute(word, cwd)
        glob = Glob(pattern)
        if not self._moved:
            self._check.removals.note(pattern, self._recursive)
        if self._is_judged_by_name(pattern, glob):
            self._flag_secret(word, cwd)
        if self._recursive and not self._moved and _may_be_anything(self._places, word, cwd):
            self._check.flag("delete-unknown", word)
        if not glob.folder:
            self._check.change(pattern)
        elif not glob.parts:
            self._of_path(glob.folder)
        elif glob.is_whole_folder:
            self._of_everything_in(places.resolve(glob.folder))
        else:
            self._of_matches(places.resolve(glob.folder), glob.parts)

    def _is_judged_by_name(self, pattern: str, glob: Glob) -> bool:
        """A folder of the project's that is emptied may be build output, so it is left to `losses`."""
        if self._moved:
            return True
        empties_folder = bool(glob.parts) and glob.is_whole_folder
        if empties_folder and self._places.zone(places.resolve(glob.folder)) == "project":
            return not os.path.isdir(glob.folder)
        return not self._check.scratch.owns(pattern)

    def _flag_secret(self, word: str, cwd: str) -> None:
        secret = self._check.secret_named(word, cwd, follow=False)
        if secret and self._moved:
            self._check.flag_path("secret-use", secret)
        elif secret and not _is_in_tool_folder(self._places, secret):
            self._check.flag_path("secret-change", secret)

    def _of_path(self, path: str) -> None:
        path = places.resolve(path, follow=False)
        if self._recursive:
            self._check.scratch.note_removed(path)
        if self._recursive and self._flag_catastrophe(path):
            return
        self._check.change(path)
        if self._recursive and not os.path.isfile(path) and not os.path.islink(path):
            self._flag_tree(path)

    def _of_everything_in(self, folder: str) -> None:
        if not self._moved and self._flag_catastrophe(folder):
            return
        self._check.change(os.path.join(folder, "*"))
        self._flag_tree(folder)

    def _of_matches(self, folder: str, parts: list[str]) -> None:
        pattern = os.path.join(folder, *parts)
        self._check.change(pattern)
        paths = globs.matches(pattern)
        if self._recursive and _reaches_git_folder(parts):
            paths.append(os.path.join(folder, ".git"))
        for path in paths:
            self._of_path(path)
        at_any_depth = "**" in parts
        if at_any_depth and self._places.zone(pattern) == "system" and places.is_vital(folder):
            self._check.flag("delete-root", pattern)
        elif self._recursive or at_any_depth:
            self._flag_tree(pattern)

    def _flag_catastrophe(self, path: str) -> bool:
        """Flag the loss of a folder that nobody means to lose, and say whether it is one."""
        rule = _catastrophe_rule(self._places, path)
        if rule is None:
            return False
        self._check.flag_path(rule, path)
        self._check.confine(path)
        return True

    def _flag_tree(self, path: str) -> None:
        if self._moved:
            return
        if path == os.path.join(self._places.project, "src"):
            self._check.flag_path("delete-source", path)
        elif self._places.zone(path) in ("home", "elsewhere") and not self._places.is_regenerable(path):
            self._check.flag_path("delete-outside", path)


def _reaches_git_folder(parts: list[str]) -> bool:
    *above, name = parts
    return globs.fits(".git", name) and above in ([], ["**"])


def _catastrophe_rule(where: Places, path: str) -> str | None:
    if places.is_vital(path) and path != where.home:
        return "delete-root"
    if within(where.home, path):
        return "delete-home"
    if within(where.project, path):
        return "delete-project"
    if os.path.basename(path).lower() == ".git" and where.zone(path) != "scratch":
        is_ours = within(where.project, os.path.dirname(path))
        if is_ours:
            return "delete-git"
        return None if _is_in_tool_folder(where, path) else "delete-outside"
    if _is_main_system_folder(where, path):
        return "delete-root"
    return None


def _is_in_tool_folder(where: Places, path: str) -> bool:
    """Such as the project's node_modules."""
    from hud.guard.disposable import is_tool_folder  # few calls come this far

    above = os.path.dirname(path).removeprefix(where.project).split("/")
    return where.zone(path) == "project" and any(map(is_tool_folder, above))


def _is_main_system_folder(where: Places, path: str) -> bool:
    """Such as /usr/lib. One in /opt is a single program's."""
    return where.zone(path) == "system" and path.count("/") <= 2 and not path.startswith("/opt/")


def _may_be_anything(where: Places, word: str, cwd: str) -> bool:
    pattern = globs.absolute(word, cwd)
    if not marks.is_vague(pattern):
        return False
    return _is_wholly_unknown(Glob(pattern)) or _is_catastrophic_if_unset(where, word, cwd)


def _is_wholly_unknown(glob: Glob) -> bool:
    has_known_name = any(marks.shown(part).strip("…*.") for part in glob.parts)
    return not glob.folder and not has_known_name


def _is_catastrophic_if_unset(where: Places, word: str, cwd: str) -> bool:
    """As `"$OUT"/*` is."""
    if marks.UNSET not in word:
        return False
    glob = Glob(globs.absolute(word.replace(marks.UNSET, ""), cwd))
    if not glob.folder or not glob.is_whole_folder:
        return False
    return _catastrophe_rule(where, places.resolve(glob.folder)) is not None
