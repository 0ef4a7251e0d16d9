"""Costs and rows of the Usage tab, worded the same in its chart, its list and its sheets."""

from datetime import date

from hud.base import text
from hud.services.usage_levels import Cost, Entry
from hud.ui import figures
from hud.ui.lines import Span


def cost(of: Cost) -> Span:
    """~ marks an estimate, and + a sum that leaves out tokens with no price."""
    if of.usd is None:
        return ("unpriced", "warn") if of.has_unpriced else ("–", "muted")
    figure = text.dollars(of.usd)
    if of.estimated:
        figure = f"~{figure}"
    if of.has_unpriced:
        figure += "+"
    return figure, ""


def tokens(entry: Entry) -> str:
    figure = text.count(entry.tokens)
    if entry.tokens_estimated and entry.tokens is not None:
        return f"~{figure}"
    return figure


def day(shown: date, today: date) -> str:
    words = f"{shown:%b} {shown.day}"
    if shown.year == today.year:
        return words
    return f"{words} '{shown:%y}"


def name(entry: Entry) -> str:
    match entry.kind:
        case "all":
            return "all projects"
        case "project":
            return figures.project_name(entry.key) if entry.key else "unknown project"
        case "session":
            return f"session {entry.key[:8]}"
        case "turn":
            return f"turn {entry.key}"
    return entry.title
