"""What a check hook adds to the tool that it runs.

The tools are scripts that exit at once, so that their own spread does not drown the difference. The
snapshots' share is the difference between two processes that load the hook's code, one of which also
makes the hook's calls to hud.checkpoints.
"""

import json
import subprocess
import sys
from collections.abc import Callable, Iterator
from pathlib import Path

from hud.base import own_hooks, paths
from scripts.bench.measure import Row, interleaved, process, scratch_environment

TARGET = 4
_FINDING = {"filename": "app.py", "location": {"row": 1, "column": 1}, "message": "Undefined", "code": "F821"}
_CASES = (
    ("lint-changed", "ruff", "", ""),
    ("lint-changed", "ruff", f"echo '{json.dumps([_FINDING])}'; exit 1", " with a finding"),
    ("typecheck-changed", "mypy", "", ""),
    ("test-changed", "pytest", "", ""),
    ("test-project", "pytest", "", ""),
)
_LOAD = "import os, hud.runner.hook, hud.runner.jobs.checking"
_SNAPSHOTS = """
from hud import checkpoints
tree = checkpoints.tree_id(os.getcwd())
assert tree == checkpoints.tree_id(os.getcwd())
checkpoints.record_verdict(os.getcwd(), tree, {check!r}, True)
"""


def measure(scratch: Path, quick: bool) -> Iterator[Row]:
    for number, (hook, tool, script, remark) in enumerate(_CASES):
        folder = scratch.resolve() / f"checks-{number}"
        bare, alone, hooked, loaded, snapshotted = _times(folder, hook, tool, script, 5 if quick else 60)
        what, added = f"`{hook}`{remark} adds to its tool", hooked - alone
        yield Row(f"{what}, snapshots aside", added - (snapshotted - loaded), "Python start", bare, TARGET)
        if not remark:
            yield Row(f"{what}, snapshots included", added, "Python start", bare, None)


def _times(folder: Path, hook: str, tool: str, script: str, rounds: int) -> list[float]:
    project, hooks = folder / "project", folder / "hooks"
    program = project / ".venv/bin" / tool
    for path, text in {
        program: f"#!/bin/sh\necho >>../runs\n{script}\n",
        project / ".gitignore": ".venv",
        project / "pyproject.toml": f"[tool.{tool}]",
        project / "test_app.py": "",
        hooks / "python": sys.executable + "\n",
        hooks / "run-hook.sh": Path(paths.packaged_hooks(), "run-hook.sh").read_text(),
    }.items():
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(text)
    program.chmod(0o755)
    env = scratch_environment(folder / "home")
    subprocess.run(["git", "init", "-q"], cwd=project, env=env, check=True)

    def after_an_edit(job: Callable[[], object]) -> Callable[[], object]:
        def both() -> None:
            with (project / "app.py").open("a") as file:
                file.write("\n")
            job()

        return both

    edit = {"hook_event_name": "PostToolUse", "tool_name": "Edit", "tool_input": {"file_path": "app.py"}}
    event, check = ({"hook_event_name": "Stop"}, "tests") if hook == "test-project" else (edit, "lint")
    payload = json.dumps({"session_id": "bench", "cwd": str(project), **event}).encode()
    command = ["sh", "-c", own_hooks.command(str(hooks), "claude", hook)]
    python = [sys.executable, "-I", "-c"]
    times = interleaved(
        rounds,
        process([*python, "pass"], env),
        lambda: subprocess.run([program], cwd=project, env=env, capture_output=True, check=False),
        after_an_edit(process(command, env, payload, project)),
        process([*python, _LOAD], env),
        after_an_edit(process([*python, _LOAD + _SNAPSHOTS.format(check=check)], env, cwd=project)),
    )
    if len((folder / "runs").read_text()) != 2 * (rounds + 1):
        raise RuntimeError(f"{hook} did not run {tool} every time")
    return times
