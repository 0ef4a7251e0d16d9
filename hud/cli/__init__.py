"""The `hud` command. Each subcommand is a module with `add_arguments(parser)` and `run(args)`.

A module loads only when its command is chosen. Its docstring is the command's help, examples included.
"""

import os
import sys

from hud.base.errors import HudError
from hud.base.text import one_line


def main() -> int:
    """Run a command. Exit codes: 0 done, 1 failed, 2 wrong usage, 130 interrupted."""
    arguments = sys.argv[1:]
    try:
        status = _dispatch(arguments)
        sys.stdout.flush()
    except BrokenPipeError:  # `hud export | head`
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return 0
    except (HudError, OSError) as error:
        print(f"hud: {one_line(str(error))}", file=sys.stderr)
        return 1
    except KeyboardInterrupt:
        return 130
    return status


def _dispatch(arguments: list[str]) -> int:
    if arguments == ["statusline"]:  # runs every few seconds, and argparse would double its cost
        from hud.cli.statusline import show

        return show()
    from hud.cli.parser import parse

    args = parse(arguments)
    return int(args.run(args))
