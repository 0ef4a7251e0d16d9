"""With the model reporting known usage, each call's tokens are exact, in each real client."""

import pytest

from tests.driver import scenes
from tests.driver.clients import AGENTS

pytestmark = pytest.mark.timeout(600)

OUTPUT = 42  # tokens in each of the mock's replies
STARTUP = 20_000
SUBAGENTS_STARTUP = 9000


def call(name, namespace=None, **fields):
    return [{"name": name, "input": fields} | ({"namespace": namespace} if namespace else {})]


DELEGATION = {
    "claude": [
        call("Agent", description="Look", prompt="side job", subagent_type="Explore", run_in_background=False)
    ],
    "gemini": [call("invoke_agent", agent_name="generalist", prompt="side job")],
    "codex": [
        call("spawn_agent", "collaboration", task_name="helper", message="side job", fork_turns="none"),
        call("wait_agent", "collaboration", timeout_ms=120_000),
    ],
}


def growing(startup, *steps):
    """Each step is a reply, and the tokens that its results add."""
    replies = []
    context = startup
    for reply, added in steps:
        replies.append({"reply": reply, "tokens": context})
        context += OUTPUT + added
    return replies


def script_for(name):
    def shell(command):
        return scenes.shell_call(name, command)

    last = shell("true")
    if name == "codex":  # most of its models call tools from a script
        last = [{"name": "exec", "input": 'text(await tools.exec_command({cmd: "true"}))'}]
    handing_in = call("complete_task", result={"response": "Seen."}) if name == "gemini" else "Seen."
    return {
        "first job": growing(
            STARTUP,
            (shell("seq 500"), 1234),
            (shell("ls missing"), 77),
            (shell("seq 900") + shell("echo beside"), 3000),
            (last, 5),
            *((reply, 20) for reply in DELEGATION[name]),
            ("Done.", 0),
        ),
        "side job": growing(SUBAGENTS_STARTUP, (shell("ls"), 640), (handing_in, 0)),
    }


def sizes(calls):
    return [(each["tokens"], each["tokens_estimated"]) for each in calls]


def parts(entry):
    return {name: part["tokens"] for name, part in entry["composition"]["parts"].items()}


@pytest.mark.parametrize("name", [pytest.param(name, marks=pytest.mark.needs(name)) for name in AGENTS])
def test_each_call_has_its_tokens(name, short_path):
    with scenes.client(name, short_path, script=script_for(name)) as agent:
        done = agent.run("first job")
        assert done.returncode == 0, done.stdout + done.stderr
        report = scenes.report(agent)
    first, failed, long, short, last, launch, *_ = sizes(
        each for each in report["tools"] if not each["subagent"]
    )
    assert [first, failed, last, launch] == [(1234, False), (77, False), (5, False), (20, False)]
    assert (long[0] + short[0], long[1], short[1]) == (3000, True, True)
    assert parts(report)["startup"] == STARTUP
    assert sum(parts(report).values()) == report["tokens"]["context"]

    [subagent] = [actor for actor in report["actors"] if actor["kind"] == "subagent"]
    assert sizes(each for each in report["tools"] if each["subagent"])[0] == (640, False)
    assert parts(subagent) == {
        "startup": SUBAGENTS_STARTUP,
        "hooks": 0,
        "results": 640,
        "conversation": OUTPUT,
    }
