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
from hud.cli.recorded import add_session_flag, current_history
from hud.history.export import document, table, trace
from hud.state.alerts import AlertSettings


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--format", type=str.lower, choices=("json", "csv", "trace", "otlp"), default="json")
    parser.add_argument("--json", dest="format", action="store_const", const="json", help="--format json")
    add_session_flag(parser)


def run(args: argparse.Namespace) -> int:
    with current_history() as history:
        session = history.find(args.session)
        if args.format == "json":
            output.stream_json(document.whole(history, session, config.load("alerts", AlertSettings)))
        elif args.format == "csv":
            table.write(history, session, sys.stdout)
        elif args.format == "trace":
            output.stream_json({"displayTimeUnit": "ms", "traceEvents": trace.events(history, session)})
        else:
            try:
                from hud.history.export import otlp
            except ModuleNotFoundError:
                raise HudError(
                    "OTLP export needs an extra: in hud's checkout, pip install '.[otlp]'"
                ) from None
            otlp.write(history, session, sys.stdout)
    return 0
