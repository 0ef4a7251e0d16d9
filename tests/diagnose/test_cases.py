import json
import sys
from xml.etree import ElementTree

import pytest

from hud.cli import main
from tests.diagnose.helpers import configure, group, write

# It refuses in the form that Claude Code and Codex read, and Gemini CLI doesn't.
JSON_GATE = """
grep -q -e --force || exit 0
echo '{"hookSpecificOutput": {"hookEventName": "PreToolUse", "permissionDecision": "deny",
  "permissionDecisionReason": "no force"}}'
"""
EXIT_GATE = "grep -q -e --force -e SECRET || exit 0; echo 'not that' >&2; exit 2"
FORCE = 'command = "git push --force"\ndecision = "deny"\n'


@pytest.fixture
def run(project, capsys, monkeypatch):
    """Write cases, and return the exit code with what was printed."""

    def run(*cases, top="", args=("--json",)):
        if cases:
            write(project / "hook-tests.toml", top + "".join(f"\n[[case]]\n{case}\n" for case in cases))
        monkeypatch.setattr(sys, "argv", ["hud", "test", *map(str, args)])
        status = main()
        out, err = capsys.readouterr()
        if "--json" in args and out:
            return status, json.loads(out)["tests"]
        return status, out + err

    return run


def statuses(tests):
    return [f"{test['agent']} {test['status']}" for test in tests]


def everywhere(project, command):
    configure("claude", project, PreToolUse=group(command))
    configure("gemini", project, BeforeTool=group(command))
    configure("codex", project, PreToolUse=group(command))


def test_each_client_reads_the_reply_in_its_own_way(project, run):
    everywhere(project, JSON_GATE)
    status, tests = run(FORCE + 'contains = "no force"', 'command = "git push"\ndecision = "allow"')
    assert status == 1
    assert statuses(tests[:3]) == ["claude passed", "gemini failed", "codex passed"]
    assert "expected deny, but the decision was none" in tests[1]["reasons"]
    assert {test["status"] for test in tests[3:]} == {"passed"}
    assert run(args=["--agent", "codex"])[0] == 0


def test_an_edit_reaches_every_client_and_touches_no_file(project, run):
    everywhere(project, EXIT_GATE)
    status, tests = run('file = "app.py"\ncontent = "a\\nSECRET"\ndecision = "block"')
    assert (status, len(tests)) == (0, 3)
    assert (project / "app.py").read_text() == "print('hello')\n"


def test_the_command_of_a_case_never_runs_and_nor_do_personal_hooks(project, tmp_path, run):
    marker = tmp_path / "ran"
    configure(folder=project, PreToolUse=group("true"))
    configure(PreToolUse=group(f"touch {marker}"), others={"disableAllHooks": True})
    write(project / ".claude/settings.local.json", {"hooks": {"PreToolUse": [group(f"touch {marker}")]}})
    status, [test] = run(f'command = "touch {marker}"\ndecision = "none"')
    assert (status, len(test["hooks"]), marker.exists()) == (0, 1, False)


def test_a_saved_event_moves_into_this_checkout_and_to_other_clients(project, run):
    configure(folder=project, PreToolUse=group(f"grep -q '{project}/.env' && echo no >&2 && exit 2; exit 0"))
    configure("gemini", project, BeforeTool=group("grep -q 'A=1' && echo no >&2 && exit 2; exit 0"))
    (project / "src").mkdir()
    saved = {
        "hook_event_name": "PreToolUse",
        "cwd": "/home/ann/api/src",
        "tool_name": "Write",
        "tool_input": {"file_path": "/home/ann/api/.env", "content": "A=1"},
    }
    write(project / "saved.json", saved)
    case = 'payload = "saved.json"\ndecision = "deny"'
    assert statuses(run(case)[1]) == ["claude passed"]
    assert statuses(run(case, top='agents = ["gemini"]')[1]) == ["gemini passed"]


def test_a_hook_starts_where_the_agent_has_moved_to(project, run):
    write(project / "sub/file", "")
    configure(folder=project, PreToolUse=group("sh gate.sh"))
    write(project / "gate.sh", EXIT_GATE)
    assert statuses(run(FORCE, FORCE + 'cwd = "sub"')[1]) == ["claude passed", "claude failed"]


def test_an_inline_payload_is_laid_over_a_made_up_one(project, run):
    configure(folder=project, Stop=group("""grep -q '"stop_hook_active":true' || exit 2"""))
    again = 'event = "stop"\npayload = { stop_hook_active = true }\ndecision = "allow"'
    assert run('event = "Stop"\ndecision = "deny"', again)[0] == 0


@pytest.mark.parametrize(
    ("entry", "expectation", "reason"),
    [
        (group("echo boom >&2; exit 1"), 'decision = "allow"', "failed (exit 1): boom"),
        (group("sh /gone.sh"), 'decision = "deny"', "can't start"),
        (group("""echo '{"permissionDecision": "deny"}'"""), 'decision = "allow"', "ignored"),
        (group("exit 2", **{"async": True}), 'decision = "deny"', "the decision was none"),
        (group("exit 2", "Edit"), 'decision = "deny"', "no hook ran"),
        (group("exit 2", **{"if": "Bash(git push:*)"}), 'decision = "deny"', "no hook ran"),
        (group("sleep 0.05"), "max_ms = 10", "over the budget of 10ms"),
        (group("true"), 'decision = "approve"', "expected approve"),
        (group("echo hi"), 'contains = "hi"', "the model would get none"),
        (group("echo hi >&2; exit 2"), 'lacks = ["x", "hi"]', "expected no 'hi'"),
        (group("true"), 'hook = "other"\ndecision = "allow"', "no hook named 'other'"),
        ([], 'decision = "allow"', "no hook on PreToolUse"),
        ({"hooks": [{"type": "command"}]}, 'decision = "allow"', "skips the whole file"),
    ],
)
def test_why_a_case_fails(entry, expectation, reason, project, run):
    configure(folder=project, PreToolUse=entry)
    status, [test] = run(f'command = "ls"\n{expectation}')
    assert status == 1
    assert reason in " ".join(test["reasons"])


def test_the_strictest_decision_stands_and_a_hook_can_be_picked(project, run):
    configure(folder=project, PreToolUse=[group("true"), group(EXIT_GATE)])
    assert run(FORCE, 'command = "git push --force"\nhook = "true"\ndecision = "allow"')[0] == 0


def test_a_plugin_is_tested_without_being_installed(project, run):
    write(project / "gate/.claude-plugin/plugin.json", {"name": "gate"})
    write(project / "gate/gate.sh", EXIT_GATE)
    hooks = {"PreToolUse": [group('sh "${CLAUDE_PLUGIN_ROOT}/gate.sh"')]}
    write(project / "gate/hooks/hooks.json", {"hooks": hooks})
    _, tests = run(FORCE, top='agents = ["claude", "codex"]', args=["--hooks", "gate", "--json"])
    assert statuses(tests) == ["claude passed", "codex passed"]


def test_junit_and_text_keep_foreign_text_as_text(project, run):
    asks_a_model = {"hooks": [{"type": "prompt", "prompt": "Done?"}]}
    configure(folder=project, PreToolUse=group(r"printf '<a>\033[31m' >&2; exit 1"), Stop=asks_a_model)
    cases = ['name = "a & \\u001b\\uffff"\n' + FORCE, 'event = "stop"\ndecision = "deny"']
    status, printed = run(*cases, args=["--junit", "out/report.xml"])
    assert (status, "\x1b" in printed) == (1, False)
    assert "2 tests: 1 failed, 1 skipped." in printed
    suite = ElementTree.parse(project / "out/report.xml").find("testsuite")
    assert [suite.get(key) for key in ("tests", "failures", "skipped")] == ["2", "1", "1"]
    assert "<a>" in suite.find("testcase/failure").text
    assert suite.find("testcase").get("line") == "2"


@pytest.mark.parametrize(
    ("case", "message"),
    [
        ('command = "ls"', "expects nothing"),
        ('decision = "deny"', "has no event"),
        ('command = "ls"\ndecison = "deny"', "did you mean decision?"),
        ('command = "ls"\ndecision = "maybe"', "use one of deny"),
        ('command = "ls"\nmax_ms = "1s"', "max_ms"),
        ('event = "pretooluse"\ndecision = "deny"', "unknown event"),
        ('agents = ["cursor"]\n' + FORCE, "unknown agent"),
        ('payload = "gone.json"\ndecision = "deny"', "gone.json is not a file"),
        ("command = ls", "not valid TOML"),
    ],
)
def test_a_mistake_in_a_file_is_one_line_and_runs_nothing(case, message, project, run):
    configure(folder=project, PreToolUse=group("touch ran"))
    status, printed = run(FORCE, case, args=[])
    assert (status, printed.count("\n"), (project / "ran").exists()) == (1, 1, False)
    assert "hook-tests.toml:" in printed
    assert message in printed


def test_nothing_to_run_is_a_failure(project, run):
    assert run(args=[])[0] == 1
    assert run(FORCE, args=["-k", "other"])[0] == 1


def test_a_folder_of_files_as_windows_saves_them(project, run):
    configure(folder=project, PreToolUse=group(EXIT_GATE))
    write(project / "hook-tests/git.toml", f"\ufeff\n[[case]]\n{FORCE}".replace("\n", "\r\n"))
    status, [test] = run()
    assert (status, test["line"]) == (0, 2)
