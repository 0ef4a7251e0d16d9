"""The guard beside cc-safety-net: time per call and wrong verdicts, each as a whole process.

Both get the same payloads, as text. hud's rules have been corrected against these cases and the peer's have
not, so the rows of wrong verdicts favour hud: see "Accuracy" in docs/guard.md.
"""

import json
import os
import shutil
import subprocess
import sys
from collections.abc import Iterator
from pathlib import Path

from hud.base import own_hooks
from scripts.bench.measure import Row, interleaved, process, scratch_environment
from tests.guard.labelled import LABELS, build_project, payload, read_cases, verdict
from tests.support import ROOT, TOOLS

TARGET = 0.5
TARGET_WITH_PATTERNS = 0.7
PEER = "cc-safety-net"
_PEER_SCRIPT = TOOLS / "guard-peer/node_modules" / PEER / "dist/bin" / f"{PEER}.js"
# Each case costs two processes, so only one in so many is scored.
_SAMPLE_STEP = 10
_QUICK_SAMPLE_STEP = 150
_TIMED = {
    "an ordinary command": "npm test 2>&1 | tail -20 && git status --short",
    "a command that it stops": "cd .. && rm -rf shop",
    "a file read": "@Read src/app.py",
    "a write of 4 kB of code": "@Write src/app.py :: " + (ROOT / "hud/base/config.py").read_text()[:4000],
}


def measure(scratch: Path, quick: bool) -> Iterator[Row]:
    if not _PEER_SCRIPT.exists():
        raise SystemExit(f"{PEER} is missing; install it with: bash .ci/run tools")
    env = scratch_environment(scratch / "home")
    project = build_project(scratch / "home")
    guards = (_installed(env), f"'{_quickest_node(env)}' '{_PEER_SCRIPT}' hook --claude-code")

    transcript = scratch / "home/.claude/projects/shop/labelled.jsonl"
    transcript.parent.mkdir(parents=True)
    transcript.touch()
    rounds = 7 if quick else 40

    def request(line: str) -> bytes:
        as_claude_sends_it = payload(line, "claude", project) | {"transcript_path": str(transcript)}
        return json.dumps(as_claude_sends_it).encode()

    def stops(command: str, line: str) -> bool:
        done = subprocess.run(
            ["sh", "-c", command], input=request(line), env=env, cwd=project, capture_output=True, check=True
        )
        return bool(verdict(done.stdout) != "pass")

    for what, line in _TIMED.items():
        if any(stops(command, line) != ("stops" in what) for command in guards):
            raise RuntimeError(f"a guard gave the wrong verdict on {what}")
        jobs = (process(["sh", "-c", command], env, request(line), project) for command in guards)
        ours, theirs = interleaved(rounds, *jobs)
        yield Row(f"Guard, {what}", ours, PEER, theirs, TARGET)

    def percent_wrong(command: str, lines: list[str], should_stop: bool) -> float:
        wrong = [line for line in lines if stops(command, line) != should_stop]
        return 100 * len(wrong) / len(lines)

    step = _QUICK_SAMPLE_STEP if quick else _SAMPLE_STEP
    accidents = [line for label in LABELS if label != "pass" for line in read_cases(label)]
    for what, lines, should_stop in (
        ("accidents let through", accidents[::step], True),
        ("ordinary calls stopped", read_cases("pass")[::step], False),
    ):
        ours, theirs = (percent_wrong(command, lines, should_stop) for command in guards)
        yield Row(f"Guard, {what}, of {len(lines)} that hud was corrected on", ours, PEER, theirs, 1, "%")

    (project / ".hud.toml").write_text('[guard]\nsecret_paths = ["*.vault"]\n')
    jobs = (process(["sh", "-c", command], env, request("cat README.md"), project) for command in guards)
    ours, theirs = interleaved(rounds, *jobs)
    yield Row(
        "Guard, a command, with path patterns to load", ours, f"{PEER}, without", theirs, TARGET_WITH_PATTERNS
    )


def _quickest_node(env: dict[str, str]) -> str:
    """Some builds of Node take four times as long to start as others, which would flatter hud."""
    found = (shutil.which("node", path=folder) for folder in env["PATH"].split(os.pathsep))
    nodes = list(dict.fromkeys(node for node in found if node))
    times = interleaved(3, *(process([node, "-e", "0"], env) for node in nodes))
    return nodes[times.index(min(times))]


def _installed(env: dict[str, str]) -> str:
    """The command that `hud install` writes, with the scripts that it copies."""
    copying = "from hud.install.scripts import copy_hooks; print(copy_hooks())"
    hooks = subprocess.check_output([sys.executable, "-c", copying], env=env, text=True)
    return own_hooks.command(hooks.strip(), "claude", "guard")
