"""A checkpoint and its changes. These run git."""

from collections.abc import Sequence

from hud.base import text
from hud.checkpoints import Change, Checkpoint
from hud.services import checkpoints
from hud.ui import figures
from hud.ui.details import code
from hud.ui.details.sheet import Paragraph, Sheet
from hud.ui.widgets.files import ChangedFile, change_line

MOST_FILES_IN_A_DIFF = 50

_AUTHORS = {
    "agent": "the agent",
    "user": "you, between turns",
    "restore": "a restore",
    "unknown": "unknown: it may have been you, background work or another session",
}


def of_checkpoint(project: str, checkpoint: Checkpoint, changes: Sequence[Change], alone: bool) -> Sheet:
    """Unless it stands `alone`, what the lists beside it tell is left out, so that the diff comes early."""
    sheet = Sheet(f"Checkpoint #{checkpoint.id}")
    checks = ", ".join(
        f"{name} {'passed' if passed else 'failed'}" for name, passed in checkpoint.checks.items()
    )
    skipped = ", ".join(f"{path} ({reason})" for path, reason in checkpoint.skipped[:10])
    about = {
        "Name": checkpoint.name,
        "Before" if checkpoint.moment == "prompt" else "Prompt": checkpoint.prompt,
        "Taken": figures.moment(checkpoint.at) + f" on {checkpoint.branch}" * bool(checkpoint.branch),
        "Changed by": _AUTHORS[checkpoint.author] * bool(changes),
        "Holds": text.plural(checkpoint.total_files, "file"),
    }
    sheet.facts(
        (about if alone or not changes else {})
        | {
            "Checks": (checks, figures.verdict(checkpoint)[1]) if checks else "",
            "Skipped": skipped
            + f" and {checkpoint.skipped_count - 10:,} more" * (checkpoint.skipped_count > 10),
            "Lost": (checkpoint.damage, "bad") if checkpoint.damage else "",
            "Late": ("the agent went on before it was complete", "warn") if checkpoint.late else "",
        }
    )
    if alone and changes:
        sheet.heading(f"Changes since #{checkpoint.parent}")
        sheet.extend(Paragraph(change_line(change), 2) for change in changes)
    if changes:
        paths = [change.path for change in changes[:MOST_FILES_IN_A_DIFF]]
        sheet.extend(code.diff(checkpoints.patch_of(project, checkpoint, paths)))
        if len(changes) > len(paths):
            sheet.heading(
                f"{text.plural(len(changes) - len(paths), 'more file')}",
                "in the Checkpoints tab, v and d show all",
            )
    return sheet


def of_file(project: str, file: ChangedFile) -> Sheet:
    checkpoint, path = file.checkpoint, file.change.path
    sheet = Sheet(path)
    sheet.extend(code.diff(checkpoints.patch_of(project, checkpoint, [path]), path))
    return sheet
