"""The `*** Begin Patch` format, which arrives as a tool call or as a shell command's input."""

from hud.base.request import ToolRequest

_HEADERS = ("*** Add File:", "*** Update File:", "*** Delete File:", "*** Move to:")


def read_patch(name: str, patch: str) -> ToolRequest:
    lines = patch.split("\n")
    headers = [line for line in map(str.strip, lines) if line.startswith(_HEADERS)]
    paths = [header.partition(":")[2].strip() for header in headers]
    return ToolRequest(
        name,
        "write",
        paths=tuple(dict.fromkeys(paths)),
        written=_changed_text(lines, "+"),
        replaced=_changed_text(lines, "-"),
    )


def _changed_text(lines: list[str], sign: str) -> tuple[str, ...]:
    text = "\n".join(line.removeprefix(sign) for line in lines if line.startswith(sign))
    if not text:
        return ()
    return (text,)
