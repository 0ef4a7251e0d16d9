"""Private keys, and secrets inside base64.

A tool puts anything before a key's lines: numbers, file names, diff signs, log stamps. So a key is found by
its runs of base64, whatever stands between them, and even with both of its markers cut off.
"""

import re
from collections.abc import Callable, Iterator

from hud.secrets import values
from hud.secrets.spans import PRIVATE_KEY, Span, compiled

_LONGEST_KEY = 32_000  # 8192 bits of RSA, with a long prefix on each line
_LONGEST_GAP = 400  # between two lines of a key: the end of one, and the prefix of the next
# Runs of base64 that count: anywhere; between a key's markers; beside one marker; beside a line of a key.
_SHORTEST_RUN = 28
_SHORTEST_RUN_IN_KEY = 16
_SHORTEST_RUN_BY_MARKER = 8
_SHORTEST_FRAGMENT = 6
_SHORTEST_BODY = 40  # an Ed25519 key, the smallest, has 43 digits
_HEADER_DIGITS = 64  # enough to tell a format by its first bytes
_LINES_TO_MARKER = 3  # headers may stand between a marker and the body
# PEM and PuTTY wrap at 64, OpenSSH at 70 and base64(1) at 76. A `+` or `//` in front adds to the run.
_LINE_WIDTHS = (64, 65, 66, 70, 71, 72, 76, 77, 78)

_BASE64 = b"ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/"
_AS_ONE_LETTER = bytes.maketrans(_BASE64, b"x" * len(_BASE64))
_RUN = r"(?<![A-Za-z0-9+/])[A-Za-z0-9+/]{%d,}+={0,2}"
_MARKER = r"-{4,5} ?(?P<side>BEGIN|END) (?P<label>[A-Z0-9 ]{0,40}[A-Z]) ?-{4,5}"
_BODY_FOLLOWS = r"""(?:\\+[nr]|[\s"'+,>#-]){0,40}+[\w/+-]{9,}+=*(?:[\r\n"'\\]|\s*-----|$)"""
_LINE_END = r"[^A-Za-z0-9(\n]{0,8}(?:\n|$|\\n)| -----"
_DIGEST_OR_WORD_BEFORE = r"(?i)(?:sha\d{3}[-:]|base64,|[a-z]\.|[a-z_%][=_])$"
_WORD_GOES_ON = r"[_-]\w|\.\w"
# A private key in DER, or in OpenSSH's format.
_PRIVATE_BYTES = rb"(?s)\x30(?:\x82..|\x81.|[^\x80-\xff])\x02\x01[\x00\x01\x03][\x02\x04\x30]|openssh-key-v1"
# A certificate, a public key, a picture, an archive or a program.
_PUBLIC_BYTES = (
    rb"(?s)\x30\x82..\x30(?:\x82|\x0d)|\x00\x00\x00.(?:ssh|ecdsa)-"
    rb"|\x89PNG|\xff\xd8\xff|GIF8|RIFF|%PDF|PK\x03\x04|wOF|\x00asm"
)


def armoured(text: str) -> Iterator[Span]:
    """The keys that still have a marker: whole, or else the line beside the marker."""
    if "PRIVATE KEY" not in text:
        return
    markers = [found for found in compiled(_MARKER).finditer(text) if "PRIVATE KEY" in found["label"]]
    for marker, following in zip(markers, [*markers[1:], None], strict=False):
        if marker["side"] == "END":
            yield from _line_of_key(text, _reach_back(text, marker.start()), marker.start())
        elif following and following["side"] == "END" and _holds_key(text, marker.end(), following.start()):
            yield Span(marker.start(), following.end(), PRIVATE_KEY)
        else:
            yield from _line_of_key(text, marker.end(), _reach_on(text, marker.end()))


def encoded(text: str, holds_secret: Callable[[str], bool]) -> Iterator[Span]:
    """Base64 that is or may be part of a key, or that decodes to text with a secret in it."""
    if b"x" * _SHORTEST_RUN not in text.encode("ascii", "replace").translate(_AS_ONE_LETTER):
        return
    for block in _blocks(text):
        if _is_secret(text, block, holds_secret):
            start = block[0].start()
            end = block[-1].end()
            yield Span(start, end)
            yield from _fragments(text, _reach_back(text, start), start)
            yield from _fragments(text, end, _reach_on(text, end))


def _holds_key(text: str, start: int, end: int) -> bool:
    """Code that handles keys has both markers too, with no key between them."""
    if end - start > _LONGEST_KEY:
        return False
    if compiled(_BODY_FOLLOWS).match(text, start):
        return True
    runs = compiled(_RUN % _SHORTEST_RUN_IN_KEY).findall(text, start, end)
    return sum(len(run) for run in runs if values.is_scrambled(run)) >= _SHORTEST_BODY


def _line_of_key(text: str, start: int, end: int) -> Iterator[Span]:
    for run in compiled(_RUN % _SHORTEST_RUN_BY_MARKER).finditer(text, start, end):
        if not compiled(_LINE_END).match(text, run.end()):
            continue
        is_whole_line = len(run[0]) % 4 == 0 and not compiled(r"[A-Za-z(=]").search(_before(text, run))
        if is_whole_line or run[0].endswith("=") or values.is_scrambled(run[0]):
            yield Span(*run.span(), PRIVATE_KEY)


def _before(text: str, run: re.Match[str]) -> str:
    """What precedes it on its line."""
    return text[max(run.start() - _LONGEST_GAP, 0) : run.start()].rpartition("\n")[2]


def _blocks(text: str) -> Iterator[list[re.Match[str]]]:
    """Runs of base64 on lines that follow each other."""
    block: list[re.Match[str]] = []
    for run in compiled(_RUN % _SHORTEST_RUN).finditer(text):
        if block and _goes_on(text, block[-1], run):
            block.append(run)
        elif values.is_scrambled(run[0]):
            if block:
                yield block
            block = [run]
    if block:
        yield block


def _goes_on(text: str, last: re.Match[str], run: re.Match[str]) -> bool:
    if last[0].endswith("=") or run.start() - last.end() > _LONGEST_GAP:
        return False
    gap = text[last.end() : run.start()]
    if gap.count("\n") > 2 or "-----" in gap or len(last[0]) > max(_LINE_WIDTHS):
        return False
    is_full_line = len(run[0]) == len(last[0]) and len(run[0]) in _LINE_WIDTHS
    return is_full_line or values.is_scrambled(run[0])


def _is_secret(text: str, block: list[re.Match[str]], holds_secret: Callable[[str], bool]) -> bool:
    runs = [run[0] for run in block]
    start = runs[0][:_HEADER_DIGITS]
    first_bytes = [values.decoded(start), values.decoded(start.lstrip("+/"))]  # past a diff's sign
    if any(map(compiled(_PRIVATE_BYTES).match, first_bytes)):
        return True
    if label := _label(text, block[0].start(), block[-1].end()):
        return "PRIVATE" in label or "STATIC KEY" in label
    if inside := _text_inside(runs):
        return holds_secret(inside)
    if any(map(compiled(_PUBLIC_BYTES).match, first_bytes)):
        return False
    return any(_is_wrapped_line(text, run) for run in block)


def _label(text: str, start: int, end: int) -> str:
    """What the marker next to a block calls it."""
    before = list(compiled(_MARKER).finditer(text, _reach_back(text, start, _LINES_TO_MARKER), start))
    if before and before[-1]["side"] == "BEGIN":
        return str(before[-1]["label"])
    after = compiled(_MARKER).search(text, end, _reach_on(text, end, _LINES_TO_MARKER))
    if after and after["side"] == "END":
        return str(after["label"])
    return ""


def _text_inside(runs: list[str]) -> str:
    """Each run is decoded alone, as its start may be cut off or have a diff's sign in front."""
    pieces = [values.decoded_text(run, shifts=4) for run in runs]
    if not any(pieces):
        return ""
    return "".join(pieces) + "\n" + "\n".join(pieces)


def _is_wrapped_line(text: str, run: re.Match[str]) -> bool:
    """As wide as a key's line, and no part of an address, a digest or a longer word."""
    if len(run[0]) not in _LINE_WIDTHS:
        return False
    before = text[max(run.start() - 8, 0) : run.start()]  # longer than any prefix in the pattern
    if compiled(_DIGEST_OR_WORD_BEFORE).search(before):
        return False
    return not compiled(_WORD_GOES_ON).match(text, run.end())


def _fragments(text: str, start: int, end: int) -> Iterator[Span]:
    """A key's short last line, or what a cut has left of one."""
    for run in compiled(_RUN % _SHORTEST_FRAGMENT).finditer(text, start, end):
        word = run[0].strip("+/")
        is_in_marker = word == "PRIVATE" or text.endswith(("BEGIN ", "END "), 0, run.start())
        if not is_in_marker and not _is_plain_word(word):
            yield Span(*run.span())


def _is_plain_word(word: str) -> bool:
    is_capitalised = word.isalpha() and word[1:].islower()
    return is_capitalised or word.islower() or word.isdigit()


def _reach_back(text: str, place: int, lines: int = 1) -> int:
    """The start of the line before."""
    limit = max(place - _LONGEST_GAP * lines, 0)
    for _ in range(lines + 1):
        place = text.rfind("\n", limit, place)
        if place < 0:
            return limit
    return place


def _reach_on(text: str, place: int, lines: int = 1) -> int:
    """The end of the line after."""
    limit = place + _LONGEST_GAP * lines
    for _ in range(lines + 1):
        line_end = text.find("\n", place, limit)
        if line_end < 0:
            return limit
        place = line_end + 1
    return place
