"""Events like those that Claude Code sends, and hooks started as it starts them."""

import os

from hud.agents.hook_tables import Hook
from hud.agents.scenes import Launch, Payload, Scene, common_fields, substitute

STDIN_END = "\n"
STDIN_IS_SOCKET = True
FOLLOWS_CD = True  # a hook starts wherever the agent has moved to
SHELL_TOOL, EDIT_TOOL = "Bash", "Edit"

_CALL = "toolu_01HudProfile000000000000"


def launch(hook: Hook, scene: Scene) -> Launch:
    added = {
        **hook.variables,
        "CLAUDE_PROJECT_DIR": scene.directory,
        "CLAUDE_CODE_SESSION_ID": scene.session,
        "CLAUDE_PID": str(os.getpid()),
        "CLAUDE_CODE_ENTRYPOINT": "cli",
    }
    if hook.event == "SessionStart":
        added["CLAUDE_ENV_FILE"] = os.path.join(scene.scratch, "session-env.sh")
    environment = {name: value for name, value in os.environ.items() if name != "CLAUDE_ENV_FILE"} | added
    if hook.arguments is None:
        return Launch(["/bin/sh", "-c", hook.command], environment)
    return Launch([substitute(word, added) for word in (hook.text("command"), *hook.arguments)], environment)


def payload(event: str, tool: str, scene: Scene) -> Payload:
    tool_input, response = _call(tool, scene)
    call = {"tool_name": tool, "tool_input": tool_input, "tool_use_id": _CALL}
    stop = {"stop_hook_active": False, "last_assistant_message": scene.answer, "background_tasks": []}
    subagent = {"agent_id": "a0000000000000000", "agent_type": "general-purpose"}
    task = {"task_id": "1", "task_subject": scene.prompt[:60], "task_description": scene.prompt}
    models = {"from_model": scene.model, "to_model": scene.model}
    fields: dict[str, Payload] = {
        "PreToolUse": call,
        "PreSkillShellCommand": {**call, "command_name": "review", "invoked_by": "user"},
        "PostToolUse": {**call, "tool_response": response, "duration_ms": 40},
        "PostToolUseFailure": {**call, "error": "Exit code 1", "is_interrupt": False, "duration_ms": 40},
        "PostToolBatch": {"tool_calls": [{**call, "tool_response": scene.output}]},
        "PermissionRequest": {"tool_name": tool, "tool_input": tool_input, "permission_suggestions": []},
        "PermissionDenied": {**call, "reason": "Not allowed"},
        "SessionStart": {"source": "startup"},
        "SessionEnd": {"reason": "other"},
        "Setup": {"trigger": "init"},
        "UserPromptSubmit": {"prompt": scene.prompt},
        "UserPromptExpansion": {"command_name": "review", "command_args": "", "prompt": "/review"},
        "Notification": {"message": "Claude needs your permission", "notification_type": "permission_prompt"},
        "MessageDisplay": {"message_id": _CALL, "index": 0, "final": True, "delta": scene.answer},
        "Stop": stop,
        "StopFailure": {"error": "rate_limit", "last_assistant_message": scene.answer},
        "Interrupt": {"source": "user", "reason": "stop", "via": "terminal"},
        "SubagentStart": subagent,
        "SubagentStop": {**subagent, **stop, "agent_transcript_path": scene.transcript},
        "PreCompact": {"trigger": "manual", "custom_instructions": None},
        "PostCompact": {"trigger": "manual", "compact_summary": scene.answer},
        "PreModelSwitch": models,
        "PostModelSwitch": models,
        "TaskCreated": task,
        "TaskCompleted": task,
        "TeammateIdle": {"teammate_name": "reviewer", "team_name": "team"},
        "Elicitation": {"mcp_server_name": "example", "message": "Go on?"},
        "ElicitationResult": {"mcp_server_name": "example", "action": "accept"},
        "ConfigChange": {"source": "project_settings"},
        "InstructionsLoaded": {"file_path": scene.file, "load_reason": "session_start"},
        "CwdChanged": {"old_cwd": scene.directory, "new_cwd": scene.directory},
        "FileChanged": {"file_path": scene.file, "event": "change"},
        "DirectoryAdded": {"directory": scene.directory},
        "WorktreeCreate": {"name": "hud-profile"},
        "WorktreeRemove": {"worktree_path": os.path.join(scene.scratch, "worktree")},
    }
    return {**common_fields(event, scene), "permission_mode": "default", **fields.get(event, {})}


def _call(tool: str, scene: Scene) -> tuple[Payload, object]:
    file, path, line = {"file_path": scene.file}, {"filePath": scene.file}, scene.line
    calls: dict[str, tuple[Payload, object]] = {
        "Bash": ({"command": scene.command}, {"stdout": scene.output, "stderr": "", "interrupted": False}),
        "Edit": (
            {**file, "old_string": line, "new_string": line, "replace_all": False},
            {**path, "oldString": line, "newString": line, "originalFile": scene.content},
        ),
        "Write": ({**file, "content": scene.content}, {**path, "type": "update", "content": scene.content}),
        "Read": (file, {"type": "text", "file": {**path, "content": scene.content}}),
        "NotebookEdit": ({"notebook_path": scene.file, "new_source": line}, {}),
        "Glob": ({"pattern": "*"}, {"filenames": [scene.file], "numFiles": 1}),
        "Grep": ({"pattern": "TODO", "path": scene.directory}, {"filenames": [scene.file], "numFiles": 1}),
        "WebFetch": ({"url": "https://example.invalid/", "prompt": scene.prompt}, {"result": scene.answer}),
        "WebSearch": ({"query": scene.prompt[:60]}, {"results": []}),
        "Agent": (
            {"description": "Look around", "prompt": scene.prompt, "subagent_type": "general-purpose"},
            {"status": "completed", "content": [{"type": "text", "text": scene.answer}]},
        ),
    }
    return calls.get(tool, ({}, [{"type": "text", "text": scene.output}]))
