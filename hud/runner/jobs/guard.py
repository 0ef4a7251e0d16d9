"""The guard hook: one tool call in, a verdict out."""

from hud.base.request import Reply, Request


def fail_safe(request: Request, problem: str) -> Reply:
    return Reply("ask", f"hud guard could not check this call: {problem}", "ask", "guard-fault")
