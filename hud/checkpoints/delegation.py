"""Notes which files of a turn's checkpoint its subagents wrote. The hook has let the agent go on by then."""

from collections.abc import Sequence

from hud.base.actions import Transcripts
from hud.checkpoints import credit
from hud.checkpoints.compare import Comparison, side_of
from hud.checkpoints.log import ALL_FILES, Log, Record
from hud.checkpoints.model import Occasion
from hud.checkpoints.work import Work

_MOST_NOTED = 200  # the log is read whole for every listing; files past these count as the agent's


def note(log: Log, previous: Record, occasion: Occasion, transcripts: Transcripts) -> bool:
    """For the checkpoints taken since `previous`. Returns whether the log has changed."""
    subagents = [work for work in log.work.values() if work.kind == "subagent"]
    subagents = [work for work in subagents if work.running or work.at >= previous.seen]
    inquiry = credit.Inquiry(log, occasion, credit.UNKNOWN, previous.seen)
    has_changed = False
    for record in log.records:
        own = [work for work in subagents if work.turn.began == log.turn_of.get(record.id)]
        if record.id > previous.id and own and record.checkpoint.parent:
            noted = _delegated(log, record, own, inquiry, transcripts)
            if noted:
                log.delegated[record.id] = noted
                has_changed = True
    return has_changed


def _delegated(
    log: Log, record: Record, subagents: Sequence[Work], inquiry: credit.Inquiry, transcripts: Transcripts
) -> dict[str, bool]:
    parent = log.find(record.checkpoint.parent or 0)
    changes = Comparison(log.store, side_of(log, parent), side_of(log, record)).changes
    paths = [change.path for change in changes]
    theirs = inquiry.written_by(subagents, paths, transcripts)
    if not theirs:
        return {}
    launcher = subagents[0]
    shared: list[str] = []
    if notes := log.sessions.get(launcher.session):
        main = launcher._replace(transcript=notes.transcript, running=True)
        shared = inquiry.written_by([main], theirs, transcripts)
    if theirs == paths and not shared:
        return {ALL_FILES: False}
    return {path: path in shared for path in theirs[:_MOST_NOTED]}
