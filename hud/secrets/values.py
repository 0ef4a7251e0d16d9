"""Whether a value, given the name it is assigned to, is a secret, a placeholder, a hash or code."""

import re

from hud.secrets import names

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
_CODE = (
    r"(?i)[\[({]|(?:::)?[a-z_][\w.?:!]*[(\[<]|[!&*]{0,2}[a-z_]+(?:\.[a-z_]+)+$|&(?:str|mut|\[u8\])$"
    r"|[@:&*]?[a-z_]*(?:pass(?:word)?|token|key|secret)$"
)
_VERSION = r"[~^]\d+\.\d+\.\d+$"  # of a package such as auth-token
_IDENTIFIER = r"(?>(?:[a-z0-9]{1,12}|[A-Z0-9]{1,12})(?:[-_.:/]|$)){3,}"
_VARIABLE = r"\$(?:[({]|(?:[A-Z_][A-Z0-9_]*|[a-z_]+|\d)(?![\w$]))"
_LONG_REPEAT = r"([A-Za-z0-9])\1{31}"
_UNPRONOUNCEABLE = r"[^aeiouy]{5}|q[^ul]|^[a-f]{3}$"

# Shorter values are too often random by chance. People choose shorter passwords than generators do keys.
SHORTEST_PASSWORD = 12
_SHORTEST_KEY = 16
_FEWEST_DISTINCT = 4  # characters in the second half of a real secret; the first may be a fixed prefix
_MOST_EQUALS_SIGNS = 3  # base64 pads with two; more are a list of settings

# What tells a generator's output from words, judged on a value's start.
_RANDOM_SAMPLE = 80
_LEAST_ALPHANUMERIC = 0.6
_SHORT_PIECE = 3  # the mean length between changes of case or class; words are longer
_MANY_RARE_LETTERS = 0.18  # j, k, q, v, w, x and z are 27% of the alphabet, and about 5% of English
_MOST_IN_WORDS = 0.45
_MOST_IN_WORDS_IF_ODD = 0.75  # random text has syllables by chance

# What tells base64 from paths and names. Random base64 has 41% capitals, and changes class at 64% of places.
_BASE64_SAMPLE = 200
_FEWEST_CAPITALS = 0.17
_FEWEST_CHANGES = 0.3
_MOST_BASE64_IN_WORDS = 0.6
_TEXT_SAMPLE = 40  # digits of base64: random bytes are never printable for that long


def is_reference(value: str) -> bool:
    """A variable, a template's slot or our own mask: it stands for a secret and is not one."""
    if value.startswith("$"):
        return bool(re.match(_VARIABLE, value))
    is_bracketed = value[:1] + value[-1:] in ("<>", "{}")
    return is_bracketed or value.startswith(("{{", "%(", "#{", "[redacted"))


def is_filler(value: str) -> bool:
    return bool(re.search(_LONG_REPEAT, value))


def is_placeholder(value: str) -> bool:
    second_half = value[len(value) // 2 :]
    return len(set(second_half)) < _FEWEST_DISTINCT or bool(re.search(_PLACEHOLDER, value))


def looks_random(value: str, shortest: int = _SHORTEST_KEY) -> bool:
    """Made by a generator, not of words: it changes case or class often, or can't be pronounced."""
    if len(value) < shortest or not value.isascii() or " " in value or value.count("=") > _MOST_EQUALS_SIGNS:
        return False
    sample = value[:_RANDOM_SAMPLE]
    if is_placeholder(sample):
        return False
    if re.fullmatch(_IDENTIFIER, sample) and not _is_hex(sample):
        return False
    return _has_few_words(sample)


def _has_few_words(sample: str) -> bool:
    pieces = re.findall(names.WORD, sample)
    alphanumeric = sum(map(len, pieces))
    letters = sum(map(str.isalpha, sample))
    if alphanumeric < _LEAST_ALPHANUMERIC * len(sample) or not letters:
        return False
    in_words = sum(len(piece) for piece in pieces if _is_word(piece.lower()))
    rare_letters = sum(map(sample.lower().count, "jkqvwxz"))
    if alphanumeric / len(pieces) < _SHORT_PIECE or rare_letters / letters > _MANY_RARE_LETTERS:
        return in_words / alphanumeric < _MOST_IN_WORDS_IF_ODD
    return in_words / alphanumeric < _MOST_IN_WORDS


def looks_generated(value: str) -> bool:
    """Random, hex, or letters and digits well mixed. Enough where the place itself is telling."""
    if is_placeholder(value):
        return False
    return _mixes_letters_and_digits(value) or _is_hex(value) or is_scrambled(value) or looks_random(value)


def _mixes_letters_and_digits(value: str) -> bool:
    """More than a version number does, and not as a slug with dashes."""
    changes = re.findall(r"[A-Za-z]\d|\d[A-Za-z]", value)
    return len(changes) >= 3 and value.count("-") < 2


def is_scrambled(run: str) -> bool:
    """Unlike a path, a name or a hex digest, base64 has both cases and changes between them all the time."""
    sample = run[:_BASE64_SAMPLE]
    capitals = sum(map(str.isupper, sample))
    if sample.isupper() or capitals < len(sample) * _FEWEST_CAPITALS:
        return False
    changes = len(re.findall(r"[A-Z]+|[a-z]+|[0-9]+|[+/]", sample))
    if changes < len(sample) * _FEWEST_CHANGES:
        return False
    in_words = sum(map(len, re.findall(r"[A-Z][a-z]{3,}|[a-z]{6,}", sample)))
    return in_words < len(sample) * _MOST_BASE64_IN_WORDS


def decoded(base64: str) -> bytes:
    import binascii  # few texts have any

    digits = base64.rstrip("=")
    if len(digits) % 4 == 1:  # one digit alone is less than a byte
        digits = digits[:-1]
    return binascii.a2b_base64(digits + "==")


def decoded_text(base64: str, shifts: int = 1) -> str:
    """Empty unless it stands for plain text, from its start or from one of the next `shifts` places."""
    for shift in range(shifts):
        start = decoded(base64[shift : shift + _TEXT_SAMPLE])
        if re.fullmatch(rb"[\t\r\n -~]+", start):
            return decoded(base64[shift:]).decode(errors="replace")
    return ""


def is_code_word(value: str) -> bool:
    return value.lower() in _CODE_WORDS


def may_be_secret(name: str, value: str, literal: bool) -> bool:
    """Worth masking. `literal` says that the value is quoted or in an environment variable."""
    parsed = names.parse(name)
    if not parsed.is_secret or value.startswith(("/", "./", "~/")):
        is_hex_key = parsed.last_word == "key" and literal and _is_hex(value)
        return is_hex_key or is_surely_secret(name, value)
    if _is_never_secret(value):
        return False
    return literal or not re.match(_CODE, value) or looks_random(value)


def _is_never_secret(value: str) -> bool:
    is_punctuation = not any(map(str.isalnum, value))
    return is_punctuation or is_code_word(value) or bool(re.match(_VERSION, value))


def is_surely_secret(name: str, value: str) -> bool:
    if len(value) < SHORTEST_PASSWORD:
        return False
    parsed = names.parse(name)
    if not parsed.is_secret_if_random or re.match(_NO_SECRET, value):
        return False
    if not looks_random(value, SHORTEST_PASSWORD if parsed.is_password else _SHORTEST_KEY):
        return False
    if not _is_hex(value):
        return True
    # A digest or a UUID, unless the name says otherwise.
    is_uuid_token = "-" in value and parsed.last_word == "token"
    return parsed.is_secret and not is_uuid_token


def _is_hex(value: str) -> bool:
    return bool(re.fullmatch(r"(?:0x)?[0-9a-fA-F-]{24,}", value))


def _is_word(piece: str) -> bool:
    """Three letters or more that can be pronounced, at least one in six of them a vowel."""
    vowels = sum(map(piece.count, "aeiouy"))
    if len(piece) < 3 or vowels * 6 < len(piece):
        return False
    return not re.search(_UNPRONOUNCEABLE, piece)
