"""What OpenCode's plugin tells, alone and together with its database."""

import json
from contextlib import closing

import pytest

from hud import agents
from hud.agents.opencode.launcher import launch_hooks
from hud.base.errors import HudError
from hud.feed.ingest import ingest_pending
from hud.history import notes
from hud.history.store import History
from tests.agents.opencode_logs import Store
from tests.past.logs import imported
from tests.sessions import report_of, spool
from tests.support import hud, hud_json, write_config

CLIENT = agents.client("opencode")
TURNS = [("look around", "refused"), ("go slowly", "interrupted"), ("break down", "error")]
CALLS = [
    ("Which colour?", "ok"),
    ("echo text=hi", "ok"),
    ("exit 3", "failed"),
    ("general: Make a file", "ok"),
    ("missing.txt", "failed"),
    ("sleep 300", "interrupted"),
    ("touch by-child", "ok"),
    ("touch refused", "denied"),
]
FIRST_INPUT = 46_391  # by `opencode stats` and the model, with the subagent's and the summary's
ALL_INPUT = 62_682


@pytest.fixture
def store(home, project):
    write_config("[history]\ndays = 36500\n")  # the recording ages
    store = Store(home, project)
    with closing(store.connection):
        yield store


def tell(payloads):
    for payload in payloads:
        spool(payload, "opencode", at=payload["at"])
    ingest_pending()


def event(name, at, project, **fields):
    return {"hook_event_name": name, "at": at, "session_id": "ses_one", "cwd": str(project), **fields}


@pytest.mark.slow
@pytest.mark.parametrize("sources", ["plugin", "database", "plugin database", "database plugin"])
def test_a_day_is_the_same_from_either_source_and_in_either_order(store, sources):
    payloads = store.add_day()
    if sources == "plugin":
        store.connection.execute("DELETE FROM message")
    for source in sources.split():
        if source == "plugin":
            tell(payloads)
        else:
            imported()
    report = report_of(payloads[1]["session_id"])
    assert [(turn["prompt"], turn["outcome"]) for turn in report["turns"]] == TURNS
    assert sorted((call["summary"], call["status"]) for call in report["tools"]) == CALLS
    assert [(actor["role"], actor["status"]) for actor in report["actors"]] == [("general", "ok")]
    assert (report["status"], report["unread"]) == ("ended", {})
    queued = report_of(payloads[-2]["session_id"])
    assert [(turn["prompt"], turn["outcome"]) for turn in queued["turns"]] == [
        ("start over", "done"),
        ("and then", "done"),
    ]
    if "database" in sources:
        assert report["tokens"]["input"] == FIRST_INPUT
        assert hud_json("usage", "--since", "2026-01")["total"]["input"] == ALL_INPUT


def test_a_launch_with_no_prompt_leaves_no_session_and_no_loss(store):
    payloads = store.add_day()
    store.connection.execute("DELETE FROM session")
    tell([payloads[0], payloads[-1]])
    assert hud_json("sessions") == []
    with History() as history:
        assert not notes.losses(history.database)


def test_a_call_that_is_asked_about_twice_waits_twice(store, project):
    at = store.now / 1000
    call = {"tool_use_id": "a"}
    outside = {"permission": "external_directory", "patterns": ["/srv/*"]}
    tell(
        [
            event("UserPromptSubmit", at, project, prompt="go"),
            event("PreToolUse", at + 1, project, tool_name="bash", tool_input={"command": "ls /srv"}, **call),
            event("permission.asked", at + 2, project, event=outside, **call),
        ]
    )
    assert report_of()["wants"]["text"] == "go outside the project: /srv/*"
    tell([event("permission.replied", at + 3, project, event={"reply": "once"}, **call)])
    assert report_of()["status"] == "working"
    tell([event("permission.asked", at + 3, project, event={"permission": "bash"}, **call)])
    assert report_of()["wants"]["text"] == "ls /srv"


@pytest.mark.parametrize(
    ("told", "limit"),
    [
        ({"limit": {"context": 200_000}}, 168_000),
        ({"limit": {"context": 400_000, "input": 272_000}}, 252_000),
        ({"limit": {"context": 400_000, "input": 272_000}, "compaction": {"reserved": 2000}}, 270_000),
        ({"limit": {"context": 200_000}, "compaction": {"auto": False}}, None),
        ({"limit": {"context": 0}}, None),
    ],
)
def test_the_limit_is_where_opencode_compacts(store, project, told, limit):
    tell([event("chat.params", store.now / 1000, project, event={**told, "maxOutputTokens": 32_000})])
    assert report_of()["tokens"]["limit"] == limit


@pytest.mark.slow
@pytest.mark.parametrize(
    ("tool", "fields", "rule"),
    [
        ("task", {"prompt": "Sum up @.env, briefly."}, "secret-read"),
        ("task", {"prompt": "Ask @explore about `@.env` and @app.py"}, None),
        ("lsp", {"operation": "documentSymbol", "filePath": ".env"}, "secret-read"),
        ("bash", {"command": "cat auth.json", "workdir": "~/.local/share/opencode"}, "secret-read"),
        ("write", {"filePath": "opencode.json", "content": "{}"}, "guard-settings"),
        ("edit", {"filePath": "~/.config/opencode/plugins/hud.js", "newString": ""}, "guard-settings"),
        ("apply_patch", {"patchText": "*** Delete File: .opencode/plugins/hud.js"}, "guard-settings"),
        ("write", {"filePath": ".opencode/agents/review.md", "content": "Be brief."}, None),
    ],
)
def test_the_guard_knows_its_tools_and_files(project, tool, fields, rule):
    payload = event("PreToolUse", 0, project, tool_name=tool, tool_input=fields)
    answer = hud("hook", "guard", "--agent", "opencode", input=json.dumps(payload)).stdout
    if rule:
        assert json.loads(answer)["decision"] == "deny"
        assert f"[{rule}]" in answer
    else:
        assert not answer.strip()


def test_one_launch_keeps_the_settings_that_the_variable_holds(monkeypatch):
    monkeypatch.setenv("OPENCODE_CONFIG_CONTENT", '{"plugin": ["theirs"], "model": "{env:MODEL}"} // a note')
    [(name, once)] = launch_hooks([], {}).variables
    settings = json.loads(once)
    assert (settings["model"], settings["plugin"][0], len(settings["plugin"])) == ("{env:MODEL}", "theirs", 2)
    monkeypatch.setenv(name, once)
    assert launch_hooks([], {}).variables == ((name, once),)
    monkeypatch.setenv(name, '{"tools": {file:tools.json}}')
    with pytest.raises(HudError, match=name):
        launch_hooks([], {})


@pytest.mark.parametrize(
    ("arguments", "has_pane"),
    [
        ("../shop -c", True),
        ("--prompt run", True),
        ("run -i", True),
        ("run hello", False),
        ("--log-level INFO serve", False),
        ("attach http://localhost:4096", False),
        ("stats", False),
    ],
)
def test_only_a_session_at_a_terminal_gets_a_pane(arguments, has_pane):
    assert CLIENT.hook_io.is_attended(arguments.split(), on_terminal=True) == has_pane
