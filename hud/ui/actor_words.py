"""An actor in one line, for the head of its lane and for a turn's page."""

from hud.base import text
from hud.state import actors
from hud.state.model import Actor, Call
from hud.ui import figures
from hud.ui.lines import Line, Span
from hud.ui.snapshot import Snapshot

ROOM_FOR_A_TYPE = 36  # columns


def actor_words(actor: Actor, launcher: Call | None, width: int) -> Line:
    if actor.kind == "command":
        return _command_words(actor, launcher, width)
    title = text.one_line(actor.title or actor.role or "subagent")
    line = [figures.CALL_MARKS[actor.status], (" ", ""), (title, "size bold")]
    if actor.title and actor.role and width >= ROOM_FOR_A_TYPE:
        line.append((f" {actor.role}", "muted"))
    return line


def _command_words(actor: Actor, launcher: Call | None, width: int) -> Line:
    mark = figures.IN_BACKGROUND if actor.status == "running" else figures.CALL_MARKS[actor.status]
    line = [mark, (" ", "")]
    if width >= ROOM_FOR_A_TYPE:
        line.append(("background ", "size bold"))
    if actor.exit_code:
        line.append((f"exit {actor.exit_code} ", "bad"))
    purpose = launcher.description if launcher else ""
    return [*line, (text.one_line(purpose or actor.title), "size")]


def actor_time(actor: Actor, launcher: Call | None, snapshot: Snapshot) -> Span:
    if actor.status == "running":
        if snapshot.ticks and actor.kind != "command":
            return figures.timer(actor.started_at, snapshot.now), "accent"
        return figures.minutes(actor.started_at, snapshot.now), "accent"
    style = "bad" if actor.status == "failed" else "muted"
    if launcher and launcher.timed and actor.kind == "command":
        return figures.duration(launcher.duration_ms), style
    return figures.duration(actors.duration_ms(actor), actor.estimated), style
