"""Lints the files that a tool call edited."""

from hud.base.request import Reply, Request
from hud.runner.jobs.checking import after_edit


def run(request: Request) -> Reply:
    return after_edit("lint-changed", request)
