"""The checkpoint hook, whole process, against `git status` on 50,000 files; and how the store grows."""

import itertools
import json
import sys
import time
from collections.abc import Iterator
from pathlib import Path

from hud.base import own_hooks, paths
from scripts.bench.cpu import interleaved_times
from scripts.bench.measure import Row, process, scratch_environment

STATUS = "`git status`"
SETTLE_SECONDS = 2.1  # files younger than this are read again, however they look


def measure(scratch: Path, quick: bool) -> Iterator[Row]:
    count, rounds = 50_000, 5 if quick else 21
    env = scratch_environment(scratch / "home") | {"HUD_DIR": str(scratch / "state")}
    project, store = (scratch / "project").resolve(), scratch / "state" / "checkpoints"
    _build(project, count, env)
    status = process(["git", "status"], env, cwd=project)
    time.sleep(SETTLE_SECONDS)
    status()

    started = time.perf_counter()
    process([sys.executable, "-m", "hud", "checkpoint", "create"], env, cwd=project)()
    first_ms = (time.perf_counter() - started) * 1000

    hooks = scratch / "hooks"
    hooks.mkdir()
    (hooks / "run-hook.sh").write_bytes(Path(paths.packaged_hooks(), "run-hook.sh").read_bytes())
    (hooks / "python").write_text(sys.executable + "\n")
    payload = {
        "session_id": "s",
        "cwd": str(project),
        "hook_event_name": "UserPromptSubmit",
        "prompt": "go on",
    }
    command = ["sh", "-c", own_hooks.command(str(hooks), "claude", "create-checkpoint")]
    hook = process(command, env, json.dumps(payload).encode(), project)
    edits = itertools.count()

    def edit_and_hook() -> None:
        number = next(edits)
        (project / _name(number * 1999 % count)).write_text(f"edit = {number}\n" * 40)
        hook()

    def add_and_hook() -> None:
        number = next(edits)
        (project / _name(number * 1999 % count)).with_name(f"new{number}.py").write_text("new = True\n")
        hook()

    interleaved_times(1, hook)  # a session's first checkpoints, which keep the tree's listing
    before = _size(store)
    changed, baseline = interleaved_times(rounds, edit_and_hook, status)
    growth = (_size(store) - before) / (rounds + 1)
    listed = process([sys.executable, "-m", "hud", "checkpoint", "list", "--json"], env, cwd=project)()
    taken = json.loads(listed.stdout)["checkpoints"][:-1]
    # A late one's time is where the hook stopped waiting. A few are the slowest, and leave the median true.
    late = sum(each["late"] for each in taken)
    has_wall_times = late <= rounds // 4
    if [each["files"] for each in taken] != [1] * (rounds + 1):
        raise RuntimeError("the hook did not take one checkpoint for each edit")
    remark = f" ({late} of {len(taken)} late)" * bool(late)
    what = f"Checkpoint, {count:,} files"
    yield Row(f"{what}, one changed, CPU", changed.cpu, STATUS, baseline.cpu, 1.6)
    if has_wall_times:
        yield Row(f"{what}, one changed, wall{remark}", changed.wall, STATUS, baseline.wall, 1.6)
    unchanged, baseline = interleaved_times(rounds, hook, status)
    yield Row(f"{what}, none changed, CPU", unchanged.cpu, STATUS, baseline.cpu, 1.6)
    if has_wall_times:
        yield Row(f"{what}, none changed, wall", unchanged.wall, STATUS, baseline.wall, 1.6)
    added, baseline = interleaved_times(rounds, add_and_hook, status)
    yield Row(f"{what}, one added, CPU", added.cpu, STATUS, baseline.cpu, None)
    yield Row(f"First checkpoint, {count:,} files (in the background)", first_ms, STATUS, baseline.wall, None)
    yield Row("Store growth for one changed file", growth / 1e3, "first checkpoint", before / 1e3, 0.01, "kB")


def _name(number: int) -> str:
    return f"package{number // 1000}/module{number // 25}/file{number}.py"


def _build(project: Path, count: int, env: dict[str, str]) -> None:
    for number in range(count):
        path = project / _name(number)
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text("".join(f"value_{line} = {number * line}\n" for line in range(40)))
    # The threshold makes git write one pack in place of 50,000 loose objects.
    settings = ("core.bigFileThreshold=1", "gc.auto=0", "user.name=Test", "user.email=test@example.invalid")
    git = ["git", *(word for setting in settings for word in ("-c", setting))]
    for arguments in (["init", "-q"], ["add", "."], ["commit", "-qm", "Start"]):
        process([*git, *arguments], env, cwd=project)()


def _size(folder: Path) -> int:
    return sum(path.stat().st_size for path in folder.rglob("*") if path.is_file())
