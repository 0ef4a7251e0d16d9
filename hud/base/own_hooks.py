"""hud's own hooks as they stand in an agent's settings.

These commands live in users' files: every later release must recognise them and keep them working.
"""

import re
import shlex

SCRIPTS = ("capture-event", "session-start", "cleanup")
CHECKS = ("lint-changed", "typecheck-changed", "test-changed", "test-project")
BUNDLED = ("create-checkpoint", "guard", *CHECKS)

# Settings are synced and committed, so they name nobody's home: each person's own copy runs, or nothing does.
_DATA_FOLDER = 'hud_hooks="${XDG_DATA_HOME:-$HOME/.local/share}/hud/hooks"'
# An editor's snap or a project's environment may move XDG_DATA_HOME for the agent alone.
FIND_SCRIPTS = f'{_DATA_FOLDER}; [ -d "$hud_hooks" ] || hud_hooks="$HOME/.local/share/hud/hooks"'

_COMMAND = r'hud_hooks=.*; set -- \w+(?: (?P<bundled>[\w-]+))?; \[ -r "\$hud_hooks/(?P<script>[\w-]+)\.sh" \]'


def command(hooks_dir: str, agent: str, name: str, origin: str = "") -> str:
    """The shell command that runs one of SCRIPTS or BUNDLED.

    It sources the script, which saves a second shell, and tests for it first, because dash exits 2 for a
    missing file and agents read 2 as "deny". `origin` is one word that tells apart two registrations which
    a client runs side by side, so that the reader can drop the copy.
    """
    located = f"hud_hooks={shlex.quote(hooks_dir)}"
    if origin:
        located += f" hud_origin={origin}"
    return f"{_sourcing(located, agent, name)}; exit 0"


def portable_command(agent: str, name: str, origin: str = "") -> str:
    """The same for a settings file, with the scripts found at run time.

    Where they are missing it reads the payload itself: Codex 0.144 reports a hook that doesn't.
    """
    located = FIND_SCRIPTS
    if origin:
        located += f"; hud_origin={origin}"
    return f"{_sourcing(located, agent, name)}; cat >/dev/null; exit 0"


def every_form(hooks_dir: str, agent: str, name: str) -> list[str]:
    """What any release writes for this hook, less its origin."""
    first_portable = f"{_sourcing(_DATA_FOLDER, agent, name)}; exit 0"
    return [command(hooks_dir, agent, name), first_portable, portable_command(agent, name)]


def is_portable(command: str) -> bool:
    return command.startswith(_DATA_FOLDER)


def _sourcing(located: str, agent: str, name: str) -> str:
    if name in SCRIPTS:
        script = name
        arguments = agent
    else:
        script = "run-hook"
        arguments = f"{agent} {name}"
    path = f'"$hud_hooks/{script}.sh"'
    return f"{located}; set -- {arguments}; [ -r {path} ] && . {path}"


def name_of(command: str) -> str | None:
    """Which of our hooks a command runs, or None for someone else's."""
    found = re.match(_COMMAND, command)
    if found is None:
        return None
    return found["bundled"] or found["script"]
