"""A failure from before the session blocks once at most. One of the session's own blocks while it lasts."""

import re
import shutil
import zlib

import pytest

from hud.checks import identity, memory
from hud.checks.model import Finding, ToolOutput
from tests.checks.test_go_and_rust import RUST_WORKSPACE, go, outcomes, rust  # noqa: F401
from tests.checks.test_python_tools import ADD, TEST, quick_pytest  # noqa: F401
from tests.checks.test_trees import turn
from tests.support import git, hud, write_config

pytestmark = pytest.mark.slow

OLD = "def test_old():\n    assert object() == 1\n"  # its message has an address
BROKEN = ADD.replace("+", "-")


@pytest.fixture
def red(sample):
    """The red test was never committed."""
    files = {"pytest.ini": "", "pkg/calc.py": ADD, "tests/test_calc.py": TEST, ".gitignore": "report\n"}
    return sample.write(files).commit().write({"tests/test_old.py": "import pkg.calc\n" + OLD})


def test_three_turns_that_edit_only_the_readme_are_sent_back_once(red):
    outcomes = [turn(red, {"README.md": str(number)}) for number in range(3)]
    assert [bool(outcome.told) for outcome in outcomes] == [True, False, False]
    assert all(outcome.status == "failed" and "test_old" in outcome.shown for outcome in outcomes)

    for number in range(2):
        beside_it = turn(red, {"pkg/calc.py": f"{BROKEN}# {number}"})
        assert "test_adds" in beside_it.told
        assert "test_old" not in beside_it.told
        assert red.stop(continuing=True).told == ""
    assert turn(red, {"pkg/calc.py": ADD}).told == ""
    assert "test_old" in hud("hook", "test-project", cwd=red.root).stdout


def test_the_edits_hook_and_the_stop_tell_an_old_failure_once_between_them_and_a_new_one_each_time(red):
    red.prompt()
    first = red.edit("test-changed", "pkg/calc.py", BROKEN)
    assert ("test_old" in first.told, "test_adds" in first.told) == (True, True)
    for later in (red.edit("test-changed", "pkg/calc.py", BROKEN + "\n"), red.stop()):
        assert ("test_old" in later.told, "test_adds" in later.told) == (False, True)
        assert "Not shown: 1 finding that you were told of before." in later.told


@pytest.mark.parametrize(
    "files",
    [
        {"tests/test_old.py": "import missing\n"},
        {"pytest.ini": "[pytest]\naddopts = -x\n", "tests/test_a.py": OLD},
        {"tests/test_old.py": "def test_adds():\n    assert False\n"},
    ],
    ids=["not collected", "stops at the first", "of the same name"],
)
def test_an_old_failure_hides_no_new_one(red, files):
    assert turn(red.write(files), {"README.md": ""}).told
    assert "assert -1 == 3" in turn(red, {"pkg/calc.py": BROKEN}).told


def test_an_old_failure_in_one_package_hides_none_in_another(sample):
    files = {
        "old/pytest.ini": "",
        "old/test_a.py": OLD,
        "b/pytest.ini": "",
        "b/test_b.py": "def test_b(): pass",
    }
    assert turn(sample.write(files).commit(), {"old/notes": ""}).told
    assert "test_b" in turn(sample, {"b/test_b.py": "def test_b(): assert False"}).told


def test_what_a_stop_could_not_tell_is_told_at_the_next(red):
    turn(red, {"README.md": ""})
    assert red.write({"pkg/calc.py": BROKEN}).stop(continuing=True).told == ""
    assert "test_adds" in turn(red, {"README.md": "more"}).told


def test_an_old_failure_that_the_agents_own_hid_for_a_while_is_not_told_again(red):
    turn(red, {"README.md": ""})
    assert "SyntaxError" in turn(red, {"pkg/calc.py": "def ("}).told
    red.write({"pkg/calc.py": "def (("}).stop(continuing=True)
    assert turn(red, {"pkg/calc.py": ADD}).told == ""


def test_old_errors_that_mending_a_syntax_error_brings_to_light_are_not_the_agents(sample):
    sample.write({"pyproject.toml": "[tool.mypy]", "a.py": "print(old)\ndef ("}).prompt()
    assert [bool(sample.edit("typecheck-changed", "a.py", f"print(old){end}").told) for end in "\n "] == [
        True,
        False,
    ]


def test_what_the_user_breaks_between_turns_is_not_the_agents_either(red):
    assert turn(red, {"tests/test_old.py": ""}).status == "passed"
    red.write({"pkg/calc.py": BROKEN})
    assert [bool(turn(red, {"README.md": str(number)}).told) for number in range(2)] == [True, False]


def test_the_old_codes_tests_write_nothing_into_the_project(red):
    writes = "def test_writes():\n    for name in ('report', 'data'):\n        open(name, 'w').write('{}')\n"
    red.write({"tests/test_writes.py": writes.format("old"), "data": "new"})
    turn(red, {"tests/test_writes.py": writes.format("new")})
    before = git(red.root, "status", "--porcelain", "--untracked-files=no")
    assert turn(red, {"notes": ""}).told == ""
    assert [(red.root / name).read_text() for name in ("report", "data")] == ["new", "new"]
    assert git(red.root, "status", "--porcelain", "--untracked-files=no") == before


@pytest.mark.parametrize(
    ("hook", "start"),
    [
        ("lint-changed", "checkpoint"),
        ("lint-changed", "commit"),
        ("lint-changed", "neither"),
        ("typecheck-changed", "checkpoint"),
    ],
)
def test_an_old_error_in_the_edited_file(sample, hook, start):
    old = "print(old)\n"
    new = "print(new)\n"
    sample.write({"pyproject.toml": "[tool.ruff]\n[tool.mypy]\n", "a.py": old})
    if start == "checkpoint":
        sample.prompt()
    elif start == "commit":
        sample.commit()
    else:
        shutil.rmtree(sample.root / ".git")

    def told(content):
        outcome = sample.edit(hook, "a.py", content)
        assert outcome.status == "failed"
        return [name for name in ("old", "new") if f"`{name}`" in outcome.told or f'"{name}"' in outcome.told]

    assert told(f"\n{old}") == ["old"]
    assert told(f"\n\n{old}") == []
    assert told(new + old) == ["new"]
    assert told(f"\n{new}{old}") == ([] if start == "neither" else ["new"])
    assert told(old) == []
    assert told(old + new) == ["new"]
    sample.session = "another"
    assert told(old) == ["old"]


@pytest.mark.parametrize(("runner", "script"), [("jest", "jest"), ("vitest", "vitest run --globals")])
def test_a_runner_and_the_script_that_starts_it_tell_an_old_failure_once(sample, runner, script):
    test = 'test("{}", () => expect(1).toBe(2));\n'
    old = test.format("former")
    package = {"scripts": {"test": script}, "devDependencies": {runner: "*"}}
    sample.install().write({"package.json": package, "a.test.js": old}).prompt()
    assert "former" in sample.edit("test-changed", "a.test.js", old + test.format("latter")).told
    at_the_stop = sample.stop().told
    assert re.findall(r"(?m)[>●] (former|latter)$", at_the_stop) == ["latter"]
    assert "1 finding that you were told of before" in at_the_stop


def test_type_errors_that_an_earlier_release_knew_stay_old(sample):
    """Outside git, that record is all there is to go by."""
    shutil.rmtree(sample.root / ".git")
    errors = "old.py:1:1: error: old\nuser.py:1:1: error: new\n"
    sample.write({"mypy.ini": "", "errors": errors}).program(".venv/bin/mypy", "cat errors; exit 1")
    root = str(sample.root)
    options = ("--no-pretty", "--no-color-output", "--show-column-numbers", "--no-install-types", ".")
    checksum = zlib.crc32(f"{root}/old.py\0old".encode())
    record = {"errors": {f"{checksum:08x}": 1}, "complete": True}
    memory.keep(record, root, "errors", root, f"{root}/.venv/bin/mypy", *options)
    assert sample.edit("typecheck-changed", "a.py", "").told.splitlines()[1:-1] == ["user.py:1:1: new"]


def test_a_command_of_ones_own_blocks_when_its_output_has_something_new(sample):
    write_config('[[checks.commands]]\ncheck = "tests"\nrun = ["./suite"]')
    sample.program("suite", 'cat results; echo "took $$ ms"; exit 1').write(
        {"results": "FAIL: old\n"}
    ).commit()
    results = ("FAIL: old\n\n", "ok added\nFAIL: old\n", "FAIL: new\nFAIL: old\n")
    assert [bool(turn(sample, {"results": each}).told) for each in results] == [True, False, True]


@pytest.mark.parametrize(
    ("one", "other", "are_the_same"),
    [
        ("not ok 3 - adds\n at a.js:1:2", "not ok 4 - adds\n at a.js:9:2", True),
        ("--- FAIL: TestA (0.01s)", "--- FAIL: TestA (1.20s)", True),
        ("test_a[<A at 0x7f01>]:\nE 1", "test_a[<A at 0x7f99>]:\nE 2", True),
        ("test_a[1]:", "test_a[2]:", False),
        ("● adds\n at (a.test.js:3:1)", "● adds\n at (b.test.js:3:1)", False),
    ],
)
def test_a_test_is_known_by_its_name_and_file(one, other, are_the_same):
    assert (identity.of(Finding(one)) == identity.of(Finding(other))) == are_the_same


def test_a_bare_count_of_failures_that_grows_is_news():
    def counted(text):
        return identity.count_lines(ToolOutput("failed", (Finding(text),), unit="line"), are_tests=True)

    assert counted("2 failed, 7 passed") - counted("1 failed, 8 passed")
    assert not counted("1 failed, 9 passed") - counted("2 failed, 7 passed")


@pytest.mark.parametrize(
    ("language", "name", "start", "failure"),
    [
        (
            "go",
            "lib/add_test.go",
            'package lib\n\nimport "testing"\n',
            "\nfunc Test{0}(t *testing.T) {{ t.Fail(); var {0} int; {0} = {0} }}\n",
        ),
        (
            "rust",
            "sums/src/lib.rs",
            RUST_WORKSPACE["sums/src/lib.rs"],
            "\n#[test]\nfn {0}() {{ let pi = 3.14; assert!(pi < 1.0); }}\n",
        ),
    ],
    ids=["go", "rust"],
)
def test_go_and_rust(request, language, name, start, failure):
    """Each failure is a red test and a linter's finding."""
    sample = request.getfixturevalue(language)
    old = start + failure.format("Former")
    sample.write({name: old}).prompt()

    def told(content):
        lint, _types, tests = outcomes(sample, name, content)
        assert (lint.status, tests.status) == ("failed", "failed")
        return lint.told, tests.told

    assert all(told(f"\n{old}"))
    assert told(f"\n\n{old}") == ("", "")
    assert sample.stop().told == ""
    lint, tests = told(old + failure.format("Latter"))
    assert (bool(lint), "Latter" in tests, "Former" in tests) == (True, True, False)
    assert "Latter" in sample.stop().told
