"""The gauge against the real Claude Code: its screen, and where it compacts."""

import re

import pytest

from tests.driver.scenes import ask, client, report
from tests.support import hud, wait_until

pytestmark = pytest.mark.needs("tmux", "claude", "claude-2.1.186", "claude-2.1.92")

ROOM = 33_000  # that it keeps below the limit
SIZE = "CLAUDE_CODE_AUTO_COMPACT_WINDOW"


def claude(release, folder, sizes, **options):
    script = {f"grow to {size}.": [{"tokens": size, "reply": f"It is {size}."}] for size in sizes}
    return client(release, folder, script=script, **options)


def grow(agent, size):
    ask(agent, f"grow to {size}.", f"It is {size}.")
    return report_with(agent, context=size)


def report_with(agent, **wanted):
    def if_it_has_them():
        found = report(agent)
        return found if wanted.items() <= found["tokens"].items() else None

    return wait_until(if_it_has_them, timeout=60)


def has_compacted(agent):
    return any('"compact_boundary"' in path.read_text("utf-8") for path in agent.transcripts())


def alerts(found):
    return [alert["kind"] for alert in found["alerts"]]


def assert_compacts_at(agent, size):
    """The sizes of `around(size)` must be scripted."""
    below, above = around(size)
    assert "context_nearly_full" in alerts(grow(agent, below))
    grow(agent, above)
    assert not has_compacted(agent)
    agent.submit("and on")
    wait_until(lambda: has_compacted(agent), timeout=90)


def around(size):
    return size - 2000, size + 2000


def test_the_default_limit_is_unknown_until_the_client_tells_it(tmp_path):
    with claude("claude", tmp_path, (20_000, 210_000, 360_000, *around(400_000 - ROOM))) as agent:
        agent.start_terminal()
        grow(agent, 20_000)
        assert grow(agent, 210_000)["tokens"]["percent"] is None
        found = grow(agent, 360_000)
        agent.wait_for("run /autocompact 1m")
        assert (found["tokens"]["limit"], found["tokens"]["percent"]) == (400_000, 90)
        assert "context_nearly_full" in alerts(found)
        assert_compacts_at(agent, 400_000 - ROOM)
        wait_until(lambda: "context_nearly_full" not in alerts(report(agent)), timeout=60)


def test_the_status_line_has_the_limit_early_and_follows_a_change(tmp_path):
    with claude("claude", tmp_path, (100_000, 120_000), install=False) as agent:
        done = hud("install", "--agent", "claude", "--with", "statusline", env=agent.env, cwd=agent.project)
        assert done.returncode == 0, done.stderr
        agent.start_terminal()
        grow(agent, 100_000)
        agent.wait_for("context 100k/400k 25%")
        assert report_with(agent, limit=400_000)["cost_old"] is False
        ask(agent, "/autocompact 200k", "set to 200k")
        report_with(agent, limit=200_000, percent=50)
        grow(agent, 120_000)
        agent.wait_for("context 120k/200k 60%")


@pytest.mark.parametrize(
    ("release", "options", "limit", "compacts_at"),
    [
        ("claude", {"env": {"CLAUDE_AUTOCOMPACT_PCT_OVERRIDE": "50", SIZE: "300000"}}, 140_000, 140_000),
        ("claude", {"env": {"ANTHROPIC_MODEL": "claude-sonnet-4-6"}}, 200_000, 200_000 - ROOM),
        ("claude-2.1.186", {"settings": {"autoCompactWindow": 150_000}}, 150_000, 150_000 - ROOM),
        ("claude-2.1.92", {"env": {SIZE: "150000"}}, 150_000, 150_000 - ROOM),
    ],
    ids=["early", "small window", "2.1.186 setting", "2.1.92 variable"],
)
def test_it_compacts_where_its_configuration_says(tmp_path, release, options, limit, compacts_at):
    with claude(release, tmp_path, (20_000, *around(compacts_at)), **options) as agent:
        agent.start_terminal()
        assert alerts(grow(agent, 20_000)) == []
        report_with(agent, limit=limit)
        assert_compacts_at(agent, compacts_at)


def test_the_room_left_is_that_on_the_clients_screen(tmp_path):
    with claude("claude-2.1.186", tmp_path, (110_000,), env={SIZE: "150000"}) as agent:
        agent.start_terminal()
        tokens = grow(agent, 110_000)["tokens"]
        agent.wait_for("% until auto-compact")
        [shown] = re.findall(r"(\d+)% until auto-compact", agent.screen())
        assert int(shown) == round(100 - 100 * tokens["context"] / (tokens["limit"] - ROOM))


def test_a_resume_marks_the_cost_as_old_and_a_fork_counts_only_its_own_tokens(tmp_path):
    with claude("claude", tmp_path, (20_000, 30_000, 40_000)) as agent:
        agent.run("grow to 20000.")
        first = report_with(agent, context=20_000)
        assert (first["cost_usd"] > 0, first["cost_old"]) == (True, False)
        agent.run("grow to 30000.", "--resume", first["session"], "--fork-session")
        assert report_with(agent, context=30_000)["tokens"]["input"] == 30_000
        agent.start_terminal("--resume", first["session"])
        resumed = grow(agent, 40_000)
        assert (resumed["cost_usd"], resumed["cost_old"]) == (first["cost_usd"], True)
