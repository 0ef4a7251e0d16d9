"""The hooks against the real Go and Rust toolchains."""

import fcntl
import os
import subprocess

import pytest

from tests.checks.sample import toolchain
from tests.support import TOOLS, git, write_config

pytestmark = pytest.mark.slow

EDIT_HOOKS = ("lint-changed", "typecheck-changed", "test-changed")

ADD_GO = "package lib\n\nfunc Add(a, b int) int { return a + b }\n"
GO_WORKSPACE = {
    "go.work": "go 1.22\n\nuse (\n\t./lib // first\n\t./app\n)\n",
    "lib/go.mod": "module example.test/lib\n\ngo 1.22\n",
    "lib/add.go": ADD_GO,
    "app/go.mod": "module example.test/app\n\ngo 1.22\n",
    "app/sum.go": 'package app\n\nimport "example.test/lib"\n\nfunc Sum() int { return lib.Add(1, 2) }\n',
    "app/sum_test.go": (
        'package app\n\nimport "testing"\n\nfunc TestSum(t *testing.T) {\n'
        '\tt.Run("small", func(t *testing.T) {\n\t\tif Sum() != 3 {\n'
        '\t\t\tt.Error("got", Sum())\n\t\t}\n\t})\n}\n'
    ),
}

ADD_RS = "pub fn add(a: u8, b: u8) -> u8 {\n    a + b\n}\n"
PACKAGE = '[package]\nname = "{}"\nversion = "0.1.0"\nedition = "2021"\n'
RUST_WORKSPACE = {
    ".gitignore": "target/\n",
    "Cargo.toml": '[workspace]\nmembers = ["sums", "app"]\nresolver = "2"\n',
    "sums/Cargo.toml": PACKAGE.format("sums") + "[lib]\ndoctest = false\n",
    "sums/src/lib.rs": "mod add;\npub use add::add;\n#[test]\nfn adds() {\n    assert!(add(2, 1) == 3)\n}",
    "sums/src/add.rs": ADD_RS,
    "app/Cargo.toml": PACKAGE.format("app") + '[dependencies]\nsums = { path = "../sums" }\n',
    "app/src/main.rs": 'fn main() {\n    println!("{}", sums::add(1, 2));\n}\n',
}


@pytest.fixture(autouse=True)
def time_for_a_busy_machine():
    write_config("[checks]\ntimeout = 120")


@pytest.fixture
def go(sample, monkeypatch):
    monkeypatch.setenv("PATH", f"{toolchain('go')}{os.pathsep}{os.environ['PATH']}")
    monkeypatch.setenv("GOCACHE", str(TOOLS / "checks" / "go" / "cache"))
    return sample.write(GO_WORKSPACE).commit()


@pytest.fixture
def rust(sample, monkeypatch):
    monkeypatch.setenv("PATH", f"{toolchain('rust')}{os.pathsep}{os.environ['PATH']}")
    sample.write(RUST_WORKSPACE)
    subprocess.run(["cargo", "generate-lockfile", "--offline", "--quiet"], cwd=sample.root, check=True)
    return sample.commit()


def outcomes(sample, name, content=None):
    """Of the three hooks of one edit, which a client runs side by side."""
    if content is not None:
        sample.write({name: content})
    started = [sample.start(hook, sample.edit_payload(name)) for hook in EDIT_HOOKS]
    return [sample.finish(process) for process in started]


def assert_skipped(outcomes, reason):
    for outcome in outcomes:
        assert (outcome.status, outcome.told) == ("skipped", "")
        assert reason in outcome.shown


def test_go_green_and_red(go):
    assert [each.status for each in outcomes(go, "lib/add.go", ADD_GO + "\n")] == ["passed"] * 3
    assert go.stop().status == "passed"

    wrong = ADD_GO.replace("return a + b", "a = a; return a - b")
    lint, types, tests = outcomes(go, "lib/add.go", wrong)
    assert "lib/add.go:3:26: self-assignment of a" in lint.told
    assert types.status == "passed"
    assert tests.told.splitlines()[1:] == ["FAIL example.test/app TestSum/small", "    sum_test.go:8: got -1"]
    assert "TestSum/small" in go.stop().told

    for outcome in outcomes(go, "lib/add.go", ADD_GO.replace("a + b", "a + c")):
        assert "undefined: c" in outcome.told
    assert git(go.root, "status", "--porcelain") == " M lib/add.go\n"


def test_go_blames_an_edit_for_the_callers_that_it_broke_and_for_nothing_older(go):
    go.write({"lib/old/old.go": 'package old\n\nvar Old int = "x"\n'}).commit()
    told = go.edit("typecheck-changed", "lib/add.go", ADD_GO.replace("a, b int", "a, b, c int")).told
    assert "app/sum.go:5:36: not enough arguments" in told
    assert told.endswith("Not shown: 1 earlier error in other files.")


def test_a_go_test_that_takes_its_package_down(go):
    exits = 'package lib\n\nimport ("os"; "testing")\n\nfunc TestExits(t *testing.T) { os.Exit(3) }\n'
    assert "FAIL example.test/lib TestExits" in go.edit("test-changed", "lib/add_test.go", exits).told


def test_a_file_that_go_leaves_out_is_skipped_unless_its_tag_is_on(go, monkeypatch):
    broken = "package lib\n\nvar _ = missing\n"
    assert_skipped(outcomes(go, "lib/slow.go", f"//go:build slow\n\n{broken}"), "go leaves the file out")
    assert_skipped(outcomes(go, "lib/testdata/a.go", broken), "go leaves the file out")
    monkeypatch.setenv("GOFLAGS", "-tags=slow")
    assert "undefined: missing" in go.edit("typecheck-changed", "lib/slow.go").told


@pytest.mark.parametrize(
    ("manifest", "reason"),
    [
        ("go 1.22\n", "package example.test/absent"),
        ("go 1.22\nrequire example.test/absent v1.0.0\n", "missing go.sum entry"),
        ("go 1.99.0\n", "toolchain not available"),
    ],
)
def test_go_fetches_and_rewrites_nothing(go, monkeypatch, manifest, reason):
    monkeypatch.setenv("GOFLAGS", "-mod=mod")
    files = {
        "apart/go.mod": f"module example.test/apart\n{manifest}",  # which go.work doesn't list
        "apart/a.go": 'package apart\n\nimport _ "example.test/absent"\n',
        "apart/a_test.go": "package apart\n",
    }
    assert_skipped(outcomes(go.write(files).commit(), "apart/a.go"), reason)
    assert git(go.root, "status", "--porcelain") == ""


def test_a_cold_go_build_that_runs_out_of_time_is_skipped(go, monkeypatch, tmp_path):
    monkeypatch.setenv("GOCACHE", str(tmp_path / "cold"))
    write_config("[checks]\ntimeout = 0.2")
    assert_skipped([go.edit("test-changed", "app/sum.go")], "still building")


def test_rust_green_and_red(rust):
    assert [each.status for each in outcomes(rust, "sums/src/add.rs", ADD_RS + "\n")] == ["passed"] * 3
    assert rust.stop().status == "passed"

    lint, types, tests = outcomes(rust, "sums/src/add.rs", ADD_RS.replace("a + b", "a - a + b"))
    assert "sums/src/add.rs:2:5: equal expressions as operands to `-` [clippy::eq_op]" in lint.told
    assert types.status == "passed"
    assert tests.told.splitlines()[1:3] == ["FAIL adds", "thread 'adds' panicked at sums/src/lib.rs:5:5:"]
    assert "FAIL adds" in rust.stop().told

    for outcome in outcomes(rust, "sums/src/add.rs", ADD_RS.replace("a + b", "a + b + c")):
        assert outcome.told.count("cannot find value `c` in this scope [E0425]") == 1
    assert git(rust.root, "status", "--porcelain") == " M sums/src/add.rs\n"


def test_rust_blames_an_edit_for_its_callers_and_leaves_the_agents_cargo_the_truth(rust):
    rust.write({"app/src/bin/old.rs": 'fn main() {\n    let _: u8 = "x";\n}\n'}).commit()
    told = rust.edit("typecheck-changed", "sums/src/add.rs", ADD_RS.replace("b: u8", "b: u8, _: u8")).told
    assert "app/src/main.rs:2:20: this function takes 3 arguments" in told
    assert told.endswith("Not shown: 1 earlier error in other files.")
    agents = subprocess.run(
        ["cargo", "check", "--bin", "app"], cwd=rust.root, capture_output=True, check=False
    )
    assert b"takes 3 arguments" in agents.stderr


def test_a_rust_file_that_no_module_names_has_not_passed(rust):
    assert_skipped([rust.edit("typecheck-changed", "sums/src/loose.rs", "nonsense")], "leaves the file out")


def test_a_rust_test_that_aborts(rust):
    aborts = "#[test]\nfn aborts() {\n    std::process::abort()\n}\n"
    assert "SIGABRT" in rust.edit("test-changed", "sums/tests/abort.rs", aborts).told


def test_without_clippy_the_compiler_lints(rust, monkeypatch, tmp_path):
    (tmp_path / "bin").mkdir()
    for name in ("cargo", "rustc"):
        (tmp_path / "bin" / name).symlink_to(toolchain("rust") / name)
    monkeypatch.setenv("PATH", f"{tmp_path / 'bin'}{os.pathsep}{os.defpath}")
    assert (
        rust.edit("lint-changed", "sums/src/add.rs", ADD_RS.replace("a + b", "a - a + b")).status == "passed"
    )
    assert "E0425" in rust.edit("lint-changed", "sums/src/add.rs", ADD_RS.replace("+ b", "+ c")).told


@pytest.mark.parametrize(
    ("files", "reason"),
    [
        (
            {"sums/Cargo.toml": PACKAGE.format("sums") + '[dependencies]\nabsent = "1"\n'},
            "no matching package",
        ),
        ({"sums/Cargo.toml": PACKAGE.format("sums").replace("0.1.0", "0.2.0")}, "lock file"),
        ({"sums/Cargo.toml": PACKAGE.format("sums") + 'rust-version = "1.999"\n'}, "is not supported"),
        ({"sums/src/lib.rs": "#![feature(never_type)]\n"}, "another toolchain"),
    ],
)
def test_cargo_fetches_and_rewrites_nothing(rust, files, reason):
    assert_skipped(outcomes(rust.write(files).commit(), "sums/src/add.rs"), reason)
    assert git(rust.root, "status", "--porcelain") == ""


def test_a_build_folder_that_another_cargo_holds_is_not_waited_for(rust):
    with open(rust.write({"target/debug/.cargo-lock": ""}).root / "target/debug/.cargo-lock") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        assert_skipped(outcomes(rust, "sums/src/add.rs"), "another cargo")


def test_a_cold_rust_build_that_runs_out_of_time_is_skipped(rust):
    write_config("[checks]\ntimeout = 1")
    rust.write({"sums/build.rs": "fn main() {\n    loop {\n        std::thread::park()\n    }\n}\n"})
    assert_skipped([rust.edit("typecheck-changed", "sums/src/add.rs")], "still building")


@pytest.mark.parametrize(
    ("language", "name", "old_test"),
    [
        ("go", "lib/add_test.go", 'package lib\nimport "testing"\nfunc TestOld(t *testing.T) { t.Fail() }\n'),
        ("rust", "sums/tests/old.rs", "#[test]\nfn old() {\n    panic!()\n}\n"),
    ],
    ids=["go", "rust"],
)
def test_an_old_failure_blocks_once_at_most_and_hides_no_new_one(request, language, name, old_test):
    sample = request.getfixturevalue(language).write({name: old_test}).commit()
    sample.prompt()
    sample.write({"README.md": "one"}).stop()
    sample.prompt()
    again = sample.write({name: f"// lines move\n{old_test}"}).stop()
    assert (again.status, again.told) == ("failed", "")
    sample.prompt()
    source, text = {"go": ("lib/add.go", ADD_GO), "rust": ("sums/src/add.rs", ADD_RS)}[language]
    told = sample.write({source: text.replace("a + b", "a - b")}).stop().told
    assert [line for line in told.splitlines() if line.startswith("FAIL")] in (
        ["FAIL example.test/app TestSum/small"],
        ["FAIL adds"],
    )
