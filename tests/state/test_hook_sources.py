"""Every type of hook is joined to its entry, and a run that several sources tell of counts once."""

from itertools import permutations

import pytest

from hud import events
from hud.events import ConfiguredHook
from hud.history.store import History
from hud.history.turn_time import TurnTimer
from hud.state.attribution import hook_totals
from tests.diagnose.helpers import configure, group, write
from tests.sessions import alert_kinds, report_of
from tests.state.test_hook_blame import Story
from tests.support import hud

TOLD = {
    "process": {"duration_ms": 2000, "call": "1"},
    "log": {"duration_ms": 3000},
    "transcript": {"duration_ms": 3000, "call": "1"},
}


def timings():
    return {
        h["command"]: (h["runs"], h["failures"], h["max_ms"], h["estimated"]) for h in report_of()["hooks"]
    }


def last_split():
    report_of()
    with History() as history:
        session = history.find(None)
        return TurnTimer(history).split(session, session.turn, 0)


@pytest.mark.parametrize("order", [*permutations(TOLD), *permutations(TOLD, 2)], ids="-".join)
def test_the_clients_own_time_outranks_the_watchers(order):
    story = Story(PreToolUse=["a.sh"])
    story.start("1")
    story.now += 3
    for source in order:
        story.ran("a.sh", "PreToolUse", source=source, **TOLD[source])
    story.finish("1")
    story.record("1")
    assert story.seconds == {"a.sh": [3]}


def test_a_watched_run_replaces_the_estimate_for_a_prompt():
    story = Story(UserPromptSubmit=["a.sh", "b.sh"])
    story.tell(events.HooksPassed, 2, event="UserPromptSubmit")
    assert story.seconds == {"a.sh or b.sh": [2]}
    story.ran("b.sh", "UserPromptSubmit", -0.01, source="process", duration_ms=1990)
    assert story.seconds == {"b.sh": [2]}
    assert "Very quick hooks" in hook_totals.timing_caveat(story.session)


def test_a_log_that_lists_hooks_after_the_slowest_doubles_none():
    story = Story("gemini", BeforeAgent=["sh a.sh", "sh b.sh"])
    story.ran("sh a.sh", "BeforeAgent", 1, source="process", duration_ms=1000)
    story.ran("sh b.sh", "BeforeAgent", 7, source="process", duration_ms=8000)
    for ms in (1100, 8100):
        story.ran("sh", "BeforeAgent", source="log", duration_ms=ms)
    assert story.seconds == {"a.sh": [1], "b.sh": [8]}


def test_a_run_with_no_exit_code_clears_no_failure_within_the_turn():
    story = Story("codex", PreToolUse=["a.sh"])
    story.ran("a.sh", "PreToolUse", source="process", duration_ms=5, outcome="failed", exit_code=1)
    story.ran("a.sh", "PreToolUse", 5, source="log", duration_ms=5, outcome="unknown")
    assert story.titles == ["a.sh is failing (1)"]
    story.ran("a.sh", "PreToolUse", 5, source="process", duration_ms=5, exit_code=0)
    assert story.titles == []


def test_an_async_hook_is_timed_and_holds_nothing_up():
    story = Story()
    story.tell(events.HooksConfigured, hooks=(ConfiguredHook("PreToolUse", "a.sh", "", background=True),))
    story.start("1")
    story.finish("1")
    story.ran("a.sh", "PreToolUse", 9, source="process", call="1", duration_ms=9000, background=True)
    assert (story.seconds, story.titles, story.changes.call("1").hook_ms) == ({"a.sh": [9]}, [], 0)


@pytest.mark.slow
@pytest.mark.parametrize(
    ("command", "blamed"),
    [
        ("git status", "sleep 1"),
        ("git pushy; echo git push", "sleep 1"),
        ("make && A=1 git push origin", "sleep 9 or sleep 1"),
        ("$(which git) push", "sleep 9 or sleep 1"),
    ],
)
def test_a_hook_whose_if_does_not_fit_gets_no_blame(command, blamed, claude):
    filtered = group("sleep 9", **{"if": "Bash(git push:*)"})
    configure(PreToolUse=[filtered, group("sleep 1")])
    claude.prompt()
    claude.call(command, before=1)
    assert list(timings()) == [blamed]
    assert "Bash(git push:*)" in hud("hooks").stdout


FRONTMATTER = """---
name: {name}
description: Use when: it [fits
hooks:
  PreToolUse:
    - hooks:
        - type: command
          command: {name}.sh
  Stop:
    - hooks: [{{type: prompt, prompt: Check it}}]
---
"""


@pytest.mark.parametrize("saved", [str, lambda text: "\ufeff" + text.replace("\n", "\r\n")])
def test_hooks_in_frontmatter_are_listed_and_blamed_only_while_in_use(saved, claude, project):
    write(project / ".claude/skills/review/SKILL.md", saved(FRONTMATTER.format(name="review")))
    write(project / ".claude/agents/audit.md", saved(FRONTMATTER.format(name="audit")))
    write(project / ".claude/agents/plain.md", "---\nname: [not YAML\n---\nhooks: none")
    listed = hud("hooks")
    assert listed.returncode == 0, listed.stderr
    assert all(word in listed.stdout for word in ("review.sh", "audit.sh", "SubagentStop"))
    claude.prompt()
    claude.call(before=1)
    assert timings() == {}
    claude.finish(claude.start("Skill", skill="review"))
    claude.call(before=1)
    assert list(timings()) == ["review.sh"]


@pytest.mark.slow
@pytest.mark.parametrize(
    "table", ["[unclosed", "{a: &a [1], b: *a}", "{1: 2}", "!!python/object:os.x {}", "3"]
)
def test_frontmatter_that_cannot_be_read_is_named(table, project):
    write(project / ".claude/skills/review/SKILL.md", f"---\nhooks: {table}\n---\n")
    listed = hud("hooks")
    assert (listed.returncode, "SKILL.md" in listed.stderr, "Traceback" in listed.stderr) == (1, True, False)


def stop_summary(claude, commands, *errors):
    infos = [{"command": command} for command in commands]
    errors = [f"Failed with non-blocking status code: {error}" for error in errors]
    claude.now += 0.01
    claude.record(
        type="system", subtype="stop_hook_summary", hookInfos=infos, hookErrors=errors, toolUseID="s"
    )


@pytest.mark.parametrize(
    ("commands", "error", "failing"),
    [
        (["a.sh"], "oops", "a.sh"),
        (["a.sh", "b.sh"], "b.sh: line 3: oops", "b.sh"),
        (["a.sh", "b.sh"], "oops", "a.sh or b.sh"),
    ],
)
def test_errors_in_an_older_stop_summary_are_counted(commands, error, failing, claude):
    claude.prompt()
    claude.send("Stop")
    stop_summary(claude, commands, error)
    found = report_of()["hooks"]
    assert {hook["command"]: hook["failures"] for hook in found if hook["failures"]} == {failing: 1}
    assert {hook["runs"] for hook in found} == {1}


def test_an_error_that_has_a_record_of_its_own_counts_once(claude):
    claude.prompt()
    claude.send("Stop")
    claude.hook_ran("a.sh", "hook_non_blocking_error", "Stop", "s", exitCode=1, stderr="oops")
    stop_summary(claude, ["a.sh", "b.sh"], "oops")
    assert {command: figures[:2] for command, figures in timings().items()} == {
        "a.sh": (1, 1),
        "b.sh": (1, 0),
    }


def test_time_that_no_hook_explains_is_not_the_models(claude):
    claude.configure(Stop=["a.sh"])
    claude.prompt()
    claude.call(before=3, after=2)
    claude.call(before=0.2)
    claude.send("Stop", after=7)
    split = last_split()
    assert (round(split.unknown), round(split.rest), split.hooks) == (5, 7, 0)
    assert "held up for 5.0s, which no known hook explains" in hud("report").stdout
    assert alert_kinds() == []
