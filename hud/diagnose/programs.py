"""Doctor's checks of the programs that a hook starts."""

import os
import re
import sys
from collections.abc import Iterator

from hud.agents import part, starting
from hud.diagnose.findings import Finding
from hud.diagnose.inventory import Listed

_HEAVY = re.compile(
    r"(?<![\w.-])(?:sleep|curl|wget|python[\d.]*|node|npx|npm|uvx?|ruby|java|docker)(?![\w-])"
)


def check(listed: Listed) -> Iterator[Finding]:
    hook = listed.hook
    if obstacle := starting.obstacle(hook, listed.directory):
        yield Finding("error", *obstacle)
        return
    sample, scripts = part(hook.agent, "sample"), starting.scripts(hook, listed.directory)
    if sample.STDIN_IS_SOCKET and sys.platform == "linux" and "/dev/stdin" in _code(listed):
        text = "it names /dev/stdin, which can't be opened here: this client's input is a socket"
        yield Finding("warning", "reads_dev_stdin", text, "read standard input itself, as `cat` does")
    relative = [name for name, folder in scripts if folder == listed.directory and name[0] != "/"]
    if sample.FOLLOWS_CD and relative and not re.match(r"\s*cd\s", hook.command):
        text = f"it will not find {relative[0]} once the agent has changed directory"
        fix = f'write "$CLAUDE_PROJECT_DIR"/{os.path.normpath(relative[0])}'
        yield Finding("note", "relative_path", text, fix)


def heavy_program(listed: Listed) -> str:
    """A program, named in the command or its script, that takes tens of milliseconds at the least."""
    found = _HEAVY.search(_code(listed))
    return found[0] if found else ""


def _code(listed: Listed) -> str:
    files = starting.scripts(listed.hook, listed.directory)
    heads = [starting.head(os.path.join(folder, name)) for name, folder in files]
    scripts = [re.sub(r"(?m)^\s*#(?!!).*", "", head) for head in heads if "\0" not in head]
    return "\n".join([listed.hook.command, *scripts])
