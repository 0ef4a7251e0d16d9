"""What the name of a variable, a key or a setting says about its value."""

import re
from functools import lru_cache

# A word of camelCase, snake_case or kebab-case, or a run of digits.
WORD = r"[A-Z]?[a-z]+|[A-Z]+(?![a-z])|\d+"

_PASSWORDS = frozenset(("password", "passwd", "pass", "passphrase", "pwd"))
_KEY_KINDS = (
    "api|access|secret|private|auth|signing|encryption|master|account|license|app|client|session|hmac"
)
_SECRET_NAME = (
    rf"(?:(?:{_KEY_KINDS})_?key|secret|token|password|passwd|passphrase|(?:^|_)(?:pass|psk)|_pwd"
    r"|(?<!with_)credentials?|mnemonic|(?:pass|seed|recovery|secret)_phrase)"
    r"(?:_(?:base|value|b64|base64|hex|prod|production|live|dev|staging|\d+))?$"
)
_PHRASE_NAME = r"(?:password|passwd|(?:^|_)pass|phrase|mnemonic|secret)$"
_SUGGESTIVE_WORDS = frozenset(("key", "secret", "auth"))
_HARMLESS_WORDS = frozenset(
    "public pub publishable site cache idempotency partition sort primary foreign hash hashed digest "
    "checksum sha fingerprint id page next continuation cursor address path file url name s3 object".split()
)


class Name:
    def __init__(self, name: str) -> None:
        words = [word.lower() for word in re.findall(WORD, name)] or [""]
        self.snake_case = "_".join(words)
        self.last_word = words[-1]
        self.is_password = self.last_word in _PASSWORDS
        self.is_secret = name == "_auth" or bool(re.search(_SECRET_NAME, self.snake_case))
        is_harmless = words[0] == "public" or not _HARMLESS_WORDS.isdisjoint(words[-2:])
        is_suggestive = self.is_secret or not _SUGGESTIVE_WORDS.isdisjoint(words)
        self.is_secret_if_random = is_suggestive and not is_harmless


@lru_cache(maxsize=1024)
def parse(name: str) -> Name:
    return Name(name)


def names_a_secret(name: str) -> bool:
    return parse(name).is_secret


def names_a_phrase(name: str) -> bool:
    """Whether a person makes up its value, which may then have blanks in it."""
    return bool(re.search(_PHRASE_NAME, parse(name).snake_case))
