"""What hooks leave in the transcript. One that runs well and prints nothing leaves no record."""

import re
from collections.abc import Iterator

from hud import events
from hud.agents import decoding
from hud.agents.claude_style.records import Attachment, Record
from hud.agents.claude_style.responses import SHORTENED
from hud.agents.claude_style.verdicts import read_reply
from hud.agents.decoding import Source, text_of
from hud.hookconfig import replies
from hud.hookconfig.replies import BLOCKING_EXIT_CODE, HookVerdict

_FAILED = "Failed with non-blocking status code: "
_HTTP_SUCCESS = range(200, 300)
_HTTP_FAILURE = re.compile(r"HTTP \d{3} from (?P<url>\S+)")
_CALL_REFUSAL = re.compile(r"PreToolUse:\S+ hook error: (?:\[(.*?)\]: )?(.*)", re.DOTALL)
_PROMPT_REFUSAL = re.compile(
    r"UserPromptSubmit operation blocked by hook:\n(?:\[(.*?)\]: )?(.*?)(?:\n\nOriginal prompt: |\Z)",
    re.DOTALL,
)


def in_refused_call(call: str, text: str, at: float) -> Iterator[events.Event]:
    if refusal := _CALL_REFUSAL.match(text):
        run = _refusal(at, "PreToolUse", refusal, call)
        run.in_result = True
        yield run


def in_notice(text: str, at: float) -> Iterator[events.Event]:
    if refusal := _PROMPT_REFUSAL.match(text):
        yield _refusal(at, "UserPromptSubmit", refusal)
        yield events.HooksPassed(at=at, event="UserPromptSubmit")
        yield events.TurnEnded(at=at, outcome="refused", from_transcript=True)  # no hook event tells of it


def in_attachment(record: Attachment, at: float) -> Iterator[events.Event]:
    match record.type:
        case "hook_additional_context":
            yield from _shortened_texts(record, at)
        case "hook_blocking_error" if isinstance(record.blocking_error, dict):
            command = text_of(record.blocking_error.get("command"))
            stderr = text_of(record.blocking_error.get("blockingError")).removeprefix(f"[{command}]: ")
            yield _run(record, at, command, BLOCKING_EXIT_CODE, stderr)
        case "hook_cancelled" if not record.timed_out:
            return  # by the user
        case "hook_success" if record.exit_code in _HTTP_SUCCESS and record.duration_ms is None:
            yield _run(record, at, record.command, 0, "")  # an HTTP hook's status stands for its exit code
        case "hook_non_blocking_error" if answer := _HTTP_FAILURE.fullmatch(record.stderr):
            yield _run(record, at, record.command or answer["url"], record.exit_code, record.stderr)
        case "hook_success" | "hook_non_blocking_error" | "hook_cancelled":
            stderr = record.stderr.removeprefix(_FAILED)
            yield _run(record, at, record.command, record.exit_code, stderr.removeprefix("No stderr output"))


def in_stop_summary(record: Record, event: str, source: Source) -> Iterator[events.Event]:
    """It is written when the slowest is done, and doesn't say whose its errors are."""
    slowest_ms = max((info.duration_ms or 0 for info in record.hook_infos), default=0)
    written_at = record.at
    for info in record.hook_infos:
        earlier_by = (slowest_ms - (info.duration_ms or 0)) / 1000
        yield events.HookRan(
            at=written_at and written_at - earlier_by,
            command=decoding.redact_and_truncate(info.command, decoding.LONG_TEXT),
            event=event,
            source="transcript",
            call=record.stop_id,
            duration_ms=info.duration_ms,
        )
    for error in _errors_told_only_in(record, source):
        verdict = replies.failure(None, error.removeprefix(_FAILED))
        yield decoding.unsigned_run(written_at, event, verdict, record.stop_id)
    if event == "Stop":
        yield events.HooksPassed(at=written_at, event=event)


def _errors_told_only_in(summary: Record, source: Source) -> list[str]:
    """Later versions also give each failure a record of its own. The other entries are blocks."""
    entries = summary.hook_errors if isinstance(summary.hook_errors, list) else []
    errors = [text for text in map(text_of, entries) if text.startswith((_FAILED, "Failed to run: "))]
    if errors and any(
        summary.stop_id.encode() in raw for raw in source.look_back(b'"hook_non_blocking_error"')
    ):
        return []
    return errors


def _refusal(at: float, event: str, said: re.Match[str], call: str = "") -> events.HookRan:
    """One by exit code names its hook; one in JSON does not."""
    command, reason = said.groups()
    verdict = read_reply(event, BLOCKING_EXIT_CODE, "", reason)
    if not command:
        return decoding.unsigned_run(at, event, HookVerdict("blocked", verdict.injected), call)
    run = decoding.hook_run(at, command, event, "transcript", verdict)
    run.call = call
    run.exit_code = BLOCKING_EXIT_CODE
    run.output_chars = len(reason)
    decoding.note_reply(run, verdict, "", reason)
    return run


def _shortened_texts(record: Attachment, at: float) -> Iterator[events.Event]:
    contents = record.content if isinstance(record.content, list) else [record.content]
    for text in map(text_of, contents):
        if text.startswith(SHORTENED):
            yield events.HookTextDelivered(at=at, event=record.hook_event, chars=len(text))


def _run(record: Attachment, at: float, command: str, exit_code: int | None, stderr: str) -> events.HookRan:
    verdict = read_reply(record.hook_event, exit_code, record.stdout, stderr, record.timed_out)
    if record.type == "hook_non_blocking_error" and verdict.outcome == "ok" and not verdict.voided:
        verdict = verdict._replace(outcome="failed", error=stderr)
    run = decoding.hook_run(at, command, record.hook_event, "transcript", verdict)
    run.call = record.call
    run.duration_ms = record.duration_ms
    run.exit_code = exit_code
    if not record.timed_out:
        run.output_chars = len(record.stdout) + len(stderr)
        decoding.note_reply(run, verdict, record.stdout, stderr)
    delivered = text_of(record.content)
    if delivered.startswith(SHORTENED):
        run.cut = True
        run.delivered_chars = len(delivered)
    return run
