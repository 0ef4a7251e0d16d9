"""What the status line foresees is what the reducer then finds."""

import os
import random
from collections import Counter

import pytest

from hud.base import paths, spool
from hud.feed import look_ahead
from hud.feed.ingest import ingest_pending
from hud.history import summary
from tests.sessions import Claude
from tests.timed import NAMES, TimedRecording

# A turn begins at its hook or at its record, whichever is first.
SAME_MOMENT = 2


def shown(found):
    names = ("status", "phase", "wants", "mode", "subagents", "background", "context", "limit")
    return {name: getattr(found, name) for name in names} | {"others": set(found.others_waiting)}


def foresee(session):
    pending = look_ahead.read_spool(os.listdir(paths.state("spool")))
    foreseen = summary.read(session, "")
    look_ahead.advance(foreseen, pending)
    return foreseen


@pytest.mark.slow
@pytest.mark.parametrize("name", [name for name in NAMES if name.startswith("claude")])
def test_it_agrees_with_the_reducer_or_gives_up(name, tmp_path):
    recording = TimedRecording(name, tmp_path)
    session = recording.hooks[0].payload["session_id"]
    outcomes = Counter()
    for most in (1, 3, 10):
        chance = random.Random(most)
        recording.forget()
        left = recording.as_it_happened()
        while left:
            taken = chance.randint(1, most)
            ingest_pending()
            recording.deliver(left[:taken])
            del left[:taken]
            try:
                foreseen = foresee(session)
            except look_ahead.NotRoutine:
                outcomes["gave up"] += 1
                continue
            outcomes["foresaw"] += 1
            ingest_pending()
            stored = summary.read(session, "")
            assert shown(foreseen) == shown(stored)
            assert foreseen.since == pytest.approx(stored.since, abs=SAME_MOMENT)
    assert outcomes["foresaw"]
    assert outcomes["gave up"]


def stop_with_its_hooks(claude):
    claude.used("last", 2000)
    claude.send("Stop")
    claude.record(type="system", subtype="stop_hook_summary")


def stop_with_our_hook_running(claude):
    claude.send("Stop")
    spool.report(
        "claude", claude.session, {"type": "HookStarted", "command": "test-project", "event": "Stop"}
    )


def other(claude):
    return Claude(claude.project, "other")


ROUTINE = {
    "a call": lambda claude: claude.call(),
    "a stop whose hooks are over": stop_with_its_hooks,
    "another mode": lambda claude: claude.start(extra={"permission_mode": "acceptEdits"}),
    "another session's subagent": lambda claude: other(claude).send("SubagentStart", agent_id="one"),
}
NOT_ROUTINE = {
    "a subagent": lambda claude: claude.send("SubagentStart", agent_id="one", agent_type="Explore"),
    "a background launch": lambda claude: claude.start(command="serve", run_in_background=True),
    "a command sent to the background": lambda claude: claude.finish(
        claude.start(), {"backgroundTaskId": "b"}
    ),
    "a question": lambda claude: claude.start("AskUserQuestion"),
    "their Stop hooks": lambda claude: claude.send("Stop"),
    "our Stop hook": stop_with_our_hook_running,
    "a notification": lambda claude: claude.record(type="user", message={"content": "<task-notification>"}),
    "a limit's notice": lambda claude: claude.record(subtype="informational", tag="auto_compact_window"),
    "a nearly full context": lambda claude: claude.used("last", 190_000),
    "another session's question": lambda claude: other(claude).send("PermissionRequest", tool_name="Bash"),
}


@pytest.fixture
def at_work(claude):
    claude.configure(Stop=["notify"])
    claude.send("SessionStart", context_window={"context_window_size": 200_000})
    claude.prompt()
    claude.used("first", 1000)
    ingest_pending()
    claude.now += 1
    return claude


@pytest.mark.parametrize("step", ROUTINE)
def test_it_foresees_the_routine(at_work, step):
    ROUTINE[step](at_work)
    foreseen = foresee(at_work.session)
    ingest_pending()
    assert shown(foreseen) == shown(summary.read(at_work.session, ""))


@pytest.mark.parametrize("step", NOT_ROUTINE)
def test_it_gives_up_on_the_rest(at_work, step):
    NOT_ROUTINE[step](at_work)
    with pytest.raises(look_ahead.NotRoutine):
        foresee(at_work.session)
