"""How Codex is started, and what it takes for one launch."""

import glob
import json
import os
from collections.abc import Sequence

from hud.agents.arguments import has_option
from hud.agents.codex import command_line
from hud.agents.codex.home import home
from hud.agents.launch import Launch
from hud.agents.protocol import Additions, Launcher
from hud.agents.releases import Version
from hud.base import files
from hud.hookconfig.hook_tables import HooksTable

_TAKES_NO_DAEMON = Version(0, 156, 0)  # to an earlier one the flag is an error
_LOG_VARIABLE = "RUST_LOG"
_COMMAND_VARIABLES = "shell_environment_policy"


class CodexLauncher(Launcher):
    def __init__(self) -> None:
        self.tmux_variables = {}

    def starts_session(self, arguments: Sequence[str]) -> bool:
        return command_line.starts_session(arguments)

    def is_headless(self, arguments: Sequence[str]) -> bool:
        return command_line.is_headless(arguments)

    def ignores_installed_hooks(self, arguments: Sequence[str]) -> bool:
        return False

    def always(self, arguments: Sequence[str], version: Version | None) -> Additions:
        """The daemon would run the hooks with the pid and the pane of whichever session started it."""
        if has_option(arguments, "--no-daemon") or self.is_headless(arguments):
            return Additions()
        if version is None:
            return Additions(notice="codex --version gave no answer; if no pane opens, add --no-daemon")
        if version < _TAKES_NO_DAEMON:
            return Additions()
        return Additions(("--no-daemon",))

    def timing_log(self, arguments: Sequence[str], path: str) -> Additions | None:
        from hud.agents.codex import log  # loads the decoders

        if self.is_headless(arguments) or _user_has_log_settings(arguments):
            return None
        folder = files.private_dir(f"{path}.d")  # it takes only a folder
        os.symlink(path, os.path.join(folder, log.FILE_NAME))
        for database in glob.glob(os.path.join(glob.escape(home()), "logs_*.sqlite")):  # which would move too
            os.symlink(os.path.abspath(database), os.path.join(folder, os.path.basename(database)))
        overrides = (f"log_dir={_toml(folder)}", f"{_COMMAND_VARIABLES}.exclude={_toml([_LOG_VARIABLE])}")
        options = tuple(word for override in overrides for word in ("-c", override))
        return Additions(options, ((_LOG_VARIABLE, log.FILTER),))

    def resume(self, session: str) -> tuple[str, ...] | None:
        return ("resume", session)

    def resume_elsewhere(self, session: str) -> tuple[str, ...] | None:
        return ("resume", session, "--cd", ".")  # or it may work in the old folder, where no hook can start


def add_hooks(arguments: Sequence[str], table: HooksTable) -> Additions:
    overrides = []
    for event, groups in table.items():
        overrides += ["-c", f"hooks.{event}={_toml(groups)}"]
    notice = (
        "Codex runs hud's hooks only once you have reviewed them, which it asks at an interactive start. "
        "The HUD opens at your first prompt."
    )
    return Additions(tuple(overrides), notice=notice)


def _user_has_log_settings(arguments: Sequence[str]) -> bool:
    """Our variable must be kept from the agent's commands, and that would replace a list of the user's."""
    from hud.agents.codex import config

    if _LOG_VARIABLE in os.environ or has_option(arguments, "-C", "--cd"):  # another project's settings
        return True
    keys = config.in_force(Launch(os.environ, arguments, os.getcwd(), model=None, window=None))
    return any(key.startswith(("log_dir", _COMMAND_VARIABLES)) for key in keys)


def _toml(value: object) -> str:
    if isinstance(value, dict):
        return "{" + ", ".join(f"{key} = {_toml(item)}" for key, item in value.items()) + "}"
    if isinstance(value, list):
        return "[" + ", ".join(map(_toml, value)) + "]"
    return json.dumps(value, ensure_ascii=False)
