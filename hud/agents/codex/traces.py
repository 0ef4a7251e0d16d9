"""What hooks leave in Codex's rollout: their effects, never their names or times."""

import html
import re
from collections.abc import Iterator
from typing import Any

from hud.agents import decoding
from hud.agents.codex import verdicts
from hud.agents.codex.decode import SHORTENED
from hud.events import Event, HooksPassed
from hud.hookconfig.replies import HookVerdict

_REFUSAL = re.compile(
    r"(?:Command|Tool call) blocked by PreToolUse hook: (.*?)(?:\. (?:Command|Tool): |\Z)", re.DOTALL
)
_STOP_REFUSAL = re.compile(r'<hook_prompt hook_run_id="stop:[^>]*>(.*?)</hook_prompt>', re.DOTALL)
_FULL_SIZE = re.compile(r"original token count: (\d{1,9})")
_BYTES_PER_TOKEN = 4  # how Codex itself counts them


def in_result(call: str, text: str, at: float) -> Iterator[Event]:
    # Most models call tools from a script, whose result has an id of its own.
    in_script = text.startswith(("Script completed\n", "Script failed\n"))
    if refusal := _REFUSAL.match(text.partition("\nScript error:\n")[2] if in_script else text):
        verdict = verdicts.read_reply("PreToolUse", 2, "", refusal[1])
        run = decoding.unsigned_run(at, "PreToolUse", verdict, "" if in_script else call)
        run.in_result = True
        yield run
    elif in_script:
        yield HooksPassed(at=at, event="PostToolUse")


def in_message(provenance: Any, text: str, at: float) -> Iterator[Event]:
    if stop := _STOP_REFUSAL.match(text):
        yield decoding.unsigned_run(at, "Stop", verdicts.read_reply("Stop", 2, "", html.unescape(stop[1])))
        yield HooksPassed(at=at, event="Stop")
        return
    match provenance:
        case {"content_item_kinds": list(kinds)} if "hooks.additional_context" in kinds:
            run = decoding.unsigned_run(at, "", HookVerdict("ok", text, cut=SHORTENED in text[:400]))
            run.delivered_chars = len(text)
            if run.cut and (tokens := _FULL_SIZE.search(text[:400])):
                octets = len(text.encode(errors="replace"))
                run.injected_chars = int(tokens[1]) * _BYTES_PER_TOKEN * len(text) // octets
                run.size_estimated = True
            yield run
