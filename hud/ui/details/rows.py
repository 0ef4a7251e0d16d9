"""Which sheet belongs to which row."""

from hud.base.audit import Entry, RuleCount
from hud.checkpoints import Checkpoint
from hud.history.store import History
from hud.history.timeline import CallRow, TurnRow
from hud.services.checkpoints import changes_of
from hud.state.alerts import Alert
from hud.state.attribution.model import RunningHook
from hud.state.model import Call
from hud.ui.details import calls, checkpoints, guard, hooks, turns
from hud.ui.details.sheet import Sheet
from hud.ui.snapshot import Snapshot
from hud.ui.widgets.files import ChangedFile
from hud.ui.widgets.hook_timings import HookRow
from hud.ui.widgets.output_sizes import Output
from hud.ui.widgets.tools import Calls


def describe(item: object, snapshot: Snapshot, history: History) -> Sheet:
    session, project, now = snapshot.session, snapshot.project, snapshot.now
    match item:
        case Calls(calls=[call]) | CallRow(call=call) | Output(source=call):
            return describe(call, snapshot, history)
        case Calls(calls=reads):
            return calls.of_reads(reads)
        case Call() if session:
            return calls.of_call(history.call(session.id, item.id) or item, history, session.id, now)
        case TurnRow():
            return turns.of_turn(item.turn, item.split, item.runs)
        case HookRow() if session:
            return hooks.of_hook(item, session, history.hook_costs(now - hooks.WEEK))
        case RunningHook():
            return hooks.of_running_hook(item, now)
        case Alert():
            return hooks.of_alert(item)
        case dict():
            return hooks.of_checks(item)
        case Checkpoint():
            return checkpoints.of_checkpoint(project, item, changes_of(project, item), alone=True)
        case ChangedFile():
            return checkpoints.of_file(project, item)
        case Entry():
            return guard.of_decision(item)
        case RuleCount():
            return guard.of_rule(item)
    return Sheet("No details")
