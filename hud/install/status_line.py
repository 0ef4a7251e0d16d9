"""Puts hud's line in front of the user's own status line command, and takes it off again.

Their command stays in the settings file, letter for letter, so it still runs if hud disappears.
"""

import json
import re
import shlex

from hud.base import paths
from hud.install.json_text import JsonText

NAME = "statusline"
KEY = "statusLine"
COMMAND = (KEY, "command")

_SOURCE = '; [ -r "$hud_hooks/statusline.sh" ] && . "$hud_hooks/statusline.sh"; '
_NONE_OF_THEIRS = "exit 0 # hud only"
_OURS = re.compile(f'"hud_hooks=.*?{re.escape(json.dumps(_SOURCE)[1:-1])}')


def is_present(document: JsonText) -> bool:
    return isinstance(document.get(COMMAND), str) and bool(_OURS.match(_literal(document)))


def add(document: JsonText) -> None:
    ours = f"hud_hooks={shlex.quote(paths.installed_hooks())}{_SOURCE}"
    if document.get((KEY,)) is None:
        document.append((), {"type": "command", "command": ours + _NONE_OF_THEIRS}, KEY)
    elif not document.get(COMMAND).startswith(ours):
        document.set_source(COMMAND, json.dumps(ours, ensure_ascii=False)[:-1] + _theirs(document)[1:])


def remove(document: JsonText) -> None:
    if not is_present(document):
        return
    if json.loads(theirs := _theirs(document)) == _NONE_OF_THEIRS:
        document.remove((KEY,))
    else:
        document.set_source(COMMAND, theirs)


def _theirs(document: JsonText) -> str:
    return _OURS.sub('"', _literal(document), count=1) if is_present(document) else document.source(COMMAND)


def _literal(document: JsonText) -> str:
    """The command as written, unless another program has rewritten our part with other escapes."""
    written = document.source(COMMAND)
    return written if _OURS.match(written) else json.dumps(document.get(COMMAND), ensure_ascii=False)
