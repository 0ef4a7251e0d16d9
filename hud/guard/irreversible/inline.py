"""Calls that wipe a database, in code on a command line: `mongosh --eval`, `rails runner`, `python -c`."""

import re

from hud.guard.irreversible import databases, sql
from hud.guard.programs.call import Call
from hud.guard.programs.code import Code

# In these, a string literal has become its number between two NULs.
_WIPES = (
    r"\b(?:dropDatabase|drop_database|dropCollection|drop_collection|drop_all|dropAllTables)(?=[(:])"
    r"|\.drop\(\)"
    r"|\b(?:deleteMany|delete_many|db\.\w++\.remove|updateMany|update_many)\(\s*\{\s*\}|\bdeleteMany\(\)"
    r"|\.(?i:flushall|flushdb)\("
    r"|\.objects\.all\(\)\.delete\(\)"
    r"|\b[A-Z]\w*+(?:\.all|\.unscoped)?\.(?:delete_all|destroy_all)\b(?!\((?![A-Z][\w.]*\)))"
    r"|(?:::|\0\)->)truncate\(\)|\bSchema::drop"
    r"|\bsync\(\{\s*force:\s*true"
)
_RUNS_SQL = (
    r"(?<![a-zA-Z])(?:execute(?:script|RawUnsafe|Raw)?|exec_driver_sql|(?:db|conn|sqlite)\.(?:exec|run)"
    r"|query|prepare|raw|sql|statement|unsafe)"
    r"(?:\(\s*(?:text\()?[frb]?| )?(\0\d+\0)(?!\s*[+\0]|\s*f\0)"
)
_CHANGES_DATABASE = r"getSiblingDB|\buse\b"
_USES_SCRATCH = (
    r"""(?i):memory:|sqlite://["']|tempfile|mkdtemp|tmpdir|/tmp/|mock|fakeredis|_test\b|duckdb\.connect\(\)"""
)


def inspect_console(call: Call) -> None:
    on_scratch = any(sql.is_scratch_database(word.rpartition("/")[2]) for word in call.args)
    for source in databases.given_texts(call):
        if not on_scratch or re.search(_CHANGES_DATABASE, source):
            inspect_code(call, source)


def inspect_code(call: Call, source: str) -> None:
    if re.search(_USES_SCRATCH, source):
        return
    code = Code(source.replace("\0", ""))
    if found := re.search(_WIPES, code.text):
        name = re.findall(r"[A-Za-z_]+", found[0].partition("({")[0])[-1]
        call.check.flag("database-wipe", f"{name} in {call.name}")
    statements = code.literals_in("".join(re.findall(_RUNS_SQL, code.text)))
    if loss := sql.first_loss("\n;\n".join(statements)):
        call.check.flag("database-wipe", loss.what)
