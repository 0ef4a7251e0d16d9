"""Whether a value, given the name it is assigned to, is a secret, a placeholder, a hash or code."""

import re
from functools import lru_cache

_PASSWORDS = frozenset(("password", "passwd", "pass", "passphrase", "pwd"))
_KEY_KINDS = (
    "api|access|secret|private|auth|signing|encryption|master|account|license|app|client|session|hmac"
)
_SECRET_NAME = (
    rf"(?:(?:{_KEY_KINDS})_?key|secret|token|password|passwd|passphrase|(?:^|_)pass|_pwd|credentials?)"
    r"(?:_(?:base|value|b64|base64|hex|prod|production|live|dev|staging|\d+))?$"
)
_HARMLESS_WORDS = frozenset(
    "public pub publishable site cache idempotency partition sort primary foreign hash hashed digest "
    "checksum sha fingerprint id page next continuation cursor address path file url name s3 object".split()
)
_CODE_WORDS = frozenset(
    "str string bytes int bool boolean number any none null nil undefined true false optional required await "
    "new lambda function async not self this yes no read write text".split()
)
_PLACEHOLDER = (
    r"(?i)example|sample|placeholder|change.?(?:me|this)|your[-_ ]|dummy|fake|redacted|replace|xxxxx|\*\*\*"
    r"|\.\.\.|…|123456|abcdef|000000|deadbeef|yyyy|p[a@4]ssw[o0]rd"
)
_NO_SECRET = (  # a hash, a publishable key, an address, a path or code
    r"\$(?:2[abxy]|argon2\w{1,2}|scrypt|[156y])\$|(?:sha\d{1,3}|md5|pbkdf2)[-:_$]"
    r"|pk_|https?:|[~.]{0,2}/[a-z.]{2,}/|[A-Za-z_.]+[(\[].*[\])(]$|[a-z]{3,}\.[A-Za-z_][\w.]*$"
    r"|[a-z_][a-z_.]{3,}[(\[]|[a-z]\.#"
)
_CODE = r"(?i)[\[({]|[a-z_][\w.?:!]*[(\[<]|[a-z_]+(?:\.[a-z_]+)+$|[a-z_]*(?:pass(?:word)?|token|key|secret)$"
_IDENTIFIER = r"(?>(?:[a-z0-9]{1,12}|[A-Z0-9]{1,12})(?:[-_.:/]|$)){3,}"
_PIECE = r"[A-Z]?[a-z]+|[A-Z]+(?![a-z])|\d+"


def is_reference(value: str) -> bool:
    """A variable, a template's slot or our own mask: it stands for a secret and is not one."""
    if value[:1] == "$":
        return re.match(r"\$(?:[({]|(?:[A-Z_][A-Z0-9_]*|[a-z_]+|\d)(?![\w$]))", value) is not None
    return value.startswith(("{{", "%(", "#{", "[redacted")) or value[:1] + value[-1:] in ("<>", "{}")


def is_filler(value: str) -> bool:
    return re.search(r"([A-Za-z0-9])\1{31}", value) is not None


def is_placeholder(value: str) -> bool:
    return len(set(value[len(value) // 2 :])) < 4 or re.search(_PLACEHOLDER, value) is not None


def looks_random(value: str, shortest: int = 16) -> bool:
    """Made by a generator, not of words: it changes case or class often, or can't be pronounced."""
    if len(value) < shortest or not value.isascii() or " " in value or value.count("=") > 3:
        return False
    value = value[:80]
    if is_placeholder(value) or (re.fullmatch(_IDENTIFIER, value) and not _is_hex(value)):
        return False
    pieces = re.findall(_PIECE, value)
    size, letters = sum(map(len, pieces)), sum(map(str.isalpha, value))
    if size < 0.6 * len(value) or not letters:
        return False
    in_words = sum(len(piece) for piece in pieces if _is_word(piece.lower()))
    rare_letters = sum(map(value.lower().count, "jkqvwxz"))
    odd = size / len(pieces) < 3 or rare_letters / letters > 0.18
    return in_words / size < (0.75 if odd else 0.45)


def names_a_secret(name: str) -> bool:
    return _read_name(name)[1]


def may_be_secret(name: str, value: str, literal: bool) -> bool:
    """Worth masking. `literal` says that the value is quoted or in an environment variable."""
    words, named = _read_name(name)
    if not named or value.startswith(("/", "./", "~/")):
        return is_surely_secret(name, value) or (words[-1] == "key" and literal and _is_hex(value))
    if value.lower() in _CODE_WORDS or not any(map(str.isalnum, value)):
        return False
    return literal or not re.match(_CODE, value) or looks_random(value)


def is_surely_secret(name: str, value: str) -> bool:
    if len(value) < 12:
        return False
    words, named = _read_name(name)
    if words[0] == "public" or _HARMLESS_WORDS.intersection(words[-2:]):
        return False
    if not (named or {"key", "secret", "auth"} & set(words)):
        return False
    if re.match(_NO_SECRET, value) or not looks_random(value, 12 if words[-1] in _PASSWORDS else 16):
        return False
    # A digest or a UUID, unless the name says otherwise.
    return not _is_hex(value) or (named and not ("-" in value and words[-1] == "token"))


@lru_cache(maxsize=1024)
def _read_name(name: str) -> tuple[list[str], bool]:
    """Its words, and whether it plainly names a secret."""
    words = [word.lower() for word in re.findall(_PIECE, name)] or [""]
    return words, name == "_auth" or re.search(_SECRET_NAME, "_".join(words)) is not None


def _is_hex(value: str) -> bool:
    return re.fullmatch(r"(?:0x)?[0-9a-fA-F-]{24,}", value) is not None


def _is_word(piece: str) -> bool:
    vowels = sum(map(piece.count, "aeiouy"))
    return (
        len(piece) >= 3
        and vowels * 6 >= len(piece)
        and not re.search(r"[^aeiouy]{5}|q[^ul]|^[a-f]{3}$", piece)
    )
