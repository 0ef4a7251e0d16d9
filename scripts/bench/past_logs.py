"""Made-up logs of all three clients, shaped like 136 published transcripts.

The clients' shares of the bytes, the sizes of files and of lines, the rows for each request and the density
of escapes in text are those of that sample. The same seed gives the same logs, dated back from today.
"""

import math
import operator
import os
import random
import time
import uuid
from collections.abc import Iterator
from datetime import UTC, datetime
from hashlib import sha256
from pathlib import Path
from typing import Any, NamedTuple

import msgspec

Json = dict[str, Any]

_DAYS = 90
_LONGEST_DAYS = 12  # for which a session of 700 MB lasts
_PROJECTS = 40
_LONGEST_TEXT = 600_000
_WORDS = ["self", "return", "value", "if", "for", "items", "=", "path", "result", "None", "config", "→", "0"]


class Tokens(NamedTuple):
    input: int = 0
    cache_write: int = 0
    cache_read: int = 0
    output: int = 0


class Size(NamedTuple):
    """A log-normal distribution, in bytes."""

    median: int
    mean: int


class Writer:
    def __init__(self, home: Path) -> None:
        self.home = home
        self.tokens = Tokens()  # what the logs add up to
        self.nested = 0  # how many of them are in subagents' rows within their parent's file
        self.random = random.Random(1)
        self._text = "".join(self._line_of_code() for _ in range(60_000))

    def write_history(self, size: int) -> None:
        for client in (Claude, Codex, Gemini):
            left = size * client.share
            while left > 0:
                left -= self.write_file(client, min(self.size(client.file_size), math.ceil(left)))

    def write_file(self, client: type["Session"], size: int) -> int:
        """It ends with the first request that takes it past that size."""
        session = client(self)
        session.path.parent.mkdir(parents=True, exist_ok=True)
        with session.path.open("wb") as file:
            for rows in session.steps():
                file.writelines(msgspec.json.encode(row) + b"\n" for row in rows)
                if (written := file.tell()) >= size:
                    break
        os.utime(session.path, (session.now, session.now))
        return written

    def size(self, size: Size) -> int:
        spread = math.sqrt(2 * math.log(size.mean / size.median))
        return math.ceil(self.random.lognormvariate(math.log(size.median), spread))

    def text(self, median: int, mean: int) -> str:
        length = min(self.size(Size(median, mean)), _LONGEST_TEXT)
        start = self.random.randrange(len(self._text) - length)
        return self._text[start : start + length]

    def _line_of_code(self) -> str:
        words = self.random.choices(_WORDS, k=self.random.randint(2, 12))
        quoted = ' "name"' if self.random.random() < 0.45 else ""
        return f"{'    ' * self.random.randrange(3)}{' '.join(words)}{quoted}\n"


class Session:
    share: float  # of the bytes
    file_size: Size
    writes_cache = False
    path: Path

    def __init__(self, writer: Writer) -> None:
        self.writer = writer
        self.random = writer.random
        self.text = writer.text
        self.now = time.time() - self.random.uniform(_LONGEST_DAYS, _DAYS) * 86_400
        self.cwd = f"/srv/project-{self.random.randrange(_PROJECTS)}"
        self._context = 0

    def steps(self) -> Iterator[list[Json]]:
        """The rows of one request after another."""
        raise NotImplementedError

    def new_id(self) -> str:
        return str(uuid.UUID(int=self.random.getrandbits(128), version=4))

    def name(self, prefix: str) -> str:
        return f"{prefix}_{self.random.getrandbits(96):024x}"

    def date(self) -> str:
        self.now += self.random.uniform(0.1, 5)
        return datetime.fromtimestamp(self.now, UTC).isoformat(timespec="milliseconds").replace("+00:00", "Z")

    def chance(self, share: float) -> bool:
        return self.random.random() < share

    def request(self) -> Tokens:
        if self._context > 160_000:  # compacted
            self._context = 0
        added = self.random.randint(200, 3000) if self._context else self.random.randint(20_000, 40_000)
        written = added - 3 if self.writes_cache else 0
        request = Tokens(added - written, written, self._context, self.random.randint(20, 900))
        self._context += added
        self.writer.tokens = Tokens(*map(operator.add, self.writer.tokens, request))
        return request


class Claude(Session):
    share = 0.916
    file_size = Size(60_000, 338_000)
    writes_cache = True

    def __init__(self, writer: Writer) -> None:
        super().__init__(writer)
        self._id = self.new_id()
        self._previous: str | None = None
        self._model = self.random.choice(["claude-opus-4-6", "claude-sonnet-4-6"])
        self.path = writer.home / ".claude/projects" / self.cwd.replace("/", "-") / f"{self._id}.jsonl"

    def steps(self) -> Iterator[list[Json]]:
        rows = self._prompt()
        while True:
            call = self.name("toolu")
            used = self.request()
            if self.chance(0.1):  # a subagent's, which some versions nest in the parent's file
                self.writer.nested += sum(used)
                nested = [self._response(call, used)[-1], self._result(call)]
                about = {"type": "agent_progress", "agentId": "a1b2c3d", "prompt": self.text(500, 600)}
                rows += [self._progress(call, **about, message=row) for row in nested]
            else:
                rows += [*self._response(call, used), *self._waiting(call), self._result(call)]
            yield rows
            rows = self._prompt() if self.chance(0.15) else []

    def _row(self, type: str, **fields: Any) -> Json:
        row = {"parentUuid": self._previous, "isSidechain": False, "userType": "external", "cwd": self.cwd}
        row |= {"sessionId": self._id, "version": "2.1.59", "gitBranch": "main", "slug": "quiet-amber-heron"}
        self._previous = self.new_id()
        return row | {"type": type, **fields, "uuid": self._previous, "timestamp": self.date()}

    def _prompt(self) -> list[Json]:
        backup = {"backupFileName": self.name("file"), "version": 1, "backupTime": self.date()}
        snapshot = {"trackedFileBackups": {f"src/module_{n}.py": backup for n in range(3)}}
        return [
            self._row("user", message={"role": "user", "content": self.text(150, 600)}),
            {"type": "file-history-snapshot", "messageId": self._previous, "snapshot": snapshot},
            self._row("attachment", attachment={"type": "skill_listing", "content": self.text(800, 2000)}),
            self._row("system", subtype="turn_duration", durationMs=self.random.randrange(100_000)),
        ]

    def _response(self, call: str, used: Tokens) -> list[Json]:
        """A row for each block. Only the last has the final count of the output."""
        blocks: list[Json] = []
        if self.chance(0.55):
            blocks.append({"type": "thinking", "thinking": self.text(250, 700), "signature": "Eu8B" * 100})
        if self.chance(0.7):
            blocks.append({"type": "text", "text": self.text(100, 350)})
        tool_input = {"command": self.text(100, 600), "description": "Look at the module"}
        blocks.append({"type": "tool_use", "id": call, "name": "Bash", "input": tool_input})
        message = {"model": self._model, "id": self.name("msg"), "type": "message", "role": "assistant"}
        request_id = self.name("req")
        rows = []
        for block in blocks:
            is_last = block is blocks[-1]
            usage = {
                "input_tokens": used.input,
                "cache_creation_input_tokens": used.cache_write,
                "cache_read_input_tokens": used.cache_read,
                "cache_creation": {
                    "ephemeral_5m_input_tokens": used.cache_write,
                    "ephemeral_1h_input_tokens": 0,
                },
                "output_tokens": used.output if is_last else 8,
                "service_tier": "standard",
                "inference_geo": "global",
            }
            ending = {"stop_reason": "tool_use" if is_last else None, "stop_sequence": None, "usage": usage}
            rows.append(
                self._row("assistant", message=message | {"content": [block]} | ending, requestId=request_id)
            )
        return rows

    def _progress(self, call: str, /, **data: Any) -> Json:
        return self._row("progress", data=data, toolUseID=call, parentToolUseID=call)

    def _waiting(self, call: str) -> list[Json]:
        hook = {"type": "hook_progress", "hookEvent": "PreToolUse", "hookName": "PreToolUse:Bash"}
        rows = [self._progress(call, **hook, command="$CLAUDE_PROJECT_DIR/.claude/hooks/check-command.sh")]
        for second in range(self.random.choice([0, 0, 1, 4])):
            output = self.text(100, 150)
            about = {"output": output, "fullOutput": output, "elapsedTimeSeconds": second, "totalLines": 4}
            rows.append(self._progress(call, type="bash_progress", **about))
        return rows

    def _result(self, call: str) -> Json:
        output = self.text(800, 3750)
        block = {"tool_use_id": call, "type": "tool_result", "content": output, "is_error": False}
        copy = {"stdout": output, "stderr": "", "interrupted": False, "isImage": False}
        return self._row("user", message={"role": "user", "content": [block]}, toolUseResult=copy)


class Codex(Session):
    share = 0.079
    file_size = Size(64_000, 80_000)

    def __init__(self, writer: Writer) -> None:
        super().__init__(writer)
        self._id = self._dated_id()
        self._total: dict[str, int] = {}
        name = time.strftime(f"%Y/%m/%d/rollout-%Y-%m-%dT%H-%M-%S-{self._id}.jsonl", time.localtime(self.now))
        self.path = writer.home / ".codex/sessions" / name

    def steps(self) -> Iterator[list[Json]]:
        about = {"id": self._id, "timestamp": self.date(), "cwd": self.cwd, "cli_version": "0.130.0"}
        rows = [
            self._row(
                "session_meta", **about, source="cli", base_instructions={"text": self.text(20_000, 20_001)}
            ),
            self._message("developer", self.text(22_000, 24_000)),
            *self._prompt(),
        ]
        while True:
            count = self._count()
            yield [*rows, *self._call(), count]
            rows = []
            if self.chance(0.4):
                said = self.text(120, 250)
                rows += [self._message("assistant", said), self._row("event_msg", type="task_complete")]
                rows += [*self._prompt(), count | {"timestamp": self.date()}]  # the total is repeated

    def _dated_id(self) -> str:
        stamp = f"{int(self.now * 1000):012x}"
        return f"{stamp[:8]}-{stamp[8:]}-7{self.new_id()[15:]}"

    def _row(self, record: str, /, **payload: Any) -> Json:
        return {"timestamp": self.date(), "type": record, "payload": payload}

    def _message(self, role: str, text: str) -> Json:
        return self._row(
            "response_item", type="message", role=role, content=[{"type": "input_text", "text": text}]
        )

    def _prompt(self) -> list[Json]:
        turn = self._dated_id()
        prompt = self.text(80, 150)
        instructions = self.text(6000, 6500)
        return [
            self._row("event_msg", type="task_started", turn_id=turn, model_context_window=258_400),
            self._row(
                "turn_context", turn_id=turn, cwd=self.cwd, model="gpt-5.4", user_instructions=instructions
            ),
            self._message("user", prompt),
            self._row("event_msg", type="user_message", message=prompt),
        ]

    def _call(self) -> list[Json]:
        call = self.name("call")
        output = self.text(1800, 3400)
        arguments = msgspec.json.encode({"cmd": self.text(100, 130)}).decode()
        return [
            self._row("response_item", type="reasoning", summary=[], encrypted_content="gAAA" * 160),
            self._row(
                "response_item", type="function_call", name="exec_command", arguments=arguments, call_id=call
            ),
            self._row(
                "event_msg", type="exec_command_end", call_id=call, aggregated_output=output, exit_code=0
            ),
            self._row("response_item", type="function_call_output", call_id=call, output=output),
        ]

    def _count(self) -> Json:
        used = self.request()
        last = {
            "input_tokens": used.input + used.cache_read,
            "cached_input_tokens": used.cache_read,
            "output_tokens": used.output,
            "reasoning_output_tokens": 0,
            "total_tokens": sum(used),
        }
        self._total = {kind: self._total.get(kind, 0) + count for kind, count in last.items()}
        info = {"total_token_usage": self._total, "last_token_usage": last, "model_context_window": 258_400}
        limit = {"used_percent": 12.0, "window_minutes": 300, "resets_at": int(self.now)}
        limits = {"limit_id": "codex", "primary": limit, "secondary": limit | {"window_minutes": 10_080}}
        return self._row("event_msg", type="token_count", info=info, rate_limits=limits)


class Gemini(Session):
    share = 0.005
    file_size = Size(2500, 5200)

    def __init__(self, writer: Writer) -> None:
        super().__init__(writer)
        self._id = self.new_id()
        self._hash = sha256(self.cwd.encode()).hexdigest()
        name = time.strftime(f"session-%Y-%m-%dT%H-%M-{self._id[:8]}.jsonl", time.gmtime(self.now))
        self.path = writer.home / ".gemini/tmp" / self._hash / "chats" / name

    def steps(self) -> Iterator[list[Json]]:
        began = self.date()
        header = {"sessionId": self._id, "projectHash": self._hash, "startTime": began, "lastUpdated": began}
        opening = self._message(
            "user", content=[{"text": f"Directories:\n  - {self.cwd}\n{self.text(600, 700)}"}]
        )
        rows = [header | {"kind": "main"}, {"$set": {"messages": [opening]}}]
        while True:
            used = self.request()
            tokens = {"input": used.input + used.cache_read, "output": used.output, "cached": used.cache_read}
            tokens |= {"thoughts": 0, "tool": 0, "total": sum(used)}
            prompt = self._message("user", content=[{"text": self.text(100, 200)}])
            reply = self._message(
                "gemini", content=self.text(400, 700), tokens=tokens, model="gemini-2.5-pro"
            )
            changed = {"$set": {"lastUpdated": self.date()}}
            rows += [prompt, changed, reply, changed]
            if self.chance(0.3):  # it is written again with its calls
                call = {"id": self.name("call"), "name": "read_file", "resultDisplay": self.text(500, 1000)}
                rows.append(reply | {"toolCalls": [call | {"status": "success"}]})
            yield rows
            rows = []

    def _message(self, type: str, **fields: Any) -> Json:
        return {"id": self.new_id(), "timestamp": self.date(), "type": type, **fields}
