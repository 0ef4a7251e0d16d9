"""Database clients: finds the SQL or the Redis commands that one is given."""

import re

from hud.guard import places
from hud.guard.irreversible import sql
from hud.guard.programs.call import Call
from hud.shell import marks

_MYSQL_LIKE = ("mysql", "mariadb", "mycli", "mysqlsh", "clickhouse", "clickhouse-client", "bq", "wp")
_OPEN_A_FILE = ("sqlite3", "sqlite", "litecli", "duckdb", "sqlite-utils")
_FILE_CLIENT_VALUED = "-c -s -f -cmd -init -separator -newline -nullvalue"
_NAME_A_DATABASE = "-d -D --dbname --database"
_SERVER_CLIENT_VALUED = f"{_NAME_A_DATABASE} -h -U -u -P -c -e -f -v -o --host --user --username"
_OPTION_BEFORE_VALUE = r"^(?:--?[a-z][a-z-]*=|-[ceqQ](?=[A-Za-z]{4}))"
_EMPTIES_GRAPH = r"(?i)\bMATCH\s*\((\w+)\)\s*DETACH\s+DELETE\s+\1\b"
_FLUSHES = r"(?im)^[ \t]*(flushall|flushdb)\b"
_FLUSHES_IN_LUA = r"""(?i)redis\.p?call\(\s*['"](flushall|flushdb)"""


def inspect_sql_client(call: Call) -> None:
    text = "\n;\n".join(given_texts(call))
    if call.name == "cypher-shell" and re.search(_EMPTIES_GRAPH, text):
        call.check.flag("database-wipe", "DETACH DELETE of every node")
    loss = sql.first_loss(text, is_mysql=call.name in _MYSQL_LIKE)
    if loss and (loss.is_database or not _is_on_scratch_database(call, text)):
        call.check.flag("database-wipe", loss.what)


def given_texts(call: Call) -> list[str]:
    """Its input, its arguments, and the files among them that the same command wrote. No other is read."""
    texts = []
    for word in call.args:
        value = re.sub(_OPTION_BEFORE_VALUE, "", word).removeprefix(marks.HERESTRING)
        file = value.removeprefix(".read ").removeprefix("source ").removeprefix("\\i ")
        texts.append(call.check.saved(file, call.cwd) or value.replace(marks.BREAK, " "))
    return [*texts, call.stdin]


def _is_on_scratch_database(call: Call, text: str) -> bool:
    if re.search(r"(?im)\battach\b|^\s*(?:\.open|\\c|\\connect|use)\s", text):  # it moves on to another
        return False
    if call.name in _OPEN_A_FILE:
        return _is_scratch_file(call, call.options(_FILE_CLIENT_VALUED).first_operand)
    options = call.options(_SERVER_CLIENT_VALUED)
    names = options.values(_NAME_A_DATABASE) or options.operands[:1]
    return any(sql.is_scratch_database(name.partition("?")[0].rpartition("/")[2]) for name in names)


def _is_scratch_file(call: Call, word: str) -> bool:
    if word in ("", ":memory:"):
        return True
    path = places.resolve(call.absolute(word))
    return path.startswith("/") and call.check.places.zone(path) == "scratch"


def inspect_redis(call: Call) -> None:
    """The table has the commands in its arguments."""
    flush = re.search(_FLUSHES, call.stdin) or re.search(_FLUSHES_IN_LUA, " ".join(call.args))
    if flush:
        call.check.flag("database-wipe", f"{call.name} {flush[1]}")
    deletes = any(word.lower() in ("del", "unlink") for word in call.args)
    if deletes and call.args[-1] == marks.UNKNOWN:  # as in `redis-cli keys '*' | xargs redis-cli del`
        call.check.flag("database-wipe", f"{call.name} DEL of every key that is listed")
