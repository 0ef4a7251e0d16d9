"""Values that are given to a secret-sounding name."""

import re
from collections.abc import Iterator

from hud.secrets import names, values
from hud.secrets.shapes import QUOTED, past_quote
from hud.secrets.spans import MASK, PASSWORD, Span, compiled

_NAME_HINTS = ("key", "secret", "token", "pass", "pwd", "psk", "credential", "auth", "mnemonic", "phrase")
# A line break, and what a listing or a diff puts before the next line.
_NEXT_LINE = r"(?:\r?\n(?: {0,8}\d{1,7}[\t→:]|[+-](?= ))?)"
# A value that only stands beside the name: an argument, a fallback, an element, a `value:`, a #define.
_BESIDE = (
    r"""(?:(?:\)? ?(?:\|\||\?\?|\?:|or|\{|,(?: ?default ?[=:])?)\s{0,20}+(?=["'`])|>"""
    rf"""|(?:,| \{{)?{_NEXT_LINE}?\s{{1,40}}+"?(?:value|default)"? ?[=:] ?| {{1,40}}+)"""
    r"""(?=["'`]?+[^\s"'`<(]{12}))"""
)
_ASSIGNMENT = (
    rf"(?i)(?:{'|'.join(_NAME_HINTS)})[\w-]{{0,40}}+"
    r"""(?:\\?["'])?\]?"""  # a closing quote
    r"(?:\??: ?&?[a-z][\w\[\]<>?]{2,20}(?= =)| string(?= =))?"  # a type
    rf"(?:(?P<sign>[ \t]{{0,40}}+(?:[:?]=|:-|=>|=(?![=~])|:(?![:/]))[ \t]{{0,40}}+)|{_BESIDE})"
    rf"(?:(?:\(?{_NEXT_LINE}[ \t]{{1,40}}+|\[\]byte\(|SecretStr\(|Buffer\.from\()"
    r"""(?=["'][^"'\s]{1,256}+["'](?!:))"""
    rf"|[|>][+-]?{_NEXT_LINE}[ \t]{{1,40}}+"  # a YAML block
    r"""|[bru@](?=["'])|\$(?=')|`)?"""
    rf"""(?=(?P<secret>{QUOTED}|(?:[^\s"'\\`]|\\[^\s"'\\nrtuxe0]){{1,256}}+))"""
)
# More words, up to the line's end, a comment, a closing quote or the next assignment.
_MORE_WORDS = r"""(?: {1,2}(?!-|#|//|&&)(?:[^\s=(){}\[\]<>|;"'`\\]|'(?=[a-z]))++(?!=)){1,40}"""
_PHRASE_END = r"""[ \t]*(?:[\r\n"'`#;]|\\+[nr"]|$|[\w-]+=)"""
_PROGRAMS = frozenset(
    "make npm npx pnpm yarn node python python3 pytest uv go cargo bundle rails docker psql pg_dump "
    "pg_restore mysql mysqldump ssh sshpass gpg borg restic git sh bash sudo env pulumi terraform".split()
)
_KEYWORDS = frozenset("if or and in is as for unless else".split())
_DESCRIBING_WORDS = frozenset(("password", "used", "use"))  # as in "password: the password to use"
_PHRASE_START = r"[^\W_][\w!?@#$%^&*+-]*"
_NEXT_SETTING = r"[&;,](?=[\w-]{1,40}=)"
_LONGEST_NAME = 40
_AWS_ACCOUNT_DIGITS = 12
_FEWEST_WORDS_AFTER_TYPE = 3  # `password: str or None` is code
_BASE64_ENTRY = (
    r"""(?m)^[^\n]{0,40}?[\w"]: "?(?P<secret>(?:[A-Za-z0-9+/]{4})++(?:[A-Za-z0-9+/]{2,3}==?)?)"?,?\r?$"""
)


class Assignment:
    def __init__(self, name: str, sign: str, value: str, start: int, quoted: bool) -> None:
        self.name = name
        self.sign = sign  # empty where the value only stands beside the name
        self.value = value
        self.start = start
        self.quoted = quoted

    @property
    def end(self) -> int:
        return self.start + len(self.value)

    @property
    def literal(self) -> bool:
        """Whether it can't be code."""
        return self.quoted or not self.sign or (self.sign == "=" and self.name.isupper())


def find(text: str, lowered: str) -> Iterator[Span]:
    for assignment in every(text, lowered):
        if end := _passphrase_end(text, assignment):
            yield Span(assignment.start, end, PASSWORD)
        elif values.is_reference(assignment.value):
            continue
        elif values.may_be_secret(assignment.name, assignment.value, assignment.literal):
            yield Span(assignment.start, assignment.end)
    if "kind: secret" in lowered or '"kind": "secret"' in lowered:
        yield from _kubernetes_data(text)


def every(text: str, lowered: str) -> Iterator[Assignment]:
    places = [lowered.index(hint) for hint in _NAME_HINTS if hint in lowered]
    if not places or text.isalnum():
        return
    growth = len(lowered) - len(text)  # "İ" is two characters in lower case
    first_hint = max(min(places) - growth, 0)
    for found in compiled(_ASSIGNMENT).finditer(text, first_hint):
        # The pattern starts at the hint, which may be in the middle of the name.
        before = text[max(0, found.start() - _LONGEST_NAME) : found.start()]
        if found["sign"] == ":" and _ends_with_aws_account(before):
            continue  # a resource's name
        name = _last_word(before) + _first_word(found[0])
        if name == "PASS" and found["sign"] == ": ":
            continue  # a test runner's verdict
        if assignment := _read(text, name, found):
            yield assignment


def _ends_with_aws_account(text: str) -> bool:
    return text.endswith(":") and text[:-1][-_AWS_ACCOUNT_DIGITS:].isdigit()


def _last_word(text: str) -> str:
    return _first_word(text[::-1])[::-1]


def _first_word(text: str) -> str:
    word: str = compiled(r"[\w-]*").findall(text)[0]
    return word


def _read(text: str, name: str, found: re.Match[str]) -> Assignment | None:
    start = past_quote(text, found.start("secret"))
    value = text[start : found.end("secret")]
    quoted = start != found.start("secret")
    if not quoted:
        value = compiled(_NEXT_SETTING).split(value, 1)[0].rstrip(",;:)}")
    if not found["sign"]:
        value = value.partition("</")[0]
        if not (names.names_a_secret(name) and values.is_surely_secret(name, value)):
            return None
    if not value:
        return None
    return Assignment(name, found["sign"] or "", value, start, quoted)


def _passphrase_end(text: str, assignment: Assignment) -> int | None:
    """Where a value of several unquoted words ends. None if it is one word, a sentence, a command or code."""
    if not _may_start_phrase(assignment):
        return None
    more = compiled(_MORE_WORDS).match(text, assignment.end)
    if not more or not compiled(_PHRASE_END).match(text, more.end()):
        return None
    words = more[0].split()
    if _is_documented_parameter(text, assignment) or _is_sentence(assignment.value, words):
        return None
    if _is_code(assignment, words) or _is_command(assignment, words):
        return None
    return more.end()


def _may_start_phrase(assignment: Assignment) -> bool:
    if assignment.quoted or not assignment.sign or not names.names_a_phrase(assignment.name):
        return False
    # An earlier release masked only the first word.
    return assignment.value == MASK or bool(compiled(_PHRASE_START).fullmatch(assignment.value))


def _is_documented_parameter(text: str, assignment: Assignment) -> bool:
    name_start = assignment.start - len(assignment.sign) - len(assignment.name)
    return text.endswith("param ", 0, name_start)


def _is_code(assignment: Assignment, words: list[str]) -> bool:
    if "=" in assignment.sign and words[0] in _KEYWORDS:
        return True
    return values.is_code_word(assignment.value) and len(words) < _FEWEST_WORDS_AFTER_TYPE


def _is_sentence(first: str, words: list[str]) -> bool:
    """Such as a parameter's description."""
    if first.lower() in ("the", "a", "an", MASK) and not _DESCRIBING_WORDS.isdisjoint(words):
        return True
    return words[-1].endswith((".", ",", ":")) and (first.istitle() or first == MASK)


def _is_command(assignment: Assignment, words: list[str]) -> bool:
    """`PASSWORD=x make test` sets a variable for one program."""
    if assignment.sign != "=":
        return False
    if words[0] in _PROGRAMS or "/" in words[0]:
        return True
    return len(words) == 1 and "phrase" not in assignment.name.lower()


def _kubernetes_data(text: str) -> Iterator[Span]:
    """A Secret's values are base64, under names of any kind."""
    for found in compiled(_BASE64_ENTRY).finditer(text):
        if values.decoded_text(found["secret"]) and not found["secret"].islower():
            yield Span(*found.span("secret"))
