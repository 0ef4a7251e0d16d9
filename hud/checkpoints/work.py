"""What the log keeps in order to credit a change to a turn."""

from typing import Any, Literal, NamedTuple

WorkKind = Literal["subagent", "command"]


class CreditedTurn(NamedTuple):
    """All that follows from one prompt by a person."""

    session: str
    agent: str
    prompt: str
    began: float  # tells it from all others


class SessionNotes(NamedTuple):
    turn: CreditedTurn  # that it works for: another session's, if that one's agent started it
    transcript: str = ""
    key: str = ""  # the client's id for the prompt that it works on
    earlier: CreditedTurn | None = None  # the turn before


class Work(NamedTuple):
    """A subagent, or a command in the background."""

    id: str
    kind: WorkKind
    session: str
    agent: str
    turn: CreditedTurn  # that launched it
    transcript: str = ""
    running: bool = False
    listed: bool = False  # the client has named it to a hook, and so will tell of its end
    at: float = 0  # when it was last known to run

    @property
    def key(self) -> str:
        return self.key_of(self.session, self.id)

    @staticmethod
    def key_of(session: str, id: str) -> str:
        return f"{session} {id}"


def to_json(value: SessionNotes | Work) -> dict[str, Any]:
    fields = value._asdict()
    for name, field in fields.items():
        if isinstance(field, CreditedTurn):
            fields[name] = field._asdict()
    return fields


def notes_from_json(turn: dict[str, Any], earlier: dict[str, Any] | None, **fields: Any) -> SessionNotes:
    notes = SessionNotes(turn=CreditedTurn(**turn), **fields)
    if earlier:
        return notes._replace(earlier=CreditedTurn(**earlier))
    return notes


def work_from_json(turn: dict[str, Any], **fields: Any) -> Work:
    return Work(turn=CreditedTurn(**turn), **fields)
