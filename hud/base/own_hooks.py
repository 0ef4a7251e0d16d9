"""hud's own hooks as they stand in an agent's settings.

These commands live in users' files: every later release must recognise them and keep them working.
"""

import re
import shlex

SCRIPTS = ("capture-event", "session-start", "cleanup")
CHECKS = ("lint-changed", "typecheck-changed", "test-changed", "test-project")
BUNDLED = ("create-checkpoint", "guard", *CHECKS)

_COMMAND = r'hud_hooks=.*; set -- \w+(?: ([\w-]+))?; \[ -r "\$hud_hooks/([\w-]+)\.sh" \]'


def command(hooks_dir: str, agent: str, name: str, origin: str = "") -> str:
    """The shell command that runs one of SCRIPTS or BUNDLED.

    It sources the script, which saves a second shell, and tests for it first, because dash exits 2 for a
    missing file and agents read 2 as "deny". `origin` is one word that tells apart two registrations which
    a client runs side by side, so that the reader can drop the copy.
    """
    script, arguments = (name, agent) if name in SCRIPTS else ("run-hook", f"{agent} {name}")
    path = f'"$hud_hooks/{script}.sh"'
    variables = f"hud_hooks={shlex.quote(hooks_dir)}" + (f" hud_origin={origin}" if origin else "")
    return f"{variables}; set -- {arguments}; [ -r {path} ] && . {path}; exit 0"


def name_of(command: str) -> str | None:
    """Which of our hooks a command runs, or None for someone else's."""
    found = re.match(_COMMAND, command)
    return found and (found[1] or found[2])
