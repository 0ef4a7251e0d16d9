"""Puts hud's line in front of the user's own status line command, and takes it off again.

Their command stays in the settings file, letter for letter, so it still runs if hud disappears.
"""

import json
import re

from hud.base import own_hooks
from hud.install.json_text import TOP, JsonText

NAME = "statusline"
_KEY = "statusLine"
TABLE = (_KEY,)
COMMAND = (_KEY, "command")

_SOURCE = '; [ -r "$hud_hooks/statusline.sh" ] && . "$hud_hooks/statusline.sh"; '
_NONE_OF_THEIRS = "exit 0 # hud only"
_SOURCE_IN_JSON = json.dumps(_SOURCE)[1:-1]
_OURS = re.compile(f'"hud_hooks=.*?{re.escape(_SOURCE_IN_JSON)}')  # from a JSON string's opening quote


def is_present(document: JsonText) -> bool:
    return isinstance(document.get(COMMAND), str) and bool(_OURS.match(_literal(document)))


def add(document: JsonText) -> None:
    ours = own_hooks.FIND_SCRIPTS + _SOURCE
    if document.get(TABLE) is None:
        document.append(TOP, {"type": "command", "command": ours + _NONE_OF_THEIRS}, _KEY)
    elif not document.get(COMMAND).startswith(ours):
        opening = json.dumps(ours, ensure_ascii=False).removesuffix('"')
        rest = _their_literal(document).removeprefix('"')
        document.set_source(COMMAND, opening + rest)


def remove(document: JsonText) -> None:
    if not is_present(document):
        return
    theirs = _their_literal(document)
    if json.loads(theirs) == _NONE_OF_THEIRS:
        document.remove(TABLE)
    else:
        document.set_source(COMMAND, theirs)


def _their_literal(document: JsonText) -> str:
    """The user's own command, as a JSON string with the escapes that they wrote."""
    if not is_present(document):
        return document.source(COMMAND)
    return _OURS.sub('"', _literal(document), count=1)


def _literal(document: JsonText) -> str:
    """The command as written, unless another program has rewritten our part with other escapes."""
    written = document.source(COMMAND)
    if _OURS.match(written):
        return written
    return json.dumps(document.get(COMMAND), ensure_ascii=False)
