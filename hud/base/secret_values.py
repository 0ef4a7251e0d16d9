"""Whether a value, given the name it is assigned to, is a secret, a placeholder, a hash or code."""

import re

_PASSWORDS = frozenset(("password", "passwd", "pass", "passphrase", "pwd"))
_KEY_KINDS = (
    "api|access|secret|private|auth|signing|encryption|master|account|license|app|client|session|hmac"
)
_SECRET_NAME = (
    rf"(?:(?:{_KEY_KINDS})_?key|secret|token|password|passwd|passphrase|(?:^|_)pass|_pwd|credentials?|^_auth)"
    r"(?:_(?:base|value|b64|base64|hex|prod|production|live|dev|staging|\d+))?$"
)
_HARMLESS_WORDS = frozenset(
    "public pub publishable site cache idempotency partition sort primary foreign hash hashed digest "
    "checksum sha fingerprint id page next continuation cursor address path file url name".split()
)
_CODE_WORDS = frozenset(
    "str string bytes int bool boolean number any none null nil undefined true false optional required await "
    "new lambda function async not self this yes no read write text".split()
)
_PLACEHOLDER = (
    r"(?i)example|sample|placeholder|change.?(?:me|this)|your[-_ ]|dummy|fake|redacted|replace|xxxxx|\*\*\*"
    r"|\.\.\.|…|123456|abcdef|000000|deadbeef"
)
_HASH = r"\$(?:2[abxy]|argon2\w{1,2}|scrypt|[156y])\$|(?:sha\d{1,3}|md5|pbkdf2)[-:_$]"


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
    if len(value) < shortest or not value.isascii() or " " in value or is_placeholder(value):
        return False
    pieces = re.findall(r"[A-Z]?[a-z]+|[A-Z]+(?![a-z])|\d+", value)
    letters = sum(map(len, pieces))
    if letters < 0.6 * len(value) or not any(map(str.isalpha, pieces)):
        return False
    in_words = sum(len(piece) for piece in pieces if _is_word(piece.lower()))
    choppy = letters / len(pieces) < 3 and value.isalnum()
    return in_words / letters < (0.7 if choppy else 0.45)


def may_be_secret(name: str, value: str, literal: bool) -> bool:
    """Worth masking. `literal` says that the value is quoted or in an environment variable."""
    if not re.search(_SECRET_NAME, "_".join(_words(name))) or value.startswith(("/", "./", "~/")):
        return is_surely_secret(name, value) or (_words(name)[-1] == "key" and literal and _is_hex(value))
    if value.lower() in _CODE_WORDS or not any(map(str.isalnum, value)):
        return False
    code = (
        r"(?i)[\[({]|[a-z_][\w.?:!]*[(\[<]|[a-z_]+(?:\.[a-z_]+)+$|[a-z_]*(?:pass(?:word)?|token|key|secret)$"
    )
    return literal or not re.match(code, value) or looks_random(value)


def is_surely_secret(name: str, value: str) -> bool:
    words = _words(name)
    named = re.search(_SECRET_NAME, "_".join(words)) is not None
    if _HARMLESS_WORDS.intersection(words[-2:]) or not (named or {"key", "secret", "auth"} & set(words)):
        return False
    if re.match(_HASH, value) or re.match(r"pk_|https?:|[~.]{0,2}/[a-z.]+/|[A-Za-z_.]+[(\[].*[\])(]$", value):
        return False
    if _is_hex(value) and (not named or ("-" in value and words[-1] == "token")):
        return False  # a digest or a UUID, unless the name says otherwise
    return looks_random(value, 12 if words[-1] in _PASSWORDS else 16)


def _words(name: str) -> list[str]:
    words = re.findall(r"^(?=_auth$)|[A-Z]?[a-z]+|[A-Z]+(?![a-z])|\d+", name)
    return [word.lower() for word in words] or [""]


def _is_hex(value: str) -> bool:
    return re.fullmatch(r"(?:0x)?[0-9a-fA-F-]{24,}", value) is not None


def _is_word(piece: str) -> bool:
    vowels = sum(map(piece.count, "aeiouy"))
    return (
        len(piece) >= 3
        and vowels * 6 >= len(piece)
        and not re.search(r"[^aeiouy]{5}|q[^ul]|^[a-f]{3}$", piece)
    )
