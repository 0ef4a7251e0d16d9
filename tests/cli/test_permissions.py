import json
import sqlite3
import tomllib
from pathlib import Path

import pytest

from hud.base import paths
from hud.services import guard
from hud.services.permissions import programs
from hud.shell import simple
from tests.sessions import Claude, spool
from tests.support import hud, hud_json

DAY = 86_400
GUARD_CASES = Path(__file__).parent.parent / "guard" / "cases"
REJECTED = "The user doesn't want to proceed with this tool use. The tool use was rejected"


def prompt_for(claude, tool="Bash", **tool_input):
    call = claude.start(tool, **tool_input)
    claude.send("PermissionRequest", tool_name=tool, tool_input=tool_input)
    return call


def approve(claude, *commands, wait=2, **how):
    for command in commands:
        claude.finish(prompt_for(claude, command=command), before=wait, **how)


def approve_tool(claude, tool, **tool_input):
    claude.finish(prompt_for(claude, tool, **tool_input), before=1)


def refuse(claude, command):
    call = prompt_for(claude, command=command)
    claude.now += 3
    result = {
        "type": "tool_result",
        "tool_use_id": call["tool_use_id"],
        "is_error": True,
        "content": REJECTED,
    }
    claude.record(type="user", message={"content": [result]})


def groups(*arguments, **options):
    return {group["name"]: group for group in hud_json("permissions", *arguments, **options)["groups"]}


def entries(group):
    return [json.loads(rule["text"]) for rule in group["rules"]]


@pytest.fixture
def claude(claude):
    claude.now -= 3600
    claude.prompt()
    return claude


def test_it_says_how_often_how_long_and_what_to_add_where(claude):
    approve(claude, *["pytest -q"] * 13, wait=40)
    approve(claude, "pytest -q", wait=20, failed=True)
    approve(claude, "make")
    assert hud("permissions").stdout.splitlines() == [
        "15 permission prompts in the last 7 days, 9m02s waited.",
        "",
        "Claude Code",
        "  pytest: asked 14 times, always approved, 9m00s waited",
        f"    Add to permissions.allow in {claude.project}/.claude/settings.local.json:",
        '      "Bash(pytest -q)"',
        "  make: asked once, approved, 2.0s waited",
    ]
    assert not (claude.project / ".claude").exists()


def test_an_unknown_answer_is_neither_yes_nor_no_and_its_wait_is_an_estimate(claude):
    approve(claude, "pytest")
    prompt_for(claude, command="pytest")
    claude.send("SessionEnd", after=8)
    printed = hud("permissions").stdout
    assert "pytest: asked 2 times, 1 approved, 1 with no known answer, ~10s waited" in printed
    assert "No rule: only 1 approval so far." in printed


def test_an_interrupt_that_may_have_been_a_no_rules_out_a_rule(claude):
    approve(claude, "pytest", "pytest")
    prompt_for(claude, command="pytest")
    claude.now += 1
    claude.record(
        type="user", message={"content": [{"type": "text", "text": "[Request interrupted by user]"}]}
    )
    found = groups()["pytest"]
    assert (found["approved"], found["unknown"], found["rules"]) == (2, 1, [])


def test_prompts_that_were_open_together_count_their_time_once(claude):
    calls = [prompt_for(claude, command=f"pytest {name}.py") for name in "ab"]
    claude.finish(calls[0], before=10)
    claude.finish(calls[1], before=5)
    assert groups()["pytest"]["waited_ms"] == pytest.approx(15_000, abs=50)


def test_one_that_is_still_open_is_counted_until_now(claude):
    prompt_for(claude, command="pytest")
    found = groups()["pytest"]
    assert (found["waiting"], found["estimated"]) == (1, True)
    assert found["waited_ms"] > 3_600_000


def test_a_refusal_rules_out_every_rule_that_would_cover_it(claude):
    approve(claude, "make deploy", "make deploy", *["make lint && make deploy"] * 2)
    approve(claude, "./tool -a", "./tool -b")
    refuse(claude, "make deploy")
    refuse(claude, "./tool wipe")
    found = groups()
    assert (found["make deploy"]["approved"], found["make deploy"]["refused"]) == (2, 1)
    assert [group["rules"] for group in found.values()] == [[]] * 4


@pytest.mark.parametrize(
    ("command", "name"),
    [
        (".venv/bin/pytest tests -x", "pytest"),
        ("uv run --with httpx pytest -q", "uv run pytest"),
        ("python3.12 -m pytest", "python -m pytest"),
        ("python3 scripts/build.py --all", "python scripts/build.py"),
        ("CI=1 timeout 60 npm run build:prod -- --watch", "npm run build:prod"),
        ("cd web && npm test 2>&1 | tail -20", "npm test"),
        ("git -C api status", "git status"),
        ("git add -A && git commit -m \"$(cat <<'EOF'\nFix it\nEOF\n)\"", "git add + git commit"),
        ("gh pr view 12", "gh pr view"),
        ("rm build", "rm"),
        ("sudo apt install jq", "sudo apt install"),
        ("for f in *.py; do ruff check $f; done", "ruff check"),
        ("timeout", "timeout"),
        ("echo 'a && b'", "echo"),
    ],
)
def test_commands_are_named_as_a_person_would(command, name):
    assert programs.name_of(simple.split(command)) == name


RULES = [
    (["uv run pytest tests/a.py -q", "uv run pytest tests/b.py"], ["Bash(uv run pytest *)"]),
    (["cargo test -p api one", "cargo test -p api two"], ["Bash(cargo test -p api *)"]),
    (["npm run build", "npm run build -- --watch"], ["Bash(npm run build *)"]),
    (['jest -t "adds (two)"'] * 2, ['Bash(jest -t "adds (two)")']),
    (["cd web && npm test 2>&1 | tail -5"] * 2, ["Bash(npm test)"]),
    (["make lint && make test"] * 2, ["Bash(make lint)", "Bash(make test)"]),
    (["git push origin a", "git push origin a", "git push origin b"], ["Bash(git push origin a)"]),
    (["mypy src/*.py", "mypy lib/*.py"], ["Bash(mypy *)"]),
]
NO_RULES = [
    (["git push --force origin main"] * 2, "git-rewrite"),
    (["git reset --hard"] * 2, "git-discard"),
    (["git gc && rm -rf .git"] * 2, "delete-git"),
    (["cd web && rm -r dist"] * 2, "every folder"),
    (["rm -rf build/*"] * 2, "literally"),
    (["rm a.txt", "rm b.txt"], "allow too much"),
    (["find . -name a", "find . -name b"], "allow too much"),
    (["python -c 'print(1)'", "python -c 'print(2)'"], "whatever code"),
    (["env A=1 make a", "env A=1 make b"], "allow too much"),
    (["curl -s localhost/a", "curl -s localhost/b"], "allow too much"),
    (["docker run a", "docker run b"], "allow too much"),
    (["npx prisma migrate reset"] * 2, "database-reset"),
    (["npx prisma migrate dev", "npx prisma migrate status"], "allow too much"),
    (["xvfb-run rm a", "xvfb-run rm b"], "allow too much"),
    (["rbenv exec a", "rbenv exec b"], "allow too much"),
    (["git diff a.py", "git diff b.py"], "allow too much"),
    (["cat steps.txt | sh"] * 2, "whatever code"),
    (["ls | xargs touch"] * 2, "whatever code"),
    (["sudo make install"] * 2, "another user"),
    (["tox -e $TARGET"] * 2, "a variable"),
    (["tox -e py > out.txt"] * 2, "a redirect"),
    (["ruff check " + "a.py " * 1000] * 2, "redacted or cut"),
    (["./deploy.sh --password=" + "hunter2" * 3] * 2, "secret|redacted"),
    (["black '\x1b[2J'"] * 2, "can't be shown"),
]


def test_the_rule_is_the_narrowest_that_covers_what_was_asked(claude):
    for commands, _ in RULES:
        approve(claude, *commands)
    found = groups()
    for commands, expected in RULES:
        assert entries(found[programs.name_of(simple.split(commands[0]))]) == expected
    assert "allow too much" in found["git push"]["reason"]


@pytest.mark.slow
@pytest.mark.parametrize(("commands", "reason"), NO_RULES, ids=[commands[0][:30] for commands, _ in NO_RULES])
def test_there_is_no_rule_that_would_be_unsafe_or_untrue(claude, commands, reason):
    approve(claude, *commands)
    [group] = groups().values()
    assert group["rules"] == []
    assert any(words in group["reason"] for words in reason.split("|")), group["reason"]


def test_each_part_is_judged_alone_as_its_rule_would_hold_alone(claude):
    (claude.project / "web").mkdir()
    (claude.project / "notes").write_text("A file here, and a branch there\n")
    command = "cd web && git checkout notes"
    assert guard.explain(command, "claude", str(claude.project)) == []
    approve(claude, command, command)
    assert groups()["git checkout"]["reason"] == "the guard would stop it (git-discard)"


def test_no_wildcard_lets_through_a_command_that_the_guard_stops():
    """Any program may be handed a secret file, so those cases say nothing of a program."""
    stopped = [
        line
        for path in GUARD_CASES.glob("*.txt")
        if path.stem not in ("pass", "secret-use")
        for line in path.read_text().splitlines()
        if not line.startswith(("#", "@"))  # those are other tools
    ]
    lines = [line for line in map(simple.split, stopped) if line.plain and len(line.commands) == 1]
    assert len(lines) > 200
    starts = {line.commands[0].words[:end] for line in lines for end in range(1, 12)}
    assert [" ".join(words) for words in starts if words and programs.takes_any_arguments(words)] == []


def test_what_the_guard_asked_about_gets_no_rule(claude):
    for _ in range(2):
        call = prompt_for(claude, command="make clean")
        decided = {
            "at": claude.now,
            "type": "GuardDecided",
            "decision": "ask",
            "rule": "deadline",
            "call": call["tool_use_id"],
        }
        spool({"agent": "claude", "session_id": claude.session, "events": [decided]}, "hud", at=claude.now)
        claude.finish(call)
    assert groups()["make clean"]["reason"] == "the guard asked about it (deadline)"


def test_edits_tools_and_fetches(claude):
    root = claude.project
    for file in (
        "src/a.py",
        "src/b.py",
        "src/notes.md",
        "conf/a.json",
        "conf/b.json",
        ".claude/settings.json",
    ):
        for _ in range(2):
            approve_tool(claude, "Write", file_path=f"{root}/{file}", content="")
    for page in ("a", "b"):
        approve_tool(claude, "WebFetch", url=f"https://Docs.example.com/{page}", prompt="Read it")
        approve_tool(claude, "WebFetch", url=f"https://docs.example.com@example.org/{page}", prompt="Read it")
        approve_tool(claude, "mcp__tracker__get_issue", id=page)
        approve_tool(claude, "mcp__files__read_file", path=page)
    assert {name: entries(group) for name, group in groups().items()} == {
        "edits in src/": [f"Edit(/{root}/src/*.py)", f"Edit(/{root}/src/notes.md)"],
        "edits in conf/": [f"Edit(/{root}/conf/a.json)", f"Edit(/{root}/conf/b.json)"],
        "edits in .claude/": [],
        "fetches from docs.example.com": ["WebFetch(domain:docs.example.com)"],
        "WebFetch": [],
        "tracker get_issue": ["mcp__tracker__get_issue"],
        "files read_file": [],
    }


def test_questions_and_plans_are_no_permissions(claude):
    for _ in range(2):
        approve_tool(claude, "AskUserQuestion", questions=[{"question": "Which?"}])
        approve_tool(claude, "ExitPlanMode", plan="Do it")
    assert hud("permissions").stdout == "No permission prompt was recorded in the last 7 days.\n"


@pytest.mark.slow
def test_days_and_here_narrow_it(claude, tmp_path):
    (tmp_path / "other").mkdir()
    earlier = Claude(tmp_path / "other", "session-2")
    earlier.now -= 10 * DAY
    approve(earlier, "pytest", "pytest")
    approve(claude, "pytest", "pytest")
    assert groups()["pytest"]["asked"] == 2
    files = {rule["file"] for rule in groups("--days", "11")["pytest"]["rules"]}
    assert files == {f"{each.project}/.claude/settings.local.json" for each in (claude, earlier)}
    assert groups("--days", "11", "--here", cwd=earlier.project)["pytest"]["projects"] == [
        str(earlier.project)
    ]


@pytest.mark.slow
@pytest.mark.parametrize("days", ["0", "-1", "week", "9" * 400])
def test_a_bad_period_is_named(days):
    done = hud("permissions", f"--days={days}")
    assert (done.returncode, "whole number of days" in done.stderr) == (2, True)


def test_a_damaged_row_is_made_again(claude):
    approve(claude, "pytest", "pytest")
    before = groups()
    with sqlite3.connect(paths.state("history.db")) as database:
        database.execute("UPDATE calls SET data = '{' WHERE number = 1")
    assert groups() == before


def test_foreign_text_stays_text(claude):
    approve(claude, *["./\x1b[2Jrun"] * 2)
    assert "\x1b" not in hud("permissions").stdout


def other_client(agent, project, events, tool, *inputs):
    """`events` are those before, at and after a prompt."""
    session = {"session_id": agent, "cwd": str(project), "turn_id": "turn"}
    for number, tool_input in enumerate(inputs):
        call = {
            "tool_name": tool,
            "tool_input": tool_input,
            "tool_use_id": f"{tool}-{number}-{hash(str(inputs))}",
        }
        for event in events:
            spool({**session, **call, "hook_event_name": event, "notification_type": "ToolPermission"}, agent)


def test_codex_has_only_prefixes(project):
    def ask(tool, *inputs):
        other_client("codex", project, ("PreToolUse", "PermissionRequest", "PostToolUse"), tool, *inputs)

    config = Path.home() / ".codex" / "config.toml"
    config.parent.mkdir()
    config.write_text('[mcp_servers.bug-tracker]\ncommand = "tracker"\n')
    for command in ("""pytest -k 'a "b"'""", "git push", "cargo test 2>&1"):
        ask("Bash", *[{"command": command}] * 2)
    ask("mcp__bug_tracker__get", {}, {})
    ask("mcp__gone__get", {}, {})
    assert {name: [rule["text"] for rule in group["rules"]] for name, group in groups().items()} == {
        "pytest": [r'prefix_rule(pattern=["pytest", "-k", "a \"b\""], decision="allow")'],
        "git push": [],
        "cargo test": [],
        "bug_tracker get": ['[mcp_servers."bug-tracker".tools.get]\napproval_mode = "approve"'],
        "gone get": [],
    }


def test_geminis_rule_is_toml_with_a_pattern_for_json(project):
    command = {"command": """pytest -k "it's" a.py"""}
    other_client(
        "gemini", project, ("BeforeTool", "Notification", "AfterTool"), "run_shell_command", command, command
    )
    [rule] = groups()["pytest"]["rules"]
    assert rule["file"] == f"{Path.home()}/.gemini/policies/allowed.toml"
    assert tomllib.loads(rule["text"])["rule"][0]["commandRegex"] == r"""pytest -k \\"it's\\" a\.py""" + '"'
