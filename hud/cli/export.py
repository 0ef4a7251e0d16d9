"""Write one session to stdout. Secrets are redacted, as they are in history.

formats:
  json    the report, with every turn, call, hook run and stored event
  csv     a row for each call and hook run
  trace   a timeline for Perfetto or chrome://tracing
  otlp    OpenTelemetry traces as OTLP/JSON; needs the otlp extra

examples:
  hud export --format csv > session.csv
  hud export --format trace --session 7d85 > trace.json
  hud export --format otlp | curl --json @- localhost:4318/v1/traces
"""

import argparse
import sys

from hud.base import config
from hud.base.errors import HudError
from hud.cli import output
from hud.cli.recorded import add_session_flag, opened_session
from hud.history.export import document, table, trace
from hud.history.store import History
from hud.services.session_report import spending_of
from hud.state.alerts import AlertSettings
from hud.state.model import Session


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--format", type=str.lower, choices=tuple(_WRITERS), default="json")
    parser.add_argument("--json", dest="format", action="store_const", const="json", help="--format json")
    add_session_flag(parser)


def run(args: argparse.Namespace) -> int:
    with opened_session(args.session) as (history, session):
        write = _WRITERS[args.format]
        write(history, session)
    return 0


def _write_json(history: History, session: Session) -> None:
    settings = config.load("alerts", AlertSettings)
    output.stream_json(document.whole(history, session, settings, spending_of(history, session)))


def _write_csv(history: History, session: Session) -> None:
    table.write(history, session, sys.stdout)


def _write_trace(history: History, session: Session) -> None:
    output.stream_json({"displayTimeUnit": "ms", "traceEvents": trace.events(history, session)})


def _write_otlp(history: History, session: Session) -> None:
    try:
        from hud.history.export import otlp
    except ModuleNotFoundError:
        raise HudError("OTLP export needs an extra: install hud again as '.[otlp]' in place of '.'") from None
    otlp.write(history, session, sys.stdout)


_WRITERS = {"json": _write_json, "csv": _write_csv, "trace": _write_trace, "otlp": _write_otlp}
