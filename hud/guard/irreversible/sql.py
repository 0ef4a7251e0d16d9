"""Finds the statements in SQL that lose data. Strings, comments and the bodies of routines are only text."""

import re
from collections.abc import Iterator
from itertools import pairwise
from typing import NamedTuple

from hud.shell import marks

_END = ";"
_GROUP = "()"  # in place of what stood in brackets
_RUN_RESULT = "\\gexec"
# A client's own commands, such as `\c shop`, `.mode csv` and `GO`, end a statement too.
_TOKEN = r"""(?msx)
    (?P<comment> --[^\n]*+ | /\*.*?(?:\*/|\Z) | (?<!\S)\#\ [^\n]*+ )
  | (?P<end> ; | \\gexec | \\[gG] | \\[a-z!][^\n]*+ | ^[ \t]*+(?:\.[a-z][^\n]*+|(?i:go)[ \t\r]*+$) )
  | (?P<string> [eE]'(?:[^'\\]|\\.|'')*+'? | '{string}'? | \$(?P<tag>[A-Za-z_]*+)\$.*?(?:\$(?P=tag)\$|\Z) )
  | (?P<word> (?:[\w\ufdd0-\ufdd7]++|"[^"]*+"?|`[^`]*+`?|\[\w++\]|\.)++ | \S )
"""
_PLAIN_STRING = r"(?:[^']|'')*+"
_ESCAPED_STRING = r"(?:[^'\\]|\\.|'')*+"

_DATABASES = ("DATABASE", "SCHEMA", "KEYSPACE")
_HOLD_DATA = (*_DATABASES, "TABLE", "TABLES", "OWNED", "MEASUREMENT", "COLUMNFAMILY")
_USED_BY_COLUMNS = ("TYPE", "DOMAIN", "EXTENSION")
# What ALTER TABLE can drop without losing a value. Any other word is a column or a partition.
_HOLD_NO_DATA = frozenset(
    "CONSTRAINT INDEX KEY PRIMARY FOREIGN CHECK DEFAULT NOT IDENTITY EXPRESSION PROJECTION TRIGGER".split()
)
_ONLY_MENTION = frozenset("CREATE GRANT REVOKE DENY SHOW HELP PRAGMA VACUUM PREPARE COMMENT MERGE".split())
_ROUTINES = frozenset(("TRIGGER", "PROCEDURE", "FUNCTION", "EVENT"))
_BEFORE_NAME = frozenset("TABLE FROM ONLY IF EXISTS BY TEMP TEMPORARY UNLOGGED".split())
_AFTER_NAMES = frozenset("CASCADE RESTRICT RESTART CONTINUE WITH ON SYNC PURGE".split())
_AFTER_CONDITION = frozenset(("RETURNING", "ORDER"))
_AFTER_EXECUTE = ("''", _GROUP, "FORMAT", "IMMEDIATE", "SP_MSFOREACHTABLE")
_ALWAYS_TRUE = (["1"], ["TRUE"], ["1", "=", "1"])
_SCRATCH_TABLE = r"(?i)_*te?mp[_.].*|.*_te?mp|scratch.*"
_SCRATCH_DATABASE = (
    r"(?i)(?:test|te?mp|scratch)_\w+|\w+_(?:test|te?mp|scratch)(?:_?\d+|_?db)?|test_?db|scratch"
)
_MAX_NESTING = 3  # a string that is run, inside a block


class Loss(NamedTuple):
    what: str  # such as "DROP TABLE orders"
    is_database: bool = False  # a whole one, whichever the client is connected to


def first_loss(sql: str, is_mysql: bool = False) -> Loss | None:
    """MySQL has backslashes in its strings, and can't roll back a DROP or a TRUNCATE."""
    return next(_Script(is_mysql).losses(sql), None)


def is_scratch_database(name: str) -> bool:
    """Named as one that tests make and remake."""
    return bool(re.fullmatch(_SCRATCH_DATABASE, name))


class _Statement:
    def __init__(self) -> None:
        self.words: list[str] = []  # outside all brackets
        self.clauses = [self.words]  # those, and the words of each pair of brackets
        self.strings: list[str] = []
        self.runs_its_result = False
        self._open = [self.words]

    def add(self, word: str) -> None:
        if word == "(":
            self._open[-1].append(_GROUP)
            self._open.append([])
            self.clauses.append(self._open[-1])
        elif word != ")":
            self._open[-1].append(word)
        elif len(self._open) > 1:
            self._open.pop()


class _Script:
    def __init__(self, is_mysql: bool) -> None:
        self._is_mysql = is_mysql
        self._made: set[str] = set()  # by this script, so they hold nothing of the user's

    def losses(self, sql: str, nesting: int = 0) -> Iterator[Loss]:
        uncommitted: list[Loss] | None = None  # of the open transaction; None outside one
        in_routine = False  # in a function's body, which is stored and not run
        for statement in self._statements(sql):
            keywords = _upper(statement.words)
            if in_routine or _opens_routine(keywords):
                in_routine = keywords[-1] != "END"
            elif keywords[0] in ("BEGIN", "START") and len(keywords) <= 2:
                yield from uncommitted or ()
                uncommitted = []
            elif keywords[0] == "ROLLBACK" and "TO" not in keywords:
                uncommitted = None
            elif keywords[0] in ("COMMIT", "END"):
                yield from uncommitted or ()
                uncommitted = None
            elif uncommitted is None or (self._is_mysql and keywords[0] not in ("DELETE", "UPDATE")):
                # MySQL can't roll back a DROP or a TRUNCATE.
                yield from self._losses_in(statement, keywords, nesting)
            else:
                uncommitted += self._losses_in(statement, keywords, nesting)
        yield from uncommitted or ()

    def _statements(self, sql: str) -> Iterator[_Statement]:
        pattern = _TOKEN.replace("{string}", _ESCAPED_STRING if self._is_mysql else _PLAIN_STRING)
        statement = _Statement()
        for token in re.finditer(pattern, f"{sql}\n{_END}"):
            if token["string"]:
                statement.strings.append(_unquoted(token["string"]))
                statement.add("''")
            elif token["word"]:
                statement.add(token["word"])
            elif token["end"] and statement.words:
                statement.runs_its_result = token["end"] == _RUN_RESULT
                yield statement
                statement = _Statement()

    def _losses_in(self, statement: _Statement, keywords: list[str], nesting: int) -> Iterator[Loss]:
        if keywords[0] == "CREATE":
            self._note_made(statement.words, keywords)
        if keywords[0] in _ONLY_MENTION or _only_explains(statement):
            return
        runs_strings = statement.runs_its_result or keywords[0] == "DO" or _executes(keywords)
        if runs_strings and nesting < _MAX_NESTING:
            for text in statement.strings:
                yield from self.losses(f"{text} {marks.UNKNOWN}", nesting + 1)  # a name may be joined on
        for clause in statement.clauses:
            if loss := self._loss_in(clause):
                yield loss

    def _note_made(self, words: list[str], keywords: list[str]) -> None:
        may_exist = "EXISTS" in keywords[:6] or "REPLACE" in keywords[:3]
        for place, keyword in enumerate(keywords[:4]):
            if keyword in _HOLD_DATA and not may_exist:
                self._made.update(name.lower() for name in _names(words[place + 1 : place + 2]))

    def _loss_in(self, words: list[str]) -> Loss | None:
        keywords = _upper(words)
        for place, keyword in enumerate(keywords[:-1]):
            match keyword:
                case "SELECT" | "INSERT" | "MATCH":  # the last is Cypher's
                    return None
                case "ALTER":
                    return self._altered(words[place + 1 :])
                case "DROP":
                    return self._dropped(words[place + 1 :])
                case "TRUNCATE":
                    return self._unless_scratch("TRUNCATE", words[place + 1 :])
                case "DELETE" | "UPDATE":
                    return self._changed_rows(keyword, words[place + 1 :])
        return None

    def _dropped(self, words: list[str]) -> Loss | None:
        kind = words[0].upper()
        if kind in _USED_BY_COLUMNS and words[-1].upper() == "CASCADE":
            return self._unless_scratch(f"DROP {kind}", words[1:], " CASCADE")
        if kind not in _HOLD_DATA:
            return None
        if kind not in _DATABASES:
            return self._unless_scratch(f"DROP {kind}", words[1:])
        for name in _names(words[1:]):
            if name.lower() not in self._made and not is_scratch_database(name):
                return Loss(f"DROP {kind} {name}", is_database=kind != "SCHEMA")
        return None

    def _altered(self, words: list[str]) -> Loss | None:
        keywords = _upper(words)
        if keywords[0] != "TABLE":
            return None
        for keyword, following in pairwise(keywords):
            drops_values = keyword in ("DROP", "TRUNCATE") and following not in _HOLD_NO_DATA
            deletes_all = keyword == "DELETE" and following == "WHERE" and not _has_condition(keywords)
            if drops_values or deletes_all:
                return self._unless_scratch("ALTER TABLE", words, f" {keyword} …")
        return None

    def _changed_rows(self, verb: str, words: list[str]) -> Loss | None:
        keywords = _upper(words)
        if _has_condition(keywords) or "JOIN" in keywords:
            return None
        if verb == "UPDATE" and "SET" not in keywords[1:]:
            return None
        return self._unless_scratch(verb if verb == "UPDATE" else "DELETE FROM", words, " on every row")

    def _unless_scratch(self, action: str, words: list[str], ending: str = "") -> Loss | None:
        for name in _names(words):
            if name.lower() not in self._made and not re.fullmatch(_SCRATCH_TABLE, name):
                return Loss(f"{action} {name}{ending}")
        return None


def _upper(words: list[str]) -> list[str]:
    return [word.upper() for word in words]


def _unquoted(string: str) -> str:
    if string.startswith("$"):
        quote = string[: string.index("$", 1) + 1]
        return string.removeprefix(quote).removesuffix(quote)
    return string.partition("'")[2].removesuffix("'").replace("''", "'")


def _names(words: list[str]) -> Iterator[str]:
    """The list that these words start with, as in `IF EXISTS a, b CASCADE`."""
    expects_name = True
    for word in words:
        keyword = word.upper()
        if word == ",":
            expects_name = True
        elif not expects_name or word in (_GROUP, "''") or keyword in _AFTER_NAMES:
            return
        elif keyword not in _BEFORE_NAME:
            expects_name = False
            yield re.sub(r'["`\[\]]', "", word)


def _has_condition(keywords: list[str]) -> bool:
    if "WHERE" not in keywords:
        return False
    condition: list[str] = []
    for keyword in keywords[keywords.index("WHERE") + 1 :]:
        if keyword in _AFTER_CONDITION:
            break
        if keyword != marks.UNKNOWN or not condition:
            condition.append(keyword)
    return condition not in _ALWAYS_TRUE


def _opens_routine(keywords: list[str]) -> bool:
    """One whose body is not quoted, and so has semicolons of its own."""
    return keywords[0] == "CREATE" and "BEGIN" in keywords and not _ROUTINES.isdisjoint(keywords)


def _only_explains(statement: _Statement) -> bool:
    """With ANALYZE, the statement is run."""
    if statement.words[0].upper() != "EXPLAIN":
        return False
    return not any("ANALYZE" in _upper(clause[:4]) for clause in statement.clauses)


def _executes(keywords: list[str]) -> bool:
    """As `EXECUTE 'DROP TABLE ' || name` does. The strings of `EXECUTE prepared('…')` are values."""
    return any(word in ("EXECUTE", "EXEC") and then in _AFTER_EXECUTE for word, then in pairwise(keywords))
