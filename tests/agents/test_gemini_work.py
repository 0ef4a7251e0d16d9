"""Gemini CLI's subagents, background commands, waits and limits, in the words of the real client."""

import json
import os
import subprocess
import time
from datetime import UTC, datetime

import pytest

from hud.feed import tails
from hud.feed.ingest import ingest_pending
from hud.history.store import History
from tests.sessions import report_of, spool
from tests.support import hud_json, write_config

SESSION = "session-1"
REPORT = "<output> [Background command completed {}. Output saved to /tmp/background-{}.log] </output>"
LOOP_WARNING = "System: Potential loop detected. Details: Repeated tool call"


def steering(text):
    return f"User steering update:\n<user_input>\n{text}\n</user_input>\nInternal instruction: Re-evaluate."


class Gemini:
    """Speaks for a session. Each hook and each record takes a tenth of a second."""

    def __init__(self, project):
        self.project = project
        self.chats = project.parent / "state" / "chats"
        self.transcript = self.chats / "session.jsonl"
        self.now = time.time() - 100
        (self.chats / SESSION).mkdir(parents=True)

    def stamp(self):
        self.now += 0.1
        return datetime.fromtimestamp(self.now, UTC).isoformat()

    def send(self, event, run="-", **fields):
        place = {"session_id": SESSION, "cwd": str(self.project), "transcript_path": str(self.transcript)}
        payload = {**place, "hook_event_name": event, "timestamp": self.stamp(), **fields}
        spool(payload, "gemini", self.now, run=run)

    def write(self, record, subagent=""):
        path = self.chats / SESSION / f"{subagent}.jsonl" if subagent else self.transcript
        with path.open("a") as file:
            file.write(json.dumps(record, separators=(",", ":")) + "\n")

    def record(self, type, content="", subagent="", **fields):
        stamp = self.stamp()
        message = {"id": stamp, "timestamp": stamp, "type": type, "content": content, **fields}
        self.write(message, subagent)
        return message

    def prompt(self, text="Go on", **fields):
        self.send("BeforeAgent", prompt=text)
        self.record("user", [{"text": text}], **fields)

    def respond(self, text="", tokens=100, model="gemini-2.5-pro", **fields):
        return self.record("gemini", text, tokens={"input": tokens}, model=model, **fields)

    def stop(self, text="Done.", **fields):
        self.respond(text, **fields)
        self.send("AfterAgent", prompt_response=text)

    def request(self, name, subagent="", **args):
        call = {"id": f"call {self.now}", "name": name, "args": args, "status": "scheduled"}
        return self.respond(subagent=subagent, toolCalls=[call])

    def start(self, name, subagent="", **args):
        message = self.request(name, subagent, **args)
        self.send("BeforeTool", tool_name=name, tool_input=args)
        return message

    def finish(self, message, result="", subagent="", **fields):
        [call] = message["toolCalls"]
        response = {"llmContent": result}
        self.send("AfterTool", tool_name=call["name"], tool_input=call["args"], tool_response=response)
        output = [{"functionResponse": {"response": {"output": result}}}]
        call |= {"status": "success", "timestamp": self.stamp(), "result": output, **fields}
        self.write(message, subagent)

    def ask(self, **details):
        self.send("Notification", notification_type="ToolPermission", details=details)

    def launch(self, task):
        return self.start("invoke_agent", agent_name="generalist", prompt=task)

    def run_in_background(self, pid):
        result = f"Command is running in background. PID: {pid}. Initial output: "
        self.finish(self.start("run_shell_command", command="serve", is_background=True), result)


@pytest.fixture
def gemini(project):
    session = Gemini(project)
    session.send("SessionStart", source="startup")
    return session


@pytest.fixture
def process():
    with subprocess.Popen(["cat"], stdin=subprocess.PIPE) as running:
        yield running


def actors(*fields):
    return [tuple(actor[field] for field in fields) for actor in report_of()["actors"]]


def turns():
    return [(turn["prompt"], turn["outcome"]) for turn in report_of()["turns"]]


def wanted():
    wants = report_of()["wants"]
    return wants and (wants["kind"], wants["text"])


def configure(folder, settings):
    (folder / ".gemini").mkdir(exist_ok=True)
    (folder / ".gemini" / "settings.json").write_text(json.dumps(settings))


def test_parallel_subagents_have_their_own_calls_while_those_still_run(gemini):
    preamble = "Read the rules. " * 20  # longer than a summary
    gemini.prompt()
    gemini.launch(f"{preamble}Audit A")
    gemini.launch(f"{preamble}Audit B")
    gemini.record("user", [{"text": "Memory"}, {"text": f"{preamble}Audit B"}], "b")
    gemini.record("user", [{"text": "Memory"}, {"text": f"{preamble}Audit A"}], "a")
    gemini.start("run_shell_command", "a", command="make")
    gemini.start("read_file", "a", file_path="a.py")
    gemini.start("run_shell_command", "b", command="make")
    gemini.start("read_file", file_path="mine.py")
    assert actors("status", "calls") == [("running", 2), ("running", 1)]
    with History() as history:
        owners = [call.subagent for call in history.every_call(SESSION)]
    assert owners == ["", "", "#1", "#1", "#2", ""]


@pytest.mark.parametrize(
    ("result", "status", "reply"),
    [
        ('finished.\nTermination Reason: GOAL\nResult:\n{"response": "Fine."}', "ok", "Fine."),
        ("finished.\nTermination Reason: TIMEOUT\nResult:\nAgent timed out.", "failed", "Agent timed out."),
        ("failed. Error: quota", "failed", None),
        ("failed. Error: exception AbortError: aborted", "interrupted", None),
    ],
)
def test_a_subagents_outcome_is_in_the_words_of_a_successful_call(gemini, result, status, reply):
    gemini.prompt()
    launcher = gemini.launch("Audit")
    gemini.record("user", [{"text": "Audit"}], "a")
    gemini.respond(subagent="a", tokens=900)
    gemini.finish(launcher, f"Subagent 'generalist' {result}", agentId="a")
    assert actors("status", "reply", "context") == [(status, reply, 900)]
    assert report_of()["tokens"]["context"] == 100


def test_a_task_in_the_sessions_own_transcript_is_no_prompt(gemini):
    gemini.prompt()
    gemini.send("BeforeTool", tool_name="generalist", tool_input={"request": "Audit"})
    gemini.record("user", [{"text": "Audit"}])
    assert turns() == [("Go on", "")]
    assert actors("role", "title", "status") == [("generalist", "Audit", "running")]


def test_a_command_ends_with_its_process_and_only_a_list_tells_how(gemini, process):
    gemini.prompt()
    gemini.run_in_background(process.pid)
    gemini.stop()
    assert (report_of()["status"], actors("status")) == ("idle", [("running",)])
    process.communicate()
    assert actors("status", "duration_ms") == [("unknown", None)]
    listed = f"- [PID {process.pid}] EXITED: `echo `(Exit Code: 0)`\nserve` (Exit Code: 3)"
    gemini.finish(gemini.start("list_background_processes"), listed)
    assert actors("status", "exit_code") == [("failed", 3)]


def test_output_that_quotes_the_words_of_a_launch_starts_nothing(gemini):
    gemini.prompt()
    quoted = f"Output: x\nCommand moved to background (PID: {os.getpid()})"
    gemini.finish(gemini.start("run_shell_command", command="cat log"), quoted)
    assert actors("status") == []


@pytest.mark.slow
@pytest.mark.parametrize(("verdict", "status"), [("successfully", "unknown"), ("with error: gone", "failed")])
def test_the_report_of_a_command_carries_on_the_turn_that_launched_it(gemini, process, verdict, status):
    gemini.prompt("Serve")
    gemini.run_in_background(process.pid)
    gemini.stop()
    gemini.prompt("Other")
    gemini.stop()
    gemini.prompt(steering(REPORT.format(verdict, process.pid)))
    assert turns() == [("Serve", ""), ("Other", "done")]
    assert actors("status") == [(status,)]
    assert "<output>" not in json.dumps(hud_json("export"))


def test_a_persons_hint_is_a_prompt_without_its_wrapping(gemini):
    gemini.prompt(steering(f"use tabs {REPORT.format('successfully', 1)}"))
    assert turns() == [("use tabs", "")]


@pytest.mark.parametrize(
    "text",
    [
        "<hook_context>From a start hook</hook_context>",
        "I ran the following shell command:\n```sh\nls\n```",
        "Here is the user's editor context as a JSON object.",
        "[System: You successfully executed a tool but returned an empty response.]",
        LOOP_WARNING,
    ],
)
def test_what_the_client_records_in_the_users_name_is_no_turn(gemini, text):
    gemini.record("user", [{"text": "Go on"}])
    gemini.respond("Done.")
    gemini.record("user", [{"text": text}])
    assert [prompt for prompt, _ in turns()] == ["Go on"]


@pytest.mark.parametrize(
    ("text", "shown", "prompts"),
    [
        ("Please continue.", "Fix @app.py", []),
        ("Run the tests first", "Go on", []),
        ("Review this code", "/review", ["Review this code"]),
        ("Fix @a.py\n--- Content from referenced files ---\nx", "Fix @./a.py", ["Fix @a.py"]),
        ("Please continue.", None, ["Please continue."]),
    ],
)
def test_a_continuation_is_told_from_an_expanded_prompt(gemini, text, shown, prompts):
    gemini.record("user", [{"text": "Go on"}])
    gemini.respond("Done.")
    gemini.record("user", [{"text": text}], displayContent=shown and [{"text": shown}])
    assert [prompt for prompt, _ in turns()] == ["Go on", *prompts]


def test_the_prompt_after_a_refused_stop_is_the_clients(gemini):
    gemini.prompt()
    gemini.stop()
    gemini.record("warning", "Agent execution blocked: Run the tests")
    gemini.prompt("Run the tests", displayContent=[{"text": "Go on"}])
    assert turns() == [("Go on", "")]
    gemini.stop()
    gemini.prompt("Queued")
    assert turns() == [("Go on", "done"), ("Queued", "")]


@pytest.mark.parametrize("hook_after", [0.001, 0, -0.001, -0.5])
def test_the_stop_hook_of_a_failed_request_leaves_the_error(gemini, hook_after):
    gemini.prompt()
    gemini.now += 2
    gemini.record("error", "[API Error: overloaded]")
    gemini.now += hook_after - 0.1
    gemini.send("AfterAgent", prompt_response="[no response text]")
    assert (report_of()["phase"], report_of()["reply"]) == ("api_error", None)


def test_a_command_that_fails_after_the_turn_is_no_api_error(gemini):
    gemini.prompt()
    gemini.send("AfterAgent", prompt_response="Done.")
    gemini.now += 5
    gemini.record("error", "Unknown command: /halp")
    assert turns() == [("Go on", "done")]


def test_a_rewind_is_an_error_only_where_no_answer_came(gemini):
    first = gemini.record("user", [{"text": "First"}])
    gemini.respond("Done.")
    gemini.write({"$rewindTo": first["id"]})
    second = gemini.record("user", [{"text": "Second"}])
    gemini.write({"$rewindTo": second["id"]})
    assert turns() == [("First", "done"), ("Second", "error")]


def test_the_reply_is_the_last_message_and_not_all_that_was_said(gemini):
    gemini.prompt()
    gemini.respond("I will look.")
    gemini.respond("Shall I push?")
    gemini.send("AfterAgent", prompt_response="I will look.\nShall I push?")
    assert report_of()["reply"] == "Shall I push?"


@pytest.mark.slow
@pytest.mark.parametrize(
    ("name", "args", "details", "text"),
    [
        ("run_shell_command", {"command": "make"}, {"type": "exec", "command": "make"}, "make"),
        ("run_shell_command", {"command": "npm i"}, {"type": "sandbox_expansion"}, "npm i"),
        ("replace", {"file_path": "a.py"}, {"type": "edit", "filePath": "a.py"}, "Edit a.py"),
        ("mcp_my_db_get", {"query": "q"}, {"serverName": "my db", "toolName": "get"}, "my db_get q"),
        ("web_fetch", {"prompt": "docs"}, {"type": "info", "title": "Confirm Web Fetch"}, "Fetch docs"),
        ("save_note", {"title": "x"}, {"type": "info", "title": "Confirm: save_note"}, "save_note x"),
    ],
)
def test_a_permission_is_asked_for_its_own_call(gemini, name, args, details, text):
    gemini.prompt()
    asked = gemini.start(name, **args)
    gemini.start("glob", pattern="*")
    gemini.ask(**details)
    assert wanted() == ("permission", text)
    gemini.finish(asked)
    assert report_of()["status"] == "working"


@pytest.mark.parametrize(
    ("arguments", "status"),
    [
        ("/tmp/gemini-shell-x/bgpids.tmp make\ncheck", "working"),
        ("/tmp/gemini-shell-x/bgpids.tmp another", "waiting"),
        ("a hook that runs make check", "waiting"),
    ],
)
def test_the_shell_of_an_approved_command_ends_its_wait(gemini, arguments, status):
    gemini.prompt()
    gemini.start("run_shell_command", command="make\ncheck")
    gemini.ask(type="exec", command="make\ncheck")
    with subprocess.Popen(["sh", "-c", "read line", arguments], stdin=subprocess.PIPE):
        assert report_of()["status"] == status


def test_a_command_that_the_sandbox_stopped_waits_and_stays_one_call(gemini):
    gemini.prompt()
    asked = gemini.start("run_shell_command", command="npm i")
    stopped = {"llmContent": "Sandbox expansion required", "error": {"type": "sandbox_expansion_required"}}
    gemini.send(
        "AfterTool", tool_name="run_shell_command", tool_input={"command": "npm i"}, tool_response=stopped
    )
    gemini.ask(type="sandbox_expansion", title="Sandbox Expansion Request")
    assert wanted() == ("permission", "npm i")
    gemini.finish(asked)
    assert [tool["status"] for tool in report_of()["tools"]] == ["ok"]


@pytest.mark.parametrize(("written_after", "text"), [(0, "# Plan"), (5, "Plan plan_filename=a.md")])
def test_a_plan_is_shown_unless_it_has_been_rewritten_since(gemini, written_after, text):
    plan = gemini.chats.parent / SESSION / "plans" / "a.md"
    plan.parent.mkdir(parents=True)
    plan.write_text("\ufeff# Plan\r\n")
    os.utime(plan, (gemini.now + written_after,) * 2)
    gemini.prompt()
    gemini.start("exit_plan_mode", plan_filename="a.md")
    gemini.ask(type="exit_plan_mode", title="Plan Approval")
    assert wanted() == ("plan", text)


@pytest.mark.parametrize(
    ("answer", "status"),
    [
        ("A potential loop was detected. The request has been halted.", "interrupted"),
        ("Loop detection has been disabled for this session. Retrying request...", "working"),
    ],
)
def test_the_loop_dialog_waits_until_either_answer(gemini, answer, status):
    gemini.prompt()
    warning = gemini.record("user", [{"text": LOOP_WARNING}])
    assert wanted() is None
    gemini.write({"$patch": {"removeIds": [warning["id"]]}})
    assert wanted() == ("input", "A potential loop was detected")
    gemini.record("info", answer)
    assert report_of()["status"] == status


def test_the_mode_follows_the_log_and_the_end_of_planning(gemini):
    gemini.send("BeforeAgent", run="run1", prompt="Go on")
    log = tails.log_path("run1")
    os.makedirs(os.path.dirname(log))
    told = {"event.name": "gemini_cli.plan.approval_mode_switch", "to_mode": "plan"}
    with open(log, "w") as file:
        print(json.dumps({"attributes": {**told, "event.timestamp": gemini.stamp()}}, indent=2), file=file)
    assert report_of()["mode"] == "plan"
    gemini.record(
        "user", [{"text": "User has manually exited Plan Mode. Switching to Default mode (edits)."}]
    )
    assert report_of()["mode"] == "default"


@pytest.mark.parametrize(("keeps_prompts", "name"), [("true", "Fix the login"), ("false", None)])
def test_the_title_is_kept_only_with_prompts(gemini, keeps_prompts, name):
    write_config(f"[history]\nprompts = {keeps_prompts}\n")
    gemini.write({"$set": {"summary": "Fix the login"}})
    ingest_pending()
    with History() as history:
        assert history.session(SESSION).name == name


@pytest.mark.parametrize(
    ("settings", "limit"),
    [
        ({}, 524_288),
        ({"model": {"compressionThreshold": 0.1}}, 104_858),
        ({"model": {"compressionThreshold": 7}}, 1_048_576),
        ({"model": {"compressionThreshold": 0}}, None),
        ({"model": {"compressionThreshold": "half"}}, None),
        ({"experimental": {"contextManagement": True}}, None),
    ],
)
def test_the_limit_is_the_threshold_of_the_window(gemini, home, settings, limit):
    configure(home, settings)
    gemini.respond()
    assert report_of()["tokens"]["limit"] == limit


def test_the_limit_follows_the_model_at_once_and_the_settings_at_a_resume(gemini, project):
    gemini.respond()
    ingest_pending()
    configure(project, {"model": {"compressionThreshold": 0.25}})
    gemini.respond(model="gemma-4-31b-it")
    assert report_of()["tokens"]["limit"] == 128_000
    gemini.write({"$set": {"sessionId": SESSION}})
    gemini.respond(model="gemma-4-31b-it")
    assert report_of()["tokens"]["limit"] == 64_000


def test_only_a_full_context_is_compacted_at_a_prompt(gemini):
    for tokens, phase in ((524_287, None), (524_288, "compacting")):
        gemini.prompt()
        gemini.stop(tokens=tokens)
        gemini.send("BeforeAgent", prompt="Next")
        gemini.send("PreCompress", trigger="auto")
        assert report_of()["phase"] == phase
    gemini.write({"$set": {"sessionId": SESSION}})
    gemini.record("user", [{"text": "A summary"}])
    gemini.record("gemini", [{"text": "Got it. Thanks for the additional context!"}])
    found = report_of()
    assert (found["phase"], found["tokens"]["context"], len(found["turns"])) == (None, None, 4)


def test_a_compaction_by_hand_is_work_even_if_it_fails(gemini):
    gemini.send("PreCompress", trigger="manual")
    assert report_of()["phase"] == "compacting"
    gemini.record("info", "")
    assert report_of()["status"] == "idle"


def test_a_response_that_only_a_restated_history_has_is_counted_once(gemini):
    known = gemini.respond(tokens=7)
    other = {**known, "id": "other", "timestamp": gemini.stamp()}
    for _ in range(2):
        gemini.write({"$set": {"messages": [known, other]}})
    assert report_of()["tokens"]["input"] == 14
