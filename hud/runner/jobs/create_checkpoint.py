"""Takes a checkpoint before a prompt is worked on and when a turn ends."""

from hud import checkpoints
from hud.agents import transcripts
from hud.base.request import Reply, Request
from hud.checkpoints import automatic
from hud.checkpoints.model import Moment, Occasion

_MOMENTS: dict[str, Moment] = {"start": "start", "prompt": "prompt", "stop": "stop"}


def run(request: Request) -> Reply:
    if request.moment == "manual":
        taken = checkpoints.create(request.project)
        reason = f"checkpoint {taken.checkpoint.id}\n{taken.repair}".strip()
        return Reply(result="taken" if taken.new else "unchanged", reason=reason)
    if request.subagent and request.moment in _MOMENTS:  # its prompt and its end are not the session's
        return Reply(result="skipped")
    moment = _MOMENTS.get(request.moment, "manual")
    occasion = Occasion(moment, request.agent, request.session, request.prompt, facts=request.turn)
    return Reply(result=automatic.take_for_turn(request.project, occasion, transcripts))
