"""Which hook a record is of, where it doesn't say or says too little."""

from msgspec.structs import replace

from hud import agents
from hud.base import own_hooks
from hud.events import ConfiguredHook, HookOutcome, HookRan
from hud.state.attribution import candidates, firings, hook_names, hook_runs, known_hooks
from hud.state.attribution.firings import ONE_LISTING, Firing
from hud.state.attribution.model import HookRun
from hud.state.changes import RowChanges
from hud.state.model import Session

_SEPARATOR_CHARS = 2  # what a client puts between the texts of two hooks
_REPORT_DELAY = 1  # seconds between a hook's end and the client's record of its effect, either way
_KILL_DELAY = 1  # seconds from a hook's time limit until the client's warning


def identify(session: Session, changes: RowChanges, run: HookRan) -> list[HookRan]:
    """The runs that a record tells of, each with its command, event and call where they can be found."""
    if run.place is not None:
        return [_with_call(session, changes, each) for each in _from_place(session, run)]
    is_listed = run.source == "log" and agents.client(session.agent).traits.logs_together
    if run.command and not is_listed and not hook_runs.is_vague(run):
        return [_with_call(session, changes, run)]
    firing = firings.latest_fitting(session, changes, run)
    run = replace(run, event=firing.event)
    if firing.call:
        run.call = firing.call.id
    if is_listed:
        return [_from_listing(session, changes, run, firing)]
    if run.command:
        return _from_warning(session, run, firing)
    return _from_effect(session, changes, run, firing)


def _with_call(session: Session, changes: RowChanges, run: HookRan) -> HookRan:
    if not run.call and (call := firings.call_around(session, changes, run)):
        return replace(run, call=call.id)
    return run


def _from_place(session: Session, run: HookRan) -> list[HookRan]:
    """Hooks that were given for one launch push those of plugins to places that we don't know."""
    hooks = candidates.enabled(session, run.event)
    is_installed = any(own_hooks.name_of(hook.command) for hook in session.configured)
    for hook in hooks:
        is_placed = hook.place == run.place and (is_installed or not hook.plugin)
        if is_placed and hook.background == run.background:
            return [replace(run, command=hook.command)]
    of_plugins = [hook for hook in hooks if hook.plugin and hook.background == run.background]
    if len(of_plugins) == 1 and not is_installed:
        return [replace(run, command=of_plugins[0].command)]
    return []


def _from_listing(session: Session, changes: RowChanges, run: HookRan, firing: Firing) -> HookRan:
    """Hooks that share a first word, such as `python3`, are told apart by their order."""
    tool = firing.call.name if firing.call and not firing.call.timing.overlapped else None
    alike = _logged_alike(session, run, tool)
    if not alike:
        return run
    if tool is None and len({hook.matcher for hook in alike}) > 1:
        return replace(run, command=known_hooks.for_any_of(session, changes, run.event, alike).command)

    def times_listed(hook: ConfiguredHook) -> int:
        logged = [each for each in candidates.recent_runs(session, hook) if "log" in each.sources]
        return len([each for each in logged if run.at - (each.logged_at or each.at) < ONE_LISTING])

    return replace(run, command=min(alike, key=times_listed).command)


def _logged_alike(session: Session, run: HookRan, tool: str | None) -> list[ConfiguredHook]:
    rules = agents.client(session.agent).rules
    alike = []
    for hook in candidates.enabled(session, run.event):
        said = hook.name or hook.command
        if run.command in (said, rules.logged_name(said)):
            alike.append(hook)
    if not alike and (program := rules.logged_name(run.command)) != run.command:  # with variables filled in
        return _logged_alike(session, replace(run, command=program), tool)
    if tool is not None:
        alike = [hook for hook in alike if rules.matches(hook.matcher, tool)] or alike
    return list({hook.command: hook for hook in alike}.values())


def _from_warning(session: Session, run: HookRan, firing: Firing) -> list[HookRan]:
    """It lists the hooks that ended badly."""
    enabled = candidates.enabled(session, run.event)
    named = [hook for hook in enabled if f", {hook.name or hook.command}, " in f", {run.command}, "]
    if not named:  # the client may have filled in the variables of a command
        named = [hook for hook in enabled if hook_names.is_mentioned(hook, run.command)]
    if not named:
        return [run]
    return [
        replace(run, command=hook.command, outcome=_bad_end(session, hook, run, firing)) for hook in named
    ]


def _bad_end(session: Session, hook: ConfiguredHook, run: HookRan, firing: Firing) -> HookOutcome:
    """One that took as long as it may has timed out."""
    limit_ms = agents.client(session.agent).rules.time_limit_ms(hook.event, hook.timeout_ms)
    overdue = run.at - firing.at - limit_ms / 1000
    if not firing.at or overdue < 0:
        return "failed"
    is_alone = len(candidates.matching(session, run.event, firing.call)) == 1
    return "timed_out" if is_alone or overdue < _KILL_DELAY else "failed"


def _from_effect(session: Session, changes: RowChanges, run: HookRan, firing: Firing) -> list[HookRan]:
    """A refusal, an error or added text that no hook has signed."""
    our_chars = _chars_from_our_hooks(session, run, firing)
    if run.injected_chars and our_chars:
        if run.outcome == "blocked" or run.injected_chars <= our_chars:
            return []
        run = replace(run, injected_chars=run.injected_chars - our_chars, size_estimated=True)
    if _was_the_tools_own_error(session, run, firing):
        return []
    hooks = _likeliest_hooks(session, run, firing)
    if run.outcome == "blocked":
        is_counted_by_the_log = len(hooks) > 1 and session.attribution.exact_timing
        if not hooks or is_counted_by_the_log:
            return []
    if not hooks:
        return [run]
    return [replace(run, command=known_hooks.for_any_of(session, changes, run.event, hooks).command)]


def _chars_from_our_hooks(session: Session, run: HookRan, firing: Firing) -> int:
    chars = 0
    for hook in session.hooks.values():
        if hook.own:
            ours = [each for each in _in_firing(hook.recent, run, firing) if each.injected_chars]
            chars += sum(each.injected_chars + _SEPARATOR_CHARS for each in ours)
    return chars


def _was_the_tools_own_error(session: Session, run: HookRan, firing: Firing) -> bool:
    if run.outcome == "ok" or run.event != agents.client(session.agent).events.after_tool:
        return False
    tool_failed = firing.call is None or firing.call.status != "ok"
    return tool_failed and not _exited_badly(session, run, firing)


def _likeliest_hooks(session: Session, run: HookRan, firing: Firing) -> list[ConfiguredHook]:
    if run.outcome == "ok":
        hooks = candidates.matching(session, run.event, firing.call, waited=False)
        return [hook for hook in hooks if not hook.obstacle] or hooks
    hooks = _listed_with(session, run, firing) or candidates.matching(session, run.event, firing.call)
    if mentioned := [hook for hook in hooks if hook_names.is_mentioned(hook, run.error)]:
        return mentioned
    if agents.client(session.agent).traits.records_failures:  # a command's record would have named it
        unnamed = [hook for hook in hooks if hook.type != "command" and run.outcome != "blocked"]
        return unnamed or hooks
    return _exited_badly(session, run, firing) or hooks


def _listed_with(session: Session, run: HookRan, firing: Firing) -> list[ConfiguredHook]:
    """The hooks of a stop's summary that has this error. An old session's are not in today's settings."""
    if firing.call or not run.call or run.event in agents.client(session.agent).events.tool_events:
        return []
    listed = []
    for hook in session.hooks.values():
        of_this_stop = [each for each in hook.recent if each.call == run.call]
        is_listed = any(each.exit_code != 0 and not each.error for each in of_this_stop)
        if is_listed and hook.event == run.event and not (hook.own or hook.candidates):
            listed.append(ConfiguredHook(hook.event, hook.command, hook.source_file, name=hook.name))
    return listed


def _exited_badly(session: Session, run: HookRan, firing: Firing) -> list[ConfiguredHook]:
    found = []
    for hook in candidates.matching(session, run.event, firing.call):
        runs = _in_firing(candidates.recent_runs(session, hook), run, firing)
        if any(each.exit_code or each.outcome == "failed" for each in runs):
            found.append(hook)
    return found


def _in_firing(runs: list[HookRun], effect: HookRan, firing: Firing) -> list[HookRun]:
    until = effect.at + _REPORT_DELAY
    return [run for run in runs if run.event == effect.event and firing.at <= run.at <= until]
