"""Runs one bundled hook: reads the request, calls its job, answers, and tells the HUD and the audit log."""

import json
import os
import sys
import time
from contextlib import redirect_stdout, suppress
from typing import TYPE_CHECKING

from hud import agents
from hud.agents.senders import LENDER, sender_of
from hud.base import audit, paths, spool
from hud.base.errors import HudError
from hud.base.redaction import redact
from hud.base.request import Reply, Request, ToolRequest
from hud.base.text import one_line, printable
from hud.runner import stdin

if TYPE_CHECKING:
    from hud.base.reports import HookOutcome, HookRan, HookStarted

AGENT_WAIT = 3.0  # seconds for the payload to arrive
PERSON_WAIT = 1.0
_MAX_ERROR = 500  # characters; an error may quote its whole input
_MAX_INJECTED = 16_000  # characters that the HUD is sent of what the model was told
_NO_TOOL = ToolRequest("", "other")


def run_hook(name: str, agent: str | None, by_hand: bool) -> int:
    """The exit code, which is 0 whenever an agent is asking: to an agent, other codes can mean "deny"."""
    # No portable clock dates a process's start, but until now it has done little except compute.
    started = time.monotonic() - time.process_time()
    data = stdin.read(PERSON_WAIT if by_hand else AGENT_WAIT)
    manual = by_hand and _no_agent_waits(name, data)
    # Stands in for the real request, should a failure come before that is known.
    request = Request(agent or agents.DEFAULT, "manual" if manual else "other", cwd="", project="")
    error = ""
    try:
        asked = _in_this_folder(request) if manual else _from_payload(name, data, agent)
        if asked is None:
            return 0
        request = asked
        if name != "guard":
            _report_start(name, request)
        reply = _run_job(name, request)
    except Exception as fault:  # whatever went wrong, the agent must get an orderly answer
        error = _describe(fault)
        reply = _reply_to_error(name, request, error)

    output = _for_person(reply) if manual else _for_agent(request, reply)
    if error:
        print(f"hud: {name}: {error}", file=sys.stderr)
    _print(output)

    duration_ms = (time.monotonic() - started) * 1000
    now = time.time()  # the same in both records: it is what pairs them where a call has no id
    ran = _hook_ran(name, request, reply, output, error, duration_ms)
    spool.report(request.agent, request.session, *reply.events, ran, at=now)
    audit.append(_audit_entry(name, request, reply, now, duration_ms))
    if manual and (error or reply.decision != "none"):
        return 1
    return 0


def _no_agent_waits(name: str, data: bytes) -> bool:
    if data.strip():
        return False
    if name == "guard":  # only a terminal shows that nobody needs its verdict
        return os.isatty(0)
    return True


def _in_this_folder(request: Request) -> Request:
    cwd = os.getcwd()
    return request._replace(cwd=cwd, project=paths.project_root(cwd))


def _from_payload(name: str, data: bytes, agent: str | None) -> Request | None:
    """None for a client that we don't know, and for a hook that has run on this event already."""
    payload = stdin.parse(data)
    sender = sender_of(payload, agent or LENDER)
    if sender is None:
        return None
    hook_io = agents.hook_io(sender)
    request = hook_io.request(payload)
    if _is_copy(name, request, hook_io.event_key(payload)):
        return None
    return request


def _is_copy(name: str, request: Request, event_key: str) -> bool:
    origin = os.environ.pop("HUD_ORIGIN", "")  # from hooks/run-hook.sh
    if not (origin and event_key):
        return False
    from hud.runner import copies

    if request.moment == "prompt":
        copies.forget_old()
    return copies.has_run(name, event_key.encode(), origin)


def _run_job(name: str, request: Request) -> Reply:
    module = f"hud.runner.jobs.{name.replace('-', '_')}"
    with redirect_stdout(sys.stderr):  # any other text on stdout would void the answer
        __import__(module)
        reply: Reply = sys.modules[module].run(request)
    return reply


def _describe(fault: Exception) -> str:
    is_worded_for_users = isinstance(fault, HudError | OSError) or type(fault) is ValueError
    text = str(fault) if is_worded_for_users else f"{type(fault).__name__}: {fault}"
    return one_line(redact(text))[:_MAX_ERROR]


def _reply_to_error(name: str, request: Request, error: str) -> Reply:
    if name != "guard":
        return Reply(result="error", reason=error)
    from hud.runner.jobs.guard import fail_safe

    return fail_safe(request, error)


def _for_person(reply: Reply) -> str:
    if reply.result == "error":  # it is on stderr
        return ""
    return printable(reply.reason or reply.result)


def _for_agent(request: Request, reply: Reply) -> str:
    answer = agents.hook_io(request.agent).answer(request, reply)
    return json.dumps(answer) if answer else ""


def _print(output: str) -> None:
    with suppress(BrokenPipeError):
        print(output, end="\n" if output else "", flush=True)  # flushed, as the exit that follows doesn't


def _report_start(name: str, request: Request) -> None:
    started: HookStarted = {
        "type": "HookStarted",
        "command": name,
        "event": request.event,
        "call": request.call,
    }
    spool.report(request.agent, request.session, started)


def _hook_ran(
    name: str, request: Request, reply: Reply, output: str, error: str, duration_ms: float
) -> "HookRan":
    injected = reply.reason if reply.decision in ("deny", "block") else ""
    return {
        "type": "HookRan",
        "command": name,
        "event": request.event,
        "call": request.call,
        "source": "self",
        "duration_ms": duration_ms,
        "outcome": _outcome(error, injected),
        "effect": "asked" if reply.decision == "ask" else "nothing",
        "exit_code": 0,
        "output_chars": len(output),
        "injected_chars": len(injected),
        "injected": redact(injected)[:_MAX_INJECTED],
        "error": error,
    }


def _outcome(error: str, injected: str) -> "HookOutcome":
    if error:
        return "failed"
    return "blocked" if injected else "ok"


def _audit_entry(name: str, request: Request, reply: Reply, now: float, duration_ms: float) -> audit.Entry:
    tool = request.tool or _NO_TOOL
    return audit.Entry(
        time=now,
        hook=name,
        result=reply.result,
        rule=reply.rule,
        reason=reply.reason,
        command=_loggable_command(tool, request, reply),
        tool=tool.name,
        files=reply.files or tool.paths,
        cwd=request.cwd,
        project=request.project,
        agent="" if request.moment == "manual" else request.agent,
        event=request.event,
        session=request.session,
        call=request.call,
        duration_ms=round(duration_ms, 1),
    )


def _loggable_command(tool: ToolRequest, request: Request, reply: Reply) -> str:
    if not tool.command:
        return ""
    from hud.guard.exposure import loggable_command  # only the guard is asked about commands

    return loggable_command(tool, request.cwd, request.project, reply.rule)
