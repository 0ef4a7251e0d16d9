"""The hooks in workspaces that the real package managers installed, and with frameworks' checkers."""

import os
import select
import socket
import subprocess

import pytest

from tests.checks.sample import node_modules
from tests.support import git, write_config

pytestmark = pytest.mark.slow

OPTIONS = {"strict": True, "types": [], "lib": ["es2015"], "skipLibCheck": True, "target": "es2022"}
TSCONFIG = {
    "compilerOptions": OPTIONS | {"module": "esnext", "moduleResolution": "bundler"},
    "include": ["src"],
}
SUM = 'import {add} from "@shop/lib";\nexport const sum: number = add(1, 2);\n'
SUM_TEST = (
    'import {test, expect} from "RUNNER"; import {sum} from "./src/sum"\n'
    'test("sums", () => expect(sum).toBe(3))'
)
BUILT = {
    "lib/dist/index.js": "export const add = (a, b) => a + b;\n",
    "lib/dist/index.d.ts": "export declare const add: (a: number, b: number) => number;\n",
}


@pytest.fixture(autouse=True)
def registry(monkeypatch):
    """The package managers' only one, which no test may reach for."""
    write_config("[checks]\ntimeout = 120\nproject_timeout = 120")  # long enough for a busy machine
    with socket.create_server(("127.0.0.1", 0)) as server:
        for name in ("npm_config_registry", "BUN_CONFIG_REGISTRY", "YARN_NPM_REGISTRY_SERVER"):
            monkeypatch.setenv(name, f"http://127.0.0.1:{server.getsockname()[1]}")
        yield
        assert select.select([server], [], [], 0)[0] == []


def use_managers(monkeypatch, kit="managers"):
    folders = [*node_modules(kit).glob("@oven/*[46]/bin"), node_modules(kit) / ".bin", os.environ["PATH"]]
    monkeypatch.setenv("PATH", os.pathsep.join(map(str, folders)))


def run(sample, *command):
    subprocess.run(command, cwd=sample.root, check=True, capture_output=True)


def workspace(sample, top, app, runner="vitest"):
    """`app` imports `lib`, which has to be built."""
    lib = {"name": "@shop/lib", "version": "1.0.0", "type": "module", "main": "dist/index.js"}
    files = {
        ".gitignore": "dist/\n.yarn/\n.pnp.*\n",
        "package.json": {"private": True, "workspaces": ["lib", "app"], **top},
        "lib/package.json": lib,
        "lib/src/index.ts": "export const add = (a: number, b: number) => a + b;\n",
        "app/package.json": {"name": "app", "version": "1.0.0", "type": "module", **app},
        "app/tsconfig.json": TSCONFIG,
        "app/src/sum.ts": SUM,
        "app/sum.test.js": SUM_TEST.replace("RUNNER", runner),
    }
    return sample.write(files)


def assert_skipped(outcome, reason):
    assert (outcome.status, outcome.told) == ("skipped", "")
    assert reason in outcome.shown


def assert_green_then_red(sample, *hooks):
    for hook in hooks:
        assert sample.edit(hook, "app/src/sum.ts", SUM).status == "passed"
    suite = sample.write({"app/src/sum.ts": SUM + "\n"}).stop()
    assert suite.status == "passed", suite.shown
    sample.write({"app/src/sum.ts": SUM.replace("2", '"2"')})
    told = {"typecheck-changed": "app/src/sum.ts:2:35: TS2345", "test-changed": "sum.test.js > sums"}
    for hook in hooks:
        assert told[hook] in sample.edit(hook, "app/src/sum.ts").told
    assert "FAIL" in sample.stop().told
    assert git(sample.root, "status", "--porcelain") == " M app/src/sum.ts\n"


def test_a_pnpm_workspace(sample, monkeypatch):
    use_managers(monkeypatch)
    tools = {name: f"link:{node_modules('current') / name}" for name in ("typescript", "vitest")}
    app = {"scripts": {"test": "vitest"}, "devDependencies": tools | {"@shop/lib": "workspace:*"}}
    workspace(sample, {"scripts": {"test": "pnpm -r test"}}, app)
    sample.write({"pnpm-workspace.yaml": "packages: [lib, app]\nverifyDepsBeforeRun: install\n"})
    assert_skipped(sample.edit("typecheck-changed", "app/src/sum.ts"), "not installed")
    assert_skipped(sample.stop(), "not installed")

    run(sample, "pnpm", "install", "--offline", "--config.update-notifier=false")
    # What would make pnpm fetch another release of itself, and install again.
    top = {"packageManager": "pnpm@9.0.0", "devDependencies": {"absent": "1"}}
    workspace(sample, top | {"scripts": {"test": "pnpm -r test"}}, app).commit()
    for hook in ("typecheck-changed", "test-changed"):
        assert_skipped(sample.edit(hook, "app/src/sum.ts"), "@shop/lib has not been built")

    assert_green_then_red(sample.write(BUILT), "typecheck-changed", "test-changed")

    sample.write({"lib/src/index.ts": "export const sub = 1;\n"})
    uses_it = sample.edit("typecheck-changed", "app/src/sum.ts", 'export {sub} from "@shop/lib"')
    assert_skipped(uses_it, "what was built of lib is older than its sources")


def test_a_yarn_workspace_with_plug_and_play(sample, monkeypatch):
    use_managers(monkeypatch, "berry")
    typescript = f"portal:{node_modules('legacy') / 'typescript'}"
    app = {"scripts": {"test": "node --test"}, "dependencies": {"@shop/lib": "workspace:*"}}
    workspace(sample, {"devDependencies": {"typescript": typescript}}, app).write(BUILT)
    test = (
        'import {test} from "node:test"; import {add} from "@shop/lib"\n'
        'test("adds", () => add(1, 2).toFixed())'
    )
    sample.write(
        {
            "app/sum.test.js": test,
            "yarn.lock": "",
            ".yarnrc.yml": "enableNetwork: false\nenableTelemetry: false\n",
        }
    )
    run(sample, "yarn", "install")
    sample.commit()
    assert sample.edit("typecheck-changed", "app/src/sum.ts", SUM + "\n").status == "passed"
    assert sample.stop().status == "passed"
    assert "TS2345" in sample.edit("typecheck-changed", "app/src/sum.ts", SUM.replace("2", '"2"')).told
    assert "adds" in sample.write({"app/sum.test.js": test.replace("toFixed", "nonsense")}).stop().told

    sample.write({"app/package.json": {"name": "app", "dependencies": {"absent": "1"}}})
    assert_skipped(sample.edit("typecheck-changed", "app/src/sum.ts", 'export * from "absent"'), "absent is")
    use_managers(monkeypatch)
    assert_skipped(sample.edit("typecheck-changed", "app/src/sum.ts"), "the yarn on PATH is Yarn 1")


def test_a_bun_workspace(sample, monkeypatch):
    use_managers(monkeypatch)
    workspace(sample, {}, {"dependencies": {"@shop/lib": "workspace:*"}}, runner="bun:test").write(BUILT)
    sample.write({"app/e2e.spec.js": 'import "@playwright/test"; import "./src/sum"'})
    run(sample, "bun", "install")
    monkeypatch.setenv("CLAUDECODE", "1")  # under an agent, Bun leaves out the tests that pass
    assert_green_then_red(sample.commit(), "test-changed")


@pytest.mark.parametrize(
    ("script", "sign"),
    [
        ("pnpm -r test", "pnpm-lock.yaml"),
        ("bun --filter '*' test", "bun.lock"),
        ("yarn workspaces run test", "yarn.lock"),
        ("npm test --workspaces", "package-lock.json"),
    ],
)
def test_failures_are_told_apart_behind_a_workspaces_script(sample, monkeypatch, script, sign):
    use_managers(monkeypatch)
    for name in "ab":
        package = {"name": name, "version": "1.0.0", "scripts": {"test": "node --test --test-reporter=tap"}}
        sample.write({f"{name}/package.json": package})
    sample.write({"b/b.test.js": 'require("node:test")("in b", () => { throw 1 })'})  # and a has none
    top = {"private": True, "workspaces": ["a", "b"], "scripts": {"test": script}}
    if sign.startswith("pnpm"):
        sample.write({"pnpm-workspace.yaml": "packages: [a, b]"})
    told = sample.write({"package.json": top}).commit().write({sign: ""}).stop().told
    assert "not ok 1 - in b" in told.splitlines()
    assert "# tests" not in told


def test_bun_does_not_install_what_a_script_imports(sample, monkeypatch):
    use_managers(monkeypatch)
    sample.write(
        {"package.json": {"scripts": {"test": "bun a.ts"}}, "bun.lock": "", "a.ts": 'import "absent"'}
    )
    assert "Cannot find package 'absent'" in sample.stop().told


def test_tools_and_their_config_at_the_top_of_a_workspace(sample):
    files = {
        "package.json": {"workspaces": ["app"]},
        "jest.config.json": {"globals": {"TWO": 2}},
        "app/package.json": {"devDependencies": {"jest": "*"}},
        "app/a.test.js": 'test("two", () => expect(TWO).toBe(2))',
        "other/package.json": {"scripts": {"test": "mocha"}},
        "other/a.test.js": "before(() => {})",
    }
    assert sample.install().write(files).edit("test-changed", "app/a.test.js").status == "passed"
    assert_skipped(sample.edit("test-changed", "other/a.test.js"), "no test runner")


@pytest.mark.parametrize(
    ("script", "status"),
    [
        ("tsc && cross-env ONE=1 jest --config unit.json --coverage", "passed"),
        ("ONE=1 node --experimental-vm-modules node_modules/jest/bin/jest.js -c=unit.json", "passed"),
        ("npm run jest", "passed"),
        ("run-s lint jes*", "passed"),
        ("dotenv -e .env.test -- jest", "skipped"),
        ("jest --ci unit/", "skipped"),
        ("react-scripts test", "skipped"),
    ],
)
def test_related_tests_run_as_the_script_would_run_them_or_not_at_all(sample, script, status):
    files = {
        "package.json": {
            "scripts": {"test": script, "jest": "ONE=1 jest -c unit.json"},
            "devDependencies": {"jest": "*"},
        },
        "unit.json": {"globals": {"TWO": 2}},
        "a.test.js": 'test("set up", () => expect([process.env.ONE, TWO]).toEqual(["1", 2]))',
    }
    assert sample.install().write(files).edit("test-changed", "a.test.js").status == status


@pytest.mark.parametrize("command", ["npm ci", "yarn && tsc", "pnpm dlx c8", "bunx --bun absent"])
def test_a_script_that_installs_is_not_run(sample, command):
    sample.write({"package.json": {"scripts": {"pretest": command, "test": "touch ran"}}})
    assert_skipped(sample.stop(), "installs packages")
    assert not (sample.root / "ran").exists()


def test_a_copy_on_path_does_not_stand_in_for_the_projects_own(sample, monkeypatch):
    monkeypatch.setenv("PATH", f"{node_modules('current') / '.bin'}{os.pathsep}{os.environ['PATH']}")
    sample.write({"tsconfig.json": TSCONFIG, "src/a.ts": 'import {a} from "absent"'})
    sample.write({"package.json": {"devDependencies": {"typescript": "4"}}})
    assert_skipped(sample.edit("typecheck-changed", "src/a.ts"), "tsc is set up here, but is not installed")
    sample.write({"package.json": {"dependencies": {"absent": "1"}}})
    assert_skipped(
        sample.edit("typecheck-changed", "src/a.ts"), "dependencies in package.json are not installed"
    )
    assert_skipped(sample.install().edit("typecheck-changed", "src/a.ts"), "absent is a dependency")
    assert "TS2307" in sample.edit("typecheck-changed", "src/a.ts", 'import {a} from "mistyped"').told


def test_a_test_that_lacks_a_package_does_not_hide_one_that_fails(sample):
    files = {
        "package.json": {"scripts": {"test": "jest"}, "dependencies": {"absent": "1"}},
        "a.test.js": 'require("absent")',
        "b.test.js": 'test("adds", () => expect(1).toBe(2))',
    }
    told = sample.install().write(files).stop().told
    assert ("adds" in told, "absent" in told) == (True, False)


@pytest.mark.parametrize(
    ("config", "reason"),
    [
        ({"extends": "./.generated/tsconfig.json"}, "not installed or not generated"),
        ({"references": [{"path": "../lib"}]}, "a referenced project has not been built"),
    ],
)
def test_a_config_that_waits_for_another_step(sample, config, reason):
    files = {
        "lib/tsconfig.json": {"compilerOptions": OPTIONS | {"composite": True, "outDir": "dist"}},
        "lib/index.ts": "export const one = 1",
        "app/tsconfig.json": TSCONFIG | config,
        "app/src/a.ts": 'import {one} from "../../lib/index"; export const a: string = one',
    }
    assert_skipped(sample.install("legacy").write(files).edit("typecheck-changed", "app/src/a.ts"), reason)


@pytest.mark.parametrize(
    ("framework", "checker", "component"),
    [
        ("vue", "vue-tsc", '<script setup lang="ts">\nCODE\n</script>\n<template>{{ n }}</template>\n'),
        ("svelte", "svelte-check", '<script lang="ts">\nCODE\n</script>\n{n}\n'),
    ],
    ids=["vue", "svelte"],
)
def test_a_frameworks_own_checker(sample, framework, checker, component):
    name = f"src/App.{framework}"
    files = {
        "package.json": {"type": "module", "devDependencies": {framework: "*", checker: "*"}},
        "tsconfig.json": TSCONFIG,
        "src/main.ts": f'export {{default}} from "./App.{framework}"',
        "src/size.ts": "export const size = 1",
        name: component.replace("CODE", 'import {size} from "./size"; const n: number = size'),
    }
    sample.install("frameworks").write(files).commit()
    passed = sample.edit("typecheck-changed", name)
    assert (passed.status, passed.events[-1]["tool"]) == ("passed", checker)
    assert (
        f"{name}:2:36: TS2322"
        in sample.edit("typecheck-changed", "src/size.ts", 'export const size = ""').told
    )


def test_astro_check(sample):
    files = {"package.json": {"devDependencies": {"@astrojs/check": "*"}}, "tsconfig.json": TSCONFIG}
    sample.install("frameworks").write(files)
    told = sample.edit("typecheck-changed", "src/a.astro", '---\nconst n: number = ""\n---\n{n}\n').told
    assert "src/a.astro:2:7: TS2322" in told
    assert_skipped(sample.edit("typecheck-changed", "src/content.config.ts", ""), "astro sync")


def test_plain_tsc_is_not_believed_about_components(sample):
    files = {"tsconfig.json": TSCONFIG, "src/App.vue": "", "src/main.ts": 'export {default} from "./App.vue"'}
    sample.install("legacy").write(files)
    assert_skipped(sample.edit("typecheck-changed", "src/main.ts"), "can't read ./App.vue")
    sample.write({"package.json": {"devDependencies": {"vue-tsc": "*"}}})
    assert_skipped(
        sample.edit("typecheck-changed", "src/main.ts"), "vue-tsc is set up here, but is not installed"
    )
