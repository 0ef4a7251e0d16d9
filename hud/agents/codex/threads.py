"""Codex's threads: each has a rollout, and an id that tells when it began."""

import glob
import json
import os
import re
import time
from collections.abc import Iterator
from contextlib import suppress

from hud import events
from hud.agents import decoding
from hud.agents.decoding import Follow, Source
from hud.agents.tools import short_text

ID = r"[0-9a-f]{8}-[0-9a-f]{4}-7[0-9a-f]{3}-[0-9a-f]{4}-[0-9a-f]{12}"  # a UUID of version 7

_ID = re.compile(ID)
_ROLLOUT = re.compile(rf"rollout-[\dT-]+?-({ID})")
_COPYING_SECONDS = 5  # that a fork may take to write its parent's records
_REVIEW_START_SECONDS = 30  # from a reviewer's thread to its turn
_HEAD_BYTES = 4096  # the ids come before the instructions, which are long
_INDEX_BYTES = 2**18  # the latest two thousand titles
_ARCHIVE = "archived_sessions"
_PACKED = ".jsonl.zst"


def of_rollout(path: str) -> str:
    named = _ROLLOUT.match(os.path.basename(path))
    return named[1] if named else ""


def began_at(id: str) -> float | None:
    """Of a thread or a turn."""
    if not _ID.fullmatch(id):
        return None
    return int(id[:8] + id[9:13], 16) / 1000


def is_own_turn(turn: str, at: float, source: Source) -> bool:
    """A fork's rollout begins with its parent's turns. They get new dates, but keep their ids."""
    forked_at = began_at(of_rollout(source.path))
    return forked_at is None or is_after_fork(turn, at, forked_at)


def is_after_fork(turn: str, at: float, forked_at: float) -> bool:
    turn_began_at = began_at(turn)
    if turn_began_at is None:
        return at > forked_at + _COPYING_SECONDS
    return turn_began_at >= forked_at


def rollouts_of(subagent: str, at: float, source: Source) -> Iterator[Follow]:
    for path in _rollouts(glob.escape(subagent), began_at(subagent) or at, source):
        yield Follow(path, subagent)


def reviewers_rollouts(source: Source) -> Iterator[Follow]:
    """Nothing names the thread of a review, but it began just before the turn."""
    turn_began_at = began_at(source.memory.turn)
    if turn_began_at is None:
        return
    for path in _rollouts("*", turn_began_at, source):
        thread = of_rollout(path)
        lead = turn_began_at - (began_at(thread) or 0)
        if 0 <= lead < _REVIEW_START_SECONDS and _is_review_for(source.session, path):
            yield Follow(path, thread)


def title(source: Source) -> Iterator[events.Event]:
    """Codex keeps titles in a file of their own. It is dated, so that a purged one stays gone."""
    for line in reversed(_last_lines(os.path.join(_home_of(source.path), "session_index.jsonl"))):
        if source.session not in line:
            continue
        with suppress(ValueError, RecursionError):
            match json.loads(line):
                case {"id": source.session, "thread_name": name, "updated_at": str(date)}:
                    yield from named(name, decoding.parse_timestamp(date), source)
                    return


def named(name: object, at: float, source: Source) -> Iterator[events.Event]:
    if source.context.privacy.prompts and (kept := short_text(name)):
        yield events.FactsLearned(at=at, name=kept)


def _rollouts(id_pattern: str, began: float, source: Source) -> list[str]:
    """One lies in the folder of the day on which it began, unless it was archived. It may be packed."""
    home = _home_of(source.path)
    day = time.strftime("%Y/%m/%d", time.localtime(began))
    folders = {
        os.path.dirname(source.path),
        os.path.join(home, "sessions", day),
        os.path.join(home, _ARCHIVE),
    }
    found: set[str] = set()
    for folder in folders:
        names = glob.glob(f"rollout-*-{id_pattern}.jsonl*", root_dir=folder)
        found.update(os.path.join(folder, name) for name in names if name.endswith((".jsonl", _PACKED)))
    packed_twins = {f"{path}.zst" for path in found}  # while one is being packed, the plain one is whole
    return [path for path in sorted(found - packed_twins) if os.path.isfile(path)]


def _home_of(rollout: str) -> str:
    folder = os.path.dirname(rollout)
    if os.path.basename(folder) == _ARCHIVE:
        return os.path.dirname(folder)
    return os.path.normpath(os.path.join(folder, "../../../.."))


def _is_review_for(session: str, path: str) -> bool:
    with suppress(OSError):
        head = _head(path).decode(errors="replace").replace(" ", "")
        return f'"parent_thread_id":"{session}"' in head and '"subagent":"review"' in head
    return False


def _head(path: str) -> bytes:
    with open(path, "rb") as file:
        if not path.endswith(_PACKED):
            return file.read(_HEAD_BYTES)
        import zstandard

        try:
            return zstandard.ZstdDecompressor().stream_reader(file).read(_HEAD_BYTES)
        except zstandard.ZstdError:
            return b""


def _last_lines(path: str) -> list[str]:
    if os.path.isfile(path):
        with suppress(OSError), open(path, "rb") as file:
            file.seek(max(os.path.getsize(path) - _INDEX_BYTES, 0))
            return file.read(_INDEX_BYTES).decode("utf-8-sig", "replace").split("\n")
    return []
