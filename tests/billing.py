"""A Claude Code session whose requests have known usage, at round prices."""

import itertools

from tests.support import write_config

MODEL = "priced"
# Dollars for a thousand tokens: 1 fresh, 2 written, 4 written for an hour, 0.1 read, 10 of output.
PRICES = f"""
[[prices.models]]
name = "{MODEL}"
input = 1000
cache_write = 2000
cache_write_1h = 4000
cache_read = 100
output = 10000
"""

_ids = itertools.count(1)


def set_prices():
    write_config(PRICES)


def respond(claude, read=0, written=0, output=100, calls=(), model=MODEL, for_an_hour=False, **message):
    """Each of `calls` is a command. Returns their ids."""
    claude.now += 1
    usage = {
        "input_tokens": 0,
        "cache_read_input_tokens": read,
        "cache_creation_input_tokens": written,
        "cache_creation": {"ephemeral_1h_input_tokens": written if for_an_hour else 0},
        "output_tokens": output,
    }
    blocks = [
        {"type": "tool_use", "id": f"use-{next(_ids)}", "name": "Bash", "input": {"command": command}}
        for command in calls
    ]
    defaults = {"id": f"message-{next(_ids)}", "stop_reason": "tool_use" if calls else "end_turn"}
    claude.record(
        type="assistant", message=defaults | message | {"model": model, "usage": usage, "content": blocks}
    )
    return [block["id"] for block in blocks]


def deliver(claude, call, chars=400):
    claude.now += 1
    result = {"type": "tool_result", "tool_use_id": call, "content": "x" * chars}
    claude.record(type="user", message={"content": [result]})


def step(claude, command="make", chars=400, **usage):
    """A response with one call, and its result."""
    [call] = respond(claude, calls=[command], **usage)
    deliver(claude, call, chars)


def say(claude, words="Go on"):
    """The transcript's record of a prompt."""
    claude.now += 1
    claude.turn += 1
    claude.record(type="user", message={"content": words})


def begin(claude):
    set_prices()
    claude.send("SessionStart", source="resume")
    say(claude)
