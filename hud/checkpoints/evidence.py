"""Matches a changed file with the calls that may have changed it, by its name and by when it changed."""

import os
import re
from collections import defaultdict
from collections.abc import Iterable
from enum import IntEnum
from typing import NamedTuple

from hud.base import repository
from hud.base.actions import Action
from hud.checkpoints.work import CreditedTurn

_SLACK_SECONDS = 0.05  # files are dated by a coarser clock than transcripts
_NEAR_END_SECONDS = 1  # that a person saves a file just as a command ends is unlikely
_WORD = r"[\w.@+-]+"


class Proof(IntEnum):
    POSSIBLE = 1
    PRESUMED = 2  # a subagent was at work, and nothing tells what it did
    TIMED = 3  # the file changed as a command ended
    NAMED = 4  # it changed during a call that names it


class Suspect(NamedTuple):
    turn: CreditedTurn
    action: Action
    until: float  # the action's end, or the last moment at which it may have run
    at_most: Proof = Proof.NAMED


class Finding(NamedTuple):
    turn: CreditedTurn
    proof: Proof


class ChangedFile(NamedTuple):
    path: str
    at: float | None  # None for one that was removed, or moved with its folder


class Evidence:
    def __init__(self, project: str, suspects: Iterable[Suspect]) -> None:
        self._project = project
        self._by_path = defaultdict[str, list[Suspect]](list)  # edits
        self._by_word = defaultdict[str, list[Suspect]](list)  # commands
        self._commands: list[Suspect] = []
        self._by_time: dict[float | None, set[Finding]] = {}  # thousands of files may share a time
        for suspect in suspects:
            self._index(suspect)

    def about(self, file: ChangedFile) -> set[Finding]:
        found = set(self._by_timing(file.at))
        for suspect in self._by_path.get(file.path, ()):
            is_last_writer = file.at is None or _covers(suspect, file.at)
            found.add(_finding(suspect, Proof.NAMED if is_last_writer else Proof.POSSIBLE))
        for suspect in self._by_word.get(os.path.basename(file.path), ()):
            if file.at is None or _covers(suspect, file.at):
                found.add(_finding(suspect, Proof.NAMED))
        return found

    def was_edited_by(self, turn: CreditedTurn, path: str) -> bool:
        return any(suspect.turn == turn for suspect in self._by_path.get(path, ()))

    def _index(self, suspect: Suspect) -> None:
        action = suspect.action
        if action.writes:
            for path in action.writes:
                written = _real_path(os.path.join(action.cwd, os.path.expanduser(path)))
                self._by_path[os.path.relpath(written, self._project)].append(suspect)
        elif self._may_reach_project(action):
            self._commands.append(suspect)
            for word in set(re.findall(_WORD, action.text)):
                self._by_word[word].append(suspect)

    def _may_reach_project(self, action: Action) -> bool:
        """One that runs in a worktree of its own, or elsewhere, does so only by naming the project."""
        if not action.cwd:
            return True
        cwd = _real_path(action.cwd)
        is_inside = (cwd + "/").startswith(self._project + "/")
        if is_inside and not _is_worktree_below(cwd, self._project):
            return True
        if is_inside:
            return self._project in action.text.replace(cwd, "")
        return self._project in action.text

    def _by_timing(self, at: float | None) -> set[Finding]:
        if at is not None:
            at = round(at, 2)
        if at not in self._by_time:
            running = [suspect for suspect in self._commands if at is None or _covers(suspect, at)]
            self._by_time[at] = {_finding(suspect, _proof_by_timing(suspect, at)) for suspect in running}
        return self._by_time[at]


def _proof_by_timing(suspect: Suspect, at: float | None) -> Proof:
    if suspect.at_most == Proof.PRESUMED:
        return Proof.PRESUMED
    ended_at = suspect.action.ended_at
    if at is not None and ended_at is not None and ended_at - at <= _NEAR_END_SECONDS:
        return Proof.TIMED
    return Proof.POSSIBLE


def _covers(suspect: Suspect, at: float) -> bool:
    return suspect.action.started_at - _SLACK_SECONDS <= at <= suspect.until + _SLACK_SECONDS


def _finding(suspect: Suspect, proof: Proof) -> Finding:
    return Finding(suspect.turn, min(proof, suspect.at_most))


def _is_worktree_below(folder: str, project: str) -> bool:
    """A client removes a subagent's worktree if nothing in it has changed."""
    return repository.in_worktree_below(folder, project) or not os.path.isdir(folder)


def _real_path(path: str) -> str:
    return os.path.realpath(path.replace("\0", ""))
