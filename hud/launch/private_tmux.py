"""A tmux server of our own, out of sight, for a terminal that can't split."""

import os
import shlex
import subprocess
import sys
import tempfile
import time
from collections.abc import Mapping, Sequence
from contextlib import suppress
from pathlib import Path

from hud.launch import foreground
from hud.pane.place import output_of
from hud.pane.tmux import ZOOM_KEY_OPTION
from hud.pane.tmux_keeper import MEMORY_OPTION

HUNG_UP = 129  # a shell's exit code for SIGHUP
_SECONDS_TO_END = 5
_POLL_SECONDS = 0.05

# -q: older versions lack some of these.
_CONFIG = """\
set -g status off
set -g prefix None
set -g mouse on
set -g history-limit 50000
set -g set-titles on
set -g set-titles-string "#T"
set -g pane-border-style fg=colour8
set -g pane-active-border-style fg=colour8
set -gq allow-passthrough on
set -s escape-time 10
set -s focus-events on
set -s set-clipboard on
set -sq extended-keys on
set -saq terminal-features "*:extkeys:hyperlinks"
unbind -n MouseDown3Pane
bind -n C-z suspend-client
bind -n F8 select-pane -t :.+
"""

# Gemini CLI uses F4, F6 to F9 and F12, and Codex F2 to F4 and F8. Terminals keep F1, F10 and F11.
ZOOM_KEY = "F5"
_ZOOM_PANE = "tmux select-pane -t #{pane_id}; tmux resize-pane -Z -t #{pane_id}; exit;"
_ZOOM_HUD = "#{P:#{?" + MEMORY_OPTION + "," + _ZOOM_PANE + ",}}"  # P: is a loop over the window's panes
_HUD_IS_ZOOMED = "#{&&:#{window_zoomed_flag},#{" + MEMORY_OPTION + "}}"
_ZOOM_CONFIG = f"""\
set -g {ZOOM_KEY_OPTION} {ZOOM_KEY}
bind -n {ZOOM_KEY} if-shell -F '{_HUD_IS_ZOOMED}' last-pane 'run-shell "{_ZOOM_HUD}"'
"""

_SIZE_VARIABLES = ("COLUMNS", "LINES")  # of the whole terminal, which the agent will share

# The arguments travel in this file: tmux limits the length of a command, and reads ";" in it.
_SCRIPT = """\
trap : INT QUIT
{tmux} set -s exit-unattached on
echo $$ >{folder}/started
{command}
echo $? >{folder}/status
{tmux} capture-pane -p -e -J -S - -t "$TMUX_PANE" >{folder}/screen
{tmux} kill-server
"""


def run(tmux: str, command: Sequence[str], env: Mapping[str, str]) -> int | None:
    """Run the command in it, and return its exit code; None if tmux could not start it."""
    env = {name: value for name, value in env.items() if name not in _SIZE_VARIABLES}
    with tempfile.TemporaryDirectory(prefix="hud-", ignore_cleanup_errors=True) as name:
        folder = Path(name)
        client = [tmux, "-u", "-S", str(folder / "tmux")]
        (folder / "config").write_text(_CONFIG + _ZOOM_CONFIG + _colours(env))
        script = _SCRIPT.format(
            tmux=shlex.join(client), folder=shlex.quote(name), command=shlex.join(command)
        )
        (folder / "script").write_bytes(os.fsencode(script))
        try:
            start = ["-f", str(folder / "config"), "new-session", "/bin/sh", str(folder / "script")]
            # tmux draws on its input; its output is only "[exited]".
            foreground.run([*client, *start], env, quiet=True)
        finally:
            with suppress(OSError, subprocess.SubprocessError):
                output_of(*client, "kill-server")
        if not (folder / "started").exists():
            return None
        _show_last_screen(folder / "screen")
        return _exit_code(folder)


def _exit_code(folder: Path) -> int:
    try:
        return int((folder / "status").read_text())
    except (OSError, ValueError):  # the script did not get that far
        _wait_for_group(folder / "started")
        return HUNG_UP


def _wait_for_group(leader: Path) -> None:
    """An agent whose terminal has closed still writes to its log on the way out."""
    deadline = time.monotonic() + _SECONDS_TO_END
    with suppress(OSError, ValueError):
        while time.monotonic() < deadline:
            os.killpg(int(leader.read_text()), 0)
            time.sleep(_POLL_SECONDS)


def _colours(env: Mapping[str, str]) -> str:
    try:
        output_of("infocmp", "tmux-256color")
        lines = "set -g default-terminal tmux-256color\n"
    except (OSError, subprocess.SubprocessError):  # macOS before 14
        lines = "set -g default-terminal screen-256color\n"
    if env.get("COLORTERM") in ("truecolor", "24bit"):
        lines += 'set -sa terminal-overrides ",*:Tc"\n'
    return lines


def _show_last_screen(path: Path) -> None:
    """What the agent left behind, such as an error or how to resume, would otherwise vanish with tmux."""
    with suppress(OSError):
        screen = path.read_bytes().rstrip()
        if screen:
            sys.stdout.buffer.write(screen + b"\x1b[m\n")
            sys.stdout.flush()
