"""Which author and turn a change goes to. The transcripts are small copies of what the clients write."""

import json
import os
import shutil
import subprocess
import time
from datetime import UTC, datetime
from pathlib import Path

import pytest

from hud import agents, checkpoints
from hud.agents import transcripts
from hud.base import lineage, paths
from hud.checkpoints import automatic, evidence
from hud.checkpoints.log import Log
from hud.checkpoints.model import Occasion
from hud.checkpoints.store import Store
from hud.services import restore as restoring
from tests.checkpoints.support import create, ids, listed, picture, plan, restore, write
from tests.support import git, write_config


def let_clock_move():
    """Past the slack that is allowed between the time of a file and that of a call."""
    time.sleep(0.12)


class Client:
    def __init__(self, project, folder, session="one", agent="claude"):
        self.project, self.session, self.agent = project, session, agent
        self.transcript = folder / f"{session}.jsonl"
        self.prompts = 0

    def hook(self, event, **fields):
        payload = {"session_id": self.session, "cwd": str(self.project), "hook_event_name": event}
        payload |= {"transcript_path": str(self.transcript), "prompt_id": str(self.prompts), **fields}
        request = agents.hook_io(self.agent).request(payload)
        occasion = Occasion(request.moment, self.agent, self.session, request.prompt, facts=request.turn)
        occasion = occasion._replace(at=time.time())
        automatic.take_and_prune(str(self.project), occasion, transcripts=transcripts)

    def prompt(self, text):
        self.prompts += 1
        self.hook(agents.hook_io(self.agent).events.prompt, prompt=text)

    def stop(self, *subagents, commands=()):
        tasks = [{"id": id, "type": "subagent"} for id in subagents]
        self.hook("Stop", background_tasks=tasks + [{"id": id, "type": "shell"} for id in commands])

    def notify(self, id, status="completed", in_mid_turn=False):
        self.prompts += 0 if in_mid_turn else 1
        text = (
            f"<task-notification>\n<task-id>{id}</task-id>\n<status>{status}</status>\n</task-notification>"
        )
        self.hook("UserPromptSubmit", prompt=text)

    def row(self, subagent, kind, block, cwd=None):
        path = self.transcript
        if subagent:
            path = path.with_suffix("") / "subagents" / f"agent-{subagent}.jsonl"
        append(path, {"type": kind, "cwd": str(cwd or self.project), "message": {"content": [block]}})

    def begin(self, subagent, tool, cwd=None, **fields):
        let_clock_move()
        self.call = str(time.time())
        self.row(
            subagent, "assistant", {"type": "tool_use", "id": self.call, "name": tool, "input": fields}, cwd
        )

    def end(self, subagent):
        self.row(subagent, "user", {"type": "tool_result", "tool_use_id": self.call})
        let_clock_move()

    def edit(self, subagent, name):
        self.begin(subagent, "Write", file_path=str(self.project / name))
        write(self.project, name, str(time.time()))
        self.end(subagent)


def append(path, row):
    path.parent.mkdir(parents=True, exist_ok=True)
    with path.open("a") as file:
        print(json.dumps({"timestamp": datetime.now(UTC).isoformat(), **row}), file=file)


def credits(project):
    found = []
    for each in reversed(listed(project)):
        if each.files:
            changed = [change.path for change in checkpoints.changes(str(project), each.parent, each.id)]
            assert len(changed) == each.files
            found.append((each.author, each.title if each.author == "agent" else "", *changed))
    return found


def undo_latest(project):
    restore(project, restoring.to_undo(listed(project)[0]).target)


@pytest.fixture
def client(project, tmp_path):
    return Client(project, tmp_path / "transcripts")


@pytest.fixture
def launched(client):
    """The first turn has stopped, and its subagent "a" works on."""
    client.prompt("first")
    client.begin("a", "Read", file_path="app.py")
    client.end("a")
    client.stop("a")
    return client


@pytest.mark.slow
def test_a_turn_goes_on_through_its_subagent_and_the_notification_and_is_undone_whole(client, project):
    before = picture(project)
    client.prompt("first")
    client.edit("", "main.txt")
    client.stop("a")
    client.edit("a", "sub.txt")
    client.notify("a")
    client.edit("", "after.txt")
    client.stop()
    assert credits(project) == [("agent", "first", name) for name in ("main.txt", "sub.txt", "after.txt")]
    assert "task-notification" not in Path(checkpoints.log_path(str(project))).read_text()
    assert restoring.to_undo(listed(project)[0], ["after.txt"]).target == 3
    undo_latest(project)
    assert picture(project) == before


@pytest.mark.slow
def test_a_subagent_that_works_across_turns_stays_with_the_first(launched, project):
    launched.edit("a", "1.txt")
    launched.prompt("second")
    launched.edit("", "second.txt")
    launched.edit("a", "2.txt")
    launched.stop("a")
    launched.prompt("third")
    launched.edit("a", "3.txt")
    launched.notify("a", in_mid_turn=True)
    launched.edit("", "third.txt")
    launched.stop()
    assert credits(project) == [
        ("agent", "first", "1.txt"),
        ("agent", "first", "2.txt"),
        ("agent", "second", "second.txt"),
        ("agent", "first", "3.txt"),
        ("agent", "third", "third.txt"),
    ]
    assert plan(project, 3).warnings == (
        "edits that an earlier turn made in the background would go too: 3.txt",
    )
    undo_latest(project)
    assert sorted(path.name for path in project.glob("*.txt")) == ["1.txt", "2.txt", "3.txt", "second.txt"]


def test_a_file_that_the_running_turn_edited_too_is_undone_with_it(launched, project):
    launched.prompt("second")
    launched.edit("", "both.txt")
    launched.edit("a", "both.txt")
    launched.stop("a")
    assert credits(project) == [("agent", "second", "both.txt")]


def test_the_users_edits_beside_a_subagent_are_kept_apart_with_their_modes(launched, project):
    write(project, "private/mine.txt", mode=0o600)
    write(project, "run.sh", mode=0o755)
    (project / "link").symlink_to("run.sh")
    (project / "app.py").unlink()
    mine = picture(project)
    launched.edit("a", "sub.txt")
    launched.notify("a")
    assert credits(project) == [
        ("user", "", "app.py", "link", "private/mine.txt", "run.sh"),
        ("agent", "first", "sub.txt"),
    ]
    assert [each.total_files for each in listed(project)[:2]] == [len(mine) + 1, len(mine)]
    undo_latest(project)
    assert picture(project) == mine


def test_a_file_that_both_have_edited_is_nobodys(launched, project):
    launched.edit("a", "both.txt")
    write(project, "both.txt", "the user's")
    launched.notify("a")
    assert credits(project) == [("unknown", "", "both.txt")]


@pytest.mark.slow
@pytest.mark.parametrize(
    ("command", "author"), [("make all", "unknown"), ("generate > out/made.txt; make all", "agent")]
)
def test_a_change_early_in_a_long_command_is_the_agents_only_if_that_names_it(
    launched, project, monkeypatch, command, author
):
    monkeypatch.setattr(evidence, "_NEAR_END_SECONDS", 0.01)
    launched.begin("a", "Bash", command=command)
    write(project, "out/made.txt")
    let_clock_move()
    launched.end("a")
    launched.notify("a")
    assert listed(project)[0].author == author


@pytest.mark.slow
@pytest.mark.parametrize(("command", "author"), [("rm app.py", "agent"), ("make clean", "unknown")])
def test_a_removal_has_no_time_so_it_must_be_named(launched, project, command, author):
    launched.begin("a", "Bash", command=command)
    (project / "app.py").unlink()
    launched.end("a")
    launched.notify("a")
    assert listed(project)[0].author == author


def test_a_subagent_in_its_own_worktree_accounts_for_nothing_here(launched, project):
    git(project, "worktree", "add", "-q", "side")
    launched.begin("a", "Bash", cwd=project / "side", command=f"touch {project}/side/mine.txt")
    write(project, "mine.txt")
    launched.end("a")
    launched.notify("a")
    assert credits(project) == [("user", "", "mine.txt")]


def test_without_a_transcript_a_subagent_has_all_that_changed_while_it_was_listed(client, project):
    client.prompt("first")
    client.stop("a")
    write(project, "sub.txt")
    client.prompt("second")
    client.stop()  # it has ended with no notification
    write(project, "mine.txt")
    client.prompt("third")
    assert credits(project) == [("agent", "first", "sub.txt"), ("user", "", "mine.txt")]


@pytest.mark.parametrize(("status", "author"), [("killed", "user"), ("", "user"), ("completed", "unknown")])
def test_edits_beside_a_server_are_the_users_and_its_notification_takes_up_its_turn(
    client, project, status, author
):
    client.prompt("serve")
    client.stop(commands=["s"])
    write(project, "1.txt")
    client.prompt("second")
    client.stop(commands=["s"])
    write(project, "2.txt")
    client.notify("s", status)
    write(project, "3.txt")
    client.stop()
    assert credits(project) == [("user", "", "1.txt"), (author, "", "2.txt"), ("agent", "serve", "3.txt")]


def test_a_checkpoint_by_hand_cant_tell_while_a_subagent_works_and_a_restore_warns(launched, project):
    write(project, "a.txt")
    create(project)
    assert "claude one is still working" in plan(project, 1).warnings[0]
    launched.notify("a")
    launched.stop()
    write(project, "b.txt")
    create(project)
    assert credits(project) == [("unknown", "", "a.txt"), ("user", "", "b.txt")]
    assert plan(project, 1).warnings == ()


def dead_pid():
    with subprocess.Popen(["true"]) as process:
        return process.pid


def test_a_subagent_whose_client_was_killed_stops_counting(client, project, tmp_path):
    lineage.note(lineage.Host("one", "claude", dead_pid(), birth=0, since=0))
    client.prompt("first")
    client.begin("a", "Bash", command="edit a.txt b.txt")
    client.stop("a")
    other = Client(project, tmp_path, "two")
    for name in ("a.txt", "b.txt"):
        let_clock_move()
        write(project, name)
        other.prompt("next")
        other.stop()
    assert credits(project) == [("unknown", "", "a.txt"), ("user", "", "b.txt")]


def test_a_child_whose_parent_is_found_late_passes_on_the_right_turn(client, project, tmp_path):
    middle = Client(project, tmp_path, "middle")
    bottom = Client(project, tmp_path, "bottom")
    client.prompt("top job")
    middle.prompt("middle job")
    lineage.note(lineage.Host("middle", "claude", os.getpid(), birth=0, since=0, parent="one"))
    lineage.note(lineage.Host("bottom", "claude", os.getpid(), birth=0, since=0, parent="middle"))
    bottom.prompt("bottom job")
    bottom.edit("", "bottom.txt")
    bottom.stop()
    assert credits(project) == [("agent", "top job", "bottom.txt")]


@pytest.mark.slow
def test_a_nested_agents_changes_are_of_the_turn_that_started_it(client, project, tmp_path):
    lineage.note(lineage.Host("child", "claude", os.getpid(), birth=0, since=0, parent="one"))
    child = Client(project, tmp_path, "child")
    client.prompt("first")
    client.edit("", "parent.txt")
    child.prompt("the parent's words")
    client.stop()
    child.edit("", "1.txt")
    client.prompt("second")
    child.edit("", "2.txt")
    client.edit("", "second.txt")
    client.stop()
    child.edit("", "3.txt")
    child.stop()
    assert credits(project) == [
        ("agent", "first", "parent.txt"),
        ("agent", "first", "1.txt"),
        ("agent", "first", "2.txt"),
        ("agent", "second", "second.txt"),
        ("agent", "first", "3.txt"),
    ]
    assert plan(project, 1).warnings == ()
    checkpoints.forget_session("one")
    assert "first" not in json.dumps(
        json.loads(Path(checkpoints.log_path(str(project))).read_text())["sessions"]
    )


def test_a_codex_subagent_is_found_by_its_rollout(project, tmp_path):
    folder = tmp_path / "sessions" / time.strftime("%Y/%m/%d")
    codex = Client(project, folder, agent="codex")
    for name, parent in (("sub", "one"), ("stranger", "other")):
        if name == "sub":
            codex.prompt("first")
        meta = {"id": name, "parent_thread_id": parent, "cwd": str(project)}
        append(folder / f"{name}.jsonl", {"type": "session_meta", "payload": meta})
    codex.hook("Stop")
    for name in ("sub", "stranger"):
        let_clock_move()
        patch = f"*** Begin Patch\n*** Add File: {name}.txt\n+x\n*** End Patch\n"
        call = {"type": "custom_tool_call", "call_id": "c", "name": "apply_patch", "input": patch}
        append(folder / f"{name}.jsonl", {"payload": call})
        write(project, f"{name}.txt")
        for record in ({"type": "custom_tool_call_output", "call_id": "c"}, {"type": "task_complete"}):
            append(folder / f"{name}.jsonl", {"payload": record})
    codex.prompt("second")
    assert credits(project) == [("agent", "first", "sub.txt"), ("user", "", "stranger.txt")]


def test_a_path_that_no_file_can_have_costs_no_checkpoint(launched, project):
    launched.begin("a", "Write", file_path="\ud800")
    write(project, "a.txt")
    launched.notify("a")
    assert credits(project) == [("unknown", "", "a.txt")]


def test_rows_that_cant_be_read_cost_no_others(launched, project):
    path = launched.transcript.with_suffix("") / "subagents/agent-a.jsonl"
    with path.open("ab") as file:
        file.write(b'"tool_use"\n{"tool_use": \xff\n{"timestamp": 3, "type": "tool_use"}\n')
    launched.edit("a", "sub.txt")
    launched.notify("a")
    assert credits(project) == [("agent", "first", "sub.txt")]


@pytest.mark.parametrize(
    ("agent", "text", "title"),
    [
        ("claude", '<teammate-message teammate_id="x">hi</teammate-message>', "first"),
        ("claude", "<div> is misplaced", "<div> is misplaced"),
        ("codex", "<subagent_notification>{}</subagent_notification>", "first"),
        ("gemini", "User steering update:\n<user_input>\n<output> built </output>\n</user_input>", "first"),
        ("gemini", "<hook_context>be brief</hook_context>\n\nsecond", "second"),
        (
            "gemini",
            "User steering update:\n<user_input>\nsecond\n</user_input>\nInternal instruction",
            "second",
        ),
    ],
)
def test_only_a_persons_words_are_a_title(project, tmp_path, agent, text, title):
    client = Client(project, tmp_path, agent=agent)
    for prompt in ("first", text):
        client.prompt(prompt)
        write(project, "a.txt", prompt)
        client.hook(agents.hook_io(agent).events.stop)
    assert listed(project)[0].title == title


def test_the_checks_count_a_subagents_changes_and_not_the_users(launched, project):
    write(project, "mine.txt")
    launched.edit("a", "sub.txt")
    launched.notify("a")
    assert checkpoints.changed_in_turn(str(project), "one") == ["sub.txt"]


def test_with_prompts_off_none_is_kept_and_undo_still_takes_the_turn(client, project):
    write_config("[history]\nprompts = false\n")
    client.prompt("private words")
    client.edit("", "main.txt")
    client.stop("a")
    client.edit("a", "sub.txt")
    client.notify("a")
    assert "private words" not in repr(picture(paths.state()))
    assert listed(project)[0].undo == 1


def test_a_store_with_notifications_for_prompts_opens_whole_and_shows_none(project):
    """What 936614f wrote of a turn, its subagent's edit, and the agent's edit after the notification."""
    write_config("[checkpoints]\ndays = 36500\n")
    folder = Path(Store.of(str(project)).folder)
    shutil.copytree(Path(__file__).parent / "store-2", folder)
    (folder / "refs").mkdir()
    assert [(each.author, each.title) for each in reversed(listed(project))] == [
        ("unknown", "before: add notes"),
        ("agent", "add notes"),
        ("unknown", "before a prompt"),
        ("agent", "end of a turn"),
    ]
    restore(project, 3)
    assert (project / "sub.txt").read_text() == "sub\n"
    assert ids(project) == [1, 2, 3, 4, 5, 6]
    assert not Log.of(str(project)).damaged
