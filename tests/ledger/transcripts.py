"""Made-up transcripts of Claude Code, laid out where the client keeps them."""

import json
from datetime import UTC, datetime
from pathlib import Path

from hud.services.usage import Selection, Usage

NOON = datetime(2026, 3, 4, 12, tzinfo=UTC).timestamp()
MODEL = "claude-opus-4-6"


class Transcript:
    def __init__(self, session="s1", name=None, cwd="/srv/api", now=NOON):
        self.session, self.cwd, self.now = session, str(cwd), now
        self.path = Path.home() / ".claude/projects/-srv-api" / (name or f"{session}.jsonl")
        self.path.parent.mkdir(parents=True, exist_ok=True)
        self.path.touch()

    def write(self, text):
        with self.path.open("ab") as file:
            file.write(text if isinstance(text, bytes) else text.encode())

    def row(self, type, **fields):
        self.now += 1
        stamp = datetime.fromtimestamp(self.now, UTC).isoformat()
        return {"type": type, "timestamp": stamp, "sessionId": self.session, "cwd": self.cwd, **fields}

    def add(self, row):
        self.write(json.dumps(row, separators=(",", ":")) + "\n")
        return row

    def prompt(self, text="Go on", **fields):
        return self.add(self.row("user", message={"role": "user", "content": text}, **fields))

    def response_row(self, id, fresh=10, output=5, model=MODEL, usage=None, message=None, **fields):
        counts = {"input_tokens": fresh, "output_tokens": output, **(usage or {})}
        body = {"id": id, "model": model, "usage": counts, "stop_reason": "end_turn", **(message or {})}
        return self.row("assistant", message=body, **fields)

    def respond(self, id, *counts, **how):
        return self.add(self.response_row(id, *counts, **how))

    def report(self, usd, fresh, output=0, model=MODEL, began=1, **fields):
        spent = {model: {"inputTokens": fresh, "outputTokens": output, "costUSD": usd}}
        self.add(
            {"type": "cost-state", "totalCostUSD": usd, "startTime": began, "modelUsage": spent, **fields}
        )


def table(by="session", **selection):
    with Usage() as usage:
        usage.refresh()
        return usage.table(by, Selection(**selection))


def fresh_input(by="session", **selection):
    return {row.key: row.input for row in table(by, **selection).rows}


def costs(by="session", **selection):
    return {row.key: row.cost_usd for row in table(by, **selection).rows}


def requests():
    with Usage() as usage:
        usage.refresh()
        return [request for chain in usage.chains() for request in chain.requests]
