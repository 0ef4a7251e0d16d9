"""Remove what hud has recorded, for good. It says what will go, and asks.

examples:
  hud purge --session 7d85     one session: its history, audit entries and prompts
  hud purge --project .        a project: its sessions, audit entries and checkpoints
  hud purge                    everything; your settings and the installed hooks stay
"""

import argparse
import glob
import os
import shutil
from contextlib import suppress

from hud import checkpoints
from hud.base import audit, files, news, paths, text
from hud.base.errors import HudError
from hud.checks import memory
from hud.cli import output
from hud.cli.recorded import current_history
from hud.feed import ingest
from hud.history import replay, retention
from hud.history.store import History, SessionRow
from hud.launch import logs


def add_arguments(parser: argparse.ArgumentParser) -> None:
    scope = parser.add_mutually_exclusive_group()
    scope.add_argument(
        "--session", metavar="ID", default=argparse.SUPPRESS, help="the start of its id will do"
    )
    scope.add_argument("--project", metavar="DIR", nargs="?", const=".", help="default: this one")
    scope.add_argument("--all", action="store_true", help="everything, which is the default")
    output.add_yes_flag(parser)


def run(args: argparse.Namespace) -> int:
    if args.project == "":
        raise HudError("the project's folder is empty; name one, or use . for this one")
    with current_history() as history:
        if args.session is not None:
            _purge_session(history, history.find(args.session).id, args.yes)
        else:
            _purge_project(history, args.project and _project(history, args.project), args.yes)
    if copies := _damaged_copies():
        print(f"A damaged history that was set aside may hold some of it: {text.one_line(copies[0])}")
    return 0


def _project(history: History, directory: str) -> str:
    # A project that no longer exists must not be taken for the repository around it.
    exact = os.path.realpath(directory)
    return exact if history.latest(exact) or not os.path.isdir(exact) else paths.project_root(exact)


def _purge_session(history: History, id: str, yes: bool) -> None:
    sessions = [row for row in history.sessions(limit=-1) if row.id == id]
    _ask(sessions, "its audit entries, and its prompts in checkpoints (the files there stay)", yes)
    _remove(history, sessions)
    audit.purge(session=id)
    checkpoints.forget_session(id)
    print("Removed 1 session.")


def _purge_project(history: History, project: str | None, yes: bool) -> None:
    """One project, or with None all of them."""
    sessions = history.sessions(project=project, limit=-1)
    whose = f"of {text.one_line(project)}" if project else "of every project"
    _ask(sessions, f"the audit entries and all checkpoints {whose}, named ones too", yes)
    _remove(history, sessions)
    audit.purge(project=project)
    checkpoints.purge(project)
    memory.purge(project)
    if project is None:
        shutil.rmtree(paths.state("seen"), ignore_errors=True)
        for path in (*_damaged_copies(), paths.state("lifecycle.log")):
            with suppress(FileNotFoundError):
                os.unlink(path)
    else:
        for row in sessions:  # one may have worked in another tree as well
            audit.purge(session=row.id)
            checkpoints.forget_session(row.id)
    print(f"Removed {text.plural(len(sessions), 'session')} and the checkpoints {whose}.")


def _ask(sessions: list[SessionRow], besides: str, yes: bool) -> None:
    calls = text.plural(sum(row.calls for row in sessions), "tool call")
    print(f"This removes {text.plural(len(sessions), 'session')} with {calls}, {besides}.")
    if any(row.status != "ended" for row in sessions):
        print("An agent is still running; what it does from now on will be recorded.")
    output.confirm("Remove them for good?", yes)


def _remove(history: History, sessions: list[SessionRow]) -> None:
    with files.locked(paths.state("lock"), ingest.LOCK_WAIT):
        retention.remove(history.database, (row.id for row in sessions))
        retention.scrub(history.database)
    replay.remove_abandoned()
    logs.remove_abandoned()
    news.announce(news.HISTORY)


def _damaged_copies() -> list[str]:
    return sorted(glob.glob(glob.escape(paths.state("history.db")) + ".damaged-*"))
