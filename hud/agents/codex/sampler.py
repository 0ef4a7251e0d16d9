"""Events like those that Codex sends, and hooks started as it starts them."""

import os
import pwd
import shutil
from contextlib import suppress

from hud.hookconfig.hook_tables import Hook
from hud.hookconfig.sampling import (
    Launch,
    Payload,
    SampleCall,
    SampleContext,
    Sampler,
    common_fields,
    substitute,
)

_CALL = "call_hudprofile"


class CodexSampler(Sampler):
    shell_tool = "Bash"
    edit_tool = "apply_patch"
    stdin_end = ""
    stdin_is_socket = False
    follows_cd = False

    def launch(self, hook: Hook, context: SampleContext) -> Launch:
        added = dict(hook.variables)
        return Launch([_shell(), "-c", substitute(hook.command, added)], {**os.environ, **added})

    def payload(self, event: str, tool: str, context: SampleContext) -> Payload:
        session = {"model": context.model or "gpt", "permission_mode": "default"}
        return {**common_fields(event, context), **session, **_by_event(tool, context).get(event, {})}


def _by_event(tool: str, context: SampleContext) -> dict[str, Payload]:
    sample = _call(tool, context)
    turn = {"turn_id": context.session}
    call = {**turn, "tool_name": tool, "tool_input": sample.input}
    stop = {**turn, "stop_hook_active": False, "last_assistant_message": context.answer}
    subagent = {**turn, "agent_id": context.session, "agent_type": "default"}
    return {
        "PreToolUse": {**call, "tool_use_id": _CALL},
        "PostToolUse": {**call, "tool_use_id": _CALL, "tool_response": sample.response},
        "PermissionRequest": call,
        "SessionStart": {"source": "startup"},
        "SessionEnd": {"reason": "other"},
        "UserPromptSubmit": {**turn, "prompt": context.prompt},
        "Stop": stop,
        "Interrupt": turn,
        "SubagentStart": subagent,
        "SubagentStop": {**subagent, **stop, "agent_transcript_path": context.transcript},
        "PreCompact": {**turn, "trigger": "manual"},
        "PostCompact": {**turn, "trigger": "manual"},
    }


def _call(tool: str, context: SampleContext) -> SampleCall:
    if tool == "Bash":
        return SampleCall({"command": context.command}, context.output)
    if tool == "apply_patch":
        name = os.path.relpath(context.file, context.directory)
        line = context.line
        added = context.replacement.replace("\n", "\n+")
        patch = f"*** Begin Patch\n*** Update File: {name}\n@@\n-{line}\n+{added}\n*** End Patch\n"
        return SampleCall({"command": patch}, f"Success. Updated the following files:\nM {name}\n")
    return SampleCall({}, {"content": [{"type": "text", "text": context.output}]})


def _shell() -> str:
    """The account's shell, whatever SHELL says."""
    with suppress(KeyError):
        shell = pwd.getpwuid(os.geteuid()).pw_shell
        if os.path.basename(shell) in ("bash", "zsh", "sh"):
            return shell
    return shutil.which("bash") or "/bin/sh"
