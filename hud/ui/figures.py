"""Small drawings and wordings that several panels share."""

import os
import time
from collections.abc import Sequence

from hud.base import text
from hud.checkpoints import Change, Checkpoint
from hud.state import usage
from hud.state.calls import is_waiting
from hud.state.carrying import Cost
from hud.state.model import Call, Session, Status, Want
from hud.state.spans import Split
from hud.ui.lines import Line, Span, joined

BLOCKS = "▁▂▃▄▅▆▇█"

STATUSES: dict[Status, Span] = {
    "working": ("● WORKING", "accent bold"),
    "waiting": (" NEEDS YOU ", "badge"),
    "idle": ("○ IDLE", "muted"),
    "interrupted": ("■ INTERRUPTED", "warn"),
    "ended": ("■ ENDED", "muted"),
}

# A share of a turn: its word, its glyph and its style.
SHARES = {
    "tools": ("tools", "━", "accent"),
    "hooks": ("hooks", "═", "hook"),
    "waiting": ("you", "┅", "warn"),
    "unknown": ("unknown", "╍", "hook"),
    "rest": ("model", "─", "muted"),
}

CALL_MARKS: dict[str, Span] = {
    "running": ("▶", "accent"),
    "ok": ("✓", "good"),
    "failed": ("✗", "bad"),
    "denied": ("⊘", "warn"),
    "interrupted": ("■", "warn"),
    "unknown": ("?", "muted"),
}


IN_BACKGROUND: Span = ("▷", "accent")


def call_mark(call: Call) -> Span:
    if call.status == "running" and is_waiting(call):
        return "●", "warn"
    if _runs_in_background(call):
        return IN_BACKGROUND
    return CALL_MARKS[call.status]


def call_summary(call: Call) -> str:
    """In a person's words. A command that waits shows itself: that is what the user would allow."""
    if call.status == "running" and is_waiting(call) and (call.question or call.kind == "shell"):
        return _as_a_line(call.question) or call.summary
    if call.asked_for == "plan" and call.question:
        return _as_a_line(call.question)
    if call.kind == "agent":
        role, _, title = call.summary.partition(": ")
        return title or role
    return call.description or call.summary


def call_result(call: Call) -> Line:
    """An edit's lines, a test run's verdict, or a background command's exit code."""
    if call.verdict:
        return [(call.verdict, "bad" if call.verdict.endswith("failed") else "good")]
    if call.exit_code is not None:
        return [(f"exit {call.exit_code}", "bad" if call.exit_code else "muted")]
    return line_counts(call) if call.status == "ok" else []


def want_words(want: Want) -> str:
    words = _as_a_line(want.text)
    if want.kind == "plan":
        return f"plan: {words}" if words else "a plan"
    return words or want.kind


def task_progress(session: Session) -> Line:
    """The place of the task in progress, or else how many are done."""
    done, total = usage.task_progress(session)
    statuses = list(session.tasks.values())
    if "in_progress" in statuses:
        return [("task ", "muted"), (f"{statuses.index('in_progress') + 1}/{total}", "")]
    if total:
        return [("tasks done ", "muted"), (f"{done}/{total}", "good" if done == total else "")]
    return []


def _as_a_line(markdown: str) -> str:
    return text.one_line(markdown.removeprefix("# "))


def _runs_in_background(call: Call) -> bool:
    return call.status == "running" and bool(call.task) and call.kind != "agent"


def call_time(call: Call, now: float) -> Span:
    """How long it took, or has taken so far, or why it has no duration."""
    if _runs_in_background(call):
        return minutes(call.approved_at or call.started_at, now), "accent"
    if call.status == "running":
        if is_waiting(call):
            return f"asks {timer(call.asked_at, now)}", "warn"
        return timer(call.approved_at or call.started_at, now), "accent"
    if call.status == "interrupted" and call.task and call.duration_ms is not None:  # such as a server
        return duration(call.duration_ms, call.estimated), "warn"
    if call.status in ("denied", "interrupted"):
        return call.status, "warn"
    return duration(call.duration_ms, call.estimated), "bad" if call.status == "failed" else "muted"


def duration(ms: float | None, estimated: bool = False) -> str:
    return "~" * (estimated and ms is not None) + text.duration(ms)


def timer(since: float | None, now: float) -> str:
    if since is None:
        return "?"
    seconds = max(int(now - since), 0)
    return f"{seconds}s" if seconds < 60 else text.duration(seconds * 1000)


def ago(then: float, now: float) -> str:
    """To the minute, so that an idle screen stays still."""
    return text.age((now - then) // 60 * 60)


def minutes(since: float | None, now: float) -> str:
    """A timer for what runs while nothing ticks."""
    if since is None:
        return "?"
    return ago(since, now) if now - since >= 60 else "<1m"


def clock(at: float, form: str = "%H:%M:%S") -> str:
    try:
        return time.strftime(form, time.localtime(at))
    except (OverflowError, OSError, ValueError):
        return "?"


def moment(at: float) -> str:
    return clock(at, "%Y-%m-%d %H:%M:%S")


def cost(of: Cost | None) -> Span:
    return "" if of is None else str(of), "muted"


def project_name(project: str) -> str:
    return os.path.basename(project) or project or "?"


def short_path(path: str, project: str = "") -> str:
    """From the project or the home folder, where it lies in one."""
    for folder, shown in ((project, ""), (os.path.expanduser("~"), "~/")):
        if folder.strip("/") and path.startswith(f"{folder}/"):
            return shown + path[len(folder) + 1 :]
    return path


def gauge(fraction: float, width: int, style: str, track: str = "─") -> Line:
    filled = min(max(round(fraction * width), int(fraction > 0)), width)
    return [("━" * filled, style), (track * (width - filled), "faint")]


def sparkline(values: Sequence[float], width: int) -> str:
    """The latest values, against zero. The tall blocks are left out, so that rows stay apart."""
    latest = values[-width:]
    highest = max(latest, default=0) or 1
    return "".join(BLOCKS[round(max(value, 0) / highest * 4)] for value in latest)


def split_legend(split: Split, glyphs: bool, gap: str = "  ") -> Line:
    parts = []
    for share, (word, glyph, style) in SHARES.items():
        if (seconds := getattr(split, share)) >= 0.0005:
            figure = duration(seconds * 1000, share in split.estimated)
            parts.append([(f"{glyph} " * glyphs + f"{word} ", style), (figure, "")])
    return joined(parts, gap)


def line_counts(change: Change | Checkpoint | Call) -> Line:
    if change.added is None or change.removed is None:
        return []
    added, removed = (f"+{text.count(change.added)}", "good"), (f"−{text.count(change.removed)}", "bad")
    return joined([[added] * bool(change.added), [removed] * bool(change.removed)], " ")


def verdict(checkpoint: Checkpoint) -> Span:
    return {True: ("✓", "good"), False: ("✗", "bad"), None: (" ", "")}[checkpoint.verdict]
