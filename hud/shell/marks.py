"""Stand-ins for text that is only known when the command runs.

They are Unicode noncharacters, so they travel inside plain strings through variables, pipes and `sh -c`.
"""

UNKNOWN = "\ufdd0"
UNSET = "\ufdd1"  # a variable that nobody set, so probably nothing
DOWNLOADED = "\ufdd2"
DECODED = "\ufdd3"
BREAK = "\ufdd4"  # between the words of one expansion
HEREDOC = "\ufdd5"  # with its number, in place of a file to read
HERESTRING = "\ufdd6"  # with the text itself, in place of a file to read
SECRET = "\ufdd7"  # after UNKNOWN: the value of a variable with a secret-sounding name

_VAGUE = frozenset((UNKNOWN, UNSET, DOWNLOADED, DECODED))
_SHOWN = dict.fromkeys(range(0xFDD0, 0xFDD8), "…")


def is_vague(text: str) -> bool:
    """Whether any part of `text` is unknown."""
    return not _VAGUE.isdisjoint(text)


def derived(text: str) -> str:
    """What an unknown program makes of `text`: anything, but a download is still a download."""
    if DOWNLOADED in text:
        return DOWNLOADED
    if DECODED in text:
        return DECODED
    return UNKNOWN


def shown(text: str) -> str:
    """`text` with an ellipsis for each mark. Input passes through this too, so that it can't forge one."""
    return text.translate(_SHOWN)
