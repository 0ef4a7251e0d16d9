import json
import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from hud.agents import NAMES
from hud.base import config, own_hooks, paths
from hud.cli import doctor as command
from hud.cli.parser import parse
from hud.diagnose import group_lints, inventory, lints
from tests.diagnose.helpers import USER_FILES, configure, group, write
from tests.support import ROOT, capture, git, hud, hud_json, write_config


def install(*agents, extra=()):
    for agent in agents or ["claude"]:
        assert hud("install", "--agent", agent, *extra).returncode == 0


@pytest.fixture
def examine(capsys):
    def examine():
        status = command.run(parse(["doctor", "--json"]))
        report = json.loads(capsys.readouterr().out)
        assert bool(status) == any(finding["level"] == "error" for finding in report["findings"])
        return report

    return examine


def kinds(findings):
    return [finding["kind"] for finding in findings]


def lint(agent, event, entry):
    configure(agent, **{event: entry})
    hooks = inventory.take([agent], os.getcwd()).hooks
    found = [finding for listed in hooks for finding in lints.check_hook(listed, None, ())]
    found += [*group_lints.duplicates(hooks), *group_lints.disabled(hooks)]
    assert all(finding.fix for finding in found)
    return [f"{finding.level} {finding.kind}" for finding in found]


@pytest.fixture
def scripts(tmp_path, monkeypatch):
    """A project whose path has a space, with scripts in every state."""
    root = tmp_path.resolve() / "my project"
    git(tmp_path, "init", "-q", root)
    write(root / "ok.sh", "#!/bin/sh\ncat\n", 0o755)
    write(root / "plain.sh", "#!/bin/sh\ncat\n")
    write(root / "crlf.sh", "#!/bin/sh\r\ncat\r\n", 0o755)
    write(root / "lost.py", "#!/usr/bin/env no-such-python\n", 0o755)
    write(root / "socket.sh", "#!/bin/sh\ncat /dev/stdin\n", 0o755)
    write(root / "slow.sh", "#!/bin/sh\nsleep 1\n", 0o755)
    monkeypatch.chdir(root)
    return root


@pytest.mark.slow
@pytest.mark.parametrize("scope", ["user", "project"])
def test_a_healthy_install_has_no_finding_and_leaves_no_history(scope, project):
    install(*NAMES, extra=("--with", "guard,checks", "--scope", scope))
    report = hud_json("doctor")
    assert (report["findings"], report["delivered"]) == ([], list(NAMES))
    assert kinds(report["notes"]) == ["advice", *["no_events"] * len(NAMES)]
    told_to_trust = {note["agent"] for note in report["notes"] if "trust" in note["fix"]}
    assert told_to_trust == ({"claude", "codex", "gemini"} if scope == "user" else set(NAMES))
    assert hud_json("sessions") in ([], {"sessions": []})
    assert os.listdir(paths.state("probes")) == os.listdir(paths.state("spool")) == []


def test_the_trust_note_goes_once_an_event_was_seen(project, examine):
    install()
    assert "trust" in examine()["notes"][0]["fix"]
    capture({"hook_event_name": "UserPromptSubmit", "session_id": "s", "cwd": str(project), "prompt": "hi"})
    assert examine()["notes"] == []


@pytest.mark.slow
@pytest.mark.parametrize(
    ("file", "content", "expected"),
    [
        ("capture-event.sh", None, ["script_missing", "transport"]),
        ("capture-event.sh", "cat >/dev/null\n", ["transport", "script_outdated"]),
        ("run-hook.sh", None, ["script_missing"]),
        ("python", "/gone/bin/python\n", ["python_missing"]),
    ],
)
def test_a_broken_install_is_an_error(file, content, expected, project, examine):
    install()
    path = Path(paths.installed_hooks(), file)
    path.write_text(content) if content else path.unlink()
    assert kinds(examine()["findings"]) == expected


def test_no_install_and_a_partial_one(home, project, examine):
    assert kinds(examine()["findings"]) == ["not_installed"]
    install()
    settings = json.loads((home / USER_FILES["claude"]).read_text())
    del settings["hooks"]["PostToolUse"]
    write(home / USER_FILES["claude"], settings)
    assert kinds(examine()["findings"]) == ["install_incomplete"]
    write(home / USER_FILES["claude"], {**settings, "disableAllHooks": True})
    assert kinds(examine()["findings"]) == ["not_running", "disabled"]


def test_doctor_runs_no_hook_not_even_a_look_alike_of_ours(project, tmp_path, examine):
    marker = tmp_path / "ran"
    write(project / "capture-event.sh", f"touch {marker}\n")
    forged = own_hooks.command(str(project), "claude", "capture-event")
    configure(folder=project, PreToolUse=[group(forged), group(f"$(touch {marker}) `touch {marker}`")])
    assert "install_foreign" in kinds(examine()["findings"])
    assert not marker.exists()


def test_findings_go_to_stdout_with_file_line_and_fix(project):
    install()
    path = write(project / ".claude/settings.json", '{\n  // mine\n  "hooks": {}\n}')
    done = hud("doctor")
    assert (done.returncode, done.stderr) == (1, "")
    for words in (f"{path}:2", "skips the whole file", "remove the comments"):
        assert words in done.stdout


def test_foreign_text_cannot_steer_the_terminal(project):
    configure(Stop=group("/gone/\x1bc.sh", name="\x1b]0;\ud83d\a"))
    for args in (["doctor"], ["hooks"], ["profile", "--yes"]):
        done = hud(*args)
        assert "␛" in done.stdout
        assert "\x1b" not in done.stdout + done.stderr


def test_a_changed_project_hook_is_flagged_once(project, examine):
    install()
    configure(folder=project, Stop=group("echo one"))
    assert "first_look" in kinds(examine()["notes"])
    configure(folder=project, Stop=group("echo two"))
    assert kinds(examine()["findings"]) == ["hook_changed"]
    assert examine()["findings"] == []


@pytest.mark.slow
@pytest.mark.parametrize("section", config.SECTIONS)
def test_every_section_of_both_config_files_is_checked(section, project, examine):
    install()
    for path in (write_config(""), project / ".hud.toml"):
        path.write_text(f"[{section}]\ncolour_of_magic = 8\n")
        [finding] = examine()["findings"]
        assert str(path) in finding["text"]
        assert "valid keys" in finding["fix"]
        path.unlink()


def test_the_redaction_note_follows_the_setting(project, examine):
    configure("gemini", AfterAgent=group("true"))
    assert any("redaction" in note["text"] for note in examine()["notes"])
    configure("gemini", others={"security": {"environmentVariableRedaction": {"enabled": True}}})
    assert examine()["notes"] == []


@pytest.mark.slow
def test_verify_install_calls_doctor(project):
    def verify(script, **env):
        return subprocess.run([script], capture_output=True, text=True, env=os.environ | env, check=False)

    assert verify(ROOT / "hooks/verify-install.sh").returncode == 1
    assert "not found" in verify(ROOT / "hooks/verify-install.sh", PATH="/nonexistent").stdout
    install()
    done = verify(Path(paths.installed_hooks(), "verify-install.sh"), PATH=os.defpath)
    assert (done.returncode, "FIFO" in done.stdout) == (0, True)


@pytest.mark.parametrize(
    ("line", "expected"),
    [
        ('"$CLAUDE_PROJECT_DIR"/ok.sh --fast', ""),
        ('sh "${CLAUDE_PROJECT_DIR}/plain.sh" 2>/dev/null || true', ""),
        ('cd "$CLAUDE_PROJECT_DIR" && ./ok.sh', ""),
        ('f="$CLAUDE_PROJECT_DIR/ok.sh"; X=1 timeout 5 "$f"', ""),
        ('"$(git rev-parse --show-toplevel)/ok.sh"', ""),
        ("[ -x /gone.sh ] && /gone.sh", ""),
        ("command -v gone >/dev/null || exit 0; gone", ""),
        ("if true; then :; fi; export A=1; echo /gone.sh", ""),
        ('"$SET_ONLY_LATER"/x.sh', ""),
        ("sh -c 'cat >/dev/null'", ""),
        ('cat >> /tmp/hook.log; rm -rf "$CLAUDE_PROJECT_DIR/build"', ""),
        ("echo 'never rm -rf /'", ""),
        ("./ok.sh", "note relative_path"),
        ("/gone.sh", "error missing_script"),
        ("cat | ~/gone.sh || true", "error missing_script"),
        ('sh "$CLAUDE_PROJECT_DIR/gone.sh"', "error missing_script"),
        ('"$CLAUDE_PLUGIN_ROOT"/ok.sh', "error missing_script"),
        ("env A=1 no-such-program --flag", "error missing_program"),
        ('"$CLAUDE_PROJECT_DIR/plain.sh"', "error not_executable"),
        ('"$CLAUDE_PROJECT_DIR/crlf.sh"', "error bad_interpreter"),
        ('"$CLAUDE_PROJECT_DIR/lost.py"', "error bad_interpreter"),
        ("$CLAUDE_PROJECT_DIR/ok.sh", "error unquoted_path"),
        ("sh ${CLAUDE_PROJECT_DIR}/ok.sh", "error unquoted_path"),
        ("@/ok.sh --fast", "error unquoted_path"),
        ("sh @/ok.sh", "error unquoted_path"),
        ("echo 'open", "error invalid_command"),
        (" ", "error invalid_command"),
        ("rm -rf ~", "error dangerous_command"),
        ("git reset --hard", "warning dangerous_command"),
    ],
)
def test_commands(line, expected, scripts):
    assert lint("claude", "Stop", group(line.replace("@", str(scripts)))) == [expected] * bool(expected)


def test_each_client_has_its_own_shell_and_quoting(scripts):
    assert lint("gemini", "AfterAgent", group("$GEMINI_PROJECT_DIR/ok.sh")) == []
    assert lint("gemini", "AfterAgent", group('"$GEMINI_PROJECT_DIR/ok.sh"')) == ["error unquoted_path"]
    assert lint("codex", "Stop", group('"$CLAUDE_PROJECT_DIR/ok.sh"')) == ["error missing_script"]
    assert lint("claude", "Stop", group("${CLAUDE_PROJECT_DIR}/ok.sh", args=["a b"])) == []
    assert lint("gemini", "AfterAgent", group("[[ -f x ]] && echo")) == []
    sh_knows_it = (
        subprocess.run(["/bin/sh", "-c", "[[ 1 ]]"], capture_output=True, check=False).returncode == 0
    )
    assert lint("claude", "Stop", group("[[ -f x ]] && echo")) == ["error missing_program"] * (
        not sh_knows_it
    )
    assert lint("codex", "Stop", group("./socket.sh")) == []
    assert lint("gemini", "AfterAgent", group("./socket.sh")) == ["warning reads_dev_stdin"] * (
        sys.platform == "linux"
    )


@pytest.mark.parametrize(
    ("agent", "event", "matcher", "expected"),
    [
        *[
            ("claude", "PreToolUse", matcher, "")
            for matcher in (
                *("Edit|MultiEdit|Write", "Task", "Notebook.*", ".*", "^(Bash|Read)$", "^(?!Read$).*"),
                *("mcp__.*", "mcp__git-hub__.*", "mcp__a__b", "mcp__.*__(write|edit).*", ".*memory.*"),
                "mcp__[a-z]{2,9}__get",
            )
        ],
        ("gemini", "AfterTool", "write_.*|replace", ""),
        ("gemini", "AfterTool", "mcp_github", ""),
        ("codex", "PostToolUse", "Edit|Write", ""),
        ("claude", "SessionStart", "startup|resume", ""),
        ("claude", "SubagentStop", "my-reviewer", ""),
        ("claude", "PreToolUse", "Edit(", "error matcher_invalid"),
        ("claude", "PostToolUse", "*.py", "error matcher_invalid"),
        ("gemini", "BeforeTool", "(?i)glob", "error matcher_invalid"),
        ("codex", "PreToolUse", "^(?!Bash)", "error matcher_invalid"),
        ("claude", "PreToolUse", "bash", "error matcher_matches_nothing"),
        ("claude", "PreToolUse", "Bash(git push)", "error matcher_matches_nothing"),
        ("claude", "PreToolUse", "mcp__github", "error matcher_matches_nothing"),
        ("claude", "PreToolUse", "write_file", "error matcher_matches_nothing"),
        ("gemini", "BeforeTool", "Edit|Write", "error matcher_matches_nothing"),
        ("gemini", "BeforeTool", "mcp__github__.*", "error matcher_matches_nothing"),
        ("gemini", "SessionStart", "startup|resume", "error matcher_matches_nothing"),
        ("codex", "PreToolUse", "Read", "error matcher_matches_nothing"),
        ("claude", "PreToolUse", "Edit|write", "warning matcher_matches_nothing"),
        ("claude", "PreToolUse", "Edti", "warning matcher_matches_nothing"),
        ("claude", "PreToolUse", "^NoSuchTool.*$", "warning matcher_matches_nothing"),
        ("claude", "Stop", "Bash", "note matcher_ignored"),
        ("claude", "preToolUse", "Bash", "error unknown_event"),
        ("gemini", "PreToolUse", None, "error unknown_event"),
        ("codex", "Notification", None, "error unknown_event"),
    ],
)
def test_events_and_matchers(agent, event, matcher, expected, project):
    assert lint(agent, event, group("true", matcher)) == [expected] * bool(expected)


@pytest.mark.parametrize(
    ("agent", "event", "options", "expected"),
    [
        ("claude", "PreToolUse", {"timeout": 30}, ""),
        ("claude", "PreToolUse", {"timeout": 31}, "warning timeout_long"),
        ("claude", "PostToolUse", {"timeout": 300, "async": True}, ""),
        ("claude", "Stop", {"timeout": 1800}, ""),
        ("claude", "Stop", {"timeout": 5000}, "warning timeout_unit"),
        ("codex", "PreToolUse", {"timeout": 30000}, "warning timeout_unit"),
        ("gemini", "BeforeTool", {"timeout": 30}, "error timeout_unit"),
        ("gemini", "BeforeTool", {"timeout": 30000}, ""),
        ("gemini", "BeforeTool", {"timeout": 60000}, "warning timeout_long"),
        ("claude", "Stop", {"disabled": True}, "warning disabled_key_ignored"),
    ],
)
def test_options(agent, event, options, expected, project):
    assert lint(agent, event, group("true", **options)) == [expected] * bool(expected)


def test_a_hook_on_a_per_chunk_event(scripts):
    assert lint("gemini", "AfterModel", group("./slow.sh")) == ["warning slow_per_chunk"]
    assert lint("gemini", "AfterModel", group("./ok.sh")) == ["note per_chunk"]


def test_duplicates_need_matchers_that_overlap(project):
    assert lint("codex", "PreToolUse", [group("true", "Bash"), group("true", "Edit|Bash")]) == [
        "warning duplicate"
    ]
    assert lint("claude", "PreToolUse", [group("true", "Bash"), group("true", "Edit")]) == []


def test_a_disabled_hook_is_named(project, examine):
    configure(
        "gemini", others={"hooksConfig": {"disabled": ["scan"]}}, BeforeTool=group("/gone", name="scan")
    )
    [finding] = [finding for finding in examine()["findings"] if finding["hook"]]
    assert (finding["kind"], finding["hook"]) == ("disabled", "scan")


def test_a_plugin_install_is_probed_too(home, project, examine):
    root = shutil.copytree(ROOT / "hooks", home / "plugin")
    write(home / ".claude/settings.json", {"enabledPlugins": {"hud@hookhud": True}})
    write(
        home / ".claude/plugins/installed_plugins.json",
        {"plugins": {"hud@hookhud": [{"installPath": str(root)}]}},
    )
    report = examine()
    assert (report["findings"], report["delivered"]) == ([], ["claude"])
