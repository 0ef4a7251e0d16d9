import pytest

from hud.events import ConfiguredHook
from hud.state.alerts import AlertSettings
from hud.state.alerts.about_hooks import is_muted
from hud.state.attribution import hook_names, sibling_names
from tests.diagnose.helpers import configure, group
from tests.support import capture, hud_json

LOADER = "node -e \"const p=require('path');require(p.join(r,'boot.js'))\""


@pytest.mark.parametrize(
    ("command", "name"),
    [
        ('"$CLAUDE_PROJECT_DIR"/.claude/hooks/format.sh --fix', "format.sh"),
        ('cd "$(git rev-parse --show-toplevel)" && A=1 timeout 5 uv run --with x hooks/a.py', "a.py"),
        ("x --config eslint.config.js", "x"),
        ("node --require setup.js main.js", "main.js"),
        ("python3 -m pytest tests/test_a.py -q", "pytest tests/test_a.py"),
        ("jq -r .tool_input.file_path | xargs npx prettier --write 2>/dev/null", "prettier"),
        ("bash -c 'source env.sh; exec ./check.py'", "check.py"),
        (f"{LOADER} scripts/start.js", "start.js"),
        ('f="$A/run.sh"; [ -f "$f" ] && sh "$f"', "run.sh"),
        ("# Format the file\nprettier .", "Format the file"),
        ("/usr/bin/sleep 9", "sleep 9"),
        ("echo 'see notes.py'", "echo see notes.py"),
        ("prompt: Did gate.py pass?", "prompt: Did gate.py pass?"),
        ("", ""),
    ],
)
def test_a_name_alone(command, name):
    assert hook_names.short_name(command) == name


@pytest.mark.parametrize(
    "names",
    [
        {"sh d.sh lint": "d.sh lint", "sh d.sh tests": "d.sh tests", "sh d.sh": "d.sh"},
        {f"{LOADER} run.js -v a": "run.js a", f"{LOADER} run.js -v b": "run.js b"},
        {"web/check.sh": "web/check.sh", "api/check.sh": "api/check.sh"},
        {"d.sh a x": "d.sh a x", "d.sh a y": "d.sh a y", "d.sh b x": "d.sh b"} | {"d.sh c y": "d.sh c"},
        {f"run-with-flags.js pre:write:{job}": f"pre:write:{job}" for job in ("format", "typecheck")},
        {"node run.js tracker.js on": "tracker.js on", "node run.js tracker.js off": "tracker.js off"}
        | {"node run.js formatter.js": "formatter.js"},
        {"lint.sh --fix": "lint.sh --fix", "lint.sh": "lint.sh"},
        {"a.sh": "a.sh #1", "a.sh;": "a.sh #2"},
    ],
)
def test_siblings(names):
    hooks = [ConfiguredHook("Stop", command, "settings.json") for command in names]
    assert {hook.command: hook.label for hook in sibling_names.labelled(hooks)} == names


def test_a_column_widens_until_names_differ():
    assert sibling_names.width_for(["a" * 50, "b" * 50], 32) == 32
    assert sibling_names.width_for([f"{'x' * 20}{job}{'y' * 20}" for job in "ab"], 32) == 48


def test_an_earlier_name_still_mutes():
    hooks = sibling_names.labelled([ConfiguredHook("Stop", f"sh d.sh {job}", "") for job in ("a", "b")])
    for mute, expected in (("d.sh", [True, True]), ("D.sh b", [False, True])):
        assert [is_muted(hook_names.unrun(hook), AlertSettings(mute=[mute])) for hook in hooks] == expected


def test_the_listing_and_a_session_agree(project):
    twice = [group("true", "Bash"), group("true", "Edit")]
    stop = [group("sh d.sh lint"), group("sh d.sh tests"), group("true")]
    configure("codex", Stop=stop, PreToolUse=twice)
    names = [hook["name"] for hook in hud_json("hooks")["hooks"]]
    assert sorted(names) == [
        *("d.sh lint", "d.sh tests"),
        *("true (PreToolUse) [Bash]", "true (PreToolUse) [Edit]", "true (Stop)"),
    ]
    prompt = {"hook_event_name": "UserPromptSubmit", "session_id": "s", "cwd": str(project), "prompt": "hi"}
    capture(prompt, "codex")
    alerts = str(hud_json("report")["alerts"])
    assert "d.sh lint can't start" in alerts
    assert "d.sh tests can't start" in alerts
