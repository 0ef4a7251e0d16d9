"""Lets checkpoints, which know no client, ask each about its transcripts. It is a `Transcripts`."""

from hud import agents
from hud.base.actions import Action, SubagentFile


def subagents(agent: str, session: str, transcript: str, since: float) -> list[SubagentFile]:
    if agent not in agents.NAMES or not transcript:
        return []
    return agents.hook_io(agent).subagent_files(session, transcript, since)


def actions(agent: str, transcript: str) -> list[Action] | None:
    if agent not in agents.NAMES:
        return None
    try:
        return agents.hook_io(agent).actions(transcript)
    except OSError:
        return None
