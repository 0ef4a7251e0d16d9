"""Events like those that Copilot CLI sends, and hooks started as it starts them."""

import os
import shlex
import time
from datetime import UTC, datetime

from hud.agents.copilot import tool_names
from hud.agents.copilot.rules import CamelCaseRules
from hud.agents.decoding import parse_timestamp
from hud.hookconfig.hook_tables import Hook
from hud.hookconfig.sampling import Launch, Payload, SampleCall, SampleContext, Sampler, common_fields

_ALWAYS_CAMEL_CASE = ("PermissionRequest", "SubagentStart", "Notification")
_NEVER_CAMEL_CASE = ("hook_event_name", "notification_type", "agent_id", "agent_type", "parent_agent_id")
_WITH_TRANSCRIPT = ("Stop", "SubagentStart", "SubagentStop", "PreCompact")


class CopilotSampler(Sampler):
    shell_tool = "Bash"
    edit_tool = "Edit"
    stdin_end = ""
    stdin_is_socket = False
    follows_cd = False
    starts_at_top = True

    def launch(self, hook: Hook, context: SampleContext) -> Launch:
        added = dict.fromkeys(("COPILOT_PROJECT_DIR", "CLAUDE_PROJECT_DIR"), context.directory)
        own = {name: os.path.expandvars(value) for name, value in hook.variables.items()}
        command = hook.command
        if folder := hook.text("cwd") or hook.variables.get("COPILOT_PLUGIN_ROOT"):
            command = f"cd {shlex.quote(folder)} || exit; {command}"
        return Launch(["bash", "-c", command], {**os.environ, "COPILOT_CLI": "1", **added, **own})

    def payload(self, event: str, tool: str, context: SampleContext) -> Payload:
        now = datetime.now(UTC).isoformat(timespec="milliseconds").replace("+00:00", "Z")
        return {**common_fields(event, context), "timestamp": now, **_own_fields(event, tool, context)}

    def as_sent_to(self, hook: Hook, payload: Payload) -> Payload:
        if hook.event not in _WITH_TRANSCRIPT:
            payload = {key: value for key, value in payload.items() if key != "transcript_path"}
        is_camel_case = isinstance(hook.rules, CamelCaseRules) or hook.event in _ALWAYS_CAMEL_CASE
        if not is_camel_case or "sessionId" in payload:
            return payload
        sent = {_camel_case(key): value for key, value in payload.items()}
        sent["timestamp"] = round(parse_timestamp(payload.get("timestamp"), time.time()) * 1000)
        if hook.event != "Notification":
            sent.pop("hook_event_name", None)
        if "toolName" in sent:
            sent["toolName"] = tool_names.own_names(sent["toolName"])[0]
        if "toolInput" in sent and hook.event != "PermissionRequest":
            sent["toolArgs"] = sent.pop("toolInput")
        if isinstance(result := sent.get("toolResult"), dict):
            sent["toolResult"] = {_camel_case(key): value for key, value in result.items()}
        return sent


def _camel_case(key: str) -> str:
    if key in _NEVER_CAMEL_CASE:
        return key
    first, *rest = key.split("_")
    return first + "".join(map(str.capitalize, rest))


def _own_fields(event: str, tool: str, context: SampleContext) -> Payload:
    name = tool_names.in_hooks(tool)
    sample = _call(name, context)
    call = {"tool_name": name, "tool_input": sample.input}
    stop = {"stop_reason": "end_turn", "stop_hook_active": False}
    subagent = {"agent_id": "subagent", "agent_type": "explore", "agent_name": "explore"}
    error = {"name": "Error", "message": "The request failed."}
    by_event: dict[str, Payload] = {
        "SessionStart": {"source": "new", "initial_prompt": context.prompt},
        "SessionEnd": {"reason": "user_exit"},
        "UserPromptSubmit": {"prompt": context.prompt},
        "PreToolUse": call,
        "PermissionRequest": call,
        "PostToolUse": {
            **call,
            "tool_result": {"result_type": "success", "text_result_for_llm": sample.response},
        },
        "PostToolUseFailure": {**call, "error": "Path does not exist"},
        "Notification": {
            "notification_type": "permission_prompt",
            "title": "Permission needed",
            "message": f"Run command: {context.command}",
        },
        "Stop": stop,
        "SubagentStart": subagent,
        "SubagentStop": {**subagent, **stop, "last_assistant_message": context.answer},
        "PreCompact": {"trigger": "manual", "custom_instructions": ""},
        "ErrorOccurred": {"error": error, "error_context": "model_call", "recoverable": False},
    }
    return by_event.get(event, {})


def _call(tool: str, context: SampleContext) -> SampleCall:
    path = context.file
    task = {"name": "helper", "agent_type": "explore", "description": context.short_prompt}
    calls = {
        "Bash": SampleCall(
            {"command": context.command, "description": "Run a command"},
            f"{context.output}\n<shellId: 0 completed with exit code 0>",
        ),
        "Edit": SampleCall(
            {"path": path, "old_str": context.line, "new_str": context.replacement},
            f"File {path} updated with changes.",
        ),
        "Write": SampleCall(
            {"path": path, "file_text": context.written},
            f"Created file {path} with {len(context.written)} characters",
        ),
        "Read": SampleCall({"path": path}, context.content),
        "Grep": SampleCall({"pattern": "TODO"}, path),
        "Glob": SampleCall({"pattern": "*"}, path),
        "Agent": SampleCall({**task, "prompt": context.prompt}, context.answer),
        "WebFetch": SampleCall({"url": "https://example.invalid/"}, context.answer),
    }
    return calls.get(tool, SampleCall({}, context.output))
