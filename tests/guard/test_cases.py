import os

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from hud import agents
from hud.guard.rules import RULES
from tests.guard.labelled import FAKE_KINDS, LABELS, fake, read_cases
from tests.support import ROOT

PIECES = (
    "rm -rf cat find git xargs sudo sh -c eval echo printf cd cp tar sed python3 curl chmod dd env -exec {} "
    "for in do done if then fi f() .env ~ / . .. * [ ] $x ${x:-y} $( ) ( ` ' \" \\ << <<< EOF < > 2>&1 | "
    "&& ; & { } , = - -- # \n \0 é \ud83d \ufdd5"
).split(" ")


def fits(label, found):
    if label == "pass":
        return not found
    if label == "any-rule":
        return bool(found)
    return label in found


@pytest.mark.slow
@pytest.mark.parametrize("agent", agents.NAMES)
@pytest.mark.parametrize("label", LABELS)
def test_every_labelled_call_gets_its_verdict(label, agent, rules):
    wrong = []
    for line in read_cases(label):
        found = rules(line, agent)
        if not fits(label, found):
            wrong.append(f"{label}, but {found}: {line}")
    assert not wrong, os.linesep.join(wrong)


@pytest.mark.slow
@settings(max_examples=400, suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(st.lists(st.tuples(st.sampled_from(PIECES), st.sampled_from(["", " ", " "])), min_size=1, max_size=14))
def test_any_jumble_of_shell_gets_a_reason_that_can_be_shown(findings, pieces):
    for finding in findings("".join(word + gap for word, gap in pieces)):
        assert finding.reason.isprintable()


@pytest.mark.parametrize("kind", FAKE_KINDS)
def test_a_reason_never_repeats_the_secret(kind, findings):
    secret = fake(kind)
    for line in (f'@Write a.py :: api_key = "{secret}"', f"rm -rf '/srv/token={secret}'"):
        [finding, *_] = findings(line)
        assert secret[-50:][:12] not in finding.reason


@pytest.mark.parametrize(
    ("line", "prints_it"),
    [
        ("grep -rn STRIPE_KEY .", True),
        ("grep -riE 'todo|stripe'", True),
        ("rg -uu STRIPE web", True),
        ("grep -rn TODO .", False),
        ("grep -rn STRIPE_KEY src", False),
        ("grep -rl STRIPE_KEY .", False),
        ("grep -rn STRIPE_KEY --exclude='.env*' .", False),
        ("grep -rn STRIPE_KEY --exclude-dir=web .", False),
        ("rg STRIPE_KEY; git grep STRIPE_KEY", False),
    ],
)
def test_a_search_of_a_tree_is_stopped_only_if_it_would_print_a_secret(line, prints_it, shop, rules):
    (shop / "web/.env.local").write_text("STRIPE_KEY=dummy\n")
    assert rules(line) == ["secret-search"] * prints_it


def test_the_gravest_finding_comes_first(rules):
    assert rules("git reset --hard; rm -rf ~") == ["delete-home", "git-discard"]


@pytest.mark.parametrize(
    "line",
    [
        "echo " + "x" * 256_000,
        "echo " + "$(echo " * 70 + ")" * 70,
        "eval " * 70 + "ls",
        "echo " + "{a,b}" * 11,
        "a=xxxxxxxxxx; " + "a=$a$a$a$a; " * 12,
        "cat <<EOF⏎text⏎EOF⏎" * 101,
        "@Read " + "a/" * 2100,
        "@Write a.txt :: " + "x" * 8_000_001,
    ],
    ids=["command", "substitutions", "wrappers", "braces", "expansion", "heredocs", "path", "text"],
)
def test_input_past_a_limit_is_refused_and_the_limit_named(line, findings):
    [finding] = findings(line)
    assert finding.rule == "too-big"
    assert "over" in finding.subject


@pytest.mark.parametrize("joint", ["; ", " && ", " | ", "⏎", "⏎cat <<EOF⏎text⏎EOF⏎"])
def test_a_long_flat_script_is_followed_to_its_end(joint, rules):
    assert rules(joint.join(["ls"] * 100 + ["rm -rf ~"])) == ["delete-home"]


def test_the_manual_lists_every_rule_with_its_verdict():
    manual = (ROOT / "docs/guard.md").read_text("utf-8")
    assert [name for name, rule in RULES.items() if f"| `{name}` | {rule.decision} |" not in manual] == []
