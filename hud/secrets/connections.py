"""Credentials in URLs and connection strings."""

import re
from collections.abc import Iterator

from hud.secrets import values
from hud.secrets.spans import MASK, PASSWORD, Span, compiled

# The rest is all that could be a password and a host: people paste passwords in without escaping them.
_URL = r"""://(?P<user>[^\s:/"'\[]{0,256}+):(?=(?P<rest>(?:(?!://)[^\s"']){1,2048}+))"""
_URL_USER = r"://(?P<secret>[\w.~%+=-]{16,512}+)(?::[^\s@/]{0,40}+)?@"
_QUERY = (
    r"(?i)[?&;](?:key|code|auth|jwt|sid|j?session(?:_?id)?|ticket|appid|hmac|[\w-]{1,20}[-_]key)="
    r"(?P<secret>[\w%+/=.~-]{16,}+)"
)
_PORT = r"\d{2,5}[/?#,)\]>]"
# With no scheme: Go's MySQL driver, a plain host and port, and Oracle.
_BARE = (
    (("@tcp(", "@tcp6(", "@unix(", "@/"), r"""\w:(?!//)(?P<secret>[^\s"']{1,128})@(?:tcp6?\(|unix\(|/\w)"""),
    (("@",), r"""(?<![\w/.-])\w{1,64}+:(?!//)(?P<secret>[^\s"']{4,128})@(?!sha\d)[\w.-]{1,128}+:\d{2,5}\b"""),
    (
        ("jdbc:oracle:", "sqlplus "),
        r"""(?:jdbc:oracle:\w{1,8}:|sqlplus (?:-\w+ )?)\w{1,64}/"?(?P<secret>[^\s"]{1,128})"?@""",
    ),
)
# ODBC, ADO.NET and JDBC part their settings with semicolons, and libpq with blanks.
_SETTING_NAME = r"(?:server|host|data source|database|dbname|driver|dsn|user|user ?id|username|uid|port)"
_SETTING = r"(?i)(?<![a-z])(?:ssl)?(?:password|pwd)"
_AFTER_SEMICOLON = r""" ?= ?(?P<secret>\{(?:[^}\n]|\}\}){1,256}+\}|[^;\n"']{1,256}+)"""
_AFTER_BLANK = r"""=(?P<secret>'(?:[^'\\\n]|\\.){1,256}+(?=')|[^\s"']{1,256}+)"""
_SEMICOLON_STRING = rf"(?i){_SETTING_NAME}=[^;\s]*;|;{_SETTING_NAME}="
_LIBPQ_STRING = r"""\b(?:host|dbname|user|port|sslmode)=[\w./-]+(?: \w+=|$|["'])"""
# A template's slot, the shell's PWD or a keyword argument.
_NOT_A_PASSWORD = r"\{[A-Za-z_.]*\}|\{\d\}|%[sv]|/.*|[A-Za-z_.]+[,)]+"
_HOST_BEFORE_LATER_AT = r"@[\w.-]++(?::\d++)?(?:/[\w./-]*+)?(?:(?<=/)@|\?\w++=)"
_NEARBY = 200  # how far from a password the other settings of its string may be


def find(text: str, lowered: str) -> Iterator[Span]:
    if "@" in text:
        if "://" in text:
            yield from _url_passwords(text)
            yield from _generated(text, _URL_USER)
        if ":" in text or "sqlplus" in lowered:
            yield from _bare_passwords(text, lowered)
    if "=" in text:
        if "?" in text or "&" in text or "sessionid=" in lowered:
            yield from _generated(text, _QUERY)
        if "password" in lowered or "pwd" in lowered:
            yield from _setting_passwords(text)


def _url_passwords(text: str) -> Iterator[Span]:
    for found in compiled(_URL).finditer(text):
        scheme = text[max(found.start() - len("https"), 0) : found.start()].lower()
        password = _before_host(found["rest"])
        if not password or _is_stand_in(password):
            continue
        if "/" in password and _is_path(scheme, found["user"], password):
            continue
        yield Span(found.end(), found.end() + len(password), PASSWORD)


def _before_host(rest: str) -> str:
    """Up to the last `@`, except one in the path or the query after a host."""
    if host := compiled(_HOST_BEFORE_LATER_AT).search(rest):
        return rest[: host.start()]
    return rest.rpartition("@")[0]


def _is_path(scheme: str, user: str, password: str) -> bool:
    """Whether what seems to be `user:password@` is a host, its port or a drive, and a path with an `@`."""
    if scheme.endswith("file") or "@" in user or password.startswith(("$", "{", "%s", "%d")):
        return True
    if not re.match(_PORT, password):
        return False
    if "." in user or user == "localhost" or "?" in password or password.endswith("/"):
        return True
    return scheme.endswith(("http", "https")) and not values.looks_random(password, values.SHORTEST_PASSWORD)


def _is_stand_in(password: str) -> bool:
    if password.startswith(MASK):  # an earlier release stopped at a slash
        return password == MASK
    return values.is_reference(password) or password in ("%s", "%v")


def _generated(text: str, pattern: str) -> Iterator[Span]:
    for found in compiled(pattern).finditer(text):
        if values.looks_generated(found["secret"]):
            yield Span(*found.span("secret"))


def _bare_passwords(text: str, lowered: str) -> Iterator[Span]:
    for hints, pattern in _BARE:
        if not any(hint in lowered for hint in hints):
            continue
        for found in compiled(pattern).finditer(text):
            if not _is_stand_in(found["secret"]) and "://" not in found["secret"]:
                yield Span(*found.span("secret"), PASSWORD)


def _setting_passwords(text: str) -> Iterator[Span]:
    for name in compiled(_SETTING + "(?= ?=)").finditer(text):
        line = _line_around(text, name)
        if compiled(_SEMICOLON_STRING).search(line):
            found = compiled(_AFTER_SEMICOLON).match(text, name.end())
        elif compiled(_LIBPQ_STRING).search(line):
            found = compiled(_AFTER_BLANK).match(text, name.end())
        else:
            continue
        if found and _is_written_out(found["secret"]):
            yield Span(*found.span("secret"), PASSWORD)


def _line_around(text: str, found: re.Match[str]) -> str:
    before = text[max(found.start() - _NEARBY, 0) : found.start()]
    after = text[found.start() : found.end() + _NEARBY]
    return before.rpartition("\n")[2] + after.partition("\n")[0]


def _is_written_out(value: str) -> bool:
    if compiled(_NOT_A_PASSWORD).fullmatch(value):
        return False
    if value.startswith("{") and not value.startswith("{{"):  # ODBC quotes with braces
        return True
    return not _is_stand_in(value)
