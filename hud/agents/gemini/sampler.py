"""Events like those that Gemini CLI sends, and hooks started as it starts them."""

import os
import re
import shlex
from datetime import UTC, datetime

from hud.agents.gemini.settings import GeminiSettings
from hud.hookconfig.hook_tables import Hook
from hud.hookconfig.sampling import Launch, Payload, SampleCall, SampleContext, Sampler, common_fields

_VARIABLE = re.compile(r"\$(?:(?P<bare>\w+)|\{(?P<braced>[^}]+?)(?::-(?P<default>[^}]*))?\})", re.ASCII)
_NEVER_REDACTED = ("GEMINI_CLI_", "GIT_CONFIG_")
_REDACTED_NAME = re.compile(
    r"TOKEN|SECRET|PASSWORD|PASSWD|KEY|AUTH|CREDENTIAL|CREDS|PRIVATE|CERT"
    r"|^(?:DATABASE_URL|DB_URI|CONNECTION_STRING|CLIENT_ID|SLACK_WEBHOOK_URL)$"
)


class GeminiSampler(Sampler):
    shell_tool = "run_shell_command"
    edit_tool = "replace"
    stdin_end = ""
    stdin_is_socket = True
    follows_cd = False

    def __init__(self, settings: GeminiSettings) -> None:
        self._settings = settings

    def launch(self, hook: Hook, context: SampleContext) -> Launch:
        added = {
            **dict.fromkeys(("GEMINI_PROJECT_DIR", "GEMINI_CWD", "CLAUDE_PROJECT_DIR"), context.directory),
            "GEMINI_PLANS_DIR": os.path.join(context.scratch, "plans"),
            "GEMINI_SESSION_ID": context.session,
        }
        # Variables are replaced twice before any shell runs: the user's on loading, then its own, quoted.
        command = _resolve(hook.command)
        for name, value in added.items():
            command = command.replace(f"${name}", shlex.quote(value))
        own = {name: _resolve(value) for name, value in hook.variables.items()}
        return Launch(["bash", "-c", command], self._inherited(context.directory) | added | own)

    def payload(self, event: str, tool: str, context: SampleContext) -> Payload:
        now = datetime.now(UTC).isoformat(timespec="milliseconds").replace("+00:00", "Z")
        return {**common_fields(event, context), "timestamp": now, **_by_event(tool, context).get(event, {})}

    def _inherited(self, directory: str) -> dict[str, str]:
        redaction = self._settings.redaction(directory)
        if not redaction.get("enabled"):
            return dict(os.environ)
        allowed = _upper_case(redaction.get("allowed"))
        blocked = _upper_case(redaction.get("blocked"))
        return {name: value for name, value in os.environ.items() if _is_passed_on(name, allowed, blocked)}


def _by_event(tool: str, context: SampleContext) -> dict[str, Payload]:
    sample = _call(tool, context)
    call = {"tool_name": tool, "tool_input": sample.input}
    response = {"llmContent": sample.response, "returnDisplay": sample.response}
    messages = [{"role": "user", "content": context.prompt}]
    request = {"llm_request": {"model": context.model or "gemini", "messages": messages, "config": {}}}
    candidate = {"content": {"role": "model", "parts": [context.answer]}, "finishReason": "STOP", "index": 0}
    prompt = {"prompt": context.prompt}
    return {
        "BeforeTool": call,
        "AfterTool": {**call, "tool_response": response},
        "SessionStart": {"source": "startup"},
        "SessionEnd": {"reason": "exit"},
        "PreCompress": {"trigger": "manual"},
        "BeforeAgent": prompt,
        "AfterAgent": {**prompt, "prompt_response": context.answer, "stop_hook_active": False},
        "BeforeModel": request,
        "BeforeToolSelection": request,
        "AfterModel": {**request, "llm_response": {"text": context.answer, "candidates": [candidate]}},
        "Notification": {
            "notification_type": "ToolPermission",
            "message": "Tool Confirm Shell Command requires execution",
            "details": {"type": "exec", "title": "Confirm Shell Command", "command": context.command},
        },
    }


def _call(tool: str, context: SampleContext) -> SampleCall:
    file = context.file
    line = context.line
    new = context.replacement
    calls = {
        "run_shell_command": SampleCall({"command": context.command}, f"Output: {context.output}"),
        "replace": SampleCall(
            {"file_path": file, "instruction": context.prompt, "old_string": line, "new_string": new},
            f"Successfully modified file: {file} (1 replacements).",
        ),
        "write_file": SampleCall(
            {"file_path": file, "content": context.written},
            f"Successfully overwrote file: {file}.",
        ),
        "read_file": SampleCall({"file_path": file}, context.content),
        "read_many_files": SampleCall({"include": [file]}, context.content),
        "list_directory": SampleCall({"dir_path": context.directory}, file),
        "glob": SampleCall({"pattern": "*"}, file),
        "grep_search": SampleCall({"pattern": "TODO"}, file),
        "google_web_search": SampleCall({"query": context.short_prompt}, context.answer),
        "web_fetch": SampleCall({"prompt": "Summarise https://example.invalid/"}, context.answer),
        "invoke_agent": SampleCall({"agent_name": "generalist", "prompt": context.prompt}, context.answer),
    }
    return calls.get(tool, SampleCall({}, context.output))


def _resolve(text: str) -> str:
    return _VARIABLE.sub(_value_of, text)


def _value_of(variable: re.Match[str]) -> str:
    value = os.environ.get(variable["bare"] or variable["braced"])
    if variable["default"] is not None:
        return value or variable["default"]
    return variable.group() if value is None else value


def _upper_case(names: object) -> set[str]:
    if not isinstance(names, list):
        return set()
    return {str(name).upper() for name in names}


def _is_passed_on(name: str, allowed: set[str], blocked: set[str]) -> bool:
    if name.upper() in allowed or name.startswith(_NEVER_REDACTED):
        return True
    return name.upper() not in blocked and not _REDACTED_NAME.search(name.upper())
