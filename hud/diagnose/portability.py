"""Doctor's checks of paths that work here, but not from another folder or in a teammate's checkout."""

import os
import re
from collections.abc import Iterator
from contextlib import suppress
from shlex import quote

from hud.agents import client, hook_io
from hud.base import git, paths
from hud.diagnose.findings import Cause, Finding, Level
from hud.diagnose.inventory import ListedHook
from hud.hookconfig import startability
from hud.hookconfig.hook_tables import Hook
from hud.hookconfig.startability import Script

_STARTS_WITH_CD = re.compile(r"\s*cd\s")
_IN_A_HOME = re.compile(r"""(?<![\w}"')/.~-])/(?:home|Users)/[\w.-]+/[^\s"';|&<>)]*""")
_EXITS_2_WITHOUT_SCRIPT = re.compile(r"python[\d.]*|sh|dash|uv|perl")
_MADE_BY_SET_UP = {"node_modules", ".venv", "venv", "vendor", "target", "build", "dist", "bin"}
_GIT_TOP = "$(git rev-parse --show-toplevel)"
_NOT_EXECUTABLE_MODE = b"100644"


def check(listed: ListedHook) -> Iterator[Finding]:
    if script := next(relative_scripts(listed), None):
        yield _relative_path(listed, script)
    if not is_shared(listed):
        return
    if startability.breaks_on_spaces(listed.hook, listed.sampler):
        what = "a path in its command is not quoted as it must be, and breaks in a folder with a space"
        yield Finding("warning", "unquoted_path", what, 'put the variable in double quotes, as "${NAME}"')
    if finding := _personal_path(listed) or _missing_from_git(listed):
        yield finding


def is_shared(listed: ListedHook) -> bool:
    """Whether other people get this hook from this user. An installed plugin is its author's concern."""
    hook = listed.hook
    if hook.plugin:
        return listed.is_named_by_path
    return hook.scope == "project" and not _is_ignored(listed.directory, hook.source)


def anchor(listed: ListedHook) -> str:
    """What stands for the hook's plugin, or else its project, in a command. Empty if nothing does."""
    hook = listed.hook
    if hook.plugin:
        roots = [name for name in hook.variables if name.endswith("PLUGIN_ROOT")]
        return f"${{{roots[-1]}}}" if roots else ""
    if variable := hook_io(hook.agent).project_variable:
        return f"${{{variable}}}"
    is_at_top = os.path.exists(os.path.join(listed.directory, ".git"))
    return _GIT_TOP if is_at_top else ""


def anchor_folder(listed: ListedHook) -> str:
    roots = [root for name, root in listed.hook.variables.items() if name.endswith("PLUGIN_ROOT")]
    return roots[-1] if listed.hook.plugin and roots else listed.directory


def relative_scripts(listed: ListedHook) -> Iterator[Script]:
    """Those that are named from a folder which the hook may not start in."""
    hook = listed.hook
    if not _may_start_elsewhere(listed) or _STARTS_WITH_CD.match(hook.command) or not anchor(listed):
        return
    for script in startability.scripts(hook, listed.sampler, listed.directory):
        is_relative = script.folder == listed.directory and not os.path.isabs(script.name)
        if is_relative and os.path.exists(os.path.join(anchor_folder(listed), script.name)):
            yield script


def names_own_folder(listed: ListedHook) -> bool:
    """Whether the command spells out where its project or plugin lies on this machine."""
    return bool(anchor(listed)) and bool(own_folder_pattern(listed).search(listed.hook.command))


def own_folder_pattern(listed: ListedHook) -> re.Pattern[str]:
    return re.compile(rf"(?<![\w./~-]){re.escape(anchor_folder(listed))}(?![\w.-])")


def _may_start_elsewhere(listed: ListedHook) -> bool:
    hook = listed.hook
    if hook.plugin:
        return True
    if listed.sampler.starts_at_top:
        return False
    return listed.sampler.follows_cd or hook.scope in client(hook.agent).setup.read_from_subfolders


def _relative_path(listed: ListedHook, script: Script) -> Finding:
    hook = listed.hook
    when = "once the agent has changed directory"
    if hook.plugin:
        when = "in any project that uses the plugin"
    elif not listed.sampler.follows_cd:
        when = f"when {hook.rules.title} is started in a subfolder"
    blocks = _blocks_when_lost(hook, script)
    harm = ", and that failure blocks the agent each time" if blocks else ""
    level: Level = "note"
    if hook.plugin or blocks or hook.event in hook.rules.per_call_events:
        level = "warning"
    what = f"it will not find {script.name} {when}{harm}"
    fix = f'write "{anchor(listed)}"/{os.path.normpath(script.name)}'
    cause = Cause(
        f"they will not find their scripts {when}{harm}", f'start each path with "{anchor(listed)}"/'
    )
    return Finding(level, "relative_path", what, fix, cause=cause)


def _blocks_when_lost(hook: Hook, script: Script) -> bool:
    """Some interpreters exit 2 for a missing script, which is how a hook refuses."""
    if hook.background or "||" in hook.command:
        return False
    exits_2 = _EXITS_2_WITHOUT_SCRIPT.fullmatch(os.path.basename(script.interpreter))
    return bool(exits_2) and hook.rules.can_block(hook.event)


def _personal_path(listed: ListedHook) -> Finding | None:
    hook = listed.hook
    if names_own_folder(listed):
        what = f"its command names {anchor_folder(listed)}, which lies elsewhere for a teammate"
        return Finding("warning", "not_portable", what, f'write "{anchor(listed)}" in its place')
    if hook.plugin and not anchor(listed):  # the client has filled in its folder already
        return None
    inside = os.path.join(paths.project_root(listed.directory), "")
    home = os.path.join(os.path.expanduser("~"), "")
    outside = [script.path for script in _scripts(listed) if not script.path.startswith(inside)]
    personal = _IN_A_HOME.findall(hook.command) + [path for path in outside if path.startswith(home)]
    if not personal:
        return None
    fix = "move what it needs into the project, or the hook into your own settings"
    what = f"it needs {personal[0]}, which a teammate won't have"
    cause = Cause("they need files in a home folder, which a teammate won't have", fix)
    return Finding("warning", "not_portable", what, fix, cause=cause)


def _missing_from_git(listed: ListedHook) -> Finding | None:
    """A settings file that is new itself will be added along with its scripts."""
    project = paths.project_root(listed.directory)
    for script in _scripts(listed):
        name = os.path.relpath(script.path, project)
        is_linked = os.path.realpath(script.path) != script.path
        if name.startswith("..") or is_linked or not os.path.isfile(script.path):
            continue
        mode = _mode_in_git(project, name)
        if mode == _NOT_EXECUTABLE_MODE and not script.interpreter and _ignores_modes(project):
            what = f"git has {name} as not executable, so it can't start in a teammate's checkout"
            return Finding("warning", "not_portable", what, f"run: git update-index --chmod=+x {quote(name)}")
        if mode or _MADE_BY_SET_UP.intersection(name.split("/")) or _is_in_submodule(script.path, project):
            continue
        if _is_ignored(project, name):
            what = f"git ignores {name}, so a teammate won't have it"
            return Finding("warning", "not_portable", what, f"run: git add --force {quote(name)}")
        if _mode_in_git(project, listed.hook.source):
            what = f"{name} is not in git, so a teammate won't have it"
            return Finding("warning", "not_portable", what, f"run: git add {quote(name)}")
    return None


def _scripts(listed: ListedHook) -> Iterator[Script]:
    return startability.scripts(listed.hook, listed.sampler, listed.directory)


def _is_in_submodule(path: str, project: str) -> bool:
    return paths.project_root(os.path.dirname(path)) != project


def _mode_in_git(project: str, name: str) -> bytes:
    """Empty for a file that git doesn't track."""
    return _git(project, "ls-files", "--stage", "--", f":(literal){name}").partition(b" ")[0]


def _is_ignored(directory: str, name: str) -> bool:
    return bool(_git(directory, "check-ignore", "--", name))


def _ignores_modes(project: str) -> bool:
    """Otherwise the next commit takes the mode from the disk."""
    return _git(project, "config", "--type=bool", "core.fileMode").strip() == b"false"


def _git(directory: str, *arguments: str) -> bytes:
    with suppress(git.GitError):
        return git.read(directory, *arguments)
    return b""
