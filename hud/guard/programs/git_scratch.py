"""Repositories that the command at hand makes, and whether git keeps to those in a temporary folder."""

import os

from hud.base import paths, repository
from hud.guard.programs.call import Call, Options, first


def is_own_tree(call: Call) -> bool:
    scope = call.shell.scope
    folders = [call.cwd]
    if call.cwd in scope.folders:  # and not one that -C names
        folders += scope.fallback_folders
    if not all(map(call.check.scratch.owns, folders)):
        return False
    top = paths.project_root(call.cwd)  # a new folder inside an older repository belongs to that
    return not repository.is_top(top) or call.check.scratch.owns(top)


def keeps_to_own_history(call: Call, verb: str, options: Options) -> bool:
    """Of a command in a tree of its own."""
    scratch = call.check.scratch
    if scratch.shares_history(call.cwd):
        return False
    if verb != "push":
        return True
    remote = options.first_operand or "origin"
    return scratch.owns_remote(call.cwd, remote) or ("/" in remote and _is_own_address(call, remote))


def note_made(call: Call, verb: str, options: Options) -> None:
    if not options.operands:
        return
    scratch = call.check.scratch
    operand, *rest = options.operands
    if verb == "clone":
        _note_clone(call, operand, first(rest))
    elif verb == "init":
        call.shell.scope.note_made(call.absolute(operand))
        scratch.note_made(call.absolute(operand))
    elif verb == "remote" and len(rest) > 1:  # add, or set-url
        scratch.note_remote(call.cwd, rest[0], _is_own_address(call, rest[1]))
    elif verb == "worktree" and operand == "add" and rest:
        scratch.note_made(call.absolute(rest[0]))
        scratch.note_worktree(call.absolute(rest[0]))


def _note_clone(call: Call, address: str, name: str) -> None:
    folder = call.absolute(name or os.path.basename(address.rstrip("/")).removesuffix(".git"))
    is_own = _is_own_address(call, address)
    if is_own or os.path.isdir(call.absolute(address)):  # one over the network may well fail
        call.shell.scope.note_made(folder)
    call.check.places.note_new(folder)
    call.check.scratch.note_made(folder)
    call.check.scratch.note_remote(folder, "origin", is_own)


def _is_own_address(call: Call, address: str) -> bool:
    return ":" not in address and call.check.scratch.owns(call.absolute(address))
