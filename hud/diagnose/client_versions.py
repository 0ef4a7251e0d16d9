"""Doctor's checks of what each client's installed version makes of the configured hooks."""

from collections.abc import Iterator, Sequence

from hud.agents import client, versions
from hud.agents.releases import Version
from hud.diagnose.findings import Finding
from hud.diagnose.inventory import ListedHook, about
from hud.hookconfig.hook_tables import Hook


def check(agent: str, hooks: Sequence[ListedHook]) -> Iterator[Finding]:
    """`hooks` are that client's."""
    version = versions.installed(agent)
    if problem := versions.too_old(agent, version):
        yield _too_old(agent, problem, hooks)

    releases = client(agent).releases
    ours_by_file: dict[str, list[Hook]] = {}
    for listed in hooks:
        hook = listed.hook
        if hook.disabled or hook.event not in releases.newer_events:
            continue
        if listed.own_name:
            ours_by_file.setdefault(hook.source, []).append(hook)
        elif version and not releases.knows(version, hook.event):
            yield about(listed, _event_too_new(hook, version))
    for ours in ours_by_file.values():
        yield _install_harms_client(ours, version)


def _too_old(agent: str, problem: str, hooks: Sequence[ListedHook]) -> Finding:
    if any(listed.own_name for listed in hooks):
        fix = f"upgrade it, or run: hud uninstall --agent {agent} --scope all"
        return Finding("error", "client_too_old", problem, fix, agent)
    return Finding("note", "client_too_old", problem, "upgrade it to use hud with it", agent)


def _install_harms_client(ours: Sequence[Hook], version: Version | None) -> Finding:
    """`ours` are of one file, and on events that some supported versions don't know."""
    first = ours[0]
    releases = client(first.agent).releases
    title = first.rules.title
    events = sorted({hook.event for hook in ours})
    fix = _how_to_reinstall(first)
    unknown = [event for event in events if version and not releases.knows(version, event)]
    if unknown:
        cause = f"{title} {version} doesn't know {' or '.join(unknown)}, which hud's hooks here name"
        what = f"{cause}: {_harm(first)}"
        return Finding("error", "install_harms_client", what, fix, first.agent, file=first.source)
    since = max(releases.newer_events[event] for event in events)
    cause = f"hud's hooks here name {' and '.join(events)}, which upsets {title} before {since}"
    what = f"{cause}, as after a downgrade or on another machine"
    return Finding("warning", "install_harms_client", what, fix, first.agent, file=first.source)


def _how_to_reinstall(hook: Hook) -> str:
    plugin_update = client(hook.agent).setup.plugin_update
    if hook.plugin and plugin_update:
        return f"run: {plugin_update}"
    if hook.scope == "managed":
        return "have those entries removed"
    return f"run: hud install --agent {hook.agent} --scope {hook.scope}"


def _event_too_new(hook: Hook, version: Version) -> Finding:
    since = client(hook.agent).releases.newer_events[hook.event]
    what = f"{hook.rules.title} {version} doesn't know this event: {_harm(hook)}"
    return Finding("error", "event_too_new", what, f"upgrade to {since}, or remove the event")


def _harm(hook: Hook) -> str:
    if hook.plugin:
        return "it may refuse to load the plugin"
    return "it warns at every launch, or skips the whole file with your hooks and permission rules"
