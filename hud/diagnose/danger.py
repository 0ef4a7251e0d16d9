"""Doctor's check of what the guard makes of a hook's command."""

import shlex
from collections.abc import Iterator

from hud.base import paths
from hud.base.request import ToolRequest
from hud.diagnose.findings import Finding, Level
from hud.diagnose.inventory import ListedHook
from hud.guard.judge import judge
from hud.guard.rules import RULES
from hud.hookconfig.sampling import SampleContext

# These keep an agent within bounds. A hook is the user's own code, and may well do such things.
_NOT_FOR_HOOKS = (
    *("secret-use", "secret-change", "secret-content", "guard-settings", "write-outside", "not-allowed"),
    *("keychain", "listed-command", "too-big", "deadline", "bad-settings", "bad-input"),
)
_FOLDER_VARIABLE_ENDINGS = ("_PROJECT_DIR", "_ROOT", "PLUGIN_DATA")


def check(listed: ListedHook) -> Iterator[Finding]:
    """The first objection only."""
    request = ToolRequest("hook", "shell", command=_command_to_judge(listed))
    for found in judge(request, listed.directory, paths.project_root(listed.directory), standing=True):
        if found.rule in _NOT_FOR_HOOKS:
            continue
        is_grave = found.decision == "deny" or found.rule == "download-run"
        level: Level = "error" if is_grave else "warning"
        harm = RULES[found.rule].harm.format(found.subject)
        what = f"its command is dangerous: {harm} [{found.rule}]"
        yield Finding(level, "dangerous_command", what, "remove or rewrite it: hooks run without asking")
        return


def _command_to_judge(listed: ListedHook) -> str:
    """It first sets the client's folder variables, so that the guard knows where they point."""
    launch = listed.sampler.launch(listed.hook, SampleContext(listed.directory))
    command = launch.shell_command if listed.hook.arguments is None else shlex.join(launch.arguments)
    assignments = [
        f"{name}={shlex.quote(value)}; "
        for name, value in launch.environment.items()
        if name.endswith(_FOLDER_VARIABLE_ENDINGS) and name in command
    ]
    return "".join(assignments) + command
