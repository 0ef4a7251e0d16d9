"""Checks the types of the files that a tool call edited, and of those that depend on them."""

from hud.base.request import Reply, Request
from hud.runner.jobs.checking import after_edit


def run(request: Request) -> Reply:
    return after_edit("typecheck-changed", request)
