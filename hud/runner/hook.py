"""Runs one bundled hook: reads the request, calls its job, answers, and tells the HUD and the audit log."""

import json
import os
import sys
import time
from contextlib import redirect_stdout, suppress

from hud import agents
from hud.base import audit, paths, spool
from hud.base.errors import HudError
from hud.base.redaction import redact
from hud.base.request import Reply, Request
from hud.base.text import one_line, printable
from hud.runner import stdin

AGENT_WAIT = 3.0  # seconds for the payload to arrive
PERSON_WAIT = 1.0


def run_hook(name: str, agent: str | None, by_hand: bool) -> int:
    """The exit code, which is 0 whenever an agent is asking: to an agent, other codes can mean "deny"."""
    # No portable clock dates a process's start, but until now it has done little except compute.
    started = time.monotonic() - time.process_time()
    data = stdin.read(PERSON_WAIT if by_hand else AGENT_WAIT)
    # Only a terminal shows that no agent is waiting for the guard's verdict.
    manual = by_hand and not data.strip() and (name != "guard" or os.isatty(0))
    request = Request(agent or agents.NAMES[0], "manual" if manual else "other", "", "")
    error = ""
    try:
        request = _by_hand(request) if manual else _from_payload(data, agent)
        if name != "guard":
            spool.report(request.agent, request.session, _event("HookStarted", name, request))
        reply = _run_job(name, request)
    except Exception as fault:  # whatever went wrong, the agent must get an orderly answer
        expected = isinstance(fault, HudError | OSError) or type(fault) is ValueError
        error = one_line(redact(str(fault) if expected else f"{type(fault).__name__}: {fault}"))[:500]
        reply = Reply(result="error", reason=error)
        if name == "guard":
            from hud.runner.jobs.guard import fail_safe

            reply = fail_safe(request, error)

    output = _for_person(reply) if manual else _for_agent(request, reply)
    if error:
        print(f"hud: {name}: {error}", file=sys.stderr)
    with suppress(BrokenPipeError):
        print(output, end="\n" if output else "", flush=True)
    _record(name, request, reply, len(output), error, (time.monotonic() - started) * 1000)
    return int(manual and (bool(error) or reply.decision != "none"))


def _by_hand(request: Request) -> Request:
    return request._replace(cwd=os.getcwd(), project=paths.project_root(os.getcwd()))


def _from_payload(data: bytes, agent: str | None) -> Request:
    payload = stdin.parse(data)
    default, *others = agents.NAMES
    if agent in (None, default):  # other clients load the default one's plugin, with its name fixed in it
        agent = next((name for name in others if agents.part(name, "wire").recognises(payload)), default)
    request: Request = agents.part(agent or default, "wire").request(payload)
    return request


def _run_job(name: str, request: Request) -> Reply:
    module = f"hud.runner.jobs.{name.replace('-', '_')}"
    with redirect_stdout(sys.stderr):  # any other text on stdout would void the answer
        __import__(module)
        reply: Reply = sys.modules[module].run(request)
    return reply


def _for_person(reply: Reply) -> str:
    return "" if reply.result == "error" else printable(reply.reason or reply.result)


def _for_agent(request: Request, reply: Reply) -> str:
    answer = agents.part(request.agent, "wire").answer(request, reply)
    return json.dumps(answer) if answer else ""


def _event(kind: str, name: str, request: Request) -> dict[str, object]:
    return {"type": kind, "command": name, "event": request.event, "call": request.call}


def _record(name: str, request: Request, reply: Reply, written: int, error: str, duration_ms: float) -> None:
    injected = reply.reason if reply.decision in ("deny", "block") else ""
    ran = _event("HookRan", name, request) | {
        "source": "self",
        "duration_ms": duration_ms,
        "outcome": "failed" if error else "blocked" if injected else "ok",
        "exit_code": 0,
        "output_chars": written,
        "injected_chars": len(injected),
        "injected": redact(injected)[:16_000],
        "error": error,
    }
    now = time.time()  # the same in both records: it is what pairs them where a call has no id
    spool.report(request.agent, request.session, *({"at": now, **event} for event in (*reply.events, ran)))
    tool = request.tool
    audit.append(
        audit.Entry(
            time=now,
            hook=name,
            result=reply.result,
            rule=reply.rule,
            reason=reply.reason,
            command=tool.command if tool else "",
            tool=tool.name if tool else "",
            files=reply.files or (tool.paths if tool else ()),
            cwd=request.cwd,
            project=request.project,
            agent="" if request.moment == "manual" else request.agent,
            event=request.event,
            session=request.session,
            call=request.call,
            duration_ms=round(duration_ms, 1),
        )
    )
