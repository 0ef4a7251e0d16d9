"""Measures what enters an actor's context, by how much that grows from one request to the next.

Only the transcript's events count here, so the hooks may come before them or after.
"""

from hud import agents, events
from hud.base.text import estimate_tokens
from hud.state import actors
from hud.state.changes import RowChanges
from hud.state.model import PARTS, Addition, Call, Chain, Composition, Part, Session, Step

# Between two requests. Only a transcript that tells of no tokens comes near it.
MAX_ADDITIONS = 100
# Where something of unknown size shares a step, a text gets no more than dense code would take.
_DENSEST_CHARS_PER_TOKEN = 2
# Around each result or hook's text, so that a short one has a share too.
_WRAPPING_CHARS = 80


def is_new_result(changes: RowChanges, event: events.ToolDelivered) -> bool:
    """Ask before the event is applied. A transcript may repeat a result."""
    if not event.from_transcript:
        return False
    recorded = changes.find_call(event.call or event.key)
    return recorded is None or recorded.timing.recorded_at is None


def add_result(session: Session, changes: RowChanges, call: Call | None, event: events.ToolDelivered) -> None:
    result = Addition("result", event.at, event.output_chars or 0, key=event.call or event.key)
    if call and call.name:
        result.call = call.id
    _add(session, changes, event.subagent or (call.subagent if call and event.call else ""), result)


def add_indirect_result(session: Session, changes: RowChanges, event: events.ToolFinished) -> None:
    result = Addition("indirect", event.at, event.output_chars or 0, event.call)
    _add(session, changes, event.subagent or changes.call(event.call).subagent, result)


def add_hook_text(session: Session, changes: RowChanges, event: events.HookRan) -> None:
    chars = event.delivered_chars or (0 if event.cut else event.injected_chars)
    if event.source != "transcript" or not chars:
        return
    if not event.in_result:
        _add(session, changes, event.subagent, Addition("hook", event.at, chars))
    elif event.outcome == "ok":  # a refusal is the whole of its result
        _take_from_result(_chain(session, changes, event.subagent), event.call, chars)


def add_cut_hook_text(session: Session, changes: RowChanges, event: events.HookTextDelivered) -> None:
    _add(session, changes, event.subagent, Addition("hook", event.at, event.chars))


def add_prompt(session: Session, changes: RowChanges, event: events.PromptSubmitted) -> None:
    if event.from_transcript:
        _add(session, changes, "", Addition("message", event.at))


def add_compaction(session: Session, changes: RowChanges, event: events.Compacted) -> None:
    _add(session, changes, event.subagent, Addition("compaction", event.at))
    latest = changes.find_response(_chain(session, changes, event.subagent).key)
    if event.after_request and latest and latest.step:  # it held the client's instructions too
        for call in latest.step.results:
            changes.call(call).tokens_exact = False


def take_step(session: Session, changes: RowChanges, event: events.TokensUsed) -> Step | None:
    """For a request that is new to its actor. Gives the results that it was the first to read their size."""
    if event.context is None:
        return None
    chain = _chain(session, changes, event.subagent)
    if event.context <= 0:  # a response that was not counted still adds to the context
        chain.is_whole = False
        return None
    if event.at < chain.at:
        changes.out_of_order = True
        return None
    added = _take_additions(session, chain, event)
    step = Step(chain.steps + 1, chain.sent_at, chain.composition.copy())
    if chain.steps == 0 or any(each.kind == "compaction" for each in added):
        _begin_afresh(step, changes, added, event.context)
    else:
        _grow(step, changes, chain, added, event)
    chain.steps = step.number
    chain.key = event.key
    chain.composition = step.composition
    _note_response(chain, event)
    return step


def amend_step(session: Session, changes: RowChanges, step: Step, event: events.TokensUsed) -> Step:
    """A response is recorded again as it grows."""
    chain = _chain(session, changes, event.subagent)
    if chain.key == event.key and event.context:
        _fill(step.composition, event.context)
        chain.composition = step.composition
        _note_response(chain, event)
    return step


def _chain(session: Session, changes: RowChanges, subagent: str) -> Chain:
    if not subagent:
        return session.chain
    return changes.save_actor(actors.find_or_new(session, changes, subagent)).chain


def _add(session: Session, changes: RowChanges, subagent: str, addition: Addition) -> None:
    chain = _chain(session, changes, subagent)
    if addition.at < chain.at:
        changes.out_of_order = True
        return
    chain.additions.append(addition)
    del chain.additions[:-MAX_ADDITIONS]


def _take_from_result(chain: Chain, key: str, chars: int) -> None:
    """The client has put a hook's text into a result."""
    alike = [each for each in chain.additions if each.key == key]
    if key and len(alike) == 1:
        [result] = alike
        result.chars = max(result.chars - chars, 0)
        chain.additions.append(Addition("hook", result.at, chars, key=key))


def _take_additions(session: Session, chain: Chain, event: events.TokensUsed) -> list[Addition]:
    """Those that came before the response began. The results of its own calls wait for the next."""
    if event.began_at > chain.at:
        chain.at = event.began_at
        added = [each for each in chain.additions if each.at < chain.at]
    else:
        chain.at = event.at
        added = [each for each in chain.additions if each.at <= chain.at]
    chain.additions = [each for each in chain.additions if each not in added]
    chain.sent_at = max((each.at for each in added), default=chain.at)
    is_unplaced = agents.client(session.agent).traits.counts_late and chain.at != event.began_at
    if event.after_message or is_unplaced:
        added.append(Addition("message", chain.at))
    if is_unplaced:  # they may be its own calls' results
        return [each for each in added if each.kind in ("message", "compaction")]
    return added


def _note_response(chain: Chain, event: events.TokensUsed) -> None:
    chain.model = event.model
    chain.output = event.output - event.unkept
    chain.is_whole = not event.partial and _is_plain(event)


def _is_plain(event: events.TokensUsed) -> bool:
    """Neither a fork's copy, which has no counts, nor several passes on the server."""
    return event.input == event.context


def _begin_afresh(step: Step, changes: RowChanges, added: list[Addition], context: int) -> None:
    """The first request holds the start-up, and the first after a compaction a summary too."""
    compacted_at = max((each.at for each in added if each.kind == "compaction"), default=None)
    startup = step.composition.tokens.get("startup")
    step.afresh = True
    step.composition = Composition()
    texts = _texts([each for each in added if compacted_at is None or each.at >= compacted_at])
    _credit(step, changes, texts, _by_characters(texts), is_measured=False)
    room = max(context - step.composition.total, 0)
    step.composition.tokens["startup"] = min(startup or room, room)
    if texts or compacted_at is not None:
        step.composition.mark("startup")
    _fill(step.composition, context)


def _grow(
    step: Step, changes: RowChanges, chain: Chain, added: list[Addition], event: events.TokensUsed
) -> None:
    context = event.context or 0
    growth = context - chain.composition.total - chain.output
    has_message = any(each.kind == "message" for each in added)
    texts = _texts(added)
    if growth <= 0 or event.model != chain.model:  # another model counts the same text differently
        _credit(step, changes, texts, _by_characters(texts), is_measured=False)
    elif has_message or not (chain.is_whole and _is_plain(event)):
        most = sum(map(_weight, texts)) // _DENSEST_CHARS_PER_TOKEN
        _credit(step, changes, texts, _shares(min(growth, most), texts), is_measured=False)
    else:
        _credit(step, changes, texts, _shares(growth, texts), is_measured=True)
    shrinkage = chain.composition.total - context
    if shrinkage > 0 and not has_message:  # within a turn, a client makes room by clearing old results
        _shrink(step.composition, "results", shrinkage)
    _fill(step.composition, context)


def _texts(added: list[Addition]) -> list[Addition]:
    """The result of a script stands for those of the calls that it made."""
    texts = [each for each in added if each.kind in ("result", "hook")]
    indirect = [each for each in added if each.kind == "indirect"]
    scripts = [each for each in texts if each.kind == "result" and not each.call]
    if not (indirect and scripts):
        return texts
    sizes = _shares(sum(each.chars for each in scripts), indirect)
    made = [Addition("result", each.at, size, each.call) for each, size in zip(indirect, sizes, strict=True)]
    return made + [each for each in texts if each not in scripts]


def _weight(text: Addition) -> int:
    return text.chars + _WRAPPING_CHARS


def _by_characters(texts: list[Addition]) -> list[int]:
    return [estimate_tokens(text.chars) for text in texts]


def _shares(whole: int, texts: list[Addition]) -> list[int]:
    """By their lengths. They add up to the whole."""
    shares = []
    weight_left = sum(map(_weight, texts))
    for text in texts:
        share = whole * _weight(text) // weight_left
        shares.append(share)
        whole -= share
        weight_left -= _weight(text)
    return shares


def _credit(
    step: Step, changes: RowChanges, texts: list[Addition], sizes: list[int], is_measured: bool
) -> None:
    composition = step.composition
    is_of_one_part = len({text.kind for text in texts}) == 1
    for text, tokens in zip(texts, sizes, strict=True):
        part: Part = "hooks" if text.kind == "hook" else "results"
        step.added[part] = step.added.get(part, 0) + tokens
        composition.tokens[part] = composition.tokens.get(part, 0) + tokens
        if not (is_measured and is_of_one_part):
            composition.mark(part)
        if text.kind == "hook":
            composition.hook_chars += text.chars
        elif text.call:
            step.results[text.call] = tokens
            call = changes.call(text.call)
            call.tokens = tokens
            call.tokens_exact = is_measured and len(texts) == 1
    if texts and not is_measured:
        composition.mark("conversation")


def _fill(composition: Composition, context: int) -> None:
    """The conversation is the rest, so that the parts add up to the context."""
    composition.tokens["conversation"] = 0
    for part in reversed(PARTS):
        _shrink(composition, part, composition.total - context)
    composition.tokens["conversation"] = context - composition.total


def _shrink(composition: Composition, part: Part, by: int) -> None:
    size = composition.tokens.get(part, 0)
    if size and by > 0:
        composition.tokens[part] = max(size - by, 0)
        composition.mark(part)
        composition.mark("conversation")
