"""A private tmux server that stands in for the user's terminal."""

import os
import subprocess
import time

_THEN_STAY = 'trap : INT; "$@"; echo "client exited: $?"; exec cat'


class Tmux:
    def __init__(self, socket, env=None):
        self.socket = str(socket)
        self.env = env
        self.columns = 160
        self.rows = 50

    def __call__(self, *args):
        command = ["tmux", "-u", "-f", os.devnull, "-S", self.socket, *map(str, args)]
        return subprocess.run(
            command, env=self.env, capture_output=True, encoding="utf-8", check=False
        ).stdout

    def open(self, command, directory, columns=None, stay=True, rows=None):
        """Run a command in a new session, and return its pane. With `stay`, that shows the exit code."""
        words = ["/bin/sh", "-c", _THEN_STAY, "sh", *command] if stay else command
        size = ["-x", columns or self.columns, "-y", rows or self.rows]
        pane = self(
            "new-session", "-d", *size, "-c", directory, "-P", "-F", "#{pane_id}", "--", *words
        ).strip()
        assert pane, "tmux did not start"
        return pane

    def value(self, pane, name):
        return self("display-message", "-p", "-t", pane, f"#{{{name}}}").removesuffix("\n")

    def box(self, pane):
        """Its size and position, as in "48x50+112+0"."""
        wanted = "#{pane_width}x#{pane_height}+#{pane_left}+#{pane_top}"
        return self("display-message", "-p", "-t", pane, wanted).strip()

    def panes(self):
        return self("list-panes", "-a", "-F", "#{pane_id}").split()

    def beside(self, pane):
        """The other panes of that pane's window."""
        return [each for each in self("list-panes", "-t", pane, "-F", "#{pane_id}").split() if each != pane]

    def screen(self, pane, colours=False):
        return self("capture-pane", "-p", *["-e"] * colours, "-t", pane)

    def press(self, pane, *keys):
        self("send-keys", "-t", pane, *keys)

    def wait_until(self, pane, is_right, timeout=90, wanted="what was expected"):
        """Return the screen once `is_right` says so of it."""
        deadline = time.monotonic() + timeout
        while not is_right(screen := self.screen(pane)):
            if time.monotonic() > deadline:
                raise TimeoutError(f"{wanted} did not appear on:\n{screen}")
            time.sleep(0.1)
        return screen

    def wait_for(self, pane, *texts, timeout=90):
        """Return the screen once it shows all these texts."""
        return self.wait_until(pane, lambda screen: all(text in screen for text in texts), timeout, texts)

    def close(self):
        if os.path.exists(self.socket):
            self("kill-server")
