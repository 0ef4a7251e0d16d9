"""Finds the files that a call's removals stand for, and flags those that no checkpoint could bring back."""

import os
from collections.abc import Iterator
from contextlib import suppress
from fnmatch import fnmatchcase

from hud.base.errors import HudError, TooBig
from hud.guard import disposable, places
from hud.guard.inspection import Inspection
from hud.guard.removals import Choice, Removal, Search, Selector
from hud.shell import globs, marks
from hud.shell.globs import Glob

MAX_SEARCHED = 20_000  # entries below the folders of one call's `find`s, the nearest first


def flag_losses(check: Inspection) -> None:
    targets = _Targets(check)
    for removal in check.removals:
        targets.add(removal)
    if not targets.paths and not targets.partly_emptied:
        return
    from hud.guard.unsaved import SECRET, Unsaved  # it loads what it takes to start git

    unsaved = Unsaved(check.places.project, check.secrets)
    try:
        certain = [*targets.paths, *filter(unsaved.ignores_all_in, targets.partly_emptied)]
        for loss in unsaved.losses(certain):
            if loss.reason == SECRET:
                rule = "secret-change"
                check.flag_path(rule, loss.path)
            else:
                rule = "delete-unsaved"
                check.flag_path(rule, f"{loss.path} ({loss.reason})")
            if rule in check.findings:
                return
    except TooBig:
        if "delete-unsaved" not in check.secrets.settings.disabled_rules:
            raise
    except HudError as error:
        check.flag("delete-unsaved", f"files that could not be looked at ({error})")


class _Targets:
    """What exists in the project, of all that is to be removed."""

    def __init__(self, check: Inspection) -> None:
        self.paths: dict[str, None] = {}
        self.partly_emptied: dict[str, None] = {}  # folders that lose files of unknown names
        self._places = check.places
        self._entries_left = MAX_SEARCHED
        self._results_of: dict[Search, list[str]] = {}

    def add(self, removal: Removal) -> None:
        pattern = removal.pattern
        folder = Glob(pattern).folder
        if os.path.lexists(pattern):
            found = [pattern]
        elif not folder or _selects_only_output(pattern):
            found = []
        elif removal.search:
            found = self._results(removal.search, pattern.partition("/**/")[0].removesuffix(marks.UNKNOWN))
        elif marks.is_vague(pattern):
            found = []
            self._note_partly_emptied(folder)
        elif "**" in pattern:
            found = list(self._search(folder, _AnyDepth(pattern)))
        else:
            found = globs.matches(pattern)
        for match in found:
            path = places.resolve(match, follow=False)
            if self._may_be_missed(path) and _is_taken_by(removal, path):
                self.paths[path] = None

    def _note_partly_emptied(self, folder: str) -> None:
        path = places.resolve(folder)
        if self._may_be_missed(path):
            self.partly_emptied[path] = None

    def _results(self, search: Search, root: str) -> list[str]:
        """The globs that stand for one search's results all lead here, so it runs only for the first."""
        if search not in self._results_of:
            tops = globs.matches(root) or [root or "/"]
            self._results_of[search] = [path for top in tops for path in self._search(top, search(top))]
        return self._results_of[search]

    def _may_be_missed(self, path: str) -> bool:
        inside = self._places.project + "/"
        if not path.startswith(inside) or self._places.zone(path) != "project":
            return False
        *above, name = path.removeprefix(inside).split("/")
        if ".git" in above or any(map(disposable.is_tool_folder, above)):
            return False
        return not (disposable.is_tool_folder(name) and os.path.isdir(path))

    def _search(self, top: str, selector: Selector) -> Iterator[str]:
        real = places.resolve(top)
        if not places.within(real, self._places.project) and not places.within(self._places.project, real):
            return
        is_unsure = False
        level = [top]
        while level:
            below: list[str] = []
            for path in level:
                choice = selector(path)
                if choice.is_selected:
                    yield path
                elif choice.is_selected is None:
                    is_unsure = True
                if choice.descends:
                    below += self._list(path, follow=path == top)
            level = below
        if is_unsure:
            self._note_partly_emptied(top)

    def _list(self, folder: str, follow: bool) -> list[str]:
        name = os.path.basename(folder)
        paths: list[str] = []
        if not follow and (not os.path.isdir(folder) or os.path.islink(folder)):
            return paths
        if name == ".git" or disposable.is_tool_folder(name):
            return paths
        with suppress(OSError), os.scandir(folder) as entries:
            for entry in entries:
                if not self._entries_left:
                    break
                self._entries_left -= 1
                paths.append(entry.path)
        return paths


def _selects_only_output(pattern: str) -> bool:
    """As `**/*.pyc` does. It saves the search."""
    name = os.path.basename(pattern)
    return "**" in pattern and (disposable.is_tool_folder(name) or disposable.is_named_as_output(name))


def _is_taken_by(removal: Removal, path: str) -> bool:
    if removal.recursive or not os.path.isdir(path):
        return True
    return bool(removal.search) and os.path.basename(path) == ".git"  # `find -delete` empties it first


class _AnyDepth:
    """Selects by a glob with `**` in it."""

    def __init__(self, pattern: str) -> None:
        self._name = os.path.basename(pattern)
        self._forms = (pattern.replace("/**/", "/"), pattern)

    def __call__(self, path: str) -> Choice:
        has_name = fnmatchcase(os.path.basename(path), self._name)
        return Choice(has_name and any(fnmatchcase(path, form) for form in self._forms), descends=True)
