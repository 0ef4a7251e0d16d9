"""Real sessions with the time of every hook, for tests of how hooks and transcripts fit together."""

import json
import re
import shutil
import time
from datetime import UTC, datetime, timedelta
from pathlib import Path
from typing import NamedTuple

from hud.feed.ingest import ingest_pending
from hud.history.store import History
from tests.sessions import spool

TIMED = Path(__file__).parent / "timed_recordings"
NAMES = sorted(str(path.relative_to(TIMED)) for path in TIMED.glob("*/*"))

# A finished transcript is watched only for a while, which must not run out during a test.
_LEAD = 600
_DATE = re.compile(r"\d{4}-\d\d-\d\dT\d\d:\d\d:\d\d\.\d+Z")


class Hook(NamedTuple):
    at: float
    payload: dict


class Line(NamedTuple):
    path: Path
    text: str


class TimedRecording:
    """`name` is "client/scenario". It is moved to `folder`, and to a little after the present."""

    def __init__(self, name, folder):
        self.agent = re.match("[a-z]+", name)[0]
        self.folder = folder / "recorded"
        source = TIMED / name
        first = json.loads((source / "hooks.jsonl").read_bytes().partition(b"\n")[0])
        self.shift = int(time.time() + _LEAD - first["at"])
        rows = map(json.loads, self._lines(source / "hooks.jsonl"))
        self.hooks = [Hook(row["at"] + self.shift, row["payload"]) for row in rows]
        target = Path(self.hooks[0].payload["transcript_path"]).parent
        if (source / "transcripts" / target.name).is_dir():  # its subagents' folder lies beside that one
            target = target.parent
        notes = source.glob("transcripts/**/*.meta.json")  # each is written before its subagent's transcript
        self._notes = {target / file.relative_to(source / "transcripts"): self._lines(file) for file in notes}
        self.transcripts = []
        for file in sorted(source.glob("transcripts/**/*.jsonl")):
            path = target / file.relative_to(source / "transcripts")
            self.transcripts.append([Line(path, text) for text in self._lines(file)])

    @property
    def openings(self):
        """The hook that first names each session's transcript."""
        first = {}
        for hook in self.hooks:
            first.setdefault((hook.payload["session_id"], hook.payload["transcript_path"]), hook)
        return list(first.values())

    def read(self, batches):
        """From nothing, let each batch of hooks and lines arrive, and be read. Returns the sessions."""
        self.forget()
        for batch in batches:
            self.deliver(batch)
            ingest_pending()
        with History() as history:
            return {row.id: story(history, row.id) for row in history.sessions()}

    def forget(self):
        shutil.rmtree(self.folder, ignore_errors=True)
        shutil.rmtree(Path.home() / ".local", ignore_errors=True)

    def as_it_happened(self):
        """Hooks and lines in the order of time. A line with no date goes with the one before it."""
        dated = [(hook.at, hook) for hook in self.hooks]
        for lines in self.transcripts:
            at = 0
            for line in lines:
                dates = [datetime.fromisoformat(date).timestamp() for date in _DATE.findall(line.text)]
                at = max([at, *dates])
                dated.append((at, line))
        return [piece for _, piece in sorted(dated, key=lambda pair: pair[0])]

    def deliver(self, pieces):
        for piece in pieces:
            self._deliver(piece)

    def _deliver(self, piece):
        if isinstance(piece, Hook):
            spool(piece.payload, self.agent, at=piece.at)
            return
        piece.path.parent.mkdir(parents=True, exist_ok=True)
        note = piece.path.with_suffix(".meta.json")
        if note in self._notes:
            note.write_text("\n".join(self._notes[note]))
        with piece.path.open("a") as file:
            file.write(piece.text + "\n")

    def _lines(self, path):
        text = path.read_text().replace("/srv/demo", str(self.folder))
        return _DATE.sub(self._shifted, text).removesuffix("\n").split("\n")

    def _shifted(self, date):
        later = datetime.fromisoformat(date[0]) + timedelta(seconds=self.shift)
        return later.astimezone(UTC).isoformat(timespec="microseconds").replace("+00:00", "Z")


_TURN = ("number", "prompt", "by_machine", "started_at", "ended_at", "outcome")
_CALL = (
    *("number", "turn", "name", "summary", "status", "subagent", "role", "started_at", "ended_at"),
    *("duration_ms", "estimated", "output_chars", "cut", "preview", "diff", "tokens", "tokens_exact"),
)
_SESSION = (
    "status",
    "title",
    "model",
    "calls",
    "input_tokens",
    "output_tokens",
    "context",
    "tasks",
    "unread",
)


def story(history, id):
    return _fields(history.session(id), _SESSION) | {
        "turns": [_fields(turn, _TURN) for turn in history.turns(id)],
        "tools": [_fields(call, _CALL) for call in history.every_call(id)],
        "requests": list(map(_without_call_ids, history.requests(id))),
    }


def _without_call_ids(request):
    """Where hooks give none, they depend on which source came first."""
    if request.step:
        request.step.results = list(request.step.results.values())
    return request


def _fields(row, names):
    return {name: getattr(row, name) for name in names}
