"""The `*** Begin Patch` format, which arrives as a tool call or as a shell command's input."""

from hud.base.request import ToolRequest

_HEADERS = ("*** Add File:", "*** Update File:", "*** Delete File:", "*** Move to:")


def read_patch(name: str, patch: str) -> ToolRequest:
    lines = patch.split("\n")
    headers = (line for line in map(str.strip, lines) if line.startswith(_HEADERS))
    added, removed = ("\n".join(line[1:] for line in lines if line.startswith(sign)) for sign in "+-")
    return ToolRequest(
        name,
        "write",
        paths=tuple(dict.fromkeys(header.partition(":")[2].strip() for header in headers)),
        written=(added,) if added else (),
        replaced=(removed,) if removed else (),
    )
