"""Events like those that the client sends, and hooks started as it starts them."""

import os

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

_CALL = "toolu_01HudProfile000000000000"


class ClaudeStyleSampler(Sampler):
    shell_tool = "Bash"
    edit_tool = "Edit"
    stdin_end = "\n"
    stdin_is_socket = True
    follows_cd = True

    def __init__(self, project_variable: str) -> None:
        self._project_variable = project_variable

    def launch(self, hook: Hook, context: SampleContext) -> Launch:
        added = {
            **hook.variables,
            self._project_variable: context.directory,
            "CLAUDE_CODE_SESSION_ID": context.session,
            "CLAUDE_PID": str(os.getpid()),
            "CLAUDE_CODE_ENTRYPOINT": "cli",
        }
        if hook.event == "SessionStart":
            added["CLAUDE_ENV_FILE"] = os.path.join(context.scratch, "session-env.sh")
        inherited = {name: value for name, value in os.environ.items() if name != "CLAUDE_ENV_FILE"}
        if hook.arguments is None:
            return Launch(["/bin/sh", "-c", hook.command], inherited | added)
        words = (hook.text("command"), *hook.arguments)
        return Launch([substitute(word, added) for word in words], inherited | added)

    def payload(self, event: str, tool: str, context: SampleContext) -> Payload:
        by_event = _tool_events(tool, self.call(tool, context), context)
        by_event |= _turn_events(context) | _session_events(context)
        return {**common_fields(event, context), "permission_mode": "default", **by_event.get(event, {})}

    def call(self, tool: str, context: SampleContext) -> SampleCall:
        return _call(tool, context)


def _tool_events(tool: str, sample: SampleCall, context: SampleContext) -> dict[str, Payload]:
    request = {"tool_name": tool, "tool_input": sample.input}
    call = {**request, "tool_use_id": _CALL}
    return {
        "PreToolUse": call,
        "PreSkillShellCommand": {**call, "command_name": "review", "invoked_by": "user"},
        "PostToolUse": {**call, "tool_response": sample.response, "duration_ms": 40},
        "PostToolUseFailure": {**call, "error": "Exit code 1", "is_interrupt": False, "duration_ms": 40},
        "PostToolBatch": {"tool_calls": [{**call, "tool_response": context.output}]},
        "PermissionRequest": {**request, "permission_suggestions": []},
        "PermissionDenied": {**call, "reason": "Not allowed"},
    }


def _turn_events(context: SampleContext) -> dict[str, Payload]:
    stop = {"stop_hook_active": False, "last_assistant_message": context.answer, "background_tasks": []}
    subagent = {"agent_id": "a0000000000000000", "agent_type": "general-purpose"}
    task = {"task_id": "1", "task_subject": context.short_prompt, "task_description": context.prompt}
    return {
        "UserPromptSubmit": {"prompt": context.prompt},
        "UserPromptExpansion": {"command_name": "review", "command_args": "", "prompt": "/review"},
        "Notification": {"message": "Claude needs your permission", "notification_type": "permission_prompt"},
        "MessageDisplay": {"message_id": _CALL, "index": 0, "final": True, "delta": context.answer},
        "Stop": stop,
        "StopFailure": {"error": "rate_limit", "last_assistant_message": context.answer},
        "Interrupt": {"source": "user", "reason": "stop", "via": "terminal"},
        "SubagentStart": subagent,
        "SubagentStop": {**subagent, **stop, "agent_transcript_path": context.transcript},
        "TaskCreated": task,
        "TaskCompleted": task,
        "TeammateIdle": {"teammate_name": "reviewer", "team_name": "team"},
        "Elicitation": {"mcp_server_name": "example", "message": "Go on?"},
        "ElicitationResult": {"mcp_server_name": "example", "action": "accept"},
    }


def _session_events(context: SampleContext) -> dict[str, Payload]:
    models = {"from_model": context.model, "to_model": context.model}
    return {
        "SessionStart": {"source": "startup"},
        "SessionEnd": {"reason": "other"},
        "Setup": {"trigger": "init"},
        "PreCompact": {"trigger": "manual", "custom_instructions": None},
        "PostCompact": {"trigger": "manual", "compact_summary": context.answer},
        "PreModelSwitch": models,
        "PostModelSwitch": models,
        "ConfigChange": {"source": "project_settings"},
        "InstructionsLoaded": {"file_path": context.file, "load_reason": "session_start"},
        "CwdChanged": {"old_cwd": context.directory, "new_cwd": context.directory},
        "FileChanged": {"file_path": context.file, "event": "change"},
        "DirectoryAdded": {"directory": context.directory},
        "WorktreeCreate": {"name": "hud-profile"},
        "WorktreeRemove": {"worktree_path": os.path.join(context.scratch, "worktree")},
    }


def _call(tool: str, context: SampleContext) -> SampleCall:
    file = context.file
    line = context.line
    new = context.replacement
    listing = {"filenames": [file], "numFiles": 1}
    calls = {
        "Bash": SampleCall(
            {"command": context.command},
            {"stdout": context.output, "stderr": "", "interrupted": False},
        ),
        "Edit": SampleCall(
            {"file_path": file, "old_string": line, "new_string": new, "replace_all": False},
            {"filePath": file, "oldString": line, "newString": new, "originalFile": context.content},
        ),
        "Write": SampleCall(
            {"file_path": file, "content": context.written},
            {"filePath": file, "type": "update", "content": context.written},
        ),
        "Read": SampleCall(
            {"file_path": file},
            {"type": "text", "file": {"filePath": file, "content": context.content}},
        ),
        "NotebookEdit": SampleCall({"notebook_path": file, "new_source": line}, {}),
        "Glob": SampleCall({"pattern": "*"}, listing),
        "Grep": SampleCall({"pattern": "TODO", "path": context.directory}, listing),
        "WebFetch": SampleCall(
            {"url": "https://example.invalid/", "prompt": context.prompt},
            {"result": context.answer},
        ),
        "WebSearch": SampleCall({"query": context.short_prompt}, {"results": []}),
        "Agent": SampleCall(
            {"description": "Look around", "prompt": context.prompt, "subagent_type": "general-purpose"},
            {"status": "completed", "content": [{"type": "text", "text": context.answer}]},
        ),
    }
    return calls.get(tool, SampleCall({}, [{"type": "text", "text": context.output}]))
