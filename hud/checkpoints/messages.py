"""Text for the user that several parts of the package put together."""

from collections.abc import Iterable, Mapping, Sequence

from hud.base.text import one_line, printable

LABEL_CHARS = 200
_MAX_REDACTED_CHARS = 20_000  # far more than a label keeps, and still quick to redact
_MAX_LOSSES = 3
_MAX_PATHS = 5


def label(text: str) -> str:
    """A prompt or a name as it may be stored."""
    if not text:
        return ""
    from hud.base.redaction import redact  # the end of a turn has no text, and saves loading it

    # Redacted before it is cut to size, because half of a secret is not recognised.
    line = one_line(redact(text[:_MAX_REDACTED_CHARS]))
    if len(line) <= LABEL_CHARS:
        return line
    return line[: LABEL_CHARS - 1] + "…"


def first_few(paths: Sequence[str]) -> str:
    text = ", ".join(paths[:_MAX_PATHS])
    if len(paths) > _MAX_PATHS:
        text += f" and {len(paths) - _MAX_PATHS:,} more"
    return text


def printable_lines(lines: Iterable[str]) -> str:
    """One text, in which no file's name can start a line of its own."""
    return "\n".join(printable(line.replace("\n", "␊")) for line in lines)


def store_repaired(losses: Mapping[int, str]) -> str:
    if not losses:
        return "The checkpoint store was damaged and has been repaired; nothing was lost."
    return f"The checkpoint store was damaged and has been repaired, but {what_was_lost(losses)}."


def what_was_lost(losses: Mapping[int, str]) -> str:
    """Every checkpoint is named. With many different losses, only the first are spelled out."""
    ids_by_loss: dict[str, list[str]] = {}
    for id, loss in sorted(losses.items()):
        is_spelled_out = loss in ids_by_loss or len(ids_by_loss) < _MAX_LOSSES
        shown = loss if is_spelled_out else "other files"
        ids_by_loss.setdefault(shown, []).append(str(id))
    parts = []
    for loss, ids in ids_by_loss.items():
        if len(ids) == 1:
            parts.append(f"checkpoint {ids[0]} has lost {loss}")
        else:
            parts.append(f"checkpoints {', '.join(ids)} have each lost {loss}")
    return one_line("; ".join(parts))


def restore_refused(id: int, lost: str) -> str:
    return (
        f"checkpoint {id} is damaged and has lost {lost}, so nothing was restored; "
        "name the files that you need from it, or choose another"
    )
