"""A result's tokens are the growth of the context, and it is paid for again in each later request."""

import json

import pytest

from hud.base import spool
from hud.costs import prices
from hud.feed.ingest import ingest_pending
from hud.history import journal, spending
from hud.history.store import History
from hud.services.session_costs import call_costs, turn_costs
from tests import sessions
from tests.billing import begin, deliver, respond, say, step
from tests.sessions import report_of
from tests.support import hud


@pytest.fixture
def claude(claude):
    begin(claude)
    return claude


def sizes():
    return [(call["tokens"], call["tokens_estimated"]) for call in report_of()["tools"]]


def parts(field="tokens"):
    return {name: part[field] for name, part in report_of()["composition"]["parts"].items()}


def hook_adds(claude, chars):
    said = {"hookSpecificOutput": {"hookEventName": "PostToolUse", "additionalContext": "y" * chars}}
    claude.hook_ran("~/lint.sh", event="PostToolUse", stdout=json.dumps(said))


def test_a_result_is_estimated_until_a_request_has_read_it(claude):
    step(claude, written=10_000)
    assert sizes() == [(100, True)]
    respond(claude, read=10_000, written=250)
    assert sizes() == [(150, False)]
    assert parts() == {"startup": 10_000, "hooks": 0, "results": 150, "conversation": 100}
    assert not any(parts("tokens_estimated").values())


def test_results_of_one_step_share_it_by_length_and_their_sum_is_exact(claude):
    long, short = respond(claude, written=10_000, calls=["long", "short"])
    deliver(claude, long, 2920)
    deliver(claude, short, 920)
    respond(claude, read=10_000, written=2100)
    assert sizes() == [(1500, True), (500, True)]
    assert (parts()["results"], parts("tokens_estimated")["results"]) == (2000, False)


def test_a_response_that_is_recorded_again_counts_with_its_last_output(claude):
    [call] = respond(claude, written=10_000, output=3, calls=["make"], id="grows", stop_reason=None)
    deliver(claude, call)
    respond(claude, written=10_000, output=100, id="grows", stop_reason="tool_use")
    respond(claude, read=10_000, written=250)
    assert sizes() == [(150, False)]


def test_a_result_that_is_recorded_twice_counts_once(claude):
    [call] = respond(claude, written=10_000, calls=["make"])
    deliver(claude, call)
    deliver(claude, call)
    respond(claude, read=10_000, written=250)
    assert sizes() == [(150, False)]


def queue_a_message(claude):
    claude.record(type="attachment", attachment={"type": "queued_command", "prompt": "And the docs"})


@pytest.mark.parametrize(
    ("first", "between", "second", "tokens"),
    [
        ({"stop_reason": None}, None, {"written": 5000}, 240),
        ({}, say, {"written": 5000}, 240),
        ({}, queue_a_message, {"written": 5000}, 240),
        ({}, None, {"written": 5000, "model": "another"}, 100),
        ({}, None, {"written": 50}, 100),
    ],
    ids=["unfinished", "a prompt", "a queued message", "another model", "no growth"],
)
def test_what_spoils_the_measure_leaves_an_estimate(claude, first, between, second, tokens):
    step(claude, written=10_000, **first)
    if between:
        between(claude)
    respond(claude, read=10_000, **second)
    assert sizes() == [(tokens, True)]
    assert sum(parts().values()) == 10_000 + second["written"]


def test_a_hooks_text_takes_its_share(claude):
    step(claude, written=10_000, chars=920)
    hook_adds(claude, 2920)
    respond(claude, read=10_000, written=2100)
    assert (parts()["hooks"], parts()["results"]) == (1500, 500)
    largest = report_of()["composition"]["largest"]
    assert [(item["name"], item["tokens"], item["tokens_estimated"]) for item in largest] == [
        ("lint.sh", 1500, True),
        ("Bash", 500, True),
    ]


def test_results_that_the_client_clears_leave_their_part(claude):
    step(claude, written=10_000)
    step(claude, read=10_000, written=8100)
    respond(claude, read=10_000, written=2000)
    assert parts() == {"startup": 10_000, "hooks": 0, "results": 2000, "conversation": 0}
    assert parts("tokens_estimated")["results"]


def test_a_result_is_written_once_read_again_and_written_again_on_a_miss(claude):
    def cost():
        return report_of()["tools"][0]["cost_usd"]

    step(claude, written=10_000)
    assert cost() is None
    respond(claude, read=10_000, written=1100)
    assert cost() == pytest.approx(2)
    say(claude)
    respond(claude, read=11_100, written=200)
    assert cost() == pytest.approx(2.1)
    say(claude)
    respond(claude, read=10_000, written=1500, for_an_hour=True)  # only the start-up was still cached
    assert cost() == pytest.approx(6.1)
    assert parts("cost_usd")["startup"] == pytest.approx(20 + 3 * 1)
    assert sum(parts("cost_usd").values()) == pytest.approx(report_of()["cost"]["usd"])


def test_a_compaction_drops_all_but_the_startup_and_ends_their_cost(claude):
    step(claude, written=10_000)
    step(claude, read=10_000, written=1100)
    claude.now += 1
    claude.record(type="system", subtype="compact_boundary")
    assert report_of()["composition"] is None
    respond(claude, read=10_000, written=700)
    respond(claude, read=10_700, written=100)
    report = report_of()
    assert parts() == {"startup": 10_000, "hooks": 0, "results": 0, "conversation": 800}
    assert sizes() == [(1000, False), (100, True)]
    assert report["tools"][0]["cost_usd"] == pytest.approx(2)
    assert report["composition"]["largest"] == []
    dropped = report["composition"]["compacted_cost_usd"]
    assert dropped + sum(parts("cost_usd").values()) == pytest.approx(report["cost"]["usd"])


def test_the_clients_own_cost_stands_until_a_later_request(claude):
    def cost():
        report = report_of()
        return report["cost_usd"], report["cost"]

    respond(claude, written=1000, output=0)
    assert cost() == (None, {"usd": 2, "estimated": True, "unpriced_tokens": 0})
    spool.report("claude", claude.session, {"type": "UsageReported", "cost_usd": 2.5}, at=claude.now + 0.5)
    assert cost() == (2.5, {"usd": 2.5, "estimated": False, "unpriced_tokens": 0})
    respond(claude, read=1000, output=0)
    assert cost() == (2.5, {"usd": 2.6, "estimated": True, "unpriced_tokens": 0})
    respond(claude, read=1000, output=5, model="unheard-of")
    assert cost() == (2.5, {"usd": 2.6, "estimated": True, "unpriced_tokens": 1005})
    assert "~$2.60+ (the client's $2.50, and later requests at list prices; 1.0k" in hud("report").stdout


def test_a_model_with_no_price_costs_an_unknown_amount(claude):
    step(claude, written=10_000, model="unheard-of")
    respond(claude, read=10_000, written=250, model="unheard-of")
    report = report_of()
    assert report["cost"] == {"usd": None, "estimated": True, "unpriced_tokens": 20_450}
    assert (report["tools"][0]["cost_usd"], report["tools"][0]["unpriced"]) == (None, True)
    printed = hud("report").stdout
    assert "unpriced" in printed
    assert "$" not in printed


def test_turns_and_calls_have_their_costs(claude):
    step(claude, written=10_000)
    respond(claude, read=10_000, written=1100)
    say(claude)
    respond(claude, read=11_100, written=200)
    ingest_pending()
    with History() as history:
        turns = turn_costs(history, claude.session, prices.load())
        [call] = call_costs(history, claude.session, 1, prices.load())
    assert [(row.requests, row.cache_write) for row in turns] == [(2, 11_100), (1, 200)]
    assert [row.cost_usd for row in turns] == pytest.approx([25.2, 2.51])
    assert (call.tokens, call.cost_usd) == (1000, pytest.approx(2.1))


def test_following_a_session_reads_only_what_is_new_and_survives_a_rebuild(claude, monkeypatch):
    followed = spending.Spending(prices.load())
    read = []

    def follow():
        ingest_pending()
        with History() as history:
            session = history.session(claude.session)
            afresh = spending.of_session(history, session, prices.load())
            read.clear()
            followed.follow(history, session)
            assert followed.total(session).cost.usd == pytest.approx(afresh.total(session).cost.usd)
            assert followed.carrying().of_part("results") == afresh.carrying().of_part("results")
        return len(read)

    as_request = spending.usage.as_request
    monkeypatch.setattr(spending.usage, "as_request", lambda row: read.append(row) or as_request(row))
    for number in range(1, 6):
        step(claude, read=1000 * number, written=1000)
    assert follow() == 5
    respond(claude, read=6000, written=1000, output=1, id="grows", stop_reason=None)
    assert follow() == 1
    respond(claude, read=6000, written=1000, id="grows")
    assert follow() == 1
    with History() as history, history.database.transaction():
        journal.rebuild(history.database, 1)
    step(claude, read=7000, written=1000)
    follow()


def test_codex_may_count_a_response_before_its_results_or_after(project):
    def rows(*kinds):
        for second, (kind, payload) in enumerate(kinds):
            stamp = f"2026-01-01T00:00:{second:02}.000Z"
            yield json.dumps({"timestamp": stamp, "type": kind, "payload": payload}) + "\n"

    def asks(id):
        request = {"name": "exec_command", "arguments": '{"cmd": "make"}', "call_id": id}
        return "response_item", {"type": "function_call", **request}

    def gets(id):
        return "response_item", {"type": "function_call_output", "call_id": id, "output": "made"}

    def counts(context):
        usage = {"input_tokens": context, "output_tokens": 10}
        return "token_usage_record", {"response_id": str(context), "usage": usage}

    answers = "response_item", {"type": "message", "role": "assistant", "content": []}
    rollout = project / "rollout.jsonl"
    rollout.write_text(
        "".join(
            rows(
                asks("a"), gets("a"), counts(1000), asks("b"), counts(1110), gets("b"), answers, counts(1320)
            )
        )
    )
    start = {"session_id": "codex", "cwd": str(project), "transcript_path": str(rollout)}
    sessions.spool(start | {"hook_event_name": "SessionStart", "source": "resume"}, "codex")
    assert [(call["tokens"], call["tokens_estimated"]) for call in report_of("codex")["tools"]] == [
        (100, False),
        (200, False),
    ]


@pytest.mark.parametrize(("model", "tokens"), [("gemini-2.5-flash", 290), ("gemini-3.5-flash", 90)])
def test_only_later_gemini_models_get_their_thoughts_back(project, model, tokens):
    def message(second, context, **fields):
        usage = {"input": context, "output": 10, "thoughts": 200}
        stamp = f"2026-01-01T00:00:0{second}.000Z"
        row = {"id": str(second), "timestamp": stamp, "type": "gemini", "model": model, "tokens": usage}
        return json.dumps(row | fields) + "\n"

    call = {"id": "a", "name": "glob", "status": "success", "timestamp": "2026-01-01T00:00:02.000Z"}
    chat = project / "session.jsonl"
    chat.write_text(message(1, 1000, toolCalls=[call]) + message(3, 1300))
    start = {"session_id": "gemini", "cwd": str(project), "transcript_path": str(chat)}
    sessions.spool(start | {"hook_event_name": "SessionStart", "source": "resume"}, "gemini")
    [found] = report_of("gemini")["tools"]
    assert (found["tokens"], found["tokens_estimated"]) == (tokens, False)
