"""The `*** Begin Patch` format, which arrives as a tool call or as a shell command's input."""

from hud.base.request import ToolRequest

_DELETE = "*** Delete File:"
_HEADERS = ("*** Add File:", "*** Update File:", _DELETE, "*** Move to:")


def read_patch(name: str, patch: str) -> ToolRequest:
    lines = patch.split("\n")
    headers = [line for line in map(str.strip, lines) if line.startswith(_HEADERS)]
    return ToolRequest(
        name,
        "write",
        paths=tuple(dict.fromkeys(map(_path, headers))),
        written=_changed_text(lines, "+"),
        replaced=_changed_text(lines, "-"),
        deleted=tuple(_path(header) for header in headers if header.startswith(_DELETE)),
    )


def _path(header: str) -> str:
    return header.partition(":")[2].strip()


def _changed_text(lines: list[str], sign: str) -> tuple[str, ...]:
    text = "\n".join(line.removeprefix(sign) for line in lines if line.startswith(sign))
    if not text:
        return ()
    return (text,)
