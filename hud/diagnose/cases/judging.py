"""Runs one case for one client, and compares what the client would do with what is expected."""

import os
from collections.abc import Iterator, Sequence
from typing import Literal, NamedTuple
from unicodedata import normalize

from hud.agents import client, hook_io
from hud.agents.payload import text as text_field
from hud.base import own_hooks, text
from hud.base.errors import HudError
from hud.base.redaction import redact
from hud.diagnose import explanations, runs
from hud.diagnose.cases import payloads
from hud.diagnose.cases.reading import Case, Spec
from hud.diagnose.inventory import Inventory, ListedHook, describe, distinct_names
from hud.diagnose.runs import Run
from hud.hookconfig.documents import as_list
from hud.hookconfig.hook_tables import Hook
from hud.hookconfig.sampling import Payload, SampleContext

Status = Literal["passed", "failed", "skipped"]

_STRICTEST_FIRST = ("halt", "deny", "ask", "allow")
_DECISIONS_MEANT = {"block": ("deny",), "allow": ("allow", "none"), "approve": ("allow",)}
_SHOWN_CHARACTERS = 200


class HookResult(NamedTuple):
    listed: ListedHook
    run: Run

    @property
    def is_awaited(self) -> bool:
        return not self.listed.hook.background


class Result(NamedTuple):
    case: Case
    agent: str
    event: str
    status: Status
    reasons: list[str]  # why it failed or was skipped
    hooks: Sequence[HookResult] = ()

    @property
    def decision(self) -> str:
        return _decision(self.hooks)

    @property
    def duration_ms(self) -> float | None:
        """Clients run an event's hooks side by side, so they wait for the slowest."""
        return max((each.run.duration_ms for each in self.hooks if each.is_awaited), default=None)


def run_case(case: Case, agent: str, inventory: Inventory, context: SampleContext) -> Result:
    """`inventory` has that client's hooks."""
    event = payloads.event_name(agent, case)
    try:
        on_event = _working_hooks(case, agent, event, inventory)
        payload = payloads.make(agent, case, context)
    except HudError as error:
        return Result(case, agent, event or case.event, "failed", [str(error)])

    selected = _once_each([listed for listed in on_event if _fires(listed.hook, payload, case)])
    commands = [listed for listed in selected if listed.hook.is_command]
    if selected and not commands:
        why = f"only command hooks can be run, and none of these is one: {distinct_names(selected)}"
        return Result(case, agent, event, "skipped", [why])

    cwd = payloads.starting_folder(agent, payload, context)
    results = [HookResult(listed, runs.run_once(listed, payload, context, cwd)) for listed in commands]
    reasons = [*_faults(results), *_unmet(case.spec, results)]
    if reasons and not results:
        reasons.append(f"no hook ran: the call or the event doesn't fit {distinct_names(on_event)}")
    return Result(case, agent, event, "failed" if reasons else "passed", list(map(redact, reasons)), results)


def _working_hooks(case: Case, agent: str, event: str, inventory: Inventory) -> list[ListedHook]:
    """Raises HudError if there is none, since a case would then pass without testing anything."""
    title = client(agent).title
    if not event:
        raise HudError(f"{title} has no event like {case.event}")
    hooks = [each for each in inventory.hooks if each.own_name not in own_hooks.SCRIPTS]
    hooks = _named(case.spec.hook, [listed for listed in hooks if listed.hook.event == event])
    if working := [listed for listed in hooks if not listed.hook.disabled]:
        return working
    if hooks:
        raise HudError(f"{title} would not run {hooks[0].name}: {hooks[0].hook.disabled}")
    if inventory.problems:
        raise HudError(describe(inventory.problems[0]))
    called = f" named {case.spec.hook!r}" if case.spec.hook else ""
    raise HudError(f"the project has no hook{called} on {event} for {title}")


def _named(name: str, hooks: list[ListedHook]) -> list[ListedHook]:
    wanted = name.casefold()
    if exact := [listed for listed in hooks if listed.name.casefold() == wanted]:
        return exact
    return [listed for listed in hooks if wanted in f"{listed.name} {listed.command}".casefold()]


def _fires(hook: Hook, payload: Payload, case: Case) -> bool:
    is_conditional = hook.skill or (hook.subagent and hook.subagent != payload.get("agent_type"))
    if is_conditional and not case.spec.hook:
        return False
    matched = hook.rules.events[hook.event]
    value = payload.get(matched.field) if matched else None
    if isinstance(value, str) and not hook.rules.selects(hook.event, hook.matcher, value):
        return False
    if not hook.condition:
        return True
    tool_name = text_field(payload, "tool_name")
    call = hook_io(hook.agent).tool_request(tool_name, payload.get("tool_input"))
    files = [os.path.join(text_field(payload, "cwd"), path) for path in call.paths]
    return bool(tool_name) and not hook.rules.rules_out(hook.condition, tool_name, call.command, files)


def _once_each(hooks: list[ListedHook]) -> list[ListedHook]:
    """Without the duplicates that the client would drop."""
    kept: dict[object, ListedHook] = {}
    for index, listed in enumerate(hooks):
        hook = listed.hook
        work = (hook.command, hook.plugin)
        if work not in kept:
            kept[work] = listed
        elif hook.rules.runs_both(hook.text("name"), kept[work].hook.text("name")):
            kept[index] = listed
    return list(kept.values())


def _decision(results: Sequence[HookResult]) -> str:
    decisions = {each.run.verdict.decision for each in results if each.is_awaited}
    return next((decision for decision in _STRICTEST_FIRST if decision in decisions), "none")


def _faults(results: Sequence[HookResult]) -> Iterator[str]:
    for listed, run in results:
        if run.failed:
            yield f"{listed.name} {explanations.failure(listed, run)}"
        elif run.verdict.voided:
            yield f"{listed.name} printed other text beside its JSON, so the JSON is ignored"
        elif run.verdict.ignored:
            yield f"{listed.name} gave a reply that is ignored. {run.verdict.ignored}"


def _unmet(spec: Spec, results: Sequence[HookResult]) -> Iterator[str]:
    decision = _decision(results)
    if spec.decision and decision not in _DECISIONS_MEANT.get(spec.decision, (spec.decision,)):
        yield f"expected {spec.decision}, but the decision was {decision}"

    said = _said(results)
    for wanted in as_list(spec.contains):
        if not _holds(said, wanted):
            yield f"expected the text {wanted!r}, but {_what_was_said(said, results)}"
    for unwanted in as_list(spec.lacks):
        if _holds(said, unwanted):
            yield f"expected no {unwanted!r}, but {_what_was_said(said, results)}"

    for each in results:
        if spec.max_ms and each.is_awaited and each.run.duration_ms > spec.max_ms:
            took = text.duration(each.run.duration_ms)
            yield f"{each.listed.name} took {took}, over the budget of {text.duration(spec.max_ms)}"


def _holds(whole: str, part: str) -> bool:
    """An accented letter may be saved as one character or as two."""
    return normalize("NFC", part) in normalize("NFC", whole)


def _said(results: Sequence[HookResult]) -> str:
    texts = []
    for each in results:
        verdict = each.run.verdict
        texts.append(verdict.injected)
        if verdict.reason not in verdict.injected:
            texts.append(verdict.reason)
    return "\n".join(filter(None, texts))


def _what_was_said(said: str, results: Sequence[HookResult]) -> str:
    if not said:
        return "the model would get none"
    if any(each.run.verdict.suppressed for each in results):
        return "it was otherwise (not shown: a hook sets suppressOutput)"
    return f"it was {text.cut_middle(redact(said), _SHOWN_CHARACTERS)!r}"
