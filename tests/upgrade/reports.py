"""What the `hud` command tells of the stored data, and how two such accounts differ."""

import json

from tests.upgrade import corrections
from tests.upgrade.recording import PASSWORD


def of_history(installation):
    """Each session's export, which has all that its report has, with its row in the list."""
    return {
        row["session"]: {**installation.json("export", "--session", row["session"]), "row": row}
        for row in installation.json("sessions")
    }


def of_everything(installation, agents):
    history = of_history(installation)
    return {
        "history": history,
        "order": list(history),
        "checkpoints": {agent.name: _checkpoints(installation, agent.project) for agent in agents},
        "audit": installation.json("audit", "--limit", "0"),
    }


def _checkpoints(installation, project):
    listed = installation.json("checkpoint", "list", cwd=project)
    del listed["bytes"]  # the store's size on disk, which a rewritten log changes
    return listed


def to_be_kept(account, agents):
    """The first release's account, less the password that it failed to redact and the times it guessed."""
    account = json.loads(json.dumps(account).replace(PASSWORD, "[redacted]"))
    for session in account["history"].values():
        _drop_guessed_end(session)
    corrections.apply(account["history"], agents)
    return account


def _drop_guessed_end(session):
    """A killed client is taken to have ended when it was last heard, and today's hud hears more of it."""
    for event in session["events"]:
        if event["type"] == "SessionEnded" and event.get("reason") == "gone":
            del event["at"]
            del session["turns"][-1]["ended_at"]
            del session["tools"][-1]["ended_at"]


def losses(old, new, place=""):
    """A line for each value of `old` that `new` lacks or has changed. `new` may have more keys."""
    if isinstance(old, dict) and isinstance(new, dict):
        for key, value in old.items():
            if key in new:
                yield from losses(value, new[key], f"{place}.{key}")
            else:
                yield f"{place}.{key} is gone"
    elif isinstance(old, list) and isinstance(new, list):
        if place.endswith(".events"):
            yield from _lost_events(old, new, place)
        elif len(old) != len(new):
            yield f"{place} had {len(old)} items and has {len(new)}: {old!r:.300} became {new!r:.300}"
        else:
            for index, (was, now) in enumerate(zip(old, new, strict=True)):
                yield from losses(was, now, f"{place}[{index}]")
    elif old != new:
        yield f"{place} was {old!r} and is {new!r}"


def _lost_events(old, new, place):
    """A later release may make more events of the same input, but has each of the old ones."""
    unmatched = list(new)
    for event in old:
        match = next((each for each in unmatched if not any(losses(event, each))), None)
        if match is None:
            yield f"{place} lacks {event!r:.300}"
        else:
            unmatched.remove(match)


def assert_nothing_lost(old, new):
    lost = list(losses(old, new))
    assert not lost, "\n".join(lost)


def calls(session):
    return [(call["summary"], call["status"]) for call in session["tools"]]


def statuses(session):
    return [call["status"] for call in session["tools"]]


def prompts(session):
    return [turn["prompt"] for turn in session["turns"]]


def runs(session, hook):
    return sum(each["runs"] for each in session["hooks"] if each["name"] == hook)
