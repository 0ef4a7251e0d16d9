"""The hooks against the real JavaScript tools."""

import os

import pytest

from tests.checks.sample import AWKWARD, node_modules
from tests.support import git

pytestmark = pytest.mark.slow

RULES = {"rules": {"no-debugger": "warn", "no-undef": "error"}}
FLAT = 'export default [{ignores: ["built/**"]}, {rules: {"no-debugger": "warn", "no-undef": "error"}}]'
STRICT = {"compilerOptions": {"strict": True, "types": [], "lib": ["es5"], "skipLibCheck": True}}
VITEST = (
    'import {test, expect} from "vitest"; import {add} from "./index.js";'
    'test("adds", () => expect(add(1, 2)).toBe(3))'
)
JEST = 'const {add} = require("./index.js"); test("adds", () => expect(add(1, 2)).toBe(3))'


@pytest.mark.parametrize(
    ("kit", "config"),
    [
        ("current", {"eslint.config.mjs": 'console.log("[noise]");' + FLAT}),
        ("current", {"eslint.config.ts": FLAT}),
        ("legacy", {"eslint.config.mjs": FLAT}),
        ("legacy", {".eslintrc.yml": "rules: {no-debugger: warn, no-undef: error}"}),
        ("legacy", {"package.json": {"eslintConfig": RULES}}),
    ],
)
def test_eslint(sample, kit, config):
    sample.install(kit).write(config)
    name = f"{AWKWARD}.js"
    failed = sample.edit("lint-changed", name, "debugger;\nmissing();\n")
    assert failed.told.splitlines() == [
        "The edit was applied. Lint failed (eslint):",
        f"{name}:2:1: 'missing' is not defined. [no-undef]",
        f"{name}:1:1: warning: Unexpected 'debugger' statement. [no-debugger]",
    ]
    assert [(event["status"], event["files"]) for event in failed.events] == [
        ("running", [name]),
        ("failed", [name]),
    ]
    warned = sample.edit("lint-changed", name, "debugger;\n")
    assert (warned.status, warned.told) == ("passed", "")


def test_warnings_do_not_block_because_another_file_still_has_errors(sample):
    sample.install().write({"eslint.config.mjs": FLAT}).edit("lint-changed", "a.js", "missing()")
    other = sample.edit("lint-changed", "b.js", "debugger")
    assert (other.status, other.told) == ("failed", "")


def test_a_file_that_eslint_ignores_has_not_passed(sample):
    sample.install().write({"eslint.config.mjs": FLAT})
    assert sample.edit("lint-changed", "built/a.js", "missing()").status == "skipped"


def test_a_broken_eslint_config_is_a_crash(sample):
    sample.install().write({"eslint.config.mjs": 'throw new Error("no such plugin")'})
    crashed = sample.edit("lint-changed", "a.js", "missing()")
    assert (crashed.status, crashed.told) == ("crashed", "")
    assert "no such plugin" in crashed.shown


def test_biome(sample):
    sample.install().write({"biome.json": {"files": {"includes": ["**", "!built"]}}})
    name = f"[id]/{AWKWARD},%2C.ts"
    failed = sample.edit("lint-changed", name, "debugger;\n")
    assert f"{name}:1:1: This is an unexpected use of the debugger statement." in failed.told
    assert sample.edit("lint-changed", name, "export const a = 1;\n").status == "passed"
    assert sample.edit("lint-changed", "built/a.js", "debugger;\n").status == "skipped"
    assert sample.write({"biome.json": {"nonsense": 1}}).edit("lint-changed", name).status == "crashed"


@pytest.mark.parametrize("kit", ["current", "legacy"])
def test_tsc_blocks_on_what_the_edit_did_and_not_on_older_errors(sample, kit):
    files = {
        "tsconfig.json": STRICT,
        "old.ts": 'export const old: number = "x";\n',
        "lib.ts": "export const size = 1;\n",
        "user.ts": 'import {size} from "./lib"; export const n: number = size;\n',
    }
    sample.install(kit).write(files).commit()

    broke_a_caller = sample.edit("typecheck-changed", "lib.ts", 'export const size = "1";\n')
    assert "user.ts:1:42: TS2322" in broke_a_caller.told
    assert "old.ts" not in broke_a_caller.told
    assert broke_a_caller.told.endswith("Not shown: 1 earlier error in other files.")

    assert "lib.ts:1:" in sample.edit("typecheck-changed", "lib.ts", "export const = ;\n").told
    mended = sample.edit("typecheck-changed", "lib.ts", files["lib.ts"])
    assert (mended.told, mended.status) == ("", "failed")
    assert "old.ts" in mended.shown
    assert git(sample.root, "status", "--porcelain") == ""

    name = f"{AWKWARD}(1,2).ts"
    assert f"{name}:1:14: TS2322" in sample.edit("typecheck-changed", name, files["old.ts"]).told


@pytest.mark.parametrize("kit", ["current", "legacy"])
def test_tsc_follows_a_solution_to_its_parts(sample, kit):
    options = STRICT["compilerOptions"] | {"composite": True, "emitDeclarationOnly": True}
    files = {
        "web/tsconfig.json": '{// parts\n"files": [], "references": [{"path": "./tsconfig.app.json"},]}',
        "web/tsconfig.app.json": {"compilerOptions": options, "include": ["src"]},
        "web/src/a.ts": "export const a: number = 1;\n",
    }
    sample.install(kit).write(files).commit()
    assert sample.edit("typecheck-changed", "web/src/a.ts").status == "passed"
    assert git(sample.root, "status", "--porcelain") == ""
    assert sample.edit("typecheck-changed", "web/other.ts", "const a: 1 = 2").status == "skipped"
    assert "web/src/a.ts:1:7" in sample.edit("typecheck-changed", "web/src/a.ts", "const a: 1 = 2").told


def test_tsc_in_a_package_that_leans_on_the_rest_of_a_monorepo(sample):
    files = {
        "tsconfig.base.json": STRICT,
        ".gitignore": "generated/\n",
        "shared/old.ts": 'export const old: number = "x";\n',
        "web/tsconfig.json": {"extends": "../tsconfig.base.json"},
        "web/generated/old.ts": 'export const older: number = "x";\n',
        "web/lib.ts": "export const size = 1;\n",
        "web/user.ts": 'import "../shared/old"; import {size} from "./lib";\nexport const n: number = size',
    }
    sample.install().write(files).commit()
    told = sample.edit("typecheck-changed", "web/lib.ts", "export const size = null;\n").told.splitlines()
    assert told[1].startswith("web/user.ts:2:14: TS2322")
    assert told[2:] == ["Not shown: 2 earlier errors in other files."]
    assert git(sample.root, "status", "--porcelain") == " M web/lib.ts\n"


def test_a_broken_tsconfig_is_a_crash(sample):
    sample.install().write({"tsconfig.json": {"compilerOptions": {"nonsense": True}}})
    crashed = sample.edit("typecheck-changed", "a.ts", "export {}")
    assert (crashed.status, crashed.told) == ("crashed", "")


@pytest.mark.parametrize("runner", ["vitest", "jest"])
def test_related_tests(sample, runner):
    name = "-a b$é.js"
    if runner == "vitest":
        test, index, source = VITEST, f'export * from "./{name}"', "export const add = (a, b) => a + b"
        config = {"vitest.config.mjs": "export default {test: {watch: true}}"}
    else:
        test, index, source = JEST, f'module.exports = require("./{name}")', "exports.add = (a, b) => a + b"
        config = {"jest.config.json": {"watchAll": True}}
    files = {
        "package.json": {"devDependencies": {runner: "*"}},
        ".gitignore": "built/\n",
        "index.js": index,
        "add.test.js": test,
        "unrelated.test.js": "throw new Error('unrelated')",
        "built/add.test.js": test.replace("./index", "../index").replace("3", "4"),
    }
    sample.install().write(files | config)
    passed = sample.edit("test-changed", name, source)
    assert (passed.status, passed.told) == ("passed", "")
    failed = sample.edit("test-changed", name, source.replace("+", "-"))
    assert failed.events[-1]["count"] == 1
    assert "adds" in failed.told
    assert "1 failed" in failed.told.splitlines()[0]
    assert sample.edit("test-changed", "untested.js", "").status == "skipped"


def test_vitest_that_cannot_start_is_a_crash(sample):
    sample.install().write({"package.json": {}, "vitest.config.mjs": 'throw new Error("boom")'})
    assert sample.edit("test-changed", "a.js", "").status == "crashed"
    assert sample.stop().status == "crashed"


@pytest.mark.parametrize(
    ("manager", "sign"),
    [("npm", "README"), ("yarn", "yarn.lock"), ("pnpm", "pnpm-lock.yaml"), ("bun", "bun.lock")],
)
def test_the_script_runs_once_under_each_package_manager(sample, monkeypatch, manager, sign):
    managers = node_modules("managers")
    folders = [*managers.glob("@oven/*[46]/bin"), managers / ".bin", os.environ["PATH"]]
    monkeypatch.setenv("PATH", os.pathsep.join(map(str, folders)))
    files = {
        "package.json": {"scripts": {"test": "vitest"}},
        "vitest.config.mjs": "export default {test: {watch: true}}",
        sign: "",
        "index.js": "export const add = (a, b) => a - b",
        "add.test.js": VITEST,
    }
    failed = sample.install().write(files).stop()
    assert failed.told.startswith(f"The test suite failed ({manager} test; Test Files 1 failed (1); Tests 1")
    assert "expected -1 to be 3" in failed.told


@pytest.mark.parametrize(
    ("scripts", "tool"),
    [
        ({"test": "jest --watchAll"}, "jest"),
        ({"test": "npm run unit", "unit": "jest --watch"}, "jest"),
        ({"test": "jest"}, "npm test"),
    ],
)
def test_jest_never_watches(sample, scripts, tool):
    package = {"scripts": scripts, "jest": {"watchAll": True}}
    files = {"package.json": package, "index.js": "exports.add = (a, b) => a + b", "add.test.js": JEST}
    passed = sample.install().write(files).stop()
    assert (passed.status, passed.events[-1]["tool"]) == ("passed", tool)


@pytest.mark.needs("node", "npm")
def test_nodes_own_runner(sample):
    test = 'require("node:test")("adds", () => require("node:assert").equal(1 + 1, 3))'
    failed = sample.write({"package.json": {"scripts": {"test": "node --test"}}, "a.test.js": test}).stop()
    assert "adds" in failed.told
    assert "2 == 3" in failed.told


@pytest.mark.needs("node", "npm")
def test_a_script_whose_runner_is_missing_is_a_crash(sample):
    crashed = sample.write({"package.json": {"scripts": {"test": "no-such-runner"}}}).stop()
    assert (crashed.status, crashed.told) == ("crashed", "")
