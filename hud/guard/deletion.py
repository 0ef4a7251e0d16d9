"""What may be deleted or moved away."""

import os

from hud.guard import marks, places
from hud.guard.inspection import Inspection
from hud.guard.places import within


def delete(check: Inspection, word: str, cwd: str, recursive: bool, kept: bool = False) -> None:
    """`kept` is for a move, which is harmless to all but what must stay where it is."""
    if not word:
        return
    if secret := check.secret(word, cwd, follow=False):
        check.flag_path("secret-use" if kept else "secret-change", secret)
    pattern = places.absolute(word, cwd)
    if marks.is_vague(pattern) and recursive and not kept and _may_be_anything(check, word, cwd):
        check.flag("delete-unknown", word)
    folder, parts = places.split_pattern(pattern)
    if not folder:
        check.change(pattern)
    elif not parts:
        _delete_path(check, places.resolve(folder, follow=False), recursive, kept)
    elif places.is_everything(parts):
        folder = places.resolve(folder)
        if kept or not _flag_whole(check, folder):
            check.change(os.path.join(folder, "*"))
            _flag_tree(check, folder, kept)
    else:
        _delete_some(check, places.resolve(folder), parts, recursive, kept)


def _delete_path(check: Inspection, path: str, recursive: bool, kept: bool) -> None:
    if not (recursive and _flag_whole(check, path)):
        check.change(path)
        if recursive and not os.path.isfile(path) and not os.path.islink(path):
            _flag_tree(check, path, kept)


def _delete_some(check: Inspection, folder: str, parts: list[str], recursive: bool, kept: bool) -> None:
    pattern = os.path.join(folder, *parts)
    check.change(pattern)
    found = places.matches(pattern)
    if recursive and places.fits(".git", parts[-1]) and (parts[:-1] in ([], ["**"])):
        found.append(os.path.join(folder, ".git"))
    for path in found:
        _delete_path(check, places.resolve(path, follow=False), recursive, kept)
    if "**" in parts and check.places.zone(pattern) == "system" and places.is_vital(folder):
        check.flag("delete-root", pattern)
    elif recursive or "**" in parts:
        _flag_tree(check, pattern, kept)


def _flag_whole(check: Inspection, path: str) -> bool:
    """Flag the loss of a folder that nobody means to lose, and say whether it is one."""
    rule = _catastrophe(check, path)
    if rule:
        check.flag_path(rule, path)
        check.confine(path)
    return bool(rule)


def _catastrophe(check: Inspection, path: str) -> str | None:
    where = check.places
    if places.is_vital(path) and path != where.home:
        return "delete-root"
    if within(where.home, path):
        return "delete-home"
    if within(where.project, path):
        return "delete-project"
    if os.path.basename(path).lower() == ".git" and where.zone(path) != "scratch":
        return "delete-git" if within(where.project, os.path.dirname(path)) else "delete-outside"
    top_level = where.zone(path) == "system" and path.count("/") <= 2
    return "delete-root" if top_level and not path.startswith("/opt/") else None


def _flag_tree(check: Inspection, path: str, kept: bool) -> None:
    where = check.places
    if kept:
        return
    if path == os.path.join(where.project, "src"):
        check.flag_path("delete-source", path)
    elif where.zone(path) in ("home", "elsewhere") and not where.is_regenerable(path):
        check.flag_path("delete-outside", path)


def _may_be_anything(check: Inspection, word: str, cwd: str) -> bool:
    """Nothing at all is known of the path, or an empty variable would make it a disaster."""
    folder, parts = places.split_pattern(places.absolute(word, cwd))
    blank = all(not marks.shown(part).strip("…*.") for part in parts)
    if not folder and blank:
        return True
    emptied = word.replace(marks.UNSET, "")
    folder, parts = places.split_pattern(places.absolute(emptied, cwd))
    if not folder or emptied == word or not places.is_everything(parts):
        return False
    return _catastrophe(check, places.resolve(folder)) is not None
