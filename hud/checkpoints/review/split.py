"""Names a hunk's origins, and cuts it where they change, so that each turn's lines can go alone."""

import math
from collections.abc import Iterable, Iterator
from itertools import groupby
from typing import NamedTuple

from hud.checkpoints.review.model import Hunk, Origin
from hud.checkpoints.review.patch import NO_NEWLINE
from hud.checkpoints.review.trail import Writers


class _Line(NamedTuple):
    text: bytes  # with its sign, and with the note that follows a last line with no end
    origin: Origin | None

    @property
    def sign(self) -> bytes:
        return self.text[:1]


def by_origin(hunk: Hunk, writers: Writers, removers: Writers) -> list[Hunk]:
    nearby = writers.among(hunk.new_start, hunk.new_count) | removers.among(hunk.old_start, hunk.old_count)
    if len(nearby) < 2:  # the usual case needs no look at each line
        return [hunk._replace(origins=tuple(nearby))]
    lines = _lines(hunk, writers, removers)
    # Among equal lines, git may take others for the changed ones than it did stage by stage.
    origins = _origins(lines) or oldest_first(nearby)
    if len(origins) < 2:
        return [hunk._replace(origins=origins)]
    hunks: list[Hunk] = []
    old_start = hunk.old_start
    new_start = hunk.new_start
    for part in _parts(lines):
        signs = [line.sign for line in part]
        old_count = len(part) - signs.count(b"+")
        new_count = len(part) - signs.count(b"-")
        body = b"\n".join(line.text for line in part)
        heading = b"" if hunks else hunk.heading
        hunks.append(Hunk(old_start, old_count, new_start, new_count, body, heading, _origins(part)))
        old_start += old_count
        new_start += new_count
    return hunks


def oldest_first(origins: Iterable[Origin | None]) -> tuple[Origin, ...]:
    known = {origin for origin in origins if origin}
    return tuple(sorted(known, key=lambda origin: origin.checkpoint or math.inf))


def _origins(lines: list[_Line]) -> tuple[Origin, ...]:
    return oldest_first(line.origin for line in lines)


def _lines(hunk: Hunk, writers: Writers, removers: Writers) -> list[_Line]:
    lines: list[_Line] = []
    old = hunk.old_start
    new = hunk.new_start
    for text in hunk.body.split(b"\n"):
        sign = text[:1]
        if sign == NO_NEWLINE:
            lines[-1] = _Line(lines[-1].text + b"\n" + text, lines[-1].origin)
        elif sign == b"+":
            lines.append(_Line(text, writers.of(new)))
            new += 1
        elif sign == b"-":
            lines.append(_Line(text, removers.of(old)))
            old += 1
        else:
            lines.append(_Line(text, None))
            old += 1
            new += 1
    return lines


def _parts(lines: list[_Line]) -> list[list[_Line]]:
    """Neighbours of the same origins stay together. Others share the context between them."""
    parts: list[list[_Line]] = [[]]
    origins: tuple[Origin, ...] = ()
    context: list[_Line] = []
    for is_context, run in groupby(lines, key=lambda line: line.sign == b" "):
        if is_context:
            context = list(run)
            continue
        for block in _blocks(list(run)):
            own = _origins(block)
            if own and origins and own != origins:
                half = len(context) // 2
                parts[-1] += context[:half]
                parts.append(context[half:] + block)
            else:
                parts[-1] += context + block
            origins = own or origins
            context = []
    parts[-1] += context
    return parts


def _blocks(run: list[_Line]) -> Iterator[list[_Line]]:
    """Removed lines stay with those that replace them. Lines that were only added part by their origins."""
    removed = [line for line in run if line.sign == b"-"]
    if removed and b"\n" in removed[-1].text:  # put back alone, a line with no end would join the next
        yield run
        return
    end = 0
    if removed:
        replacers = {line.origin for line in run[: len(removed) + 1]}
        end = max(place for place, line in enumerate(run, 1) if line.origin in replacers)
        yield run[:end]
    for _, added in groupby(run[end:], key=lambda line: line.origin):
        yield list(added)
