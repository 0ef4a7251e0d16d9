"""Secrets in text: masking them in what hud stores, and spotting them in what an agent writes.

Masking errs towards hiding and spotting towards silence, but both start from the same shapes. A pattern is
compiled and run only when its hint is in the text, which keeps clean text and a hook's start-up cheap. No
pattern can rescan: a repeat is bounded, or always ends in a match, or cannot start again inside itself.
"""

import re
from collections.abc import Iterator
from functools import cache

from hud.base import secret_values as values

MASK = "[redacted]"

_EDGE = r"(?:(?<![A-Za-z0-9])|(?<=\\[nrt]))"  # the start of a word, also in JSON-escaped text
_LONG = 250  # a value is judged by about this much of its start, and then masked to its end
_QUOTED = r"""\\"[^"\\\n]{1,256}+|"(?:[^"\\\n]|\\.){1,256}|'[^'\n]{1,256}+"""
_VALUE = rf"""(?P<secret>{_QUOTED}|[^\s"'\\]++)"""
_ARGUMENTS = r"\b[^\n|;&]{0,200}?\s"

# What it is, lower-case hints, pattern. The group "secret" is the part to mask, where it is not the whole.
_SHAPES = (
    (
        "a private key",
        ("private key",),
        r"(?s)-----BEGIN [A-Z0-9 ]{0,30}PRIVATE KEY(?: BLOCK)?-----"
        r"(?=(?:\\+[nr]|[\s\"'+,>#-]){0,40}+[\w/+-]{9})"
        r"(?:(?:(?!-----).){0,16384}+-----END [A-Z0-9 ]{0,40}-----"
        r"|(?:(?:\\+[nr]|[\s\"',>#-]){0,40}+(?:[A-Za-z0-9+/=]{16,}+|(?:Proc-Type|DEK-Info): [\w,-]++))+"
        r"(?:\s[A-Za-z0-9+/=]{1,15}$)?)",
    ),
    (
        "a private key",  # its beginning was cut off
        ("-----end ",),
        r"(?<![A-Za-z0-9+/=])(?:[A-Za-z0-9+/=]{16,80}+(?:\r?\n|\\n)[ \t]{0,16}+(?:-(?!-))?)+"
        r"(?:[A-Za-z0-9+/=]{1,15}+(?:\r?\n|\\n))?(?P<end>[ \t+]{0,16}-----END [A-Z0-9 ]{0,30}PRIVATE KEY-*)?",
    ),
    ("a private key", ("age-secret-key-",), r"AGE-SECRET-KEY-1[A-Z0-9]{20,}"),
    ("an AWS key", ("akia", "asia"), _EDGE + r"A[KS]IA[A-Z0-9]{16}(?![A-Za-z0-9])"),
    ("a GitHub token", ("ghp_", "gho_", "ghu_", "ghs_", "ghr_"), r"gh[pousr]_[A-Za-z0-9]{20,}"),
    ("a GitHub token", ("github_pat_",), r"github_pat_\w{20,}"),
    ("a GitLab token", ("glpat-", "glrt-"), r"gl(?:pat|rt)-[\w.-]{20,}"),
    (
        "an API key",
        ("sk-",),
        _EDGE + r"sk-(?:(?:ant|proj|svcacct|admin|or)-[\w-]{16,}|[A-Za-z0-9]{20}[\w-]*)",
    ),
    ("a Stripe key", ("k_live_", "k_test_", "whsec_"), r"(?:[sr]k_(?:live|test)|whsec)_[A-Za-z0-9]{16,}"),
    ("a Slack token", ("xox", "xapp-"), r"(?:xox[abeprs]|xapp)-[A-Za-z0-9-]{16,}"),
    (
        "a webhook address",
        ("hooks.slack.com", "/api/webhooks/"),
        r"(?:hooks\.slack\.com/services|discord(?:app)?\.com/api/webhooks)/(?P<secret>[\w/-]{24,})",
    ),
    ("a Google key", ("aiza", "ya29.", "gocspx-"), r"AIza[\w-]{30,}|ya29\.[\w-]{20,}|GOCSPX-[\w-]{20,}"),
    ("a registry token", ("npm_", "pypi-", "dckr_"), r"npm_[A-Za-z0-9]{30,}|(?:pypi-Ag|dckr_pat_)[\w-]{24,}"),
    ("a SendGrid key", ("sg.",), _EDGE + r"SG\.[\w-]{16,32}\.[\w-]{16,}"),
    ("a Vault token", ("hvs.",), r"hvs\.[\w-]{24,}"),
    (
        "a provider's token",
        ("hf_", "gsk_", "xai-", "_v1_", "shpat_", "lin_api_"),
        _EDGE + r"(?:hf_|gsk_|xai-|do[opr]_v1_|shpat_|lin_api_)[A-Za-z0-9]{30,}",
    ),
    (
        "a JSON web token",
        ("eyj",),
        r"(?<![\w-])(?:(?<=\\)[nrt])?(?P<secret>eyJ[\w-]{8,}+\.[\w-]{8,}+[\w.-]*)",
    ),
    ("a password", ("://",), r"""://[^\s:/@"']{0,128}+:(?P<secret>[^\s/"']{1,256})@"""),
    (
        "a credential",
        ("authorization",),
        r"""(?i)authorization\\?["']?\]?[ \t]{0,8}[:=,][ \t]{0,8}\\?["']?(?:[a-z-]{3,16} )?"""
        r"(?P<secret>(?!bearer|basic)[\w.~+/=:-]{6,}+)(?![(\[])",
    ),
    ("a credential", ("bearer ",), r"(?i)bearer (?=[\w.~+/-]{0,40}\d)(?P<secret>[\w.~+/=-]{12,})"),
    ("a credential", ("cookie:",), r"""(?i)cookie: ?[\w.-]{1,64}=(?P<secret>[^\n"']++)"""),
    (
        "a credential",
        ("sig=", "signature="),
        r"(?i)[?&](?:sig|[\w-]{0,12}signature)=(?P<secret>[\w%+/=-]{16,})",
    ),
    (
        "a password",
        ("--",),
        r"(?i)--(?:[a-z]{1,16}-){0,3}(?:pass(?:word|wd|phrase)?|secret|token|(?:api|access|secret)-?key)"
        rf"(?<!no-password)[ \t]{{1,8}}(?![-<>|&;]){_VALUE}",
    ),
    ("a password", ("mysql", "mariadb"), rf"(?:mysql|mariadb)[a-z]{{0,8}}{_ARGUMENTS}-p{_VALUE}"),
    ("a password", ("sshpass", " login "), rf"(?:sshpass| login){_ARGUMENTS}-p ?{_VALUE}"),
    ("a password", ("redis-cli",), rf"redis-cli{_ARGUMENTS}-a {_VALUE}"),
    ("a password", ("curl",), rf"""curl{_ARGUMENTS}(?:-u ?|--user[ =])["']?[^\s:]{{0,128}}:{_VALUE}"""),
    (
        "a password",
        ("password ", "identified by", "access_key ", "token "),
        r"(?:(?i:password|identified by)(?= ')|login \S{1,64}\s{1,8}password|set \S{0,40}(?:_key|[tT]oken))"
        rf" {_VALUE}",
    ),
)
_HINTS = tuple((hint, index) for index, (_, hints, _) in enumerate(_SHAPES) for hint in hints)

_NAME_HINTS = ("key", "secret", "token", "pass", "pwd", "credential", "auth")
# A value that only stands beside the name: an argument, a fallback, an element, a `value:`, a #define.
_BESIDE = (
    r"""(?:(?:\)? ?(?:\|\||\?\?|\?:|or|\{|,(?: ?default ?[=:])?)\s{0,20}+(?=["'`])|>"""
    r"""|(?:,| \{)?\s{1,40}+"?(?:value|default)"? ?[=:] ?| {1,40}+)(?=["'`]?+[^\s"'`<(]{12}))"""
)
_ASSIGNMENT = (
    rf"(?i)(?:{'|'.join(_NAME_HINTS)})[\w-]{{0,40}}+"
    r"""(?:\\?["'])?\]?"""  # a closing quote
    r"(?:\??: ?&?[a-z][\w\[\]<>?]{2,20}(?= =)| string(?= =))?"  # a type
    rf"(?:(?P<sign>[ \t]{{0,40}}+(?:[:?]=|:-|=>|=(?![=~])|:(?![:/]))[ \t]{{0,40}}+)|{_BESIDE})"
    r"""(?:(?:\r?\n[ \t]{1,40}+|\[\]byte\(|SecretStr\(|Buffer\.from\()(?=["'][^"'\s]{1,256}+["'](?!:))"""
    r"""|[bru@](?=["'])|`)?"""
    rf"""(?=(?P<secret>{_QUOTED}|[^\s"'\\`]{{1,256}}+))"""
)

_compiled = cache(re.compile)


def redact(text: str) -> str:
    """`text` with MASK in place of everything that may be a secret. Redact before cutting to size."""
    lowered = text.lower()
    spans = [(start, end) for _, start, end in _shapes(text, lowered)]
    spans += [
        (start, start + len(value))
        for name, value, start, literal in _assignments(text, lowered)
        if values.may_be_secret(name, value, literal)
    ]
    if not spans:
        return text
    pieces, done = [], 0
    for start, end in sorted(spans):
        if start >= done:
            pieces += [text[done:start], MASK]
        if end > done:
            cut_short = end - start > _LONG and not text.endswith("-----", start, end)
            rest = cut_short and _compiled(r"""[^\s"']*""").match(text, end)
            done = rest.end() if rest else end
    return "".join(pieces) + text[done:]


def find_secrets(text: str) -> Iterator[tuple[str, str]]:
    """What is very likely a real secret in `text`: words for what it is, and the secret itself."""
    lowered = text.lower()
    for what, start, end in _shapes(text, lowered):
        secret = text[start:end]
        if what == "a private key":
            real = _compiled(r"[A-Za-z0-9+/]{40}").search(secret) and not values.is_filler(secret)
        elif what in ("a password", "a credential"):
            real = values.looks_random(secret)
        else:
            real = not values.is_placeholder(secret)
        if real:
            yield what, secret
    for name, value, _, _ in _assignments(text, lowered):
        if values.is_surely_secret(name, value):
            yield "a random-looking value assigned to a key, secret or password", value


def _shapes(text: str, lowered: str) -> Iterator[tuple[str, int, int]]:
    for index in sorted({index for hint, index in _HINTS if hint in lowered}):
        what, _, source = _SHAPES[index]
        pattern = _compiled(source)
        for found in pattern.finditer(text):
            if "end" in pattern.groupindex and not found["end"]:
                continue  # matched only so that the search moves past these lines
            start, end = found.span("secret" if "secret" in pattern.groupindex else 0)
            start = _past_quote(text, start)
            if not values.is_reference(text[start:end]):
                yield what, start, end


def _assignments(text: str, lowered: str) -> Iterator[tuple[str, str, int, bool]]:
    """Each value given to a secret-sounding name: name, value, its offset, and whether it can't be code."""
    if text.isalnum() or not any(map(lowered.__contains__, _NAME_HINTS)):
        return
    pattern = _compiled(_ASSIGNMENT)
    for found in pattern.finditer(text):
        before = text[max(0, found.start() - 40) : found.start()]
        if before[-13:-1].isdigit() and before[-1:] == found["sign"] == ":":
            continue  # an AWS resource's name, after its account number
        name = _compiled(r"[\w-]*").findall(before[::-1])[0][::-1] + _compiled(r"[\w-]*").findall(found[0])[0]
        start = _past_quote(text, found.start("secret"))
        value = text[start : found.end("secret")]
        quoted = start != found.start("secret")
        if not quoted:
            value = _compiled(r"[&;,](?=[\w-]{1,40}=)").split(value, 1)[0].rstrip(",;:)}")
        if found["sign"] is None:
            value = value.partition("</")[0]
            if values.names_a_secret(name) and values.is_surely_secret(name, value):
                yield name, value, start, True
        elif value and not values.is_reference(value):
            yield name, value, start, quoted or (found["sign"] == "=" and name.isupper())


def _past_quote(text: str, start: int) -> int:
    return start + (2 if text.startswith('\\"', start) else text[start] in "\"'")
