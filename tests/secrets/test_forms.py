"""Each kind of secret, through each form that text has in a tool's result."""

import base64
import json
import os
import random
import re
import textwrap

import pytest

from hud.agents.decoding import redact_and_truncate, redact_keeping_ends
from hud.base.redaction import MASK, redact
from tests.guard.labelled import fake
from tests.history.test_privacy import all_we_print, all_we_wrote
from tests.secrets.samples import ESCAPES, KEYS, KINDS, LAYOUTS, Sample, encoded, make
from tests.support import capture, write_config

SEEDS = range(int(os.environ.get("HUD_TEST_SEEDS", "1")))


def leaks(sample, kept):
    return sample.leaks(re.sub(r"(?:\x1b|\\+(?:u001b|x1b))\[[\d;]*[mK]|\\", "", kept))


@pytest.mark.slow
@pytest.mark.parametrize("kind", KINDS)
def test_no_layout_or_escape_hides_a_secret(kind):
    leaked = []
    for seed in SEEDS:
        for layout in LAYOUTS:
            for escape in ESCAPES:
                sample = make(kind, f"{seed} {layout} {escape}")
                kept = redact(ESCAPES[escape](LAYOUTS[layout](f"first line\n{sample.text}\nlast line")))
                if leaks(sample, kept) or not ("first l" in kept and "last li" in kept):
                    leaked.append((layout, escape, kept[:300]))
    assert leaked == []


@pytest.mark.slow
@pytest.mark.parametrize("kind", KINDS)
@pytest.mark.parametrize("width", [0, 76])
def test_base64_hides_no_secret(kind, width):
    for seed in SEEDS:
        for layout in ("as it is", "Read", "added", "grep", "coloured"):
            sample = encoded(make(kind, f"{seed} {layout}"), width)
            assert not leaks(sample, redact(LAYOUTS[layout](sample.text))), layout


@pytest.mark.slow
@pytest.mark.parametrize("kind", KEYS)
@pytest.mark.parametrize("layout", LAYOUTS)
def test_any_part_of_a_key_is_masked(kind, layout):
    """As head, tail, a Read with an offset and a diff's hunks show it."""
    for seed in SEEDS:
        chance = random.Random(f"{kind} {layout} {seed}")
        sample = make(kind, chance.random())
        lines = LAYOUTS[layout](sample.text).split("\n")
        first, last = sorted(chance.sample(range(1, len(lines)), 2))
        hunks = [*lines[:first], "@@ -20,7 +20,7 @@ section", *lines[last - 1 :]]
        for part in (lines[:first], lines[first:], lines[first:last], lines[first : first + 1], hunks):
            if part != lines[-2:-1] and part != lines[-1:]:  # a short last line alone is any word
                assert not leaks(sample, redact("\n".join(part))), part
        text = "\n".join(lines)
        cut = chance.randrange(len(text) // 2 - 30, len(text) // 2 + 30)
        for part in (text[:cut], text[cut:]):
            assert not leaks(sample, redact(part)), part


@pytest.mark.slow
@pytest.mark.parametrize("kind", KINDS)
def test_our_own_cuts_leave_no_part(kind):
    for seed in SEEDS:
        chance = random.Random(f"{kind} {seed}")
        for layout in LAYOUTS:
            sample = make(kind, chance.random())
            text = LAYOUTS[layout](f"{'some words ' * 100}\n{sample.text}\n{'more words ' * 100}")
            inside = chance.randrange(1100, len(text) - 1100)
            assert not leaks(
                sample,
                redact_and_truncate(text, inside)
                + redact_keeping_ends(text, 2 * min(inside, len(text) - inside)),
            )


@pytest.mark.parametrize("kind", KEYS)
def test_a_key_on_one_line_is_masked(kind):
    sample = make(kind)
    assert not leaks(sample, redact(" ".join(sample.text.split())))
    assert not leaks(sample, redact_keeping_ends(encoded(sample, 0).text, 1000)[-500:])


def test_a_key_without_armour_is_known_by_its_first_bytes():
    body = "".join(make("pkcs8").secrets)
    assert redact(f"data: {body}") == f"data: {MASK}"


def test_a_token_split_over_literals_is_masked():
    token = fake("github")
    for joint in ('" + "', '" +\n    "', '"\n12\t    "'):
        assert redact(f'x = "{token[:15]}{joint}{token[15:]}"') == f'x = "{MASK}"'


@pytest.mark.parametrize("kind", KINDS)
def test_redacting_twice_changes_nothing(kind):
    once = redact(make(kind).text)
    assert redact(once) == once


@pytest.mark.slow
def test_nothing_reaches_the_disk_or_an_export(claude):
    """From the capture hook to the bytes: each kind, in a form chosen by chance, in every place with text."""
    write_config("[history]\npayloads = true\n")
    chance, samples = random.Random(0), []
    for kind in KINDS:
        samples.append(sample := make(kind))
        layout, escape = chance.choice(list(LAYOUTS.values())), chance.choice(list(ESCAPES.values()))
        text = escape(layout(sample.text))
        read = {"tool_name": "Read", "tool_input": {"file_path": "notes.txt"}, "tool_use_id": kind}
        capture(claude.payload("PostToolBatch", tool_calls=[read | {"tool_response": text}]))
        claude.prompt(text)
        claude.call(f"echo {json.dumps(sample.text)}", output=text, failed=True)
        claude.finish(claude.start("mcp__notes__add", note=text), output=text)
        write = claude.start("Write", file_path="notes.txt", content=text)
        claude.send("PostToolUse", **write, tool_response={"content": text})
        claude.hook_ran("rules.sh", event="SessionStart", stdout=text)
        claude.hook_ran("check.sh", "hook_non_blocking_error", exitCode=1, stderr=text)
    kept = (all_we_print() + all_we_wrote()).decode(errors="replace")
    assert kept.count(MASK) > len(KINDS) * 7
    assert not leaks(Sample("", [secret for sample in samples for secret in sample.secrets]), kept)


def _base64(size, head=b""):
    return base64.b64encode(head + random.Random(size).randbytes(size)).decode()


@pytest.mark.parametrize(
    "text",
    [
        "\n".join(
            ["-----BEGIN CERTIFICATE-----", *textwrap.wrap(_base64(800), 64), "-----END CERTIFICATE-----"]
        ),
        "\n".join(textwrap.wrap(_base64(500, b"\x89PNG"), 76)),
        "ssh-ed25519 " + _base64(32, b"\0\0\0\x0bssh-ed25519\0\0\0 ") + " me@host",
        f'"integrity": "sha512-{_base64(64)}",\n"integrity": "sha384-{_base64(48)}",',
        f"example.invalid/mod v1.2.3 h1:{_base64(32)}\nexample.invalid/mod v1.2.3/go.mod h1:{_base64(32)}",
        "\n".join(f"{random.Random(n).randbytes(32).hex()}  file{n}" for n in range(4)),
        base64.b64encode(b"Nothing in this sentence is worth hiding, not at all.").decode(),
        'BEGIN = "-----BEGIN PRIVATE KEY-----"\nbody = parsePemBody(text)\nEND = "-----END PRIVATE KEY-----"',
        "src/main/java/org/example/samples/shop/owner/OwnerControllerTests.java",
        "http://localhost:5173/@vite/client https://registry.invalid:4873/@scope/name ssh://git@host.invalid/a",
        "postgres://app:${PASSWORD}@db/shop and mysql://%s:%s@%s/shop",
        "connect(host=host, user=user, password=password)",
        "PWD=/home/me/shop",
        "--- PASS: TestLogin (0.00s)",
        ":param password: str that the user typed",
        "fn login(user: &str, password: &str) {",
        "use header::{AUTHORIZATION, COOKIE};",
        '"registry-auth-token": "^5.0.1",',
        "https://api.invalid/list?key=name&code=404",
    ],
)
def test_ordinary_text_stays(text):
    for layout in ("as it is", "Read", "added"):
        assert redact(LAYOUTS[layout](text)) == LAYOUTS[layout](text)


@pytest.mark.parametrize(
    ("text", "kept"),
    [
        ("PGPASSWORD=walnut psql shop now", "PGPASSWORD={} psql shop now"),
        ("password: walnut pigeon  # rotated yearly", "password: {}  # rotated yearly"),
        ("https://me:walnut@host.invalid/@scope/name", "https://me:{}@host.invalid/@scope/name"),
        ("host=db password=secret dbname=shop", "host=db password={} dbname=shop"),
        ("password: |\n  walnut42\nuser: me", "password: |\n  {}\nuser: me"),
        ("kind: Secret\ndata:\n  db: d2FsbnV0NDI=\n", "kind: Secret\ndata:\n  db: {}\n"),
        ("ssh-keygen -t ed25519 -N 'walnut pigeon' -f k", "ssh-keygen -t ed25519 -N '{}' -f k"),
        ("echo walnut | docker login --password-stdin", "echo {} | docker login --password-stdin"),
        ("my password is walnut42, thanks", "my password is {} thanks"),
    ],
)
def test_only_the_secret_goes(text, kept):
    assert redact(text) == kept.format(MASK)


@pytest.mark.slow
@pytest.mark.parametrize(
    "unit",
    [
        "\\",
        "a:b@",
        "://a:@",
        "password=a ",
        "pwd=;",
        '"a"+',
        "\x1b[",
        "a:",
        "-----END PRIVATE KEY-----",
        "aB3x" * 8 + " ",
    ],
)
def test_repetitive_text_finishes(unit):
    assert redact(unit * (100_000 // len(unit)) + "\n" + fake("aws")).endswith(MASK)
