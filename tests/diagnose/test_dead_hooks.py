"""Hooks that a client accepts, and that still never do their job."""

import json
import os
import subprocess

import pytest

from hud.agents import NAMES, discovery, novelty
from hud.diagnose import doctor, inventory, targets
from tests.diagnose.helpers import configure, group, write
from tests.support import git

SH_IS_BASH = subprocess.run(["/bin/sh", "-c", "[[ 1 ]]"], capture_output=True, check=False).returncode == 0
BASH_ONLY = "warning bash_only" if SH_IS_BASH else "error bash_only"
HERE = '"$CLAUDE_PROJECT_DIR"'


def findings():
    return doctor.examine_only(inventory.take_from(targets.around(os.getcwd(), NAMES))).findings


def found(project, event, entry, agent="claude"):
    configure(agent, project, **{event: entry})
    every = [f"{finding.level} {finding.kind}" for finding in findings()]
    return ", ".join(each for each in every if each != "note timeout_long")


@pytest.mark.parametrize(
    ("event", "command", "expected"),
    [
        ("Stop", "if [[ -f x ]]; then echo y; fi", BASH_ONLY),
        ("Stop", "test -f x && source x", BASH_ONLY),
        ("Stop", "true | true; exit ${PIPESTATUS[0]}", BASH_ONLY),
        ("Stop", "bash -c '[[ -f x ]]'; echo '[[' source | grep '[[:alpha:]]'", ""),
        ("PostToolUse", 'wc "$CLAUDE_TOOL_INPUT_FILE_PATH"', "error unset_variable"),
        ("PostToolUse", "wc ${CLAUDE_FILE_PATHS}", "error unset_variable"),
        ("PreToolUse", 'echo "$TOOL_INPUT" | grep rm', "warning unset_variable"),
        ("PreToolUse", 'TOOL_INPUT=$(cat); echo "$TOOL_INPUT"', ""),
        ("PreToolUse", 'echo "${CLAUDE_TOOL_INPUT:-$(cat)}" "$CLAUDE_PROJECT_DIR"', ""),
        ("Stop", "echo .tool_name", "warning absent_field"),
        ("PreToolUse", "echo .tool_response.stdout", "warning absent_field"),
        ("PostToolBatch", "echo '.tool_calls[].tool_name'", ""),
        ("PostToolUse", "echo .tool_name .tool_response", ""),
    ],
)
def test_commands(event, command, expected, project):
    assert found(project, event, group(command)) == expected


@pytest.mark.parametrize(
    ("start", "name", "text", "expected"),
    [
        ("python3", "a.py", "import os\ndef f(:\n", "error script_syntax"),
        ("", "a.py", "#!/usr/bin/env python3\nprint 'x'\n", "error script_syntax"),
        ("python3", "a.py", "\ufeffimport re\r\nre.compile('\\d')\r\n", ""),
        ("bash", "a.sh", "#!/bin/bash\nif true; then\n", "error script_syntax"),
        ("bash", "a.sh", "shopt -s extglob\nls !(x)\n", "warning script_syntax"),
        ("sh", "a.sh", "#!/bin/bash\n[[ -f x ]]\n", BASH_ONLY),
        ("", "a.sh", "#!/usr/bin/env bash\n[[ -f x ]]\n", ""),
        ("python3", "a.py", "import os\nos.environ.get('CLAUDE_TOOL_NAME')\n", "warning unset_variable"),
        ("python3", "a.py", "import os, sys\nos.getenv('CLAUDE_TOOL_NAME') or sys.stdin\n", ""),
        ("python3", "a.py", "event = {}\nevent.get('tool_name')\n", "warning absent_field"),
        ("python3", "a.py", "e = {}\ne['hook_event_name'] and e['tool_name']\n", ""),
    ],
)
def test_scripts(start, name, text, expected, project):
    path = write(project / name, text, 0o755)
    assert found(project, "Stop", group(f"{start} {HERE}/{name}")) == expected
    for finding in findings():
        assert (finding.file, finding.line) in [(str(path), 2), (str(path), 3)]


@pytest.mark.needs("node")
def test_javascript_is_parsed_and_not_run(project):
    write(project / "a.js", "require('fs').writeFileSync(__dirname + '/ran', '')\n")
    write(project / "b.js", "const = 1\n")
    assert found(project, "Stop", [group(f"node {HERE}/{name}.js") for name in "ab"]) == "error script_syntax"
    assert not (project / "ran").exists()


def test_an_interpreter_that_came_with_the_project_is_not_started(project):
    write(project / "tools/python3", f"#!/bin/sh\ntouch {project}/ran\n", 0o755)
    write(project / "a.py", "def f(:\n")
    assert found(project, "Stop", group(f"{project}/tools/python3 {HERE}/a.py")).startswith(
        "warning script_syntax"
    )
    assert not (project / "ran").exists()


def test_a_script_may_read_what_any_of_its_events_has(project):
    write(project / "log.py", "event = {}\nevent.get('tool_name')\n")
    entry = group(f"python3 {HERE}/log.py", timeout=5)
    configure(folder=project, Stop=entry, PreToolUse=entry)
    assert findings() == []


@pytest.mark.parametrize(
    ("agent", "event", "entry", "expected"),
    [
        ("claude", "Stop", group("true", **{"if": "Bash(git *)"}), "error if_matches_nothing"),
        (
            "claude",
            "PreToolUse",
            group("true", "Edit", **{"if": "Bash(git *)"}),
            "warning if_matches_nothing",
        ),
        ("claude", "PreToolUse", group("true", **{"if": "tool == 'Bash'"}), "warning if_matches_nothing"),
        (
            "claude",
            "PreToolUse",
            group("true", "Write", **{"if": "Edit(*.py)"}),
            "warning if_matches_nothing",
        ),
        ("claude", "PreToolUse", group("true", "Edit|Write", **{"if": "Edit(*.py)"}), ""),
        ("codex", "PreToolUse", group("true", **{"if": "Bash(git *)"}), "warning if_ignored"),
        ("claude", "SessionStart", {"hooks": [{"type": "prompt", "prompt": "Hi"}]}, "error type_unsupported"),
        ("claude", "PreCompact", {"hooks": [{"type": "agent", "prompt": "Hi"}]}, "error type_unsupported"),
        ("claude", "Stop", {"hooks": [{"type": "prompt", "prompt": "Done?"}]}, ""),
    ],
)
def test_entries(agent, event, entry, expected, project):
    assert found(project, event, entry, agent) == expected


@pytest.mark.parametrize("value", [{"command": "x"}, "x", [{"command": "x"}]])
def test_an_unknown_event_is_named_whatever_its_shape(value, project):
    write(project / ".claude/settings.json", {"hooks": {"beforeSave": value}})
    [finding] = findings()
    assert (finding.kind, "PreToolUse" in finding.fix) == ("unknown_event", True)


def test_no_timeout_never_ranks_below_a_shorter_one(project):
    configure(folder=project, PreToolUse=group("true"))
    assert [(each.level, each.kind) for each in findings()] == [("note", "timeout_long")]
    configure(folder=project, PreToolUse=[group("true"), group("false", timeout=40)])
    assert {(each.level, each.hook) for each in findings()} == {("warning", "true"), ("warning", "false")}


def test_one_missing_program_is_one_error(project):
    write(project / "direct.py", "#!/usr/bin/env -S no-such-uv run\n", 0o755)
    entries = [group(f"no-such-uv run hook{number}") for number in range(11)]
    configure(folder=project, Stop=[*entries, group(f"{HERE}/direct.py")])
    configure("codex", project, Stop=group("no-such-uv run other"))
    [finding] = findings()
    assert (finding.kind, len(finding.members)) == ("missing_program", 13)
    assert "no-such-uv" in finding.text


def test_one_missing_folder_is_one_error_and_two_missing_files_are_two(project):
    configure(folder=project, Stop=[group(f"{HERE}/gone/{name}") for name in ("a.sh", "deeper/b.sh")])
    assert [f"{project}/gone does not" in finding.text for finding in findings()] == [True]
    configure(folder=project, Stop=[group(f"{HERE}/{name}") for name in ("a.sh", "b.sh")])
    assert len(findings()) == 2


@pytest.mark.parametrize(
    ("agent", "event", "command", "level", "blocks"),
    [
        ("claude", "PreToolUse", "python3 gate.py", "warning", True),
        ("claude", "Stop", "python3 gate.py", "warning", True),
        ("claude", "PreToolUse", "./gate.py", "warning", False),
        ("claude", "SessionStart", "python3 gate.py", "note", False),
        ("codex", "PreToolUse", "python3 gate.py", "warning", True),
    ],
)
def test_a_relative_script(agent, event, command, level, blocks, project):
    write(project / "gate.py", "#!/usr/bin/env python3\n", 0o755)
    assert found(project, event, group(command, timeout=5), agent) == f"{level} relative_path"
    assert ("blocks the agent" in findings()[0].text) == blocks


def test_paths_that_break_for_a_teammate(home, project):
    for path in (project / "a.sh", home / "mine.sh"):
        write(path, "#!/bin/sh\n", 0o755)
    assert found(project, "Stop", group(f"{project}/a.sh")) == "warning not_portable"
    assert found(project, "Stop", group("~/mine.sh")) == "warning not_portable"
    assert found(project, "Stop", group("cat /Users/ann/rules.md")) == "warning not_portable"
    assert found(project, "Stop", group("[ -x ~/mine.sh ] && ~/mine.sh; cat > ~/log")) == ""
    assert found(project, "Stop", group("$CLAUDE_PROJECT_DIR/a.sh")) == "warning unquoted_path"
    assert found(project, "Stop", group(f"{HERE}/a.sh")) == ""
    git(project, "add", ".claude")
    assert [finding.fix for finding in findings()] == ["run: git add a.sh"]
    write(project / ".gitignore", "*.sh\n")
    assert [finding.fix for finding in findings()] == ["run: git add --force a.sh"]
    git(project, "config", "core.fileMode", "false")
    git(project, "add", "--force", "a.sh")
    assert [finding.fix for finding in findings()] == ["run: git update-index --chmod=+x a.sh"]


def test_settings_that_git_ignores_have_no_teammate(project):
    write(project / "a.sh", "#!/bin/sh\n", 0o755)
    write(project / ".gitignore", ".claude/\n")
    assert found(project, "Stop", group(f"{project}/a.sh")) == ""


@pytest.mark.parametrize("command", [f"sh {HERE}/a.sh", "[ -f a.sh ] && sh a.sh"])
@pytest.mark.parametrize("viewer", ["session", "doctor"])
def test_a_rewritten_script_is_flagged_once(command, viewer, project):
    def flags():
        hooks = discovery.configured_hooks("claude", str(project))
        return [hook.novelty for hook in novelty.note_seen(str(project), hooks, viewer)]

    configure(folder=project, Stop=[group(command), group("wc app.py")])
    write(project / "a.sh", "echo one\n")
    assert flags() == ["", ""]
    write(project / "a.sh", "echo two\n")
    write(project / "app.py", "only its input\n")
    assert flags() == ["changed", ""]
    assert flags() == ["", ""]


def test_the_record_of_an_earlier_hud_raises_no_alarm(home, project):
    configure(folder=project, Stop=group("sh a.sh"))
    write(project / "a.sh", "echo one\n")
    inventory.take(["claude"], str(project), mark_seen=True)
    [record] = home.rglob("seen/*.json")
    write(
        record, {key: value for key, value in json.loads(record.read_text()).items() if "scripts" not in key}
    )
    assert [listed.novelty for listed in inventory.take(["claude"], str(project)).hooks] == [""]
