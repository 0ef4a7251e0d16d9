"""The questions in a call's input, with the answers that they offer."""

import msgspec

from hud.base.text import one_line
from hud.state.model import Call
from hud.ui.details.sheet import Sheet

_FIELD = "questions="  # begins a line of the call's detail
_INDENT = 5


class _Option(msgspec.Struct):
    label: str
    description: str | None = None


class Question(msgspec.Struct, rename="camel"):
    question: str
    options: list[_Option | str] | None = None
    multi_select: bool | None = None


def of_call(call: Call) -> list[Question]:
    """None of a call that asks none, or whose input was cut."""
    if call.kind == "shell":
        return []
    for line in call.detail.split("\n"):
        if line.startswith(_FIELD):
            try:
                return msgspec.json.decode(line.removeprefix(_FIELD), type=list[Question])
            except (msgspec.DecodeError, RecursionError):
                break
    return []


def add(sheet: Sheet, questions: list[Question], style: str = "") -> None:
    for place, asked in enumerate(questions):
        if place:
            sheet.blank()
        sheet.text(asked.question, style)
        for number, option in enumerate(asked.options or (), 1):
            _add_option(sheet, number, _Option(option) if isinstance(option, str) else option)
        if asked.multi_select:
            sheet.text("Several may be chosen.", "muted")


def _add_option(sheet: Sheet, number: int, option: _Option) -> None:
    line = [(f"{number:>3}  ", "muted"), (one_line(option.label), "")]
    if option.description:
        line.append((f"  {one_line(option.description)}", "muted"))
    sheet.line(line, _INDENT)
