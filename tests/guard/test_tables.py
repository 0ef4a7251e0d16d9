"""The tables of commands, `ask_commands`, and what surrounds them. The commands are text: never run them."""

import json
import subprocess
import sys

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from hud import agents
from hud.base import audit
from hud.guard import tables
from hud.guard.irreversible import sql
from hud.guard.patterns import Arguments, Pattern
from hud.guard.rules import RULES
from hud.runner.jobs import guard
from hud.services.permissions.programs import takes_any_arguments
from tests.guard.labelled import fake, payload
from tests.support import write_config

NOT_RULES = ("takes-sql", "takes-code", "runs-here", "runs-elsewhere")
SQL_PIECES = (
    "DROP TABLE DELETE FROM UPDATE SET WHERE ALTER TRUNCATE BEGIN END ROLLBACK CREATE TRIGGER DO EXECUTE "
    "EXPLAIN a ( ) , ; ' \" ` $$ $a$ -- /* */ \\gexec \\c .mode \n"
).split(" ")
PROGRAMS = (
    "docker kubectl ssh rsync psql sqlite3 redis-cli mongosh curl gh yarn npx uv python heroku doppler go"
)
ARGUMENTS = (
    "'' '#' - -- -v -e -m -X --mount --delete --entrypoint run exec compose workspace tool api DELETE "
    "a a: a:/b @ $x / rm -rf ssh docker"
)


def run_hook(line, shop, *options):
    command = [sys.executable, "-I", *options, "-m", "hud.runner", "guard", "--agent", "claude"]
    text = json.dumps(payload(line, "claude", shop))
    return subprocess.run(command, input=text, capture_output=True, text=True, check=True)


def lines_of(table):
    heading = ""
    for line in tables.texts()[table].splitlines():
        if line.startswith("    "):
            yield f"{heading} {line}"
        elif line and not line.startswith("#"):
            heading = line
            if f"{line}\n    " not in tables.texts()[table]:
                yield line


def example_of(line, program):
    words = [word.split("|")[0] for word in line.split()[1:] if word != "..." and not word.startswith("!")]
    return " ".join([program, *(f"'{word.replace('[*]', '').replace('*', 'x*')}'" for word in words)])


@pytest.mark.slow
@pytest.mark.parametrize("table", sorted(set(tables.texts()) - set(NOT_RULES)))
def test_every_line_of_a_table_stops_its_command_and_passes_its_help(table, rules):
    """So a line can't be lost to a misspelt file, a capital or a program that the guard never looks up."""
    assert table in RULES
    for line in lines_of(table):
        for program in line.split()[0].split("|"):
            command = example_of(line, program)
            assert table in rules(command), command
            assert table not in rules(f"{command} --help"), command


@pytest.mark.parametrize(
    ("pattern", "words", "fits"),
    [
        ("x a b", "a b c", True),
        ("x a b", "-n value a --flag b", True),
        ("x a b", "c a b", False),
        ("x a b", "--name=value c a b", False),
        ("x a ... b", "a c d B", True),
        ("x a -v|--volumes", "a -fv", True),
        ("x a -v|--volumes", "a --volumes=false", False),
        ("x a -v|--volumes", "a --verbose", False),
        ("x --env=prod*", "a --env production", True),
        ("x a !--check", "a --check", False),
        ("x a*c*e", "abcde", True),
        ("x a*a", "a", False),
    ],
)
def test_what_a_pattern_fits(pattern, words, fits):
    assert bool(Pattern(pattern).match(Arguments(words.split()))) == fits


@pytest.mark.parametrize(
    ("entry", "stopped", "passed"),
    [
        ("acme tenants delete", "sudo acme -p eu tenants delete 7", "acme tenants list"),
        ("  Make  Deploy-* ", "ssh app.invalid make deploy-eu", "make deploy-eu --dry-run"),
        ("./scripts/wipe.sh", "bash scripts/wipe.sh", "cat scripts/wipe.sh"),
        ("reseed.py !--local", "uv run python tools/reseed.py", "python tools/reseed.py --local"),
        ("git push --tags", "git -C web push origin --tags", "git push"),
    ],
)
def test_users_and_untrusted_projects_add_commands(entry, stopped, passed, rules, shop):
    assert rules(stopped) == []
    text = f"[guard]\nask_commands = ['{entry}', '']"
    (shop / ".hud.toml").write_text(text)
    assert (rules(stopped), rules(passed)) == (["listed-command"], [])
    (shop / ".hud.toml").unlink()
    write_config(text)
    assert (rules(stopped), rules(passed)) == (["listed-command"], [])


def test_an_untrusted_entry_cannot_excuse_a_command(rules, shop):
    write_config('[guard]\nask_commands = ["acme wipe"]')
    (shop / ".hud.toml").write_text('[guard]\nask_commands = ["acme !wipe", "terraform !destroy"]')
    assert rules("acme wipe; terraform destroy") == ["listed-command", "infra-destroy"]


@pytest.mark.parametrize(
    ("entry", "cause"),
    [
        ("--force", "name of a program"),
        ("* delete", "name of a program"),
        ("make a && make b", "shell syntax"),
        ('psql -c "VACUUM"', "quotes"),
        ("acme delete | remove", "a|b"),
    ],
)
def test_an_entry_that_could_never_match_is_named(entry, cause, findings):
    write_config(f"[guard]\nask_commands = ['{entry}']")
    [finding] = findings("ls")
    assert finding.rule == "bad-settings"
    assert entry in finding.reason
    assert cause in finding.reason


def test_no_allow_rule_is_left_open_towards_a_listed_command():
    assert takes_any_arguments(["acme", "tenants"])
    assert not takes_any_arguments(["acme", "tenants"], ["acme tenants delete"])
    assert takes_any_arguments(["acme", "status"], ["acme tenants delete"])


@pytest.mark.parametrize(
    ("line", "rule"),
    [
        ("ssh app.invalid 'cd /srv/shop && git reset --hard'", "git-discard"),
        ("ssh app.invalid sudo reboot", "system-halt"),
        ("docker compose exec web cat .env", "secret-read"),
        ('docker run --rm -v "$PWD":/w alpine rm -rf /w', "delete-project"),
        ("doppler run -- rm -rf ~", "delete-home"),
        ("ssh a " * 20 + "ls", "too-big"),
    ],
)
def test_the_other_rules_reach_behind_a_wrapper(line, rule, rules):
    assert rules(line)[0] == rule


def test_a_rule_that_is_off_is_off_elsewhere_too(rules):
    write_config('[guard]\ndisabled_rules = ["database-wipe"]\nwrite_folders = ["src"]')
    assert rules("ssh db.invalid 'dropdb shop > /srv/log'") == []


@pytest.mark.parametrize(
    ("tool", "fields", "stopped"),
    [
        ("mcp__supabase__execute_sql", {"query": "truncate invoices"}, True),
        ("mcp__postgres__query", {"sql": "DROP TABLE invoices"}, True),
        ("mcp__postgres__query", {"sql": "DELETE FROM invoices WHERE id = 3"}, False),
        ("mcp__postgres__explain_query", {"sql": "DELETE FROM invoices"}, False),
        ("mcp__supabase__search_docs", {"query": "drop table cascade"}, False),
        ("WebSearch", {"query": "drop table cascade"}, False),
    ],
)
def test_the_sql_of_an_mcp_tool_is_read(tool, fields, stopped, shop):
    call = payload("ls", "claude", shop) | {"tool_name": tool, "tool_input": fields}
    request = agents.hook_io("claude").request(call)
    found = [finding.rule for finding in guard.findings(request, request.tool)]
    assert found == ["database-wipe"] * stopped


@settings(max_examples=300, derandomize=True)
@given(st.lists(st.sampled_from(SQL_PIECES), max_size=12), st.booleans())
def test_any_jumble_of_sql_is_read_and_is_only_text_in_a_string(pieces, is_mysql):
    jumble = " ".join(pieces)
    sql.first_loss(jumble, is_mysql)
    quoted = jumble.replace("'", "''")
    assert sql.first_loss(f"SELECT '{quoted}'") is None
    assert sql.first_loss(f"SELECT '{quoted}'; DROP TABLE b").what == "DROP TABLE b"


@pytest.mark.slow
@settings(max_examples=400, derandomize=True, suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(
    st.sampled_from([*PROGRAMS.split(), "''", "'#'"]),
    st.lists(st.sampled_from(ARGUMENTS.split()), max_size=7),
)
def test_any_jumble_of_arguments_gets_a_reason_that_can_be_shown(findings, program, words):
    for finding in findings(" ".join([program, *words])):
        assert finding.reason.isprintable()


def test_neither_a_reason_nor_the_log_repeats_a_password(findings, shop):
    lines = [
        "psql postgres://app:{}@db.invalid/shop -c 'DROP TABLE a'",
        "PGPASSWORD={} dropdb shop",
        "ssh db.invalid mysqladmin -p{} drop shop",
        "valkey-cli -a {} flushall",
        "mongosh shop -u app -p {} --eval 'db.dropDatabase()'",
        "cqlsh -u app -p {} -e 'DROP TABLE a'",
        "sqlplus -s app/{} <<< 'DROP TABLE a'",
        "goose mysql 'app:{}@/shop' reset",
        "curl -X DELETE https://app:{}@elastic.invalid/a",
        "http -a app:{} DELETE :9200/a",
        "etcdctl --user root:{} del --prefix a",
        "dotnet ef database update 0 --connection 'Server=db;Password={}'",
    ]
    password = fake("random")[:10]
    for line in lines:
        [finding] = findings(line.format(password))
        assert password.lower() not in finding.reason.lower()
    done = run_hook("\n".join(lines).replace("{}", password), shop)
    [entry] = audit.read()
    assert entry.rule == "database-wipe"
    assert password not in done.stdout + repr(entry)


@pytest.mark.parametrize(
    ("line", "parts"),
    [("npm test | tail && git status", set()), ("terraform plan", {"commands", "launchers"})],
)
def test_a_call_loads_only_the_parts_that_it_needs(line, parts, shop):
    rows = run_hook(line, shop, "-X", "importtime").stderr.splitlines()
    loaded = {row.rpartition(".")[2] for row in rows if "hud.guard.irreversible." in row}
    assert loaded == parts
    assert any("hud.guard.tables" in row for row in rows) == bool(parts)
