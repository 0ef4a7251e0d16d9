"""The rows of OpenCode's database as events."""

from collections.abc import Iterator

from hud import events
from hud.agents import decoding
from hud.agents.decoding import PREVIEW, Follow, Source, TranscriptReader
from hud.agents.opencode import calls, database, records
from hud.agents.opencode.records import Message, Outcome, Part, PartData, Session, ToolState
from hud.agents.tools import CallRef, short_text

_UNNAMED = "New session - "
_NAME = 200
SUBAGENT_STATUS: dict[Outcome, events.CallStatus] = {
    "done": "ok",
    "error": "failed",
    "interrupted": "interrupted",
    "refused": "denied",
}


class OpenCodeTranscript(TranscriptReader):
    separator = b"\n"

    def translate(self, raw: bytes, source: Source) -> Iterator[events.Event | Follow]:
        record = decoding.validate(records.RECORD, raw)
        for message in record.messages:
            if record.session.is_copy(message):
                continue
            if message.data.role == "user":
                yield from _prompt(message, source)
            else:
                yield from _response(message, source)
                yield from _name(record.session, message, source)


def _prompt(message: Message, source: Source) -> Iterator[events.Event]:
    if compactions := message.parts_of("compaction"):
        source.memory.restating = compactions[0].auto  # after the summary it writes a prompt of its own
        return
    texts = [part for part in message.parts_of("text") if not part.ignored]
    typed = [part.text for part in texts if _is_typed(part)]
    typed += [part.prompt for part in message.parts_of("subtask")]
    is_by_person = bool(typed or message.parts_of("file")) and not source.memory.restating
    if source.subagent or not (is_by_person or _is_news_for_the_agent(texts)):
        return
    at = max(message.began_at, source.memory.responded_at)  # one that was queued waits for the response
    text = "\n".join(typed) if is_by_person else ""
    yield decoding.recorded_prompt(source, at, text, message.id, by_machine=not is_by_person)


def _is_typed(part: PartData) -> bool:
    return not part.synthetic and "hud" not in (part.metadata or {})


def _is_news_for_the_agent(texts: list[PartData]) -> bool:
    """Not the note before a command that the user has run with `!`, to which no response follows."""
    return any(not part.text.startswith("The following tool was executed by the user") for part in texts)


def _response(message: Message, source: Source) -> Iterator[events.Event | Follow]:
    data = message.data
    has_streamed = bool(message.parts_of("step-start"))
    if not (has_streamed or data.finish or data.error):  # a command of the user's own
        return
    source.memory.responded_at = message.ended_at
    if data.error or not message.is_summary:
        source.memory.restating = False
    told: list[events.Event] = []
    for part in message.parts:
        if state := part.data.state:
            # The plugin is given the part's id for a call that no model made.
            call = f"{message.id}:{part.data.call if has_streamed else part.id}"
            for found in _call(part, state, call, message, source):
                if isinstance(found, Follow):
                    yield found
                else:
                    told.append(found)
    yield from sorted(told, key=lambda event: event.at)
    yield from _tokens(message, source)
    if message.is_summary:
        yield _end_of_compaction(message, source)
    elif outcome := _outcome(message):
        yield _end(message, outcome, source)


def _call(
    part: Part, state: ToolState, call: str, message: Message, source: Source
) -> Iterator[events.Event | Follow]:
    use = calls.TOOLS.use(part.data.tool, state.input, source.site())
    began_at = state.time.start / 1000 or message.began_at
    yield use.requested(CallRef(began_at, call, source.subagent))
    ended_at = state.time.end / 1000 or max(message.ended_at, began_at)
    result = use.event(events.ToolDelivered, CallRef(ended_at, call, source.subagent))
    result.from_transcript = True
    calls.fill(result, use, state)
    if result.spawned:
        role = short_text(use.fields.get("subagent_type"))
        yield events.SubagentStarted(
            at=began_at, id=result.spawned, role=role, call=call, from_transcript=True
        )
        yield Follow(database.sibling(source.path, result.spawned), result.spawned, finished=not result.task)
    yield result
    yield from calls.effects(use, result)


def _tokens(message: Message, source: Source) -> Iterator[events.TokensUsed]:
    for step in message.steps():
        kinds = step.tokens.kinds
        yield events.TokensUsed(
            at=message.ended_at,
            began_at=message.began_at,
            key=step.key,
            input=step.tokens.all_input,
            output=kinds.output,
            context=None if message.is_summary else step.tokens.all_input,
            model=message.data.model[:_NAME] or None,
            subagent=source.subagent,
            kinds=kinds,
        )


def _end_of_compaction(message: Message, source: Source) -> events.Event:
    if message.data.error:
        return events.CompactionEnded(at=message.ended_at)
    return events.Compacted(at=message.ended_at, subagent=source.subagent)


def _outcome(message: Message) -> Outcome | None:
    """None if the agent goes on."""
    if message.data.error:
        return message.data.error.outcome
    states = [part.state for part in message.parts_of("tool") if part.state]
    if any(state.failed_with(calls.REFUSALS) for state in states):
        return "refused"
    return "done" if records.is_last(message.data.finish) and not states else None


def _end(message: Message, outcome: Outcome, source: Source) -> events.Event:
    reply = decoding.reply(source.context, "\n".join(part.text for part in message.parts_of("text")))
    if source.subagent:
        status = SUBAGENT_STATUS[outcome]
        return events.SubagentStopped(
            at=message.ended_at, id=source.subagent, status=status, reply=reply, from_transcript=True
        )
    end = decoding.tentative_end(message.ended_at)
    end.outcome = outcome
    end.reply = reply
    if message.data.error and outcome == "error":
        end.message = decoding.redact_and_truncate(message.data.error.words, PREVIEW)
    return end


def _name(session: Session, message: Message, source: Source) -> Iterator[events.Event]:
    """A model words it, from the first prompt."""
    if source.context.privacy.prompts and not (source.subagent or session.title.startswith(_UNNAMED)):
        yield events.FactsLearned(at=message.ended_at, name=short_text(session.title) or None)
