"""What holds for every client. A new one needs no recording, and a line here only for what it lacks."""

import json
import subprocess
import sys
import tomllib
from contextlib import suppress
from pathlib import Path

import msgspec
import pytest

from hud import agents
from hud.agents import discovery
from hud.agents.allow_protocol import Files, NoRule
from hud.agents.decoding import Context, Malformed
from hud.agents.past import LogFile
from hud.agents.plugin_style import loader
from hud.agents.releases import Version
from hud.agents.senders import LENDER, sender_of
from hud.agents.withholding import Sites
from hud.base import own_hooks, paths
from hud.base.privacy import Privacy
from hud.base.request import Reply
from hud.events import Unread
from hud.hookconfig import hook_tables
from hud.hookconfig.documents import Document
from hud.hookconfig.rules import TOOL_NAME
from hud.hookconfig.sampling import SampleContext
from hud.install import plan
from hud.shell.simple import split
from tests.driver.every import EVERY
from tests.sessions import report_of, spool
from tests.support import ROOT, capture, hud, hud_json

REASON = "Not like that."
HEAVY = {"msgspec", "pathlib", "dataclasses", "textual", "rich"}
JUNK = [b"", b"[]", b"{}", b'{"type": 1}', b"\xff", b'{"message": [], "payload": []}']

# The clients that a test below treats otherwise. Each such test holds every client to its list.
WITHOUT_LAUNCH_HOOKS = ("gemini",)
WITHOUT_PROJECT_VARIABLE = ("codex", "opencode", "pi")
WITHOUT_ALLOW_RULES = ("copilot", "pi")
WITH_DATABASE = ("opencode",)  # in place of transcripts
WITH_PLUGIN = ("opencode", "pi")  # in place of command hooks


@pytest.fixture(params=agents.NAMES)
def client(request, tmp_path, monkeypatch):
    client = agents.client(request.param)
    monkeypatch.setattr(client.settings, "managed_folder", str(tmp_path / "etc"))
    return client


@pytest.fixture
def context(project):
    file = project / "app.py"
    return SampleContext(str(project), file=str(file), content=file.read_text())


def request_for(client, context, event, tool=None):
    payload = client.sampler.payload(event, tool or client.sampler.shell_tool, context)
    return client.hook_io.request(json.loads(json.dumps(payload)))


def verdict_on(client, context, event, reply):
    answer = client.hook_io.answer(request_for(client, context, event), reply)
    return client.rules.read_reply(event, 0, json.dumps(answer) if answer else "", "")


def decode(client, raw):
    return client.decoder.decode(raw, 1.0, Context(Privacy(), Sites(lambda _: "")))


def registrations(hooks):
    return sorted((hook.event, hook.matcher, hook.command) for hook in hooks)


def hooks_in(client, table):
    return list(hook_tables.entries(client.rules, Document("", {}), "user", table))


def modules_after(code):
    script = f"import sys; from hud import agents; {code}; print(*sys.modules)"
    # Without site, because the files that it runs may import anything.
    root = Path(agents.__file__).parents[2]
    done = subprocess.run(
        [sys.executable, "-S", "-c", script], cwd=root, capture_output=True, text=True, check=True
    )
    return set(done.stdout.split())


def test_all_are_registered_driven_for_real_and_kept_apart():
    contracts = tomllib.loads((ROOT / "pyproject.toml").read_text())["tool"]["importlinter"]["contracts"]
    [apart] = [contract["modules"] for contract in contracts if contract["type"] == "independence"]
    assert set(agents.NAMES) == set(EVERY) == {module.removeprefix("hud.agents.") for module in apart}


def test_its_parts_agree_on_who_it_is(client):
    assert agents.client(client.name) is client
    assert agents.hook_io(client.name) is client.hook_io
    assert (client.rules.agent, client.rules.title) == (client.name, client.title)


def test_it_shares_no_folder_or_variable_with_another_client(client):
    others = [agents.hook_io(name) for name in agents.NAMES if name != client.name]
    assert client.hook_io.settings_folder not in [other.settings_folder for other in others]
    assert client.hook_io.home_variable not in [other.home_variable for other in others]


def test_every_event_that_it_names_is_among_its_rules(client):
    names = client.hook_io.events._asdict()
    turn_ends = names.pop("turn_ends")
    named = {*turn_ends, *filter(None, names.values())}
    named |= {*client.setup.captured_events, *client.releases.newer_events}
    named |= {*client.rules.per_call_events, *client.rules.per_chunk_events, *client.rules.cleanup_events}
    assert named <= client.rules.events.keys()
    assert turn_ends[0] == names["stop"]


def test_each_sample_is_read_as_its_moment(client, context):
    events = client.hook_io.events
    moments = {
        events.session_start: "start",
        events.prompt: "prompt",
        events.before_tool: "before_tool",
        events.after_tool: "after_tool",
        events.session_end: "end",
        **dict.fromkeys(events.turn_ends, "stop"),
    }
    for event in client.rules.events:
        request = request_for(client, context, event)
        assert (request.event, request.moment) == (event, moments.get(event, "other"))
        assert (request.agent, request.session) == (client.name, context.session)
        assert request.project == context.directory
    assert request_for(client, context, events.prompt).prompt == context.prompt


def test_each_sample_of_a_call_is_read_as_its_tool(client, context):
    events = client.hook_io.events
    about_tools = [event for event, matched in client.rules.events.items() if matched == TOOL_NAME]
    assert {events.before_tool, events.after_tool, events.after_failure} <= set(about_tools)
    for event in about_tools:
        shell = request_for(client, context, event, client.sampler.shell_tool).tool
        assert (shell.kind, shell.command) == ("shell", context.command)
        edit = request_for(client, context, event, client.sampler.edit_tool).tool
        assert edit.kind == "write"
        assert [Path(context.directory, path) for path in edit.paths] == [Path(context.file)]


@pytest.mark.slow
def test_its_samples_make_a_session_through_the_real_hook(client, context):
    events = client.hook_io.events
    for event in (events.session_start, events.prompt, events.before_tool, events.after_tool, events.stop):
        capture(client.sampler.payload(event, client.sampler.shell_tool, context), client.name)
    exported = hud_json("export")
    assert (exported["agent"], exported["status"], exported["unread"]) == (client.name, "idle", {})
    assert [(turn["prompt"], turn["outcome"]) for turn in exported["turns"]] == [(context.prompt, "done")]
    assert [(tool["summary"], tool["turn"]) for tool in exported["tools"]] == [(context.command, 1)]
    capture(client.sampler.payload(events.session_end, "", context), client.name)
    assert hud_json("report")["status"] == "ended"


@pytest.mark.slow
@pytest.mark.parametrize("junk", JUNK)
def test_junk_in_its_transcript_costs_only_that_line(client, context, junk, tmp_path):
    transcript = tmp_path / "transcript.jsonl"
    transcript.write_bytes(junk + b"\n")
    context = context._replace(transcript=str(transcript))
    spool(client.sampler.payload(client.hook_io.events.prompt, "", context), client.name)
    report = report_of()
    assert report["status"] == "working"
    assert (client.log_database is not None) == (client.name in WITH_DATABASE)
    is_unreadable = junk == b"\xff" and client.name not in WITH_DATABASE
    assert [alert["kind"] for alert in report["alerts"]] == (["events_malformed"] if is_unreadable else [])


def test_every_event_that_hud_registers_for_is_understood(client, context):
    for event in client.setup.captured_events:
        payload = client.sampler.payload(event, client.sampler.shell_tool, context)
        decoded = decode(client, json.dumps(payload).encode())
        assert decoded.session == context.session
        assert not [each for each in decoded.events if isinstance(each, Unread)], event


def test_a_payload_that_is_junk_is_called_malformed(client):
    for junk in JUNK:
        with pytest.raises(Malformed):
            decode(client, junk)


def test_its_past_logs_give_no_request_in_an_empty_home_or_for_junk(client, home):
    assert list(client.past_logs.files()) == []
    for junk in JUNK:
        reader = client.past_logs.reader(LogFile("demo/one.jsonl", str(home / "one.jsonl")), b"")
        with suppress(msgspec.DecodeError):
            reader.read(junk)
        assert reader.found.requests == {}


def test_an_mcp_tool_is_known_by_its_name(client):
    name = f"{client.rules.mcp_prefix}server{client.rules.mcp_separator}tool"
    assert client.hook_io.tool_request(name, {}).kind == "mcp"


@pytest.mark.parametrize("tool_input", [None, "text", [1], {"command": 1, "file_path": {}, "edits": [None]}])
def test_a_tool_input_of_the_wrong_shape_is_read_as_empty(client, tool_input):
    for name in client.rules.tools:
        tool = client.hook_io.tool_request(name, tool_input)
        assert (tool.name, tool.command, tool.paths) == (name, "", ())


def test_no_other_client_claims_its_events(client, context, home):
    transcript = home / client.hook_io.settings_folder / "projects" / "session.jsonl"
    for event in client.rules.events:
        payload = client.sampler.payload(event, "", context._replace(transcript=str(transcript)))
        assert sender_of(payload, client.name) == client.name
        assert sender_of(payload, LENDER) in (client.name, LENDER, None)


def test_no_answer_lets_every_event_pass(client, context):
    for event in client.rules.events:
        verdict = verdict_on(client, context, event, Reply())
        assert (verdict.outcome, verdict.decision, verdict.injected) == ("ok", "", "")


def test_a_denial_stops_the_call_and_tells_the_model_why(client, context):
    verdict = verdict_on(client, context, client.hook_io.events.before_tool, Reply("deny", REASON))
    assert (verdict.outcome, verdict.decision, verdict.injected) == ("blocked", "deny", REASON)


def test_a_question_is_asked_or_else_denied(client, context):
    verdict = verdict_on(client, context, client.hook_io.events.before_tool, Reply("ask", REASON))
    assert verdict.decision == ("deny" if client.hook_io.asks == "never" else "ask")


def test_a_block_after_a_call_reaches_the_model(client, context):
    verdict = verdict_on(client, context, client.hook_io.events.after_tool, Reply("block", REASON))
    assert (verdict.injected, verdict.error) == (REASON, "")


def test_a_block_at_a_stop_keeps_the_agent_working(client, context):
    verdict = verdict_on(client, context, client.hook_io.events.stop, Reply("block", REASON))
    assert (verdict.decision, verdict.injected) == ("deny", REASON)


def test_the_checks_follow_edits_alone(client):
    assert client.rules.matches(client.setup.edit_matcher, client.sampler.edit_tool)
    assert not client.rules.matches(client.setup.edit_matcher, client.sampler.shell_tool)


def test_it_allows_our_hooks_the_time_that_we_ask_for(client):
    event = client.hook_io.events.before_tool
    handler = {"type": "command", "command": "true", **client.setup.options("guard", event, 30)}
    [hook] = hooks_in(client, {event: [{"hooks": [handler]}]})
    assert client.rules.time_limit_ms(event, hook.timeout_ms) == 30_000


def test_a_settings_file_gets_only_events_that_its_oldest_version_knows(client):
    registered = plan.hooks_table(client.name, plan.OPTIONAL_HOOKS)
    assert not registered.keys() & client.releases.newer_events.keys()
    assert registered.keys() <= plan.launch_table(client.name, Version(999, 0, 0)).keys()


@pytest.mark.slow
def test_what_is_installed_is_found_until_it_is_uninstalled(client, project):
    for scope in ("user", *client.setup.project_files):
        where = ("--agent", client.name, "--scope", scope)
        assert hud("install", *where, "--with", "guard,checks").returncode == 0
        found = discovery.find(client.name, str(project))
        assert not found.problems
        assert {(hook.scope, hook.disabled) for hook in found.hooks} == {(scope, "")}
        assert {own_hooks.name_of(hook.command) for hook in found.hooks} == {
            *own_hooks.SCRIPTS,
            *own_hooks.BUNDLED,
        }
        assert all(discovery.is_ours(hook.command) for hook in found.hooks)
        planned = plan.hooks_table(client.name, plan.OPTIONAL_HOOKS, client.setup.origin(scope))
        assert registrations(found.hooks) == registrations(hooks_in(client, planned))

        assert hud("uninstall", *where).returncode == 0
        assert not discovery.find(client.name, str(project)).hooks


@pytest.mark.slow
def test_its_home_variable_moves_the_file_that_is_written_read_and_guarded(client, project, monkeypatch):
    moved = project.parent / "moved"
    monkeypatch.setenv(client.hook_io.home_variable, str(moved))
    file = Path(client.setup.user_file())
    assert file.is_relative_to(moved)
    assert hud("install", "--agent", client.name).returncode == 0
    assert {hook.source for hook in discovery.find(client.name, str(project)).hooks} == {str(file)}
    assert str(file).endswith(tuple(client.hook_io.hook_settings()))


def test_the_guard_knows_every_file_that_hud_is_installed_in(client, project):
    files = [client.setup.user_file(), *(str(project / name) for name in client.setup.project_files.values())]
    assert all(file.endswith(tuple(client.hook_io.hook_settings())) for file in files)


def test_a_hook_that_it_starts_runs_in_a_shell_and_learns_the_project(client, context):
    variable = client.hook_io.project_variable
    handler = {"type": "command", "command": "env"}
    [hook] = hooks_in(client, {client.hook_io.events.stop: [{"hooks": [handler]}]})
    launch = client.sampler.launch(hook, context)
    done = subprocess.run(
        launch.arguments, env=launch.environment, capture_output=True, text=True, check=True
    )
    assert launch.arguments[1:] == ["-c", "env"]
    is_told = f"{variable}={context.directory}" in done.stdout.splitlines()
    assert is_told == bool(variable) == (client.name not in WITHOUT_PROJECT_VARIABLE)


def test_its_bare_command_starts_an_attended_session_and_help_starts_none(client):
    assert client.launcher.starts_session([])
    assert not client.launcher.is_headless([])
    assert client.hook_io.is_attended([], on_terminal=True)
    assert not client.launcher.starts_session(["--help"])


def test_hooks_for_one_launch_are_added_to_it_and_to_no_settings(client, project):
    assert (client.launch_hooks is None) == (client.name in WITHOUT_LAUNCH_HOOKS)
    if client.launch_hooks is not None:
        additions = client.launch_hooks([], plan.launch_table(client.name, None))
        assert additions.arguments or additions.variables
    assert not discovery.find(client.name, str(project)).hooks


def test_it_has_command_hooks_or_else_a_plugin(client):
    plugin = Path(paths.packaged_hooks(), loader.plugin_name(client.name))
    assert plugin.is_file() == (not client.rules.has_command_hooks) == (client.name in WITH_PLUGIN)


def test_the_scripts_look_for_each_marker_that_it_names(client):
    scripts = "".join(path.read_text() for path in Path(paths.packaged_hooks()).glob("*.sh"))
    assert [marker for marker in client.hook_io.script_markers if f'.{marker}"' not in scripts] == []


def test_a_session_is_resumed_by_its_id(client, context):
    assert any(context.session in word for word in client.launcher.resume(context.session))


def test_it_words_a_rule_for_a_command_and_any_other_or_says_why_not(client, project):
    allow = client.allow_rules
    [command] = split("make test").commands
    requests = {
        "make": lambda: allow.for_command(str(project), command, open_ended=True),
        "src": lambda: allow.for_files(str(project), Files(str(project / "src"), suffix=".py"), writes=True),
        "example": lambda: allow.for_domain(str(project), "example.invalid"),
    }
    reasons = {}
    for subject, request in requests.items():
        try:
            assert subject in request().text
        except NoRule as refusal:
            reasons[subject] = str(refusal)
    assert all(reasons.values())
    assert ("make" in reasons) == (client.name in WITHOUT_ALLOW_RULES)


def test_what_a_hook_needs_of_it_loads_alone(client):
    loaded = modules_after(f"agents.hook_io({client.name!r}).is_attended([], True)")
    assert not loaded & {*HEAVY, "hud.hookconfig", "hud.agents.protocol"}


def test_the_registry_and_the_status_reader_load_without_typing():
    assert "typing" not in modules_after("agents.status_reader()")
    assert agents.status_reader() is agents.client(agents.DEFAULT).status_line
