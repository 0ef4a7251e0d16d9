import os

import pytest

from hud.checks import detect, plan
from hud.checks.settings import Settings
from tests.support import write_config

NPM_PLACEHOLDER = 'echo "Error: no test specified" && exit 1'


def planned(sample, hook, *names):
    files = [str(sample.root / name) for name in names]
    if hook == "test-project":
        jobs = plan.for_suite(str(sample.root), files, Settings()).jobs
    else:
        jobs = plan.for_files(hook, str(sample.root), files, Settings()).jobs
    return [(job.tool, os.path.relpath(job.root, sample.root)) for job in jobs]


@pytest.mark.parametrize(
    "name",
    [f"eslint.config.{ending}" for ending in ("js", "mjs", "cjs", "ts", "mts", "cts")]
    + [f".eslintrc{ending}" for ending in ("", ".js", ".cjs", ".yaml", ".yml", ".json")],
)
def test_every_eslint_config(sample, name):
    sample.program("node_modules/.bin/eslint", "")
    assert planned(sample, "lint-changed", "src/a.ts") == []
    assert planned(sample.write({name: ""}), "lint-changed", "src/a.ts") == [("eslint", ".")]


def test_each_package_of_a_monorepo_gets_its_own_tools_and_the_nearest_program(sample):
    files = {
        "eslint.config.js": "",
        "package.json": {"devDependencies": {"vitest": "*"}},
        "web/biome.json": {},
        "web/package.json": {"devDependencies": {"jest": "*"}},
        "api/pyproject.toml": "[tool.ruff]",
    }
    for name in ("eslint", "biome", "jest", "vitest"):
        sample.program(f"node_modules/.bin/{name}", "")
    sample.write(files).program("api/.venv/bin/ruff", "echo from the venv; exit 1")
    names = ("lib/a.js", "web/src/a.js", "api/a.py")
    assert planned(sample, "lint-changed", *names) == [("eslint", "."), ("biome", "web"), ("ruff", "api")]
    assert planned(sample, "test-changed", *names[:2]) == [("vitest", "."), ("jest", "web")]
    assert planned(sample, "test-project", names[1]) == [("jest", "web"), ("vitest", ".")]
    assert "from the venv" in sample.edit("lint-changed", "api/a.py", "").told


def test_a_configured_type_checker_wins_over_one_that_is_only_installed(sample):
    sample.program(".venv/bin/mypy", "").program(".venv/bin/pyright", "").program(".venv/bin/node", "")
    assert planned(sample, "typecheck-changed", "a.py") == [("mypy", ".")]
    assert planned(sample.write({"pyrightconfig.json": {}}), "typecheck-changed", "a.py") == [
        ("pyright", ".")
    ]


def test_a_type_checker_on_path_needs_the_project_to_name_it(sample):
    sample.write({"requirements.txt": "mypy_extensions\n# mypy\n"})
    assert planned(sample, "typecheck-changed", "a.py") == []
    assert planned(sample.write({"requirements.txt": "MyPy>=1"}), "typecheck-changed", "a.py") == [
        ("mypy", ".")
    ]


@pytest.mark.parametrize(
    ("package", "tools"),
    [
        ({"scripts": {"test": NPM_PLACEHOLDER}}, []),
        ({"scripts": {"test": " "}, "test": "mocha", "description": '"test": "x"'}, []),
        ({"scripts": ["test"]}, []),
        ("", []),
        ('\ufeff{\r\n"scripts": {"test": "mocha"}}\r\n', ["npm test"]),
        ({"scripts": {"test": "mocha"}, "packageManager": "pnpm@9.0.0"}, ["pnpm test"]),
        ({"scripts": {"test": "mocha -w"}}, []),
        ({"scripts": {"test": "jest --watchAll=false"}}, ["npm test"]),
    ],
)
def test_the_test_script(sample, package, tools):
    sample.write({"package.json": package})
    sample.program("node_modules/.bin/npm", "").program("node_modules/.bin/pnpm", "")
    assert [tool for tool, _ in planned(sample, "test-project")] == tools


def test_the_detection_is_kept_until_a_config_file_changes(sample, monkeypatch):
    root = str(sample.write({"package.json": {"eslintConfig": {}}}).root)
    first = detect.detect(root, root)
    with monkeypatch.context() as patch:
        patch.setattr(detect, "Place", None)  # a new detection would fail
        sample.write({"a.js": ""})
        assert detect.detect(root, root) == first
    sample.write({"package.json": {"eslintKonfig": {}}})
    assert ("eslint" in first.found, "eslint" in detect.detect(root, root).found) == (True, False)


def test_no_tool_is_a_quiet_skip(sample):
    skipped = sample.edit("lint-changed", "a.js", "")
    assert ([event["status"] for event in skipped.events], skipped.told) == (["skipped"], "")
    assert skipped.shown == "no linter was found for the changed files"
    missing = sample.write({"biome.json": {}}).edit("lint-changed", "a.js")
    assert (missing.status, missing.shown) == ("skipped", "biome is set up here, but is not installed")


def test_a_broken_config_file_stops_only_the_tools_that_read_it(sample):
    sample.write({"package.json": "{", "ruff.toml": ""})
    crashed = sample.edit("test-changed", "a.js", "")
    assert (crashed.status, crashed.told) == ("crashed", "")
    assert "package.json cannot be read" in crashed.shown
    assert sample.edit("lint-changed", "a.py", "").status == "passed"


@pytest.mark.parametrize(
    ("setting", "status", "shown"),
    [
        ('disable = ["Ruff"]', "skipped", "no linter"),
        ('disable = ["rough"]', "crashed", "eslint, go-build"),
        ("timeout = 0", "crashed", "a time limit in [checks] is 0"),
        ("commands = [{run = []}]", "crashed", "names no program"),
    ],
)
def test_settings(sample, setting, status, shown):
    write_config(f"[checks]\n{setting}")
    outcome = sample.write({"ruff.toml": ""}).edit("lint-changed", "a.py", "")
    assert outcome.status == status
    assert shown in outcome.shown
