"""Codex's subagents, background terminals, waits, limit and tokens, in the shapes that the client writes."""

import itertools
import json
import shutil
import subprocess
import time
from datetime import UTC, datetime
from pathlib import Path

import pytest

from hud import agents
from hud.agents.launch import Launch
from hud.history.store import History
from hud.state import usage
from tests.install.helpers import released, succeed, write
from tests.sessions import report_of, spool
from tests.support import wait_until

WINDOW = 258_400


class Clock:
    def __init__(self):
        self.now = time.time() - 100
        self._numbers = itertools.count()

    def tick(self, seconds=0.01):
        self.now += seconds
        return self.now

    def new_id(self):
        stamp = f"{int(self.tick() * 1000):012x}"
        return f"{stamp[:8]}-{stamp[8:]}-7000-8000-{next(self._numbers):012x}"


class Thread:
    """Speaks for a thread of Codex, in its hooks and its rollout. `root` makes it a subagent."""

    def __init__(self, project, clock=None, root=None, pid=None, **meta):
        self.project, self.root, self.pid = project, root, pid
        self.clock = clock or Clock()
        self.id, self.turn = self.clock.new_id(), ""
        day = time.strftime("%Y/%m/%d", time.localtime(self.clock.now))
        self.path = Path.home() / f".codex/sessions/{day}/rollout-2026-01-01T00-00-00-{self.id}.jsonl"
        self.path.parent.mkdir(parents=True, exist_ok=True)
        self.row("session_meta", id=self.id, cwd=str(project), **meta)

    def row(self, record, /, **payload):
        date = datetime.fromtimestamp(self.clock.tick(), UTC).isoformat()
        with self.path.open("a") as file:
            file.write(json.dumps({"timestamp": date, "type": record, "payload": payload}) + "\n")

    def event(self, type, **fields):
        self.row("event_msg", type=type, **fields)

    def item(self, type, turn=None, **fields):
        self.event("item_completed", turn_id=turn or self.turn, item={"type": type, **fields})

    def hook(self, name, **fields):
        common = {"session_id": (self.root or self).id, "cwd": str(self.project), "turn_id": self.turn}
        common |= {"transcript_path": str(self.path), "agent_id": self.id if self.root else ""}
        spool(common | {"hook_event_name": name, **fields}, "codex", at=self.clock.tick(), pid=self.pid)

    def begin(self, prompt=None, mode="default", window=WINDOW, attribution=None, **context):
        self.turn = self.clock.new_id()
        fields = {"model_context_window": window, "turn_attribution": attribution}
        self.event("task_started", turn_id=self.turn, collaboration_mode_kind=mode, **fields)
        usual = {"approval_policy": "on-request", "sandbox_policy": {"type": "workspace-write"}}
        self.row("turn_context", turn_id=self.turn, model="large", **usual | context)
        if prompt:
            self.hook("UserPromptSubmit", prompt=prompt)
            self.item("UserMessage", content=[{"type": "text", "text": prompt}])

    def end(self, reply="Done.", **fields):
        if reply:
            name = "SubagentStop" if self.root else "Stop"
            self.hook(name, last_assistant_message=reply, agent_transcript_path=str(self.path))
        self.event("task_complete", turn_id=self.turn, last_agent_message=reply, **fields)

    def request(self, call, name, namespace=None, **fields):
        about = {"call_id": call, "name": name, "namespace": namespace}
        self.row("response_item", type="function_call", arguments=json.dumps(fields), **about)

    def result(self, call, output):
        self.row("response_item", type="function_call_output", call_id=call, output=output)

    def tool(self, event, call, name="Bash", response=None, **fields):
        self.hook(event, tool_name=name, tool_use_id=call, tool_input=fields, tool_response=response)

    def ask(self, call, command, **fields):
        self.tool("PreToolUse", call, command=command)
        self.tool("PermissionRequest", "", command=command, **fields)

    def exited(self, call, code, turn=None):
        fields = {"status": "failed" if code else "completed", "command": ["bash", "-lc", "serve"]}
        self.item("CommandExecution", turn, id=call, exit_code=code, duration={"secs": 12}, **fields)

    def counted(self, total, last, **fields):
        info = {"total_token_usage": {"input_tokens": total}, "last_token_usage": {"input_tokens": last}}
        self.event("token_count", info=info, **fields)

    def spawn(self, name, hooked=True, **meta):
        self.request(name, "spawn_agent", "collaboration", task_name=name)
        if hooked:
            self.tool("PreToolUse", name, "collaborationspawn_agent", task_name=name)
        child = Thread(self.project, self.clock, root=self, **meta)
        self.item("SubAgentActivity", id=name, kind="started", agent_thread_id=child.id)
        if hooked:
            self.tool("PostToolUse", name, "collaborationspawn_agent", "{}", task_name=name)
        self.result(name, "{}")
        return child

    def report(self):
        return report_of(self.id)


@pytest.fixture
def codex(project):
    return Thread(project)


def statuses(report):
    return [tool["status"] for tool in report["tools"]]


def turns(report):
    return [(turn["prompt"], turn["outcome"]) for turn in report["turns"]]


def wanted(report):
    return report["wants"] and (report["wants"]["kind"], report["wants"]["text"])


def test_subagents_outlive_the_turn_and_each_ends_its_own_way(codex):
    codex.begin("Split it")
    children = [codex.spawn(name) for name in ("done", "fails", "stopped", "silent")]
    for child in children:
        child.begin()
    codex.end()
    report = codex.report()
    assert (report["status"], statuses(report)) == ("working", ["running"] * 4)
    done, fails, stopped, silent = children
    done.counted(700, 700)
    done.end("All well.")
    fails.counted(700, 700)
    fails.end(None, started_at=1, error={"message": '{"error": {"message": "overloaded"}}'})
    stopped.event("turn_aborted", turn_id=stopped.turn)
    silent.end(None)
    report = codex.report()
    assert (report["status"], statuses(report)) == ("idle", ["ok", "failed", "interrupted", "failed"])
    assert [(each["reply"], each["context"]) for each in report["actors"][:2]] == [
        ("All well.", 700),
        ("overloaded", 700),
    ]
    assert (report["tokens"]["input"], report["tokens"]["context"]) == (1400, None)


def test_a_message_sets_a_subagent_to_work_again_with_no_hook(codex):
    codex.begin("Split it")
    child = codex.spawn("helper")
    child.begin()
    child.end()
    codex.end()
    for _ in range(2):  # the second look would put a finished rollout to rest
        assert codex.report()["status"] == "idle"
    child.begin()
    assert codex.report()["status"] == "working"


def test_an_older_subagent_is_named_by_its_result_and_can_be_closed(codex):
    codex.begin("Split it")
    codex.tool("PreToolUse", "one", "spawn_agent", message="Read the docs")
    child = codex.clock.new_id()
    codex.tool("PostToolUse", "one", "spawn_agent", json.dumps({"agent_id": child}), message="Read the docs")
    [actor] = codex.report()["actors"]
    assert (actor["id"], actor["title"], actor["status"]) == (child, "Read the docs", "running")
    codex.tool("PostToolUse", "two", "multi_agent_v1close_agent", "{}", target=child)
    assert statuses(codex.report()) == ["interrupted", "ok"]


def test_a_subagent_from_before_the_install_counts_without_what_it_copied(codex):
    codex.begin()
    codex.counted(1000, 1000)
    child = codex.spawn("helper", hooked=False, forked_from_id=codex.id)
    child.event("task_started", turn_id=codex.turn)
    child.request("copied", "exec_command", cmd="ls")
    child.counted(1000, 1000)
    child.event("turn_aborted", turn_id=codex.turn)
    child.begin()
    child.counted(1000, 1000)
    child.counted(1300, 300)
    child.event("task_complete", last_agent_message="Found it.")
    codex.hook("SessionStart", source="resume")
    report = codex.report()
    assert (report["tokens"]["input"], statuses(report)) == (1300, ["ok"])


def test_a_fork_has_only_its_own_turns_and_requests(codex):
    codex.begin()
    fork = Thread(codex.project, codex.clock, forked_from_id=codex.id)
    fork.event("task_started", turn_id=codex.turn)
    fork.event("user_message", message="The parent's")
    fork.counted(600, 600)
    fork.begin("Its own")
    fork.counted(600, 600)
    fork.counted(1000, 400)
    report = fork.report()
    assert (turns(report), report["tokens"]["input"]) == ([("Its own", "")], 400)


def test_a_request_with_both_kinds_of_record_counts_once(codex):
    codex.begin("Go")
    codex.row("token_usage_record", response_id="one", usage={"input_tokens": 500})
    codex.counted(90_500, 500)  # a fork that copies nothing still goes on from its parent's total
    codex.event(
        "raw_response_completed",
        response_id="two",
        guardian={"model": "small"},
        token_usage={"input_tokens": 7},
    )
    tokens = codex.report()["tokens"]
    assert (tokens["input"], tokens["context"]) == (507, 500)


def test_the_guess_after_a_compaction_is_no_request(codex):
    codex.begin("Go")
    codex.counted(500, 500)
    codex.hook("PreCompact")
    codex.counted(500, 500)
    assert codex.report()["phase"] == "compacting"
    codex.row("compacted")
    codex.counted(500, 0)
    report = codex.report()
    assert (report["phase"], report["tokens"]["input"], report["tokens"]["context"]) == (None, 500, None)


def test_esc_during_a_compaction_leaves_the_last_turn_alone(codex):
    codex.begin("Go")
    codex.end()
    codex.begin()
    codex.hook("PreCompact")
    assert codex.report()["status"] == "working"
    codex.hook("Interrupt")
    report = codex.report()
    assert (report["status"], turns(report)) == ("idle", [("Go", "done")])


@pytest.mark.slow
@pytest.mark.parametrize(
    ("code", "status"), [(0, "ok"), (3, "failed"), (143, "interrupted"), (-1, "interrupted")]
)
@pytest.mark.parametrize("result", ["Script completed\n", "aborted by user after 2s", None])
def test_a_scripts_command_runs_on_until_its_record(codex, result, code, status):
    codex.begin("Serve it")
    codex.tool("PreToolUse", "exec-1", command="serve")
    if result:
        codex.result("script", result)
    codex.end()
    first = codex.turn
    report = codex.report()
    assert (report["status"], statuses(report)) == ("idle", ["running"])
    codex.exited("exec-1", code, first)
    report = codex.report()
    [tool] = report["tools"]
    assert (report["status"], tool["status"], tool["duration_ms"]) == ("idle", status, 12_000)


@pytest.mark.parametrize(
    ("error", "last"),
    [
        ('exec_command failed: CreateProcess { message: "Rejected(no)" }', "denied"),
        ("Command blocked by PreToolUse hook: no. Command: second", "denied"),
        ("exec_command failed: no such folder", "failed"),
        ("TypeError: x is not a function", "running"),
    ],
)
def test_a_script_that_fails_leaves_only_what_it_had_started(codex, error, last):
    codex.begin("Go")
    codex.tool("PreToolUse", "exec-1", command="first")
    codex.tool("PreToolUse", "exec-2", command="second")
    codex.result("script", f"Script failed\nOutput:\n\nScript error:\n{error}")
    codex.end()
    assert statuses(codex.report()) == ["running", last]


def test_a_late_end_in_a_rollout_alone_takes_up_no_turn(codex):
    codex.hook("SessionStart")
    codex.begin()
    codex.event("user_message", message="Serve it")
    codex.event("task_complete", turn_id=codex.turn, last_agent_message="Up.")
    codex.exited("exec-1", 1)
    report = codex.report()
    assert (report["status"], statuses(report), report["reply"]) == ("idle", ["failed"], "Up.")


def test_an_older_terminal_ends_when_the_model_looks(codex):
    codex.begin("Build it")
    codex.request("one", "exec_command", cmd="make")
    codex.tool("PreToolUse", "one", command="make")
    codex.result("one", "Chunk ID: a\nWall time: 1 seconds\nProcess running with session ID 77\nOutput:\n")
    assert [(tool["status"], tool["background"]) for tool in codex.report()["tools"]] == [("running", True)]
    codex.request("two", "write_stdin", session_id=77)
    codex.result("two", "Chunk ID: b\nWall time: 1 seconds\nProcess exited with code 2\nOutput:\n")
    [actor] = codex.report()["actors"]
    assert (actor["status"], actor["exit_code"]) == ("failed", 2)


def test_a_command_that_ends_just_before_its_result_is_not_left_running(codex):
    codex.begin("Build it")
    codex.request("one", "exec_command", cmd="make")
    codex.tool("PreToolUse", "one", command="make")
    codex.exited("one", 0)
    codex.result("one", "Chunk ID: a\nWall time: 1 seconds\nProcess running with session ID 77\nOutput:\n")
    assert statuses(codex.report()) == ["ok"]


@pytest.fixture
def live(project, tmp_path):
    """A thread whose process is a shell by Codex's name. It runs each line that it is given."""
    program = tmp_path / "codex"
    program.symlink_to(shutil.which("sh"))
    with subprocess.Popen([program], stdin=subprocess.PIPE, text=True, bufsize=1) as process:
        thread = Thread(project, pid=process.pid)
        thread.gate = tmp_path / "gate"

        def run(**variables):
            began = tmp_path / "began"
            began.unlink(missing_ok=True)
            marks = " ".join(f"{name}={value}" for name, value in variables.items())
            loop = f"touch {began}; until [ -e {thread.gate} ]; do sleep 0.1; done"
            print(f"{marks} sh -c '{loop}' &", file=process.stdin)
            wait_until(began.exists)

        thread.run = run
        yield thread
        thread.gate.touch()


@pytest.mark.slow
@pytest.mark.parametrize("names_the_call", [True, False])
def test_its_process_tells_that_a_command_was_approved_and_has_ended(live, names_the_call):
    live.begin("Deploy")
    live.ask("one", "deploy")
    live.run()  # a hook of the user's
    live.run(CODEX_THREAD_ID=live.id, CODEX_TOOL_CALL_ID="another")
    assert wanted(live.report()) == ("permission", "deploy")
    live.run(CODEX_THREAD_ID=live.id, CODEX_TOOL_CALL_ID="one" if names_the_call else "")
    assert live.report()["status"] == "working"
    live.clock.now = time.time()
    live.result("script", "Script completed\n")
    live.end()
    wait_until(lambda: time.time() > live.clock.now + 1)
    assert statuses(live.report()) == ["running"]
    live.gate.touch()
    wait_until(lambda: statuses(live.report()) == ["unknown"])


def test_a_running_command_may_ask_for_the_network(live):
    live.begin("Fetch")
    live.tool("PreToolUse", "one", command="fetch")
    live.run(CODEX_THREAD_ID=live.id, CODEX_TOOL_CALL_ID="one")
    live.clock.now = time.time() + 1
    live.tool("PermissionRequest", "", command="fetch", description="network-access https://example.com:443")
    assert wanted(live.report()) == ("permission", "network access to https://example.com:443")


def test_under_auto_review_no_person_is_asked(codex):
    codex.begin("Deploy", approvals_reviewer="auto_review")
    codex.ask("one", "deploy")
    report = codex.report()
    assert (report["status"], report["mode"]) == ("working", "auto-review")


@pytest.mark.parametrize(
    ("name", "fields", "want"),
    [
        ("request_user_input", {"questions": [{"question": "Which?"}]}, ("question", "Which?")),
        (
            "request_permissions",
            {"reason": "To install", "permissions": {"network": {"enabled": True}, "file_system": None}},
            ("permission", "network access: To install"),
        ),
    ],
)
def test_a_tool_that_only_asks_waits_until_its_result(codex, name, fields, want):
    codex.begin("Go")
    codex.tool("PreToolUse", "one", name, **fields)
    assert wanted(codex.report()) == want
    codex.tool("PostToolUse", "one", name, "{}", **fields)
    assert codex.report()["status"] == "working"


def test_a_question_stays_up_while_the_agent_works_and_its_answer_is_no_turn(codex):
    codex.begin("Go")
    for event in ("PreToolUse", "PostToolUse"):
        codex.tool(event, "one", "request_user_input_async", questions=[{"title": "Which?"}])
    for event in ("PreToolUse", "PostToolUse"):
        codex.tool(event, "two", command="ls")
    assert wanted(codex.report()) == ("question", "Which?")
    answer = '<send_user_message_question_reply>\n[{"answer": "This"}]\n</send_user_message_question_reply>'
    codex.hook("UserPromptSubmit", prompt=answer)
    codex.item("UserMessage", content=[{"text": answer}])
    report = codex.report()
    assert (report["status"], turns(report)) == ("working", [("Go", "")])


def propose(codex):
    codex.begin("Plan it", mode="plan")
    codex.item("Plan", text="Add a table\n")
    codex.hook("Stop")
    codex.end(None)


def test_a_plan_waits_until_its_process_begins_afresh(codex):
    propose(codex)
    Thread(codex.project, codex.clock).hook("SessionStart", source="startup")  # another terminal of a daemon
    report = codex.report()
    assert (wanted(report), turns(report)) == (("plan", "Add a table"), [("Plan it", "done")])
    Thread(codex.project, codex.clock).hook("SessionStart", source="clear")
    assert codex.report()["status"] == "idle"


def test_with_prompts_off_no_plan_reply_or_title_is_kept(codex, home):
    write(home / ".config/hud/config.toml", "[history]\nprompts = false\n")
    entry = {"id": codex.id, "thread_name": "Add a table", "updated_at": datetime.now(UTC).isoformat()}
    write(home / ".codex/session_index.jsonl", json.dumps(entry))
    propose(codex)
    assert wanted(codex.report()) == ("plan", "Implement this plan?")
    with History() as history:
        assert "table" not in str(list(history.events(codex.id)))


def test_the_latest_title_of_the_thread_is_its_name(codex, home):
    date = datetime.fromtimestamp(codex.clock.now, UTC).isoformat()
    names = [(codex.id, "First"), (codex.id, "Renamed"), ("another", "Other")]
    lines = [json.dumps({"id": id, "thread_name": name, "updated_at": date}) for id, name in names]
    write(home / ".codex/session_index.jsonl", "\n".join([*lines, f"{{broken {codex.id}"]))
    codex.begin("Go")
    codex.report()
    with History() as history:
        assert history.session(codex.id).name == "Renamed"


@pytest.mark.parametrize("is_current", [True, False])
def test_a_goal_is_one_turn_that_codex_keeps_taking_up(codex, is_current):
    def pursue():
        codex.begin(attribution={"turn_trigger": "goal"} if is_current else None)
        words = '<codex_internal_context source="goal">Go on</codex_internal_context>'
        codex.row("response_item", type="message", role="user", content=[{"text": words}])

    codex.hook("SessionStart")
    codex.event("thread_goal_updated", goal={"objective": "Make it fast", "createdAt": 1, "updatedAt": 1})
    for _ in range(2):
        pursue()
        assert codex.report()["status"] == "working"
        codex.tool("PreToolUse", codex.turn, "view_image")
        codex.end()
        assert codex.report()["status"] == "idle"
    pursue()
    codex.end(None, error={"message": "overloaded"})
    assert turns(codex.report()) == [("Make it fast", "error")]


@pytest.mark.parametrize("hooked", [True, False])
def test_a_review_ends_with_no_stop_and_its_context_is_its_own(codex, hooked):
    codex.hook("SessionStart")
    review = Thread(codex.project, codex.clock, parent_thread_id=codex.id, source={"subagent": "review"})
    review.begin()
    codex.turn = review.turn
    codex.event("task_started", turn_id=review.turn)
    if hooked:
        codex.hook("UserPromptSubmit", prompt="Review it", transcript_path=str(review.path))
    codex.item("UserMessage", content=[{"text": "Review it"}])
    review.counted(900, 900)
    review.event("task_complete", last_agent_message="{}")
    codex.item("ExitedReviewMode", review_output={"overall_explanation": "It is sound."})
    codex.event("task_complete", turn_id="the outer turn", started_at=1)
    report = codex.report()
    assert (report["status"], report["reply"], turns(report)) == (
        "idle",
        "It is sound.",
        [("Review it", "done")],
    )
    assert (report["tokens"]["input"], report["tokens"]["context"]) == (900, None)


def test_a_version_that_records_no_error_still_ends_the_turn(codex):
    codex.begin("Go")
    codex.end(None)
    assert codex.report()["phase"] == "api_error"


def test_a_prompt_that_a_hook_refuses_is_not_left_working(codex):
    codex.begin()
    codex.hook("UserPromptSubmit", prompt="Go")
    codex.end(None)
    assert turns(codex.report()) == [("Go", "refused")]


@pytest.mark.parametrize(
    ("sandbox", "policy", "mode"),
    [
        ("workspace-write", "on-request", "default"),
        ("read-only", "on-request", "read-only"),
        ("danger-full-access", "never", "full-access"),
        ("workspace-write", {"granular": {}}, "workspace-write/granular"),
    ],
)
def test_the_mode_is_what_the_user_chose(codex, sandbox, policy, mode):
    codex.begin("Go", approval_policy=policy, sandbox_policy={"type": sandbox})
    assert codex.report()["mode"] == mode
    settings = {"approval_policy": "never", "permission_profile": {"type": "disabled"}}
    codex.event("thread_settings_applied", thread_settings=settings)
    assert codex.report()["mode"] == "full-access"


def test_the_limit_follows_the_model(codex):
    codex.begin("Go")
    assert codex.report()["tokens"]["limit"] == 244_800
    codex.end()
    codex.begin("Again", window=475_000)
    assert codex.report()["tokens"]["limit"] == 450_000


def test_the_limit_is_known_from_the_files_once_the_process_is_gone(project, home):
    write(home / ".codex/config.toml", "\ufeffmodel_auto_compact_token_limit = 90000\r\n")
    codex = Thread(project, pid=2**22 + 1)
    codex.begin("Go")
    assert codex.report()["tokens"]["limit"] == 90_000


@pytest.mark.parametrize(
    ("arguments", "limit"),
    [
        ([], 200_000),
        (["-p", "small"], 50_000),
        (["--profile=small", "-c", "model_auto_compact_token_limit = 60_000"], 60_000),
        (["-cmodel_auto_compact_token_limit=999999"], 244_800),
        (["--config", "model_auto_compact_token_limit_scope=body_after_prefix"], 0),
        (["-c", "model_auto_compact_token_limit=lots"], 230_000),
        (["--", "-p", "small"], 200_000),
    ],
)
def test_the_limit_goes_by_settings_flags_and_the_list_of_models(project, tmp_path, arguments, limit):
    folder = tmp_path / "elsewhere"
    write(folder / "config.toml", "model_auto_compact_token_limit = 200000")
    write(folder / "small.config.toml", "model_auto_compact_token_limit = 50000")
    write(folder / "models_cache.json", {"models": [{"slug": "large", "auto_compact_token_limit": 230_000}]})
    write(project / ".codex/config.toml", "model_auto_compact_token_limit = 1")  # it is not trusted
    launch = Launch({"CODEX_HOME": str(folder)}, arguments, str(project), "large", WINDOW)
    assert agents.client("codex").configured_limit(launch).size == limit


def test_a_trusted_project_may_set_the_limit(codex, home):
    write(home / ".codex/config.toml", f'[projects."{codex.project}"]\ntrust_level = "trusted"')
    write(codex.project / ".codex/config.toml", "model_auto_compact_token_limit = 70000")
    codex.begin("Go")
    assert codex.report()["tokens"]["limit"] == 70_000


@pytest.mark.parametrize("form", ["resets_at", "resets_in_seconds", "a date", "nothing"])
def test_a_rate_limit_goes_by_its_window_and_lapses(codex, form):
    codex.begin("Go")
    reset = int(codex.clock.now) + 18_000
    told = {
        "resets_at": {"resets_at": reset},
        "resets_in_seconds": {"resets_in_seconds": 18_000},
        "a date": {"resets_at": datetime.fromtimestamp(reset, UTC).isoformat()},
    }
    week = {"used_percent": 9, "window_minutes": 10_080}
    hours = {"used_percent": 80, "window_minutes": 300, **told.get(form, {})}
    codex.event("token_count", rate_limits={"primary": week, "secondary": hours})
    codex.event("token_count", rate_limits={"limit_id": "small", "primary": week | {"used_percent": 1}})
    codex.report()
    with History() as history:
        session = history.session(codex.id)
    assert usage.current_limits(session, reset - 5) == {"7d": 9, "5h": 80, "small 7d": 1}
    assert usage.current_limits(session, reset + 5) == {"7d": 9, "small 7d": 1}


def test_a_reviewed_install_gains_the_compaction_hook_with_its_next_review(home):
    file = write(home / ".codex/hooks.json", released("codex", home))
    reviews = [
        f'[hooks.state."{file}:{event.lower()}:{index}:0"]\ntrusted_hash = "x"\n'
        for event, groups in json.loads(file.read_text())["hooks"].items()
        for index in range(len(groups))
    ]
    write(home / ".codex/config.toml", "".join(reviews))
    succeed("install", "--agent", "codex")
    assert "PreCompact" not in file.read_text()
    succeed("install", "--agent", "codex", "--with", "test-project")
    assert "PreCompact" in file.read_text()
