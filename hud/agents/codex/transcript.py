"""Codex's rollout as events: which record tells of what."""

from collections.abc import Iterable, Iterator

from hud import events
from hud.agents import decoding
from hud.agents.codex import calls, compaction, modes, records, scripts, threads, traces, turns, usage
from hud.agents.codex.records import Body, Item
from hud.agents.decoding import Follow, Source, TranscriptReader, text_of
from hud.agents.launch import Launch
from hud.agents.payload import table, text

Found = Iterable[events.Event | Follow]


class CodexTranscript(TranscriptReader):
    separator = b"\n"

    def translate(self, raw: bytes, source: Source) -> Found:
        record = records.parse(raw)
        at = decoding.parse_timestamp(record.timestamp)
        body = record.payload
        kind = body.type or record.type
        _remember(kind, body, at, source)
        if source.memory.restating:
            usage.note_inherited(body, source)
            return ()
        if kind == "message" and (b'"hooks.additional_context"' in raw or b"<hook_prompt " in raw):
            runs = traces.in_message(body.provenance, text_of(body.content), at)
            return decoding.in_transcript_of(source.subagent, runs)
        if record.type == "response_item":
            usage.note_item(body, at, source)
        if item := records.item_in(body):
            return _of_item(body, item, at, source)
        return _of_any_thread(kind, body, at, source)

    def refusal_alone(self, text: str) -> str:
        return calls.without_command(text)


def _remember(kind: str, body: Body, at: float, source: Source) -> None:
    memory = source.memory
    if kind == "session_meta" and body.forked_from_id:
        memory.restating = True
    elif kind == "task_started":
        if memory.restating and threads.is_own_turn(body.turn_id or "", at, source):
            memory.restating = False
        memory.prompted = False
        memory.answering = False
        memory.planning = body.collaboration_mode_kind == "plan"
    if kind in ("session_meta", "turn_context", "task_started"):
        memory.model = text_of(body.model) or memory.model
        memory.cwd = text_of(body.cwd) or memory.cwd
        memory.turn = body.turn_id or memory.turn


def _of_any_thread(kind: str, body: Body, at: float, source: Source) -> Found:
    match kind:
        case "token_count":
            return usage.of_totals(body, at, source)
        case "token_usage_record":
            return usage.of_request(body, at, source)
        case "raw_response_completed":
            return usage.of_review(body, at, source)
        case "function_call" | "custom_tool_call":
            return calls.requested(body, at, source)
        case "task_started":
            return [*turns.started(body, at, source), *_window(body, at, source)]
        case "task_complete" | "turn_aborted":
            return turns.ended(body, at, source)
        case "compacted":
            return [events.Compacted(at=at, subagent=source.subagent, after_request=bool(body.message))]
    if kind.endswith("_call_output") and body.call_id:
        return _of_result(body.call_id, text_of(body.output), at, source)
    if source.subagent:
        return _of_subagent(body, at, source)
    return _of_main_thread(kind, body, at, source)


def _of_subagent(body: Body, at: float, source: Source) -> Found:
    if body.source == {"subagent": "review"}:
        yield events.SubagentStarted(at=at, id=source.subagent, role="review", from_transcript=True)


def _of_main_thread(kind: str, body: Body, at: float, source: Source) -> Found:
    match kind:
        case "user_message":
            return turns.prompted(text_of(body.message), at, source)
        case "message" if body.role == "user" and text_of(body.content).startswith(turns.GOAL_PROMPTS):
            return () if source.memory.prompted else turns.pursued_goal(at, source)
        case "inter_agent_communication_metadata" if body.trigger_turn is True:
            return turns.woken(at, source)
        case "turn_context":
            return _of_turn_context(body, at, source)
        case "thread_settings_applied":
            return [events.FactsLearned(at=at, mode=modes.of_settings(table(body.thread_settings)))]
        case "thread_name_updated":
            return threads.named(body.thread_name, at, source)
    return ()


def _of_turn_context(body: Body, at: float, source: Source) -> Found:
    sandbox = text(table(body.sandbox_policy), "type", "mode")
    mode = modes.mode(sandbox, body.approval_policy, body.approvals_reviewer, source.memory.planning)
    yield events.FactsLearned(at=at, mode=mode)


def _window(body: Body, at: float, source: Source) -> Iterator[events.Event]:
    if source.subagent:
        return
    window = body.model_context_window
    is_first_turn = source.memory.model is None
    # By the files alone. The feed looks again with the process's flags, if that still runs.
    if is_first_turn and (limit := compaction.limit(Launch({}, (), source.memory.cwd, None, window))):
        yield events.FactsLearned(at=at, limit=limit.size, compacts_at=limit.compacts_at)
    yield events.FactsLearned(at=at, window=window)
    yield events.CompactionStarted(at=at, if_full=True)  # for an install without the hook that tells it


def _of_result(call: str, result: str, at: float, source: Source) -> Found:
    yield from traces.in_result(call, result, at)
    yield from scripts.returned(result, at, source)
    yield from calls.delivered(call, result, at, source)


def _of_item(body: Body, item: Item, at: float, source: Source) -> Found:
    match item.type:
        case "UserMessage" if not source.subagent:
            source.memory.turn = body.turn_id or source.memory.turn
            yield from turns.prompted(text_of(item.content), at, source)
            yield events.HooksPassed(at=at, event="UserPromptSubmit")
        case "ExitedReviewMode" if not source.subagent:
            yield from threads.reviewers_rollouts(source)
            yield from turns.reviewed(item, at, source)
        case "SubAgentActivity" if item.agent_thread_id:
            yield from threads.rollouts_of(item.agent_thread_id, at, source)
            if item.kind == "started":
                yield events.SubagentStarted(
                    at=at, id=item.agent_thread_id, call=text_of(item.id), from_transcript=True
                )
        case _:
            yield from calls.completed(item, body.turn_id or "", at, source)
