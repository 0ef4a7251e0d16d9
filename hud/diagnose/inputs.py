"""Doctor's checks that a hook looks for its input where the client puts it."""

import re
from collections.abc import Iterator, Sequence

from hud.agents import NAMES, hook_io
from hud.diagnose import hook_code
from hud.diagnose.findings import Cause, Finding, Level
from hud.diagnose.hook_code import Code
from hud.diagnose.inventory import ListedHook, about
from hud.hookconfig.sampling import SampleContext

_CLIENT_PREFIX = "(?:" + "|".join(f"{agent.upper()}_" for agent in NAMES) + ")"
# Names that guides and models have made up for parts of the event.
_MADE_UP = (
    rf"{_CLIENT_PREFIX}(?:TOOL_\w+|FILE(?:_PATHS?|S)?|(?:USER_)?PROMPT|(?:BASH_)?COMMAND|NOTIFICATION|HOOK_INPUT)"
    r"|TOOL_(?:INPUT|NAME|OUTPUT|RESULT|RESPONSE)\w*"
)
_READS_VARIABLE = re.compile(
    rf"""(?:(?<!\\)\$\{{?|environ(?:\.get\(|\[)["']|getenv\(["']|\benv\.)(?P<name>{_MADE_UP})\b"""
    r"(?!:?[-=][^}])"  # with a default, it isn't empty
)
_ASSIGNED = re.compile(r"(?<![\w$])(?<!\$\{)(\w+)(?==)|(?:\bread(?: -r)?|\bfor) (\w+)")
_READS_STDIN = re.compile(r"stdin|STDIN|\$\(\s*(?:cat|jq)\b|\bcat\s*[|)]|\bread\b|readFileSync\(0|<&0")
_OPENS_WITH_A_READER = re.compile(r"\s*(?:jq|cat)\b")

_FIELDS = ("tool_name", "tool_input", "tool_response")
_READS_FIELD = re.compile(rf"""(?:\.|\.get\(["']|\[["'])(?P<field>{"|".join(_FIELDS)})\b""")
# Such code serves several events, or finds those fields in records of earlier calls.
_MAY_KNOW_BETTER = re.compile(r"hook_event_name|hookEventName\b(?![\"']?\s*:)|transcript|jsonl|argv|\$\{?1")


def unset_variables(listed: ListedHook, code: Sequence[Code]) -> Iterator[Finding]:
    """The first one only. A script that reads standard input too just keeps such a variable as a fallback."""
    whole = "\n".join(piece.without_comments for piece in code)
    reads_stdin = bool(_READS_STDIN.search(whole) or _OPENS_WITH_A_READER.match(whole))
    has_other_input = reads_stdin or len(code) > 1
    environment = listed.sampler.launch(listed.hook, SampleContext(listed.directory)).environment
    given = {*environment, *(found[1] or found[2] for found in _ASSIGNED.finditer(whole))}
    for piece in code:
        if piece.path and reads_stdin:
            continue
        for found in _READS_VARIABLE.finditer(piece.without_comments):
            if found["name"] not in given:
                yield _unset_variable(listed, piece, found, has_other_input)
                return


def _unset_variable(listed: ListedHook, piece: Code, found: re.Match[str], has_other_input: bool) -> Finding:
    title = listed.hook.rules.title
    name = found["name"]
    level: Level = "warning"
    if not has_other_input and re.match(_CLIENT_PREFIX, name):  # any other name may be the user's own
        level = "error"
    what = f"{piece.subject} reads ${name}, which {title} never sets, so it is always empty"
    fix = f"read the event's JSON from standard input, as in: jq -r {_field_meant(name)}"
    cause = Cause(f"they read ${name}, which the client never sets, so it is always empty", fix)
    line = piece.line_at(found.string, found.start())
    return Finding(level, "unset_variable", what, fix, file=piece.path, line=line, cause=cause)


def _field_meant(variable: str) -> str:
    fields = {
        "FILE": ".tool_input.file_path",
        "COMMAND": ".tool_input.command",
        "PROMPT": ".prompt",
        "NOTIFICATION": ".message",
        "NAME": ".tool_name",
        "INPUT": ".tool_input",
    }
    return next((field for part, field in fields.items() if part in variable), ".tool_response")


def absent_fields(hooks: Sequence[ListedHook]) -> Iterator[Finding]:
    """`hooks` are commands that run. A script may read what any of its events has."""
    code = [hook_code.of(listed) for listed in hooks]
    given: dict[str, set[str]] = {}
    for listed, pieces in zip(hooks, code, strict=True):
        for piece in pieces:
            given.setdefault(piece.path or piece.text, set()).update(_fields_given(listed))
    for listed, pieces in zip(hooks, code, strict=True):
        for piece in pieces:
            if finding := _absent_field(listed, piece, given[piece.path or piece.text]):
                yield about(listed, finding)
                break


def _fields_given(listed: ListedHook) -> set[str]:
    event = listed.hook.event
    context = SampleContext(listed.directory, file=listed.directory)
    payload = listed.sampler.payload(event, listed.sampler.shell_tool, context)
    if "tool_calls" in payload:  # each has them all
        return set(_FIELDS)
    return set(payload)


def _absent_field(listed: ListedHook, piece: Code, given: set[str]) -> Finding | None:
    text = piece.without_comments
    if _MAY_KNOW_BETTER.search(text):
        return None
    found = next((each for each in _READS_FIELD.finditer(text) if each["field"] not in given), None)
    if found is None:
        return None
    events = hook_io(listed.hook.agent).events
    having_it = f"{events.before_tool} or {events.after_tool}"
    if found["field"] == "tool_response":
        having_it = events.after_tool
    what = f"{piece.subject} reads {found['field']}, which {listed.hook.event} doesn't have"
    fix = f"move the hook to {having_it}, or drop what depends on that field"
    line = piece.line_at(text, found.start())
    return Finding("warning", "absent_field", what, fix, file=piece.path, line=line)
