"""Whatever is told of parallel work, and in whatever order, the state holds together."""

import random

import msgspec
import pytest

from hud import agents, events
from hud.state import reducer
from hud.state.changes import RowChanges, StoredRows
from hud.state.model import Session

CALLS = ["c1", "c2", "c3", "c4", "c5"]
SUBAGENTS = ["A", "B", "C"]
COMMANDS = ["x", "y"]
STATUSES = ["ok", "ok", "failed", "interrupted", "unknown"]


def random_event(chance, at, traits):
    pick = chance.choice
    call = pick(CALLS)
    is_launch = call in CALLS[:3]
    actor = pick(SUBAGENTS if is_launch else COMMANDS)
    source = {"at": at, "from_transcript": pick([False, False, True])}
    tool = source | {
        "call": call,
        "name": "Agent" if is_launch else "Bash",
        "kind": "agent" if is_launch else "shell",
        "summary": f"Explore: {call}",
        "subagent": pick(["", "", *SUBAGENTS]),
    }
    result = tool | {"status": pick(STATUSES), "task": pick(["", actor])}
    if is_launch:
        result["spawned"] = result["task"] or pick(["", actor])
    if not traits.tags_subagents:  # then only the transcript names a subagent, and none outlives its call
        result["task"] = "" if is_launch else result["task"]
        if not source["from_transcript"]:
            tool["subagent"] = result["subagent"] = result["spawned"] = ""
    start = events.ToolRequested if source["from_transcript"] else events.ToolStarted
    return pick(
        [
            events.PromptSubmitted(**source, text="Go", key=pick(["", "k1", "k2"])),
            events.PromptSubmitted(**source, by_machine=True, key=pick(["", "k3"]), reports=actor),
            events.TurnEnded(**source, outcome=pick(["done", "done", "interrupted", "refused", "error"])),
            start(**tool),
            start(**tool),
            events.ToolFinished(**result, duration_ms=pick([None, 10])),
            events.ToolDelivered(**result),
            events.SubagentStarted(**source, id=pick(SUBAGENTS), role="Explore", call=pick(["", "c1"])),
            events.SubagentStopped(**source, id=pick(SUBAGENTS)),
            events.WorkEnded(**source, id=pick(["", actor]), call=call, status=pick(STATUSES)),
            events.WorkListed(at=at, running=tuple(map(events.ListedWork, chance.sample(COMMANDS, 1)))),
            events.AgentStarted(at=at, id="child", agent="codex"),
            events.PermissionAsked(**source, call=pick(["", call]), subagent=tool["subagent"]),
            events.StatusSeen(at=at, status=pick(["busy", "idle", "waiting"])),
            events.CompactionStarted(at=at),
            events.TokensUsed(at=at, key=call, input=9, context=9, subagent=tool["subagent"]),
        ]
    )


def copy(row):
    return row and msgspec.json.decode(msgspec.json.encode(row), type=type(row))


class Copies(StoredRows):
    """Like history, it hands out no object twice, so a change that wasn't saved is lost."""

    def __init__(self):
        self.saved = RowChanges()

    def call(self, id):
        return copy(self.saved.calls.get(id))

    def actor(self, id):
        return copy(self.saved.actors.get(id))

    def response(self, key):
        return copy(self.saved.responses.get(key))

    def turns(self, first, last):
        return [copy(turn) for turn in self.saved.turns.values() if first <= turn.number <= last]

    def save(self, changes):
        for table in ("calls", "actors", "responses", "turns"):
            getattr(self.saved, table).update(getattr(changes, table))


@pytest.mark.slow
@pytest.mark.parametrize("agent", agents.NAMES)
def test_nothing_is_left_unsaved_or_running(agent):
    traits = agents.client(agent).traits
    for seed in range(100):
        chance = random.Random(seed)
        told = [random_event(chance, 100 + number + chance.uniform(-3, 0), traits) for number in range(40)]
        told.append(events.SessionEnded(at=200))
        at_once = Session("id", agent, started_at=0)
        rows = RowChanges()
        stepwise = copy(at_once)
        stored = Copies()
        for event in told:
            reducer.apply(at_once, rows, event)
            changes = RowChanges(stored)
            reducer.apply(stepwise, changes, event)
            stored.save(changes)
            stepwise = copy(stepwise)
        assert stepwise == at_once, seed
        for table in ("calls", "actors", "turns"):
            assert getattr(stored.saved, table) == getattr(rows, table), (seed, table)
        listed = [row for row in (*rows.calls.values(), *rows.actors.values()) if row.number]
        assert [row for row in listed if row.status == "running"] == [], seed
        assert [turn for turn in rows.turns.values() if turn.is_open] == [], seed
