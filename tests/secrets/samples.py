"""Fake secrets of each kind, and the forms in which tools show text. All are made at run time from a seed."""

import base64
import json
import random
import shlex
import string
import textwrap
from typing import NamedTuple

from tests.guard.labelled import FAKE_KINDS, fake

PIECE = 10  # no run of a secret's characters as long as this may be kept
_WORDS = "walnut pigeon harbor velvet cactus marble tundra falcon ginger quartz meadow copper".split()


class Sample(NamedTuple):
    text: str
    secrets: list[str]  # the parts of it that must go

    def leaks(self, kept):
        pieces = (
            secret[start : start + PIECE]
            for secret in self.secrets
            for start in range(max(len(secret) - PIECE + 1, 1))
        )
        return [piece for piece in pieces if piece in kept]


def noise(chance, length):
    return "".join(chance.choices(string.ascii_letters + string.digits, k=length))


def _key(label, head, size, width=64, headers=()):
    def make(chance):
        body = base64.b64encode(head + chance.randbytes(size + chance.randrange(48))).decode()
        lines = textwrap.wrap(body, width)
        begin, end = (f"-----{side} {label}-----" for side in ("BEGIN", "END"))
        return Sample(
            "\n".join([begin, *headers, *lines, end]), [line for line in lines if len(line) >= PIECE]
        )

    return make


def _putty(chance):
    lines = textwrap.wrap(base64.b64encode(chance.randbytes(640)).decode(), 64)
    return Sample(
        "\n".join(["PuTTY-User-Key-File-3: ssh-rsa", f"Private-Lines: {len(lines)}", *lines]), lines
    )


def _token(kind):
    def make(chance):
        token = fake(kind, chance.randrange(10**6))
        return Sample(f"got {token} back", [token[-16:]])

    return make


def _value(template, between=""):
    def make(chance):
        parts = [noise(chance, 14), noise(chance, 14)]
        return Sample(template.replace("{}", between.join(parts)), parts)

    return make


def _hex(template):
    def make(chance):
        value = chance.randbytes(16).hex()
        return Sample(template.format(value), [value])

    return make


def _phrase(template):
    def make(chance):
        words = chance.sample(_WORDS, 4)
        return Sample(template.format(" ".join(words)), words)

    return make


_PRIVATE = "PRIVATE" + " KEY"
KEYS = {
    "rsa": _key(f"RSA {_PRIVATE}", bytes.fromhex("308204a30201000282"), 1150),
    "pkcs8": _key(_PRIVATE, bytes.fromhex("308204bd020100300d"), 1200),
    "ec": _key(f"EC {_PRIVATE}", bytes.fromhex("30770201010420"), 140),
    "openssh": _key(f"OPENSSH {_PRIVATE}", b"openssh-key-v1\0\0\0\0\4none\0\0\0\4none", 350, width=70),
    "encrypted": _key(f"RSA {_PRIVATE}", b"", 1150, headers=("Proc-Type: 4,ENCRYPTED", "DEK-Info: AES", "")),
    "pgp": _key(f"PGP {_PRIVATE} BLOCK", b"\x95\x03\x98\x04", 1800, headers=("Comment: for tests", "")),
    "putty": _putty,
}
LINES = {
    **{
        kind: _token(kind)
        for kind in FAKE_KINDS
        if kind not in ("random", "base64", "password", "hex", "pem")
    },
    "variable": _value("export DB_PASSWORD={}"),
    "json": _value('{"client_secret": "{}", "id": 1}'),
    "yaml": _value("api_key: {}"),
    "header": _value("Authorization: Bearer {}"),
    "flag": _value("deploy --token {} now"),
    "url": _value("postgres://app:{}@db.invalid/shop"),
    "url with /": _value("postgres://app:{}@db.invalid:5432/shop", "/"),
    "url with @": _value("https://app:{}@git.invalid/shop.git", "@"),
    "url with #?": _value("redis://:{}@cache.invalid:6379/0", "#?"),
    "url with @ and /": _value("amqp://app:{}@queue.invalid/shop", "@x/"),
    "url with an address": _value("smtp://me@mail.invalid:{}@mail.invalid:587"),
    "token as user": _value("https://{}@git.invalid/shop.git"),
    "token as user, with a password": _hex("https://{}:x-oauth-basic@git.invalid/shop.git"),
    "sentry": _hex("https://{}@o1.ingest.invalid/42"),
    "query": _value("https://api.invalid/v1?key={}&page=2"),
    "query token": _value("https://api.invalid/v1?page=2&access_token={}"),
    "go": _value("app:{}@tcp(db.invalid:3306)/shop", "/"),
    "libpq": _value("host=db.invalid user=app password={} dbname=shop", ";"),
    "libpq, quoted": _value("host=db.invalid password='{}' dbname=shop", " "),
    "odbc": _value("Driver={ODBC Driver 18};Server=db;Uid=app;Pwd={{}};Encrypt=yes", ";"),
    "ado": _value("Server=db;User Id=app;Password={};Database=shop", " "),
    "jdbc": _value("jdbc:sqlserver://db.invalid;user=app;password={};encrypt=true"),
    "jdbc query": _value("jdbc:mysql://db.invalid/shop?user=app&password={}"),
    "oracle": _value("jdbc:oracle:thin:app/{}@db.invalid:1521/shop"),
    "azure": _value("AccountName=shop;AccountKey={}==;EndpointSuffix=core.invalid", "+"),
    "passphrase": _phrase("passphrase: {}"),
    "passphrase in ini": _phrase("password = {}"),
    "passphrase in a variable": _phrase("BACKUP_PASSPHRASE={}"),
}
KINDS = KEYS | LINES


def _each_line(template, first=1):
    def form(text):
        return "\n".join(template.format(line=line, n=n) for n, line in enumerate(text.split("\n"), first))

    return form


def _highlighted(text):
    """As grep colours its match: in the middle of a word."""
    lines = (f"{line[:7]}\x1b[01;31m\x1b[K{line[7:30]}\x1b[m\x1b[K{line[30:]}" for line in text.split("\n"))
    return "\n".join(lines)


def _literals(joint):
    return lambda text: "value = " + joint.join(json.dumps(line + "\n") for line in text.split("\n"))


LAYOUTS = {
    "as it is": str,
    "Read": _each_line("{n}\t{line}", 95),
    "older Read": _each_line("{n:6}→{line}"),
    "numbered": _each_line("{n}: {line}"),
    "grep": _each_line("services/billing/src/main/resources/Deploy2Prod.txt:{n}:{line}"),
    "grep context": _each_line("notes.txt-{n}-{line}"),
    "added": _each_line("+{line}"),
    "removed": _each_line("-{line}"),
    "comment": _each_line("# {line}"),
    "tight comment": _each_line("//{line}"),
    "quote": _each_line("> {line}"),
    "log": _each_line("2031-04-05T10:11:{n:02}.123Z web-1  | INFO [main] {line}"),
    "blame": _each_line("^1a2b3c4 (Test 2031-04-05 10:11:12 +0000 {n:3}) {line}"),
    "indented": _each_line("                    {line}"),
    "coloured": _each_line("\x1b[32m+\x1b[m\x1b[32m{line}\x1b[m"),
    "highlighted": _highlighted,
    "crlf": _each_line("{line}\r"),
    "added literals": _literals(" +\n    "),
    "adjacent literals": _literals("\n    "),
}
ESCAPES = {
    "none": str,
    "json": json.dumps,
    "json twice": lambda text: json.dumps({"body": json.dumps({"text": text})}),
    "json with slashes": lambda text: json.dumps(text).replace("/", "\\/").replace("=", "\\u003d"),
    "repr": repr,
    "shell": lambda text: f"echo {shlex.quote(text)}",
    "shell twice": lambda text: f"sh -c {shlex.quote(f'echo {shlex.quote(text)}')}",
}


def encoded(sample, width):
    """In base64, on one line or wrapped. Then the encoded text is what must go."""
    body = base64.b64encode(f"{sample.text}\n".encode()).decode()
    lines = textwrap.wrap(body, width) if width else [body]
    return Sample("\n".join(lines), [line for line in lines if len(line) >= PIECE])


def make(kind, seed=0):
    return KINDS[kind](random.Random(f"{kind} {seed}"))
