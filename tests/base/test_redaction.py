import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from hud.base.redaction import MASK, find_secrets, redact
from tests.guard.labelled import FAKE_KINDS, fake

TOKENS = [kind for kind in FAKE_KINDS if kind not in ("random", "base64", "password", "hex")]
SURROUNDINGS = ["{}", "got {} back", '{{"a": "{}"}}', "x=({})", "line\r\n{}\r\n", "İİ 世界 {}"]


@pytest.mark.parametrize("kind", TOKENS)
def test_a_token_is_masked_wherever_it_stands(kind):
    for around in SURROUNDINGS:
        assert redact(around.format(fake(kind))) == around.format(MASK)
    assert redact(json.dumps(f"a\n{fake(kind)}")) == json.dumps(f"a\n{MASK}")


@pytest.mark.parametrize(
    "around",
    [
        "DB_PASSWORD={} make",
        "password: {}",
        '{{"client_secret": "{}", "a": 1}}',
        '{{\\"token\\": \\"{}\\"}}',
        "postgres://app:{}@db/shop",
        "https://host.invalid/a?access_token={}&page=2",
        "curl -H 'Authorization: Bearer {}' host.invalid",
        "curl -u me:{} host.invalid",
        "mysql -u root -p{} shop",
        "tool --api-key {} run",
        "ALTER USER app PASSWORD '{}';",
    ],
)
@pytest.mark.parametrize("secret", ["hunter2", fake("random")])
def test_a_value_is_masked_for_its_place_however_weak(around, secret):
    assert redact(around.format(secret)) == around.format(MASK)


@pytest.mark.parametrize(
    "around",
    ["<password>{}</password>", "ENV API_TOKEN {}", 'getenv("API_KEY", "{}")', "name: DB_PASS\n  value: {}"],
)
def test_what_the_guard_spots_is_also_masked(around):
    text = around.format(secret := fake("random"))
    assert [found for _, found in find_secrets(text)] == [secret]
    assert redact(text) == around.format(MASK)


@pytest.mark.parametrize(
    "text",
    [
        "git checkout " + fake("hex"),
        "token = get_token(user)",
        "def login(password: str, token: Token | None = None):",
        "export API_KEY=$API_KEY",
        "max_tokens=4096 key=name",
        "the token expires tomorrow, says authentication_middleware",
        "pytest tests/test_secrets.py::test_password_reset",
        "mkdir -p out && docker run -p 80:80 https://host.invalid:8080/a@b",
        "task-management-and-planning-overview",
    ],
)
def test_ordinary_text_is_left_as_it_is(text):
    assert redact(text) == text


def test_a_private_key_cut_at_either_end_is_masked():
    lines = fake("pem").split("\n")
    for part in (lines[:3], lines[2:]):
        assert lines[2] not in redact("\n".join(part))


def test_a_long_value_is_masked_to_its_end():
    assert redact(f"SECRET={fake('random') * 40} next") == f"SECRET={MASK} next"


@pytest.mark.slow
@pytest.mark.parametrize("kind", [*TOKENS, "random", "base64", "password"])
def test_nearly_every_generated_secret_is_spotted(kind):
    spotted = sum(any(find_secrets(f'password = "{fake(kind, seed)}"')) for seed in range(300))
    assert spotted >= 294


@given(st.lists(st.sampled_from([*"=:\"'\\ \n@-<>`", "token", "://", "--password", "curl -u", "a1B2", "İ"])))
def test_a_token_after_any_other_text_is_masked(pieces):
    assert fake("github")[4:] not in redact("".join(pieces) + " " + fake("github"))


@pytest.mark.slow
@pytest.mark.parametrize(
    "unit",
    [
        "key",
        "token=",
        "key ",
        "://a:",
        "eyJ",
        "curl ",
        "--a-",
        "-----BEGIN PRIVATE KEY-----",
        "A" * 20 + "\n",
    ],
)
def test_repetitive_text_finishes(unit):
    """A pattern that rescans would need hours here, and meet the suite's time limit."""
    text = unit * (300_000 // len(unit)) + "\n-----END \n"
    assert redact(text + fake("aws")).endswith(MASK)


def test_letters_that_grow_in_lower_case_hide_no_assignment():
    assert "hunter2hunter2" not in redact("İ" * 40 + " password=hunter2hunter2")
