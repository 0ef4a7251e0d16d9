"""`hud doctor` with --ci, a PATH and --fix."""

import json
import os
import subprocess
import sys

import pytest

from hud.cli import main
from tests.diagnose.helpers import configure, group, write
from tests.support import git

SCRIPT = "#!/bin/sh\necho ran\n"


@pytest.fixture
def doctor(capsys, monkeypatch):
    def doctor(*args):
        monkeypatch.setattr(sys, "argv", ["hud", "doctor", *map(str, args)])
        status = main()
        out, err = capsys.readouterr()
        return status, json.loads(out) if "--json" in args else out + err

    return doctor


def kinds(report):
    return [finding["kind"] for finding in report["findings"]]


def plugin(root, command, event="Stop"):
    write(root / ".claude-plugin/plugin.json", {"name": root.name})
    write(root / "check.sh", SCRIPT, 0o755)
    return write(root / "hooks/hooks.json", {"hooks": {event: [group(command)]}})


def test_ci_reads_only_what_the_project_shares_and_writes_nothing(home, project, doctor):
    configure(Stop=group("/gone"), others={"disableAllHooks": True})
    write(home / ".codex/config.toml", "broken")
    write(project / ".claude/settings.local.json", "broken")
    configure(folder=project, Stop=group("true"))
    before = set(home.rglob("*"))
    status, report = doctor("--ci", "--json")
    assert (status, report["findings"], report["notes"], report["hooks_checked"]) == (0, [], [], 1)
    assert set(home.rglob("*")) == before


def test_a_grouped_finding_keeps_the_released_keys(project, doctor):
    configure(folder=project, Stop=[group("no-such a"), group("no-such b")])
    status, report = doctor("--ci", "--json")
    [finding] = report["findings"]
    assert status == 1
    assert set(finding) >= {
        "level",
        "kind",
        "text",
        "fix",
        "agent",
        "event",
        "hook",
        "command",
        "file",
        "line",
    }
    assert [(each["hook"], each["line"]) for each in finding["hooks"]] == [
        ("no-such a", 6),
        ("no-such b", 14),
    ]
    assert "settings.json:6, 14" in doctor("--ci")[1]


def test_annotations_are_escaped(project, doctor, monkeypatch):
    path = write(project / "a,b:c.json", {"hooks": {"Stop": [group("'/gone/100%\n::error::x'")]}})
    assert "::" not in doctor("--ci")[1]
    monkeypatch.setenv("GITHUB_ACTIONS", "true")
    annotation, _ = doctor("--ci", path)[1].splitlines()
    assert annotation.startswith("::error file=a%2Cb%3Ac.json,line=6,title=hud doctor%3A missing_script::")
    assert "100%25" in annotation
    assert "%0Afix:" in annotation


@pytest.mark.parametrize("part", ["", "hooks/hooks.json", ".claude-plugin/plugin.json", ".."])
def test_a_plugin_by_its_folder_its_files_or_its_marketplace(part, tmp_path, doctor):
    root = tmp_path / "market/gate"
    write(
        root.parent / ".claude-plugin/marketplace.json", {"plugins": [{"source": "./gate"}, {"source": {}}]}
    )
    plugin(root, '"${CLAUDE_PLUGIN_ROOT}/check.sh"')
    status, report = doctor(root / part, "--json")
    assert (status, kinds(report), report["hooks_checked"]) == (0, [], 1)
    (root / "check.sh").unlink()
    assert kinds(doctor(root / part, "--json")[1]) == ["missing_script"]


def test_a_hooks_file_that_two_clients_read(tmp_path, doctor):
    plugin(tmp_path, '"${CLAUDE_PLUGIN_ROOT}/check.sh"', "SessionStart")
    write(tmp_path / "gemini-extension.json", {"name": "gate"})
    status, printed = doctor(tmp_path)
    assert (status, "Gemini CLI doesn't set $CLAUDE_PLUGIN_ROOT" in printed) == (0, True)
    assert doctor(tmp_path, "--agent", "gemini")[0] == 1


def test_a_loose_file_goes_to_the_client_whose_events_it_has(project, doctor):
    path = write(project / "draft.json", {"hooks": {"BeforeTool": [group("true", timeout=5)]}})
    assert kinds(doctor(path, "--json")[1]) == ["timeout_unit"]
    assert kinds(doctor(path, "--agent", "claude", "--json")[1]) == ["unknown_event"]
    assert doctor("gone.json") == (
        1,
        f"hud: {project}/gone.json is not a file or a folder; name a project, a plugin or a settings file\n",
    )


def test_fix_previews_asks_and_keeps_every_other_byte(project, doctor):
    script = write(project / "gate.sh", SCRIPT, 0o640)
    text = (
        '{ // ours\r\n\t"hooks": {"BeforeTool": [ {"hooks": [\r\n'
        '  {"type":"command",  "timeout": 5, /* s */ "command": "$GEMINI_PROJECT_DIR/gate.sh"}]}]}}'
    )
    path = write(project / ".gemini/settings.json", text)
    status, printed = doctor("--ci", "--fix")
    assert (status, path.read_bytes(), os.access(script, os.X_OK)) == (1, text.encode(), False)
    for words in ('"timeout": 5000', f"chmod +x {script}", "--yes"):
        assert words in printed
    status, report = doctor("--ci", "--fix", "--yes", "--json")
    assert (status, report["findings"], report["fixed"]) == (0, [], [str(path), str(script)])
    assert path.read_bytes() == text.replace(": 5,", ": 5000,").encode()
    assert script.stat().st_mode & 0o777 == 0o750
    assert "nothing that --fix" in doctor("--ci", "--fix")[1]


@pytest.mark.parametrize(
    ("agent", "before", "after"),
    [
        ("claude", "sh é.sh --in 'a b'", "sh \"${CLAUDE_PROJECT_DIR}\"/'é.sh' --in 'a b'"),
        (
            "claude",
            "./gate.sh && sh 'gate.sh'",
            '"${CLAUDE_PROJECT_DIR}"/gate.sh && sh "${CLAUDE_PROJECT_DIR}"/gate.sh',
        ),
        ("claude", "sh $CLAUDE_PROJECT_DIR/gate.sh '$HOME'", "sh \"${CLAUDE_PROJECT_DIR}\"/gate.sh '$HOME'"),
        ("claude", "cd $CLAUDE_PROJECT_DIR && ./gate.sh", 'cd "${CLAUDE_PROJECT_DIR}" && ./gate.sh'),
        ("claude", "@/gate.sh", '"${CLAUDE_PROJECT_DIR}"/gate.sh'),
        ("gemini", '"$GEMINI_PROJECT_DIR/gate.sh"', '"${GEMINI_PROJECT_DIR}/gate.sh"'),
        ("codex", "sh gate.sh", 'sh "$(git rev-parse --show-toplevel)"/gate.sh'),
    ],
)
def test_a_fixed_command_runs_from_a_subfolder_of_a_path_with_a_space(agent, before, after, tmp_path, doctor):
    root = tmp_path.resolve() / "my project"
    git(tmp_path, "init", "-q", root)
    for name in ("gate.sh", "é.sh", "sub/other"):
        write(root / name, SCRIPT, 0o755)
    path = configure(agent, root, SessionStart=group(before.replace("@", str(root))))
    _, report = doctor(root, "--fix", "--yes", "--json")
    command = json.loads(path.read_text())["hooks"]["SessionStart"][0]["hooks"][0]["command"]
    assert (command, report["findings"], report["notes"]) == (after, [], [])
    variables = dict.fromkeys(("CLAUDE_PROJECT_DIR", "GEMINI_PROJECT_DIR"), str(root))
    assert b"ran" in subprocess.check_output(
        ["sh", "-c", command], cwd=root / "sub", env=os.environ | variables
    )


def test_fix_in_toml_warns_of_the_review(project, doctor):
    text = (
        '# ours\nmodel = "x"\n\n[[hooks.Stop]]\n[[hooks.Stop.hooks]]\n'
        "type = 'command'\ncommand = 'true'\ntimeout = 5000  # ms\n"
    )
    path = write(project / ".codex/config.toml", text)
    assert doctor("--ci", "--json")[1]["findings"][0]["line"] == 5
    assert "Codex skips a hook that has changed until it is reviewed" in doctor("--ci", "--fix", "--yes")[1]
    assert path.read_text() == text.replace("5000", "5")


def test_frontmatter_has_lines_and_is_left_alone(project, doctor):
    text = "---\nhooks:\n  Stop:\n    - hooks:\n        - {type: command, command: ls, timeout: 5000}\n---\n"
    path = write(project / ".claude/skills/review/SKILL.md", text)
    _, printed = doctor("--ci", "--fix", "--yes")
    assert f"{path}:5" in printed
    assert (f"{path} is left alone" in printed, path.read_text()) == (True, text)


def test_fix_of_a_plugin_and_of_the_exec_form(project, doctor):
    hooks_file = plugin(project / "gate", "./check.sh")
    doctor("gate", "--fix", "--yes")
    assert r"\"${CLAUDE_PLUGIN_ROOT}\"/check.sh" in hooks_file.read_text()
    path = configure(folder=project, Stop=group("python3", args=["app.py", "-v"]))
    doctor("--ci", "--fix", "--yes")
    assert json.loads(path.read_text())["hooks"]["Stop"] == [
        group("python3", args=["${CLAUDE_PROJECT_DIR}/app.py", "-v"])
    ]


def test_fix_leaves_installed_plugins_and_files_outside_the_project(home, project, tmp_path, doctor):
    hooks_file = plugin(home / "gate", "./check.sh")
    write(home / ".claude/settings.json", {"enabledPlugins": {"gate@m": True}})
    installed = {"plugins": {"gate@m": [{"installPath": str(home / "gate")}]}}
    write(home / ".claude/plugins/installed_plugins.json", installed)
    (project / "link.sh").symlink_to(write(tmp_path / "outside.sh", SCRIPT))
    configure(folder=project, Stop=group('"$CLAUDE_PROJECT_DIR"/link.sh'))
    before = hooks_file.read_bytes()
    assert doctor("--fix", "--yes", "--json")[1]["fixed"] == []
    assert hooks_file.read_bytes() == before
