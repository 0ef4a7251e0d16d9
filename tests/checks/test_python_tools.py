"""The hooks against the real Python tools."""

import pytest

from tests.checks.sample import AWKWARD
from tests.support import git

ADD = "def add(a, b):\n    return a + b\n"
TEST = "from pkg.calc import add\n\ndef test_adds():\n    assert add(1, 2) == 3\n"
FAILS = "def test_fails():\n    assert False\n"


@pytest.fixture(autouse=True)
def quick_pytest(home, monkeypatch):
    monkeypatch.setenv("PYTEST_DISABLE_PLUGIN_AUTOLOAD", "1")


def test_ruff_reports_and_never_rewrites(sample):
    sample.write({"ruff.toml": 'fix = true\nexclude = ["built"]\nlint.select = ["F"]\n'})
    name = f"{AWKWARD}.py"
    failed = sample.edit("lint-changed", name, "import os\n")
    assert failed.told.splitlines()[1:] == [f"{name}:1:8: `os` imported but unused [F401]"]
    assert (sample.root / name).read_text() == "import os\n"
    passed = sample.edit("lint-changed", name, "x = 1\n")
    assert (passed.status, passed.told) == ("passed", "")
    assert sample.edit("lint-changed", "built/a.py", "import os\n").status == "skipped"
    assert sample.write({"ruff.toml": "nonsense = 1"}).edit("lint-changed", name).status == "crashed"


def test_lint_stays_red_until_every_edited_file_is_clean(sample):
    sample.write({"pyproject.toml": "[tool.ruff]\n"})
    sample.edit("lint-changed", "a.py", "print(missing)\n")
    other = sample.edit("lint-changed", "b.py", "x = 1\n")
    assert (other.status, other.told) == ("failed", "")
    assert "a.py:1:7" in other.shown
    sample.write({"a.py": "x = 1\n"})  # by a shell command, say
    assert sample.edit("lint-changed", "b.py").status == "passed"


def test_a_project_that_never_asked_for_ruff_hears_only_of_mistakes(sample):
    sample.write({"pyproject.toml": ""})
    failed = sample.edit("lint-changed", "a.py", "import sys, os\nprint(sys, os, missing)\n")
    assert failed.told.splitlines()[1:] == ["a.py:2:16: Undefined name `missing` [F821]"]


@pytest.mark.slow
@pytest.mark.parametrize("checker", ["mypy", "pyright"])
def test_types_block_on_what_the_edit_did_and_not_on_older_errors(sample, checker):
    if checker == "pyright":
        sample.install()
    files = {
        "pyproject.toml": f"[tool.{checker}]\n",
        "old.py": 'old: int = "x"\n',
        "lib.py": "size = 1\n",
        "user.py": "from lib import size\nn: int = size\n",
    }
    sample.write(files).commit()
    broke_a_caller = sample.edit("typecheck-changed", "lib.py", 'size = "1"\n')
    assert f"({checker})" in broke_a_caller.told
    assert "user.py:2:10: " in broke_a_caller.told
    assert "old.py" not in broke_a_caller.told
    assert sample.edit("typecheck-changed", "lib.py", "size = 2\n").told == ""
    assert git(sample.root, "status", "--porcelain") == " M lib.py\n"
    name = f"{AWKWARD}.py"
    assert f"{name}:1:12: " in sample.edit("typecheck-changed", name, files["old.py"]).told


@pytest.mark.slow
def test_mypy_checks_the_file_alone_where_the_whole_project_stops_it(sample):
    sample.write({"mypy.ini": "[mypy]\n", "a/same.py": "", "b/same.py": ""})
    assert "-c.py:1:10: " in sample.edit("typecheck-changed", "-c.py", 'x: int = "a"\n').told
    assert "[syntax]" in sample.edit("typecheck-changed", "-c.py", "def (\n").told
    assert sample.edit("typecheck-changed", "-c.py", "x = 1\n").status == "passed"


def test_mypy_keeps_to_the_files_of_its_config(sample):
    sample.write({"setup.cfg": "\ufeff[mypy]\r\nFiles = src,\r\n  tools\r\n"})
    assert sample.edit("typecheck-changed", "tests/a.py", 'x: int = "a"\n').status == "skipped"


@pytest.mark.slow
def test_pytest_runs_related_tests_only(sample):
    files = {
        "pytest.ini": "[pytest]\naddopts = -q\n",
        ".gitignore": "out/\n",
        "tests/test_a b$é.py": TEST,
        "tests/test_other.py": "# calc\n" + FAILS,
        "out/test_calc.py": FAILS,
    }
    passed = sample.write(files).edit("test-changed", "pkg/calc.py", ADD)
    assert (passed.status, passed.shown) == ("passed", "1 passed")
    failed = sample.edit("test-changed", "pkg/calc.py", ADD.replace("+", "-"))
    assert failed.told.startswith(
        "The edit was applied. Related tests failed (pytest; 1 failed):\ntest_adds:"
    )
    assert "assert -1 == 3" in failed.told
    assert "SyntaxError" in sample.edit("test-changed", "pkg/calc.py", "def (").told
    assert sample.edit("test-changed", "pkg/untested.py", "").shown == "no related tests were found"
    assert "__pycache__" not in git(sample.root, "status", "--porcelain", "-uall")


def test_pytest_reaches_a_file_with_brackets_in_its_path(sample):
    sample.write({"pytest.ini": ""})
    assert "test_fails" in sample.edit("test-changed", "pages/[id]/test_page.py", FAILS).told


@pytest.mark.slow
@pytest.mark.parametrize(
    ("files", "status"),
    [
        ({}, "skipped"),
        ({"test_a.py": "import pytest\ndef test_a():\n    pytest.skip()\n"}, "skipped"),
        ({"pytest.ini": "[pytest]\naddopts = --nonsense\n"}, "crashed"),
        ({"conftest.py": "import missing\n"}, "failed"),
        ({"test_a.py": "def test_a():\n    pass\n"}, "passed"),
    ],
)
def test_what_pytests_endings_mean(sample, files, status):
    assert sample.write({"pytest.ini": ""} | files).stop().status == status


@pytest.mark.slow
def test_the_code_under_test_sees_no_variables_that_the_users_own_run_lacks(sample):
    test = "import os\ndef test_a():\n    assert not {'CI', 'NO_COLOR'} & set(os.environ)\n"
    assert sample.write({"pytest.ini": "", "test_a.py": test}).stop().status == "passed"
