"""One payload in a file: `hud profile --save` writes it, and `--event` and `hud test` read it."""

import json
import os

from hud.base.errors import HudError
from hud.hookconfig.sampling import Payload

_MAX_BYTES = 64 << 20


def read(path: str) -> Payload:
    try:
        payload = json.loads(_content(path))
    except OSError as error:
        raise HudError(f"{path}: {error.strerror}; name a file that holds one hook payload") from None
    except json.JSONDecodeError as error:
        cause = f"{path}:{error.lineno}: {error.msg}"
        raise HudError(f"{cause}; it must hold one hook payload, as JSON") from None
    except (ValueError, RecursionError):
        raise HudError(f"{path} is not JSON text; save one hook payload in it, as UTF-8") from None
    if not isinstance(payload, dict):
        raise HudError(f"{path} is not a JSON object; it must hold one hook payload")
    return payload


def write(path: str, payload: Payload) -> None:
    content = json.dumps(payload, indent=2, ensure_ascii=False) + "\n"
    try:
        os.makedirs(os.path.dirname(path) or ".", exist_ok=True)
        with open(path, "w", encoding="utf-8", errors="backslashreplace") as file:
            file.write(content)
    except OSError as error:
        raise HudError(f"{path}: {error.strerror}; name a file that can be written") from None


def _content(path: str) -> bytes:
    with open(path, "rb") as file:
        if file.isatty():
            raise HudError(f"{path} is a terminal; save the event in a file and name that")
        content = file.read(_MAX_BYTES + 1)
    if len(content) > _MAX_BYTES:
        raise HudError(f"{path} is larger than the 64 MB that an event may be")
    return content
