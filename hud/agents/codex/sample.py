"""Events like those that Codex sends, and hooks started as it starts them."""

import os
import pwd
import shutil
from contextlib import suppress

from hud.agents.hook_tables import Hook
from hud.agents.scenes import Launch, Payload, Scene, common_fields, substitute

STDIN_END = ""
STDIN_IS_SOCKET = False
FOLLOWS_CD = False
SHELL_TOOL, EDIT_TOOL = "Bash", "apply_patch"


def launch(hook: Hook, scene: Scene) -> Launch:
    added = dict(hook.variables)
    return Launch([_shell(), "-c", substitute(hook.command, added)], {**os.environ, **added})


def payload(event: str, tool: str, scene: Scene) -> Payload:
    name = os.path.relpath(scene.file, scene.directory)
    patch = f"*** Begin Patch\n*** Update File: {name}\n@@\n-{scene.line}\n+{scene.line}\n*** End Patch\n"
    calls: dict[str, tuple[Payload, object]] = {
        "Bash": ({"command": scene.command}, scene.output),
        "apply_patch": ({"command": patch}, f"Success. Updated the following files:\nM {name}\n"),
    }
    tool_input, response = calls.get(tool, ({}, {"content": [{"type": "text", "text": scene.output}]}))
    turn = {"turn_id": scene.session}
    call = {**turn, "tool_name": tool, "tool_input": tool_input}
    stop = {**turn, "stop_hook_active": False, "last_assistant_message": scene.answer}
    subagent = {**turn, "agent_id": scene.session, "agent_type": "default"}
    fields: dict[str, Payload] = {
        "PreToolUse": {**call, "tool_use_id": "call_hudprofile"},
        "PostToolUse": {**call, "tool_use_id": "call_hudprofile", "tool_response": response},
        "PermissionRequest": call,
        "SessionStart": {"source": "startup"},
        "SessionEnd": {"reason": "other"},
        "UserPromptSubmit": {**turn, "prompt": scene.prompt},
        "Stop": stop,
        "Interrupt": turn,
        "SubagentStart": subagent,
        "SubagentStop": {**subagent, **stop, "agent_transcript_path": scene.transcript},
        "PreCompact": {**turn, "trigger": "manual"},
        "PostCompact": {**turn, "trigger": "manual"},
    }
    session = {"model": scene.model or "gpt", "permission_mode": "default"}
    return {**common_fields(event, scene), **session, **fields.get(event, {})}


def _shell() -> str:
    """The account's shell, whatever SHELL says."""
    with suppress(KeyError):
        shell = pwd.getpwuid(os.geteuid()).pw_shell
        if os.path.basename(shell) in ("bash", "zsh", "sh"):
            return shell
    return shutil.which("bash") or "/bin/sh"
