"""Usage: python killed.py LOG STEP ARGUMENT...

Run `hud ARGUMENT...`, and list in LOG each step that can change what is stored: an SQL statement other than
a query, or a file's opening for writing, renaming or removal. Die of SIGKILL just before step number STEP.
"""

import itertools
import os
import runpy
import signal
import sqlite3
import sys

log = os.open(sys.argv.pop(1), os.O_WRONLY | os.O_CREAT | os.O_TRUNC)
fatal = int(sys.argv.pop(1))
numbers = itertools.count()
connect = sqlite3.connect


def step(text):
    os.write(log, " ".join(text.split()).encode(errors="replace") + b"\n")
    if next(numbers) == fatal:
        os.kill(os.getpid(), signal.SIGKILL)


def on_statement(statement):
    if not statement.lstrip().startswith("SELECT"):
        step(statement)


def on_audit_event(event, args):
    is_write = event == "open" and args[2] & (os.O_WRONLY | os.O_RDWR)
    if is_write or event in ("os.rename", "os.remove", "os.truncate"):
        step(f"{event} {args[0]}")


def traced_connect(*args, **options):
    connection = connect(*args, **options)
    connection.set_trace_callback(on_statement)
    return connection


sys.dont_write_bytecode = True  # or the first run would have more steps than the next
sqlite3.connect = traced_connect
sys.addaudithook(on_audit_event)
runpy.run_module("hud", run_name="__main__")
