"""Events like those that Gemini CLI sends, and hooks started as it starts them."""

import os
import re
import shlex
from datetime import UTC, datetime

from hud.agents.gemini import settings
from hud.agents.hook_tables import Hook
from hud.agents.scenes import Launch, Payload, Scene, common_fields

STDIN_END = ""
STDIN_IS_SOCKET = True
FOLLOWS_CD = False
SHELL_TOOL, EDIT_TOOL = "run_shell_command", "replace"

_VARIABLE = re.compile(r"\$(?:(\w+)|\{([^}]+?)(?::-([^}]*))?\})", re.ASCII)
_REDACTED_NAME = re.compile(
    r"TOKEN|SECRET|PASSWORD|PASSWD|KEY|AUTH|CREDENTIAL|CREDS|PRIVATE|CERT"
    r"|^(?:DATABASE_URL|DB_URI|CONNECTION_STRING|CLIENT_ID|SLACK_WEBHOOK_URL)$"
)


def launch(hook: Hook, scene: Scene) -> Launch:
    added = {
        **dict.fromkeys(("GEMINI_PROJECT_DIR", "GEMINI_CWD", "CLAUDE_PROJECT_DIR"), scene.directory),
        "GEMINI_PLANS_DIR": os.path.join(scene.scratch, "plans"),
        "GEMINI_SESSION_ID": scene.session,
    }
    # Variables are replaced twice before any shell runs: the user's on loading, then Gemini's own, quoted.
    command = _resolve(hook.command)
    for name, value in added.items():
        command = command.replace(f"${name}", shlex.quote(value))
    own = {name: _resolve(value) for name, value in hook.variables.items()}
    return Launch(["bash", "-c", command], _inherited(scene.directory) | added | own)


def payload(event: str, tool: str, scene: Scene) -> Payload:
    tool_input, result = _call(tool, scene)
    call = {"tool_name": tool, "tool_input": tool_input}
    messages = [{"role": "user", "content": scene.prompt}]
    request = {"llm_request": {"model": scene.model or "gemini", "messages": messages, "config": {}}}
    candidate = {"content": {"role": "model", "parts": [scene.answer]}, "finishReason": "STOP", "index": 0}
    fields: dict[str, Payload] = {
        "BeforeTool": call,
        "AfterTool": {**call, "tool_response": {"llmContent": result, "returnDisplay": result}},
        "SessionStart": {"source": "startup"},
        "SessionEnd": {"reason": "exit"},
        "PreCompress": {"trigger": "manual"},
        "BeforeAgent": {"prompt": scene.prompt},
        "AfterAgent": {"prompt": scene.prompt, "prompt_response": scene.answer, "stop_hook_active": False},
        "BeforeModel": request,
        "BeforeToolSelection": request,
        "AfterModel": {**request, "llm_response": {"text": scene.answer, "candidates": [candidate]}},
        "Notification": {
            "notification_type": "ToolPermission",
            "message": "Tool Confirm Shell Command requires execution",
            "details": {"type": "exec", "title": "Confirm Shell Command", "command": scene.command},
        },
    }
    now = datetime.now(UTC).isoformat(timespec="milliseconds").replace("+00:00", "Z")
    return {**common_fields(event, scene), "timestamp": now, **fields.get(event, {})}


def _call(tool: str, scene: Scene) -> tuple[Payload, str]:
    file = {"file_path": scene.file}
    edit = {**file, "instruction": scene.prompt, "old_string": scene.line, "new_string": scene.line}
    calls: dict[str, tuple[Payload, str]] = {
        "run_shell_command": ({"command": scene.command}, f"Output: {scene.output}"),
        "replace": (edit, f"Successfully modified file: {scene.file} (1 replacements)."),
        "write_file": ({**file, "content": scene.content}, f"Successfully overwrote file: {scene.file}."),
        "read_file": (file, scene.content),
        "read_many_files": ({"include": [scene.file]}, scene.content),
        "list_directory": ({"dir_path": scene.directory}, scene.file),
        "glob": ({"pattern": "*"}, scene.file),
        "grep_search": ({"pattern": "TODO"}, scene.file),
        "google_web_search": ({"query": scene.prompt[:60]}, scene.answer),
        "web_fetch": ({"prompt": "Summarise https://example.invalid/"}, scene.answer),
        "invoke_agent": ({"agent_name": "generalist", "prompt": scene.prompt}, scene.answer),
    }
    return calls.get(tool, ({}, scene.output))


def _resolve(text: str) -> str:
    def value_of(found: re.Match[str]) -> str:
        value, default = os.environ.get(found[1] or found[2]), found[3]
        if default is not None:
            return value or default
        return found[0] if value is None else value

    return _VARIABLE.sub(value_of, text)


def _inherited(directory: str) -> dict[str, str]:
    redaction = settings.redaction(directory)
    if not redaction.get("enabled"):
        return dict(os.environ)
    allowed, blocked = (
        {str(name).upper() for name in names} if isinstance(names, list) else set()
        for names in (redaction.get("allowed"), redaction.get("blocked"))
    )
    return {
        name: value
        for name, value in os.environ.items()
        if name.upper() in allowed
        or name.startswith(("GEMINI_CLI_", "GIT_CONFIG_"))
        or not (name.upper() in blocked or _REDACTED_NAME.search(name.upper()))
    }
