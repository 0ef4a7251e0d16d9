"""Stand in for Codex and Gemini CLI, as far as the sessions beside the main one need."""

import json
import os
from typing import Any

from hud.demo import sample
from hud.demo.stand_in import MODEL, WINDOW, StandIn, append, new_id, now


class Codex(StandIn):
    agent = "codex"
    transcripts = "~/.codex/sessions"

    def start(self, prompt: str) -> None:
        self._record("session_meta", id=self._id, cwd=self.project, originator="codex-tui", source="cli")
        self._fire("SessionStart", source="startup")
        self._begin_turn(prompt)
        self._record("event_msg", type="task_started", turn_id=self._turn, model_context_window=WINDOW)
        self._fire("UserPromptSubmit", turn_id=self._turn, prompt=prompt)
        item = {"type": "UserMessage", "id": new_id(), "content": [{"type": "text", "text": prompt}]}
        self._record("event_msg", type="item_completed", turn_id=self._turn, item=item)

    def ask_to_run(self, command: str, why: str) -> None:
        call = new_id()
        request = {"cmd": command, "sandbox_permissions": "require_escalated", "justification": why}
        arguments = json.dumps(request)
        self._answer(arguments, type="function_call", name="exec_command", arguments=arguments, call_id=call)
        tool = {"turn_id": self._turn, "tool_name": "Bash"}
        self._fire("PreToolUse", **tool, tool_input={"command": command}, tool_use_id=call)
        self._fire("PermissionRequest", **tool, tool_input={"command": command, "description": why})

    def stop(self, reply: str) -> None:
        self._answer(
            reply, type="message", role="assistant", content=[{"type": "output_text", "text": reply}]
        )
        self._fire("Stop", turn_id=self._turn, stop_hook_active=False, last_assistant_message=reply)
        self._record("event_msg", type="task_complete", turn_id=self._turn, last_agent_message=reply)

    def end(self) -> None:
        self._run_hooks("SessionEnd", {"reason": "other"})

    def _answer(self, said: str, **item: Any) -> None:
        tokens = self._think(said)
        self._record("response_item", **item)
        usage = {
            "input_tokens": tokens.input,
            "cached_input_tokens": tokens.cached,
            "output_tokens": tokens.output,
        }
        ids = {"thread_id": self._id, "turn_id": self._turn, "response_id": new_id()}
        self._record("token_usage_record", **ids, model=MODEL, usage=usage)

    def _fire(self, event: str, **fields: Any) -> None:
        self._run_hooks(event, {"model": MODEL, "permission_mode": "default", **fields})

    def _record(self, kind: str, **payload: Any) -> None:
        append(self._transcript, {"timestamp": now(), "type": kind, "payload": payload})


class Gemini(StandIn):
    agent = "gemini"
    transcripts = "~/.gemini/tmp/demo/chats"

    def start(self, prompt: str) -> None:
        append(self._transcript, {"sessionId": self._id, "startTime": now(), "kind": "main"})
        self._fire("SessionStart", source="startup")
        self._begin_turn(prompt)
        self._fire("BeforeAgent", prompt=prompt)
        row = {"id": new_id(), "timestamp": now(), "type": "user", "content": [{"text": prompt}]}
        append(self._transcript, row)

    def read(self, name: str) -> None:
        arguments = {"file_path": name}
        tokens = self._think(json.dumps(arguments))
        usage = {"input": tokens.input, "cached": tokens.cached, "output": tokens.output}
        row = {"id": new_id(), "timestamp": now(), "type": "gemini", "model": MODEL, "tokens": usage}
        append(self._transcript, row | {"content": ""})

        tool = {"tool_name": "read_file", "tool_input": arguments}
        self._fire("BeforeTool", **tool)
        content = sample.read(os.path.join(self.project, name))
        self._tell(content)
        self._fire("AfterTool", **tool, tool_response={"llmContent": content, "returnDisplay": ""})

        named = {"id": new_id(), "name": "read_file"}
        result = [{"functionResponse": {**named, "response": {"output": content}}}]
        call = {**named, "args": arguments, "status": "success", "timestamp": now(), "result": result}
        append(self._transcript, row | {"content": "", "toolCalls": [call]})

    def _fire(self, event: str, **fields: Any) -> None:
        self._run_hooks(event, {"timestamp": now(), **fields})
