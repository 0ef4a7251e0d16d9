"""A scripted model server on loopback that speaks four streaming APIs.

Anthropic Messages, Gemini generateContent, OpenAI Responses and OpenAI Chat
Completions are told apart by URL path. The script maps a prompt to the replies
given, in order, after it:

    {"fix the bug": [[{"name": "Read", "input": {...}}, ...],   # tool calls (parallel)
                     "All done."]}                              # plain text

A request follows the script whose prompt appears in its most recent user text,
so a subagent is scripted by adding its prompt as another key. A reply may also
be {"http_error": 400}, or {"reply": ...} with any of these:

    "delay": seconds    answer that much later
    "gate": path        answer once that file exists
    "tokens": count     report that many input tokens

"{{regex}}" in a tool input is replaced by group 1 of the regex's last match in the request.

Side requests (titles, routing, summaries) get a stock answer, unless a key such
as side("Summarize the") scripts them. Its words may be anywhere in a request that
offers no tools, or in the newest user text of one that does.
"""

from __future__ import annotations

import itertools
import json
import os
import re
import threading
import time
from dataclasses import dataclass
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

STOCK_REPLY = "Done."
OUTPUT_TOKENS = 42
_SIDE = "side request: "
_ids = itertools.count(1)


@dataclass(frozen=True)
class Usage:
    """The tokens that one response reported."""

    input: int
    output: int
    is_side: bool
    at: float


def side(words):
    """The script's key for the side requests that have these words."""
    return _SIDE + words


def _new_id(prefix):
    return f"{prefix}_mock{next(_ids):04d}"


def _user_texts(body):
    """Yield what the user (or a parent agent) said, newest first."""
    for message in reversed(body.get("messages") or body.get("contents") or body.get("input") or []):
        if message.get("role") != "user" and message.get("type") != "agent_message":
            continue
        content = message.get("content") or message.get("parts") or []
        if isinstance(content, str):
            yield content
        else:
            yield "\n".join(part.get("text") or part.get("encrypted_content") or "" for part in content)


def _is_agent_turn(body):
    if "format" in (body.get("text") or {}):  # Codex asking for a thread title
        return False
    return bool(body.get("tools")) or any("tools" in item for item in body.get("input") or [])


def _anthropic_events(reply, body, tokens):
    usage = {
        "input_tokens": tokens // 10,
        "cache_read_input_tokens": tokens - tokens // 10,
        "cache_creation_input_tokens": 0,
        "output_tokens": 1,
    }
    yield {
        "type": "message_start",
        "message": {
            "id": _new_id("msg"),
            "type": "message",
            "role": "assistant",
            "model": body.get("model"),
            "content": [],
            "stop_reason": None,
            "stop_sequence": None,
            "usage": usage,
        },
    }
    if isinstance(reply, str):
        blocks = [({"type": "text", "text": ""}, {"type": "text_delta", "text": reply})]
    else:
        blocks = [
            (
                {"type": "tool_use", "id": _new_id("toolu"), "name": call["name"], "input": {}},
                {"type": "input_json_delta", "partial_json": json.dumps(call["input"])},
            )
            for call in reply
        ]
    for index, (block, delta) in enumerate(blocks):
        yield {"type": "content_block_start", "index": index, "content_block": block}
        yield {"type": "content_block_delta", "index": index, "delta": delta}
        yield {"type": "content_block_stop", "index": index}
    stop_reason = "end_turn" if isinstance(reply, str) else "tool_use"
    yield {
        "type": "message_delta",
        "delta": {"stop_reason": stop_reason, "stop_sequence": None},
        "usage": {"output_tokens": OUTPUT_TOKENS},
    }
    yield {"type": "message_stop"}


def _gemini_events(reply, body, tokens):
    if isinstance(reply, str):
        parts = [{"text": reply}]
    else:
        parts = [{"functionCall": {"name": call["name"], "args": call["input"]}} for call in reply]
    yield {
        "candidates": [{"index": 0, "finishReason": "STOP", "content": {"role": "model", "parts": parts}}],
        "responseId": _new_id("resp"),
        "usageMetadata": {
            "promptTokenCount": tokens,
            "candidatesTokenCount": OUTPUT_TOKENS,
            "totalTokenCount": tokens + OUTPUT_TOKENS,
        },
    }


def _openai_item(call):
    item = {"id": _new_id("item"), "call_id": _new_id("call"), "name": call["name"]}
    if "namespace" in call:
        item["namespace"] = call["namespace"]
    if isinstance(call["input"], str):  # free-form tools: apply_patch, exec
        return {**item, "type": "custom_tool_call", "input": call["input"]}
    kind = call.get("type", "function_call")
    if kind == "tool_search_call":
        return {**item, "type": kind, "execution": "client", "arguments": call["input"]}
    return {**item, "type": kind, "arguments": json.dumps(call["input"])}


def _openai_events(reply, body, tokens):
    response_id = _new_id("resp")
    yield {"type": "response.created", "response": {"id": response_id}}
    if isinstance(reply, str):
        items = [
            {
                "type": "message",
                "id": _new_id("msg"),
                "role": "assistant",
                "content": [{"type": "output_text", "text": reply}],
            }
        ]
    else:
        items = [_openai_item(call) for call in reply]
    for item in items:
        yield {"type": "response.output_item.done", "item": item}
    yield {
        "type": "response.completed",
        "response": {
            "id": response_id,
            "usage": {
                "input_tokens": tokens,
                "input_tokens_details": {"cached_tokens": 0},
                "output_tokens": OUTPUT_TOKENS,
                "output_tokens_details": {"reasoning_tokens": 0},
                "total_tokens": tokens + OUTPUT_TOKENS,
            },
        },
    }


def _chat_call(index, call):
    function = {"name": call["name"], "arguments": json.dumps(call["input"])}
    return {"index": index, "id": _new_id("call"), "type": "function", "function": function}


def _chat_events(reply, body, tokens):
    if isinstance(reply, str):
        message, finish = {"role": "assistant", "content": reply}, "stop"
    else:
        calls = [_chat_call(index, call) for index, call in enumerate(reply)]
        message, finish = {"role": "assistant", "tool_calls": calls}, "tool_calls"
    head = {"id": _new_id("chatcmpl"), "created": int(time.time()), "model": body.get("model")}
    usage = {
        "prompt_tokens": tokens,
        "completion_tokens": OUTPUT_TOKENS,
        "total_tokens": tokens + OUTPUT_TOKENS,
    }
    if not body.get("stream"):
        choice = {"index": 0, "message": message, "finish_reason": finish}
        yield {**head, "object": "chat.completion", "choices": [choice], "usage": usage}
        return
    head["object"] = "chat.completion.chunk"
    yield {**head, "choices": [{"index": 0, "delta": message, "finish_reason": None}]}
    yield {**head, "choices": [{"index": 0, "delta": {}, "finish_reason": finish}], "usage": usage}


class _Handler(BaseHTTPRequestHandler):
    def log_message(self, *args):
        pass

    def _send(self, status, content_type, text):
        data = text.encode()
        try:
            self.send_response(status)
            self.send_header("Content-Type", content_type)
            self.send_header("Content-Length", str(len(data)))
            for name, value in self.server.extra_headers.items():
                self.send_header(name, value)
            self.end_headers()
            self.wfile.write(data)
        except ConnectionError:  # the client was interrupted
            pass

    def _send_json(self, status, value):
        self._send(status, "application/json", json.dumps(value))

    def do_GET(self):
        self._send_json(404, {"error": {"message": "not mocked"}})

    def do_POST(self):
        raw = self.rfile.read(int(self.headers.get("Content-Length", 0))).decode()
        body = json.loads(raw or "{}")
        path = self.path.split("?")[0]
        self.server.requests.append({"time": time.time(), "path": path, "body": body})
        tokens = len(raw) // 4
        if path.endswith(("/count_tokens", ":countTokens")):
            return self._send_json(200, {"input_tokens": tokens, "totalTokens": tokens})
        if path.endswith("/messages"):
            events = _anthropic_events
        elif path.endswith(("generateContent", "GenerateContent")):
            events = _gemini_events
        elif path.endswith("/responses"):
            events = _openai_events
        elif path.endswith("/chat/completions"):
            events = _chat_events
        else:
            return self._send_json(200, {})  # e.g. an OTLP export, kept in .requests

        reply = self.server.next_reply(body, raw)
        while isinstance(reply, dict) and "reply" in reply:
            time.sleep(reply.get("delay", 0))
            if "gate" in reply and not self.server.wait_at(reply["gate"]):
                return None
            tokens = reply.get("tokens", tokens)
            reply = reply["reply"]
        if isinstance(reply, dict):
            error = {
                "type": "invalid_request_error",
                "code": reply["http_error"],
                "message": "scripted error",
            }
            return self._send_json(reply["http_error"], {"type": "error", "error": error})
        self.server.reported.append(Usage(tokens, OUTPUT_TOKENS, not _is_agent_turn(body), time.monotonic()))
        stream = list(events(reply, body, tokens))
        if path.endswith(":generateContent") or stream[0].get("object") == "chat.completion":
            return self._send_json(200, stream[0])
        self._send(
            200,
            "text/event-stream",
            "".join(
                (f"event: {event['type']}\n" if "type" in event else "") + f"data: {json.dumps(event)}\n\n"
                for event in stream
            ),
        )
        return None


class MockModel(ThreadingHTTPServer):
    """Serves `script` on a free loopback port; `requests` holds all it was sent, `reported` each Usage."""

    daemon_threads = True

    def __init__(self, script=None):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.url = f"http://127.0.0.1:{self.server_address[1]}"
        self.requests = []
        self.reported = []
        self.extra_headers = {}
        self.gates_reached = []
        self._closed = threading.Event()
        self._replies = {}
        self.add_script(script or {})
        threading.Thread(target=self.serve_forever, daemon=True).start()

    def add_script(self, script):
        self._replies.update({prompt: iter(replies) for prompt, replies in script.items()})

    def next_reply(self, body, raw):
        def fill(placeholder):
            found = re.findall(json.loads(f'"{placeholder[1]}"'), raw)
            return found[-1] if found else ""

        key = self._side_key(body, raw) or self._prompt_key(body)
        if key is None:
            return STOCK_REPLY
        reply = next(self._replies[key], STOCK_REPLY)
        return json.loads(re.sub(r"\{\{(.+?)\}\}", fill, json.dumps(reply)))

    def _side_key(self, body, raw):
        text = next(_user_texts(body), "") if _is_agent_turn(body) else raw
        keys = [key for key in self._replies if key.startswith(_SIDE)]
        return next((key for key in keys if key.removeprefix(_SIDE) in text), None)

    def _prompt_key(self, body):
        if _is_agent_turn(body):
            for text in _user_texts(body):
                prompts = [prompt for prompt in self._replies if prompt in text]
                if prompts:
                    return max(prompts, key=text.rfind)
        return None

    def wait_at(self, gate):
        """Whether the gate opened before the server was closed."""
        self.gates_reached.append(gate)
        while not os.path.exists(gate):
            if self._closed.wait(0.05):
                return False
        return True

    def close(self):
        self._closed.set()
        self.shutdown()
        self.server_close()
