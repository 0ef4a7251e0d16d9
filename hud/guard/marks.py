"""Stand-ins for text that is only known when the command runs.

They are Unicode noncharacters, so they travel inside plain strings through variables, pipes and `sh -c`.
"""

UNKNOWN = "\ufdd0"
UNSET = "\ufdd1"  # a variable that nobody set, so probably nothing
DOWNLOADED = "\ufdd2"
DECODED = "\ufdd3"
BREAK = "\ufdd4"  # between the words of one expansion
HEREDOC = "\ufdd5"  # with its number, in place of a file to read
HERESTRING = "\ufdd6"

_VAGUE = frozenset((UNKNOWN, UNSET, DOWNLOADED, DECODED))
_SHOWN = dict.fromkeys(range(0xFDD0, 0xFDD7), "…")


def is_vague(text: str) -> bool:
    return not _VAGUE.isdisjoint(text)


def derived(text: str) -> str:
    """What an unknown program makes of `text`: anything, but a download is still a download."""
    return next((mark for mark in (DOWNLOADED, DECODED) if mark in text), UNKNOWN)


def shown(text: str) -> str:
    return text.translate(_SHOWN)
