"""Which sheet belongs to which row."""

from hud.base.audit import Entry, RuleCount
from hud.checkpoints import Checkpoint
from hud.history.contents import Item, Share
from hud.history.store import History, SessionRow
from hud.history.timeline import ActorRow, CallRow, TurnRow
from hud.services import hook_outcomes
from hud.services.checkpoints import changes_of
from hud.services.hook_runs import RunDetails
from hud.state.alerts import Alert
from hud.state.attribution import hook_names
from hud.state.attribution.model import Hook, RunningHook
from hud.state.calls import is_waiting
from hud.state.model import Actor, Call, Turn, Want
from hud.ui.details import calls, checkpoints, context, guard, hook_runs, hooks, sessions, turns
from hud.ui.details import now as now_rows
from hud.ui.details.sheet import Sheet
from hud.ui.snapshot import Snapshot
from hud.ui.widgets.files import ChangedFile
from hud.ui.widgets.hook_timings import HookRow, OwnHooks, hook_row
from hud.ui.widgets.now import Lull, Prompt, Reply, Task
from hud.ui.widgets.tools import Calls
from hud.ui.work import AtWork, Running


def describe(item: object, snapshot: Snapshot, history: History) -> Sheet:
    session, project, now = snapshot.session, snapshot.project, snapshot.now
    match item:
        case Calls(calls=[call]) | CallRow(call=call) | Item(source=Call() as call):
            return describe(call, snapshot, history)
        case Item(source=Hook() as hook):
            return describe(hook_row(hook, snapshot), snapshot, history)
        case Share():
            return context.of_main_agent(snapshot.contents)
        case Calls(calls=reads):
            return calls.of_reads(reads)
        case Call() if session:
            return _of_call(history.call(session.id, item.id) or item, session.id, snapshot, history)
        case Running(call=call):
            return describe(call, snapshot, history)
        case AtWork(actor=Actor(kind="subagent" | "command"), launcher=Call() as launcher):
            return describe(launcher, snapshot, history)
        case AtWork(actor=actor) if session:
            return now_rows.of_actor(history.actor(session.id, actor.id) or actor, None, snapshot, history)
        case Want():
            return now_rows.of_want(item, now)
        case Task() if session:
            return now_rows.of_tasks(session)
        case Prompt(turn=turn) | Lull(turn=Turn() as turn):
            return now_rows.of_prompt(turn, snapshot, history)
        case Reply(turn=turn):
            return now_rows.of_reply(turn, snapshot, history)
        case OwnHooks():
            return hooks.of_own_hooks(item.rows)
        case TurnRow() if session:
            return turns.of_turn(item.turn.number, session, snapshot, history)
        case ActorRow():
            return describe(AtWork(item.actor, item.launcher), snapshot, history)
        case HookRow() if session:
            outcome = hook_outcomes.with_weekly_advice(history, session, now).get(
                hook_names.key_of(item.hook)
            )
            return hooks.of_hook(item, session, history.hook_costs(now - hooks.WEEK), outcome)
        case RunDetails():
            return hook_runs.of_run(item)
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
        case SessionRow():
            return sessions.of_session(item, history, now)
        case Entry():
            return guard.of_decision(item)
        case RuleCount():
            return guard.of_rule(item)
    return Sheet("No details")


def _of_call(call: Call, session: str, snapshot: Snapshot, history: History) -> Sheet:
    """A call that launched a subagent or a background command is told of as that."""
    launched = call.spawned or call.task
    actor = history.actor(session, launched) if launched else None
    if actor is None or (call.status == "running" and is_waiting(call)):
        return calls.of_call(call, history, session, snapshot.now)
    sheet = now_rows.of_actor(actor, call, snapshot, history)
    if actor.kind != "command":
        sheet.section("Input", call.detail)
    if call.preview != actor.reply:
        sheet.section("Output", call.preview)
    calls.list_runs(sheet, "Hooks around it", history.runs_around(session, call.id))
    return sheet
