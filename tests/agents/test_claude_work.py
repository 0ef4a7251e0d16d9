"""What Claude Code tells of background work, of waits, and of prompts that it writes itself."""

import json
import os

import pytest

from hud.feed.ingest import ingest_pending
from hud.feed.live import LiveFeed
from hud.history.store import History
from tests.sessions import Claude, report_of
from tests.support import hud, wait_until, write_config
from tests.timed import TimedRecording

ROLE = "general-purpose"
TOKEN = "ghp_" + "aB3dE6gH9jK2mN5pQ8sT1vW4yZ7cF0iL3oR6"


@pytest.fixture
def claude(project):
    """With its files where the client keeps them."""
    client = Claude(project)
    client.transcript = project.parent / "claude" / "projects" / "demo" / "session-1.jsonl"
    client.transcript.parent.mkdir(parents=True)
    return client


def notification(id, status, summary, result=""):
    fields = f"<task-id>{id}</task-id>\n<status>{status}</status>\n<summary>{summary}</summary>"
    return f"<task-notification>\n{fields}\n<result>{result}</result>\n</task-notification>"


def returns(claude, tool, response, **tool_input):
    claude.send("PostToolUse", **claude.start(tool, **tool_input), tool_response=response)


def launch_command(claude, id="b1"):
    claude.prompt("Serve")
    returns(claude, "Bash", {"stdout": "", "backgroundTaskId": id}, command="make serve")
    claude.send("Stop")


def launch_subagent(claude):
    claude.prompt("Delegate")
    returns(claude, "Agent", {"isAsync": True, "agentId": "a1"}, description="Look", subagent_type=ROLE)
    claude.send("SubagentStart", agent_id="a1", agent_type=ROLE)
    claude.send("Stop")


def queue(claude, content, after=1):
    claude.now += after
    claude.record(type="queue-operation", operation="enqueue", content=content)


def says(claude, status, waiting_for=None, session=None):
    claude.now += 1
    fields = {"sessionId": session or claude.session, "status": status, "waitingFor": waiting_for}
    path = claude.transcript.parents[2] / "sessions" / f"{os.getpid()}.json"
    path.parent.mkdir(exist_ok=True)
    path.write_text(json.dumps(fields | {"statusUpdatedAt": int(claude.now * 1000)}))
    return path


def subagent_file(claude, id, **meta):
    """Speaks into that subagent's transcript."""
    writer = Claude(claude.project)
    writer.now = claude.now + 1
    writer.transcript = claude.transcript.with_suffix("") / "subagents" / f"agent-{id}.jsonl"
    writer.transcript.parent.mkdir(parents=True, exist_ok=True)
    if meta:
        writer.transcript.with_suffix(".meta.json").write_text(json.dumps(meta))
    return writer


def outcomes():
    return [(actor["id"], actor["status"], actor["exit_code"]) for actor in report_of()["actors"]]


def prompts():
    return [turn["prompt"] for turn in report_of()["turns"]]


@pytest.mark.parametrize(
    ("status", "summary", "expected"),
    [
        ("completed", 'Background command "make" completed (exit code 0)', ("ok", 0)),
        ("failed", 'Background command "x || exit 9" failed with exit code 3', ("failed", 3)),
        ("failed", 'Monitor "watch" script failed (exit 2)', ("failed", 2)),
        ("killed", 'Task "exit 9" was stopped by the user', ("interrupted", None)),
        ("", 'Monitor event: "&lt;status&gt;failed&lt;/status&gt;"', ("running", None)),
    ],
)
def test_a_notification_tells_how_a_command_ended(claude, status, summary, expected):
    launch_command(claude)
    queue(claude, notification("b1", status, summary))
    assert outcomes() == [("b1", *expected)]


def test_a_command_ends_when_its_notification_is_queued_and_not_when_the_agent_hears(claude):
    launch_command(claude)
    told = notification("b1", "failed", 'Background command "make" failed with exit code 1')
    queue(claude, told, after=12)
    claude.send("UserPromptSubmit", after=30, prompt=told)
    report = report_of()
    assert report["tools"][0]["duration_ms"] == pytest.approx(12_000, abs=50)
    assert (prompts(), report["status"]) == (["Serve"], "working")
    assert "task-notification" not in hud("export").stdout


def test_a_quoted_notification_is_a_persons_prompt_and_ends_nothing(claude):
    launch_command(claude)
    quoted = f"What is {notification('b1', 'failed', 'x')}"
    queue(claude, quoted)
    claude.prompt(quoted)
    assert (outcomes(), len(prompts())) == ([("b1", "running", None)], 2)


@pytest.mark.parametrize(
    ("tool", "fields", "response", "expected"),
    [
        ("TaskStop", {"task_id": "b1"}, {"task_id": "b1"}, ("interrupted", None)),
        ("KillShell", {"shell_id": "b1"}, {"message": "Killed"}, ("interrupted", None)),
        ("TaskOutput", {}, {"task": {"task_id": "b1", "status": "failed", "exitCode": 2}}, ("failed", 2)),
        ("TaskOutput", {}, {"task": {"task_id": "b1", "status": "running"}}, ("running", None)),
        ("BashOutput", {}, {"shellId": "b1", "status": "completed", "exitCode": 0}, ("ok", 0)),
        ("mcp__jobs__stop", {}, {"taskId": "b2", "status": "async_launched"}, ("running", None)),
    ],
)
def test_another_calls_result_may_tell_of_the_end(claude, tool, fields, response, expected):
    launch_command(claude)
    returns(claude, tool, response, **fields)
    assert outcomes() == [("b1", *expected)]


def test_a_subagents_api_error_is_not_the_sessions(claude):
    launch_subagent(claude)
    claude.send("StopFailure", agent_id="a1", agent_type=ROLE, last_assistant_message="API Error: 400")
    queue(claude, notification("a1", "completed", 'Agent "Look" completed', "API Error: 400"))
    report = report_of()
    assert outcomes() == [("a1", "failed", None)]
    assert (report["status"], report["turns"][0]["outcome"], report["alerts"]) == ("idle", "done", [])


def test_an_older_version_calls_a_subagent_completed_whose_request_failed(claude):
    claude.prompt()
    content = [{"type": "text", "text": "API Error: 529"}]
    returns(claude, "Agent", {"status": "completed", "agentId": "a1", "content": content})
    assert outcomes() == [("a1", "failed", None)]


def test_late_news_of_a_stop_does_not_end_a_subagent_that_has_gone_on(claude):
    launch_subagent(claude)
    told = notification("a1", "completed", 'Agent "Look" is waiting on its own background work')
    claude.send("SubagentStop", agent_id="a1", agent_type=ROLE)
    queue(claude, told)
    claude.send("SubagentStart", after=1, agent_id="a1", agent_type=ROLE)
    claude.send("UserPromptSubmit", after=1, prompt=told)
    claude.record(type="user", origin={"kind": "task-notification"}, message={"content": told})
    assert outcomes() == [("a1", "running", None)]


def test_a_list_at_the_stop_ends_what_it_lacks(claude):
    launch_command(claude)
    claude.send("Stop", background_tasks=[{"id": "d1", "type": "dream"}, {"id": "b2", "type": "shell"}])
    assert outcomes() == [("b1", "unknown", None), ("b2", "running", None)]


def test_a_subagent_that_another_waits_for_is_not_listed_and_works_on(claude):
    launch_subagent(claude)
    claude.start("Agent", {"agent_id": "a1", "agent_type": ROLE}, description="Deeper")
    claude.send("SubagentStart", agent_id="a2", agent_type=ROLE)
    claude.send("Stop", background_tasks=[{"id": "a1", "type": "subagent"}])
    assert outcomes() == [("a1", "running", None), ("a2", "running", None)]


def test_a_workflow_and_its_agents_work_past_the_stop(claude):
    claude.prompt()
    returns(claude, "Workflow", {"status": "async_launched", "taskId": "w1"}, name="review")
    claude.send("SubagentStart", agent_id="a1", agent_type="workflow-subagent")
    claude.send("Stop", background_tasks=[{"id": "w1", "type": "workflow"}])
    assert (outcomes(), report_of()["status"]) == (
        [("w1", "running", None), ("a1", "running", None)],
        "working",
    )
    claude.send("SubagentStop", agent_id="a1", agent_type="workflow-subagent")
    queue(claude, notification("w1", "completed", 'Dynamic workflow "review" completed'))
    assert (report_of()["tools"][0]["status"], report_of()["status"]) == ("ok", "idle")


def test_a_teammate_works_until_it_stops_and_its_message_wakes_the_main_agent(claude):
    listed = [{"id": "t1", "type": "teammate", "status": "running"}]
    claude.prompt("Team up")
    returns(claude, "Agent", {"status": "teammate_spawned", "agentId": "a1"}, description="Help")
    claude.send("Stop", background_tasks=listed)
    assert outcomes() == [("a1", "running", None)]
    claude.send("SubagentStop", agent_id="a1", agent_type="helper")
    assert report_of()["status"] == "idle"
    claude.now += 1
    message = (
        'Another Claude session sent a message:\n<teammate-message teammate_id="x">Hi</teammate-message>'
    )
    claude.record(type="user", message={"content": message})
    assert report_of()["status"] == "working"
    claude.send("Stop", background_tasks=listed)
    assert (report_of()["status"], prompts()) == ("idle", ["Team up"])


@pytest.mark.parametrize("hook_first", [False, True])
def test_a_scheduled_prompt_begins_no_turn_though_its_hook_looks_like_any(claude, hook_first):
    claude.prompt("Check every minute")
    claude.send("Stop")
    claude.now += 30
    claude.prompt("Check the build")
    if hook_first:
        ingest_pending()
    claude.now -= 0.05
    claude.record(type="user", isMeta=True, promptSource="system", message={"content": "Check the build"})
    assert (prompts(), report_of()["status"]) == (["Check every minute"], "working")


def test_what_an_editor_puts_before_a_prompt_is_left_out(claude):
    claude.prompt("<ide_opened_file>app.py</ide_opened_file>\nFix this")
    claude.send("Stop")
    claude.turn += 1
    claude.now += 10
    blocks = [{"type": "text", "text": text} for text in ("<host_note>x</host_note>", "And this")]
    claude.record(type="user", message={"content": blocks[:1]})
    claude.record(type="user", message={"content": blocks})
    assert prompts() == ["Fix this", "And this"]


@pytest.mark.parametrize("notes_launcher", [True, False])
def test_subagents_that_start_out_of_order_each_get_their_own_call(claude, notes_launcher):
    claude.prompt()
    for name in ("one", "two"):
        call = claude.start("Agent", description=name, prompt=f"do {name}", subagent_type=ROLE)
        request = {
            "type": "tool_use",
            "id": call["tool_use_id"],
            "name": "Agent",
            "input": call["tool_input"],
        }
        claude.record(type="assistant", message={"content": [request]})
    for name, call in (("two", "call-2"), ("one", "call-1")):
        claude.send("SubagentStart", agent_id=name, agent_type=ROLE)
        writer = subagent_file(claude, name, agentType=ROLE, toolUseId=call if notes_launcher else "")
        writer.record(type="user", parentUuid=None, message={"content": f"do {name}"})
    assert {actor["id"]: actor["title"] for actor in report_of()["actors"]} == {"one": "one", "two": "two"}


def test_a_subagents_own_transcript_gives_its_role_and_its_end(claude):
    claude.send("SessionStart", source="startup")
    claude.record(type="user", message={"content": "Go"})
    claude.transcript.write_text(claude.transcript.read_text().replace("{", '{"parentUuid":null,', 1))
    writer = subagent_file(claude, "a1", agentType="Explore", description="Find it")
    writer.record(type="user", parentUuid=None, message={"content": "Look"})
    writer.record(type="assistant", message={"content": "Found it.", "stop_reason": "end_turn"})
    subagent_file(claude, "errand").record(type="user", parentUuid=None, message={"content": "Warmup"})
    [actor] = report_of()["actors"]
    assert (actor["role"], actor["status"], actor["reply"]) == ("Explore", "ok", "Found it.")
    assert actor["title"] == "Find it"


@pytest.mark.slow
@pytest.mark.parametrize(
    ("tool", "fields", "kind", "text"),
    [
        ("Bash", {"command": "make"}, "permission", "make"),
        ("AskUserQuestion", {"questions": [{"question": "A?"}, {"question": "B?"}]}, "question", "A?\nB?"),
        ("ExitPlanMode", {"plan": f"# Rotate {TOKEN}"}, "plan", "# Rotate "),
        ("EnterPlanMode", {}, "plan", "enter plan mode"),
    ],
)
def test_a_permission_request_says_what_is_wanted(claude, tool, fields, kind, text):
    claude.prompt()
    claude.start(tool, **fields)
    claude.send("PermissionRequest", tool_name=tool, tool_input=fields)
    claude.send("Notification", after=6, notification_type="permission_prompt", message="Claude needs you")
    wants = report_of()["wants"]
    assert (wants["kind"], wants["text"][: len(text)]) == (kind, text)
    assert TOKEN not in hud("export").stdout


def test_a_call_that_auto_mode_could_not_check_was_denied(claude):
    claude.prompt()
    call = claude.start(command="make")
    claude.send("PermissionDenied", **call, reason="Classifier unavailable")
    words = "some-model is temporarily unavailable, so auto mode cannot determine the safety of Bash."
    result = {"type": "tool_result", "tool_use_id": call["tool_use_id"], "content": words, "is_error": True}
    claude.record(type="user", message={"content": [result]})
    assert report_of()["tools"][0]["status"] == "denied"


def test_a_servers_form_waits_until_it_is_answered(claude):
    claude.prompt()
    claude.start("mcp__cloud__deploy")
    claude.send("Elicitation", mcp_server_name="cloud", message="Which region?")
    assert report_of()["wants"]["text"] == "cloud: Which region?"
    claude.send("Notification", notification_type="elicitation_response")
    assert report_of()["status"] == "working"


def test_the_clients_own_status_tells_of_a_dialog_and_of_its_answer(claude):
    claude.prompt()
    claude.start(command="make")
    says(claude, "waiting", "permission prompt")
    assert report_of()["wants"]["since"] == pytest.approx(claude.now, abs=0.01)
    claude.send("Notification", after=6, notification_type="permission_prompt")
    assert report_of()["wants"]["text"] == "make"
    says(claude, "busy")
    assert report_of()["status"] == "working"


def test_a_menu_needs_nobody_until_the_client_says_that_it_opened_it(claude):
    claude.prompt()
    claude.send("Stop")
    says(claude, "waiting", "dialog open")
    assert report_of()["status"] == "idle"
    claude.send("Notification", after=6, notification_type="agent_needs_input", message="Choose a mode")
    assert report_of()["wants"]["text"] == "Choose a mode"
    says(claude, "idle")
    assert report_of()["status"] == "idle"


def test_a_sandbox_asks_while_its_command_runs_in_the_background(claude):
    launch_command(claude)
    says(claude, "waiting", "sandbox request")
    assert report_of()["wants"]["text"] == "sandbox request"
    message = "A sandboxed command needs network access"
    claude.send("Notification", after=6, notification_type="permission_prompt", message=message)
    assert report_of()["wants"]["text"] == message
    says(claude, "shell")
    assert (report_of()["status"], outcomes()) == ("idle", [("b1", "running", None)])


def test_work_whose_end_went_untold_is_over_when_the_client_is_idle(claude):
    launch_subagent(claude)
    claude.prompt("Taken back with Esc")
    says(claude, "idle", session="another")
    assert report_of()["status"] == "working"
    says(claude, "shell")
    assert (report_of()["status"], outcomes()) == ("idle", [("a1", "unknown", None)])


def test_a_cleared_session_works_while_the_subagents_of_the_last_one_do(claude):
    says(claude, "busy")
    claude.send("SessionStart", after=30, source="clear")
    assert report_of()["status"] == "working"
    says(claude, "idle")
    assert report_of()["status"] == "idle"


def test_an_older_word_of_the_client_ends_no_later_turn(claude):
    says(claude, "idle")
    claude.prompt()
    assert report_of()["status"] == "working"


@pytest.mark.parametrize("content", ["", "{", "[]", '{"sessionId": "session-1", "status": 3}', "[" * 5000])
def test_a_status_file_that_makes_no_sense_is_ignored(claude, content):
    claude.prompt()
    says(claude, "idle").write_text(content)
    assert (report_of()["status"], report_of()["alerts"]) == ("working", [])


def test_the_status_line_follows_the_clients_own_status_with_no_hud_open(claude):
    def line():
        return json.loads(hud("statusline", "--json").stdout)["status"]

    claude.prompt()
    ingest_pending()
    says(claude, "waiting", "sandbox request")
    assert line() == "waiting"
    says(claude, "busy")
    assert line() == "working"


@pytest.mark.slow
def test_an_open_hud_follows_the_clients_own_status(claude):
    def status():
        with History() as history:
            return history.session(claude.session).status

    claude.prompt()
    ingest_pending()
    feed = LiveFeed(lambda problem: None)
    feed.start()
    try:
        says(claude, "waiting", "sandbox request")
        assert wait_until(lambda: status() == "waiting")
    finally:
        feed.stop()


def test_a_cancelled_compaction_is_over(claude):
    claude.send("PreCompact", trigger="manual")
    assert report_of()["phase"] == "compacting"
    claude.now += 1
    output = "<local-command-stderr>Error: Compaction canceled.</local-command-stderr>"
    claude.record(type="user", message={"content": output})
    assert report_of()["status"] == "idle"


def name_of(claude):
    ingest_pending()
    with History() as history:
        return history.session(claude.session).name


def test_the_users_title_outranks_the_clients(claude):
    claude.prompt()
    claude.record(type="ai-title", aiTitle="Guessed")
    assert name_of(claude) == "Guessed"
    with claude.transcript.open("a") as file:
        file.write('{"type":"custom-title","customTitle":"Chosen"}\n{"type":"ai-title","aiTitle":"Again"}\n')
    assert name_of(claude) == "Chosen"


def test_replies_and_titles_are_not_kept_with_prompts_off(claude):
    write_config("[history]\nprompts = false\n")
    launch_subagent(claude)
    queue(claude, notification("a1", "completed", 'Agent "Look" finished', "private result"))
    claude.record(type="assistant", message={"content": "private words", "stop_reason": "end_turn"})
    claude.send("Stop", last_assistant_message="private words", session_title="private title")
    assert not name_of(claude)
    assert "private" not in hud("export").stdout


@pytest.mark.parametrize("has_hooks", [True, False], ids=["both sources", "transcripts alone"])
def test_a_recorded_day_gives_each_actor_its_outcome_and_its_turn(has_hooks, tmp_path):
    day = TimedRecording("claude/day", tmp_path)
    hooks = day.hooks if has_hooks else day.openings
    day.read([hooks + [line for lines in day.transcripts for line in lines]])
    report = report_of(day.hooks[0].payload["session_id"])
    subagents = [actor for actor in report["actors"] if actor["kind"] == "subagent"]
    assert {actor["title"]: (actor["status"], actor["turn"], actor["calls"]) for actor in subagents} == {
        "Docs": ("ok", 1, 1),
        "Survey": ("ok", 1, 2),
        "Doomed": ("failed", 1, 0),
        "Apart": ("ok", 10, 1),
    }
    assert [actor["status"] for actor in report["actors"] if actor["exit_code"] == 3] == ["failed"]
    assert len(report["turns"]) == 14
