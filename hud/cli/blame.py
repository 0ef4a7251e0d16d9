"""Which checkpoint and prompt wrote each line of a file, edits through the shell included.

examples:
  hud blame src/app.py
  hud blame src/app.py --json
"""

import argparse
import codecs

from hud.base.errors import HudError
from hud.checkpoints.review.model import Blame, BlamedLine, Origin
from hud.cli.output import add_json_flag, stream_json, table_lines
from hud.services import checkpoints, review

_PROMPT_CHARS = 28  # the code needs the rest of the row


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("file", metavar="FILE")
    add_json_flag(parser)


def run(args: argparse.Namespace) -> int:
    project = checkpoints.nearest_project()
    paths = checkpoints.paths_in_project(project, [args.file])
    if not paths:
        raise HudError(f"{args.file} is the project's folder; name a file")
    blame = review.blame(project, paths[0])
    if args.json:
        lines = (_line_json(number, line) for number, line in enumerate(blame.lines, 1))
        stream_json({"path": blame.path, "oldest": blame.oldest, "lines": lines})
    else:
        _print(blame)
    return 0


def _print(blame: Blame) -> None:
    origins = list(dict.fromkeys(line.origin for line in blame.lines))
    _, *rows = table_lines(("", "", "", ""), [(*_cells(origin), "│") for origin in origins])
    labels = dict(zip(origins, rows, strict=True))
    digits = len(str(len(blame.lines)))
    for number, line in enumerate(blame.lines, 1):
        label = labels[line.origin].removesuffix("│")
        print(f"{label}{number:>{digits}} │ {review.safe_lines(_bare(number, line))}")
    cut = [origin for origin in origins if origin and len(origin.prompt) > _PROMPT_CHARS]
    if cut:
        print()
    for origin in cut:
        print(review.origin_words([origin]))


def _cells(origin: Origin | None) -> tuple[str, str, str]:
    if origin is None:
        return "older", "", ""
    prompt = origin.prompt
    if len(prompt) > _PROMPT_CHARS:
        prompt = prompt[: _PROMPT_CHARS - 1] + "…"
    return review.checkpoint_words(origin), review.WRITERS[origin.author], prompt


def _bare(number: int, line: BlamedLine) -> bytes:
    text = line.text.removesuffix(b"\n").removesuffix(b"\r")
    if number == 1:
        return text.removeprefix(codecs.BOM_UTF8)
    return text


def _line_json(number: int, line: BlamedLine) -> dict[str, object]:
    fields: dict[str, object] = {"line": number, "text": _bare(number, line).decode(errors="replace")}
    if line.origin is None:
        return fields | {"checkpoint": None, "author": "older", "prompt": "", "session": ""}
    return fields | line.origin._asdict()
