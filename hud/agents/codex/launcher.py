"""How Codex is started, and what it takes for one launch."""

import json
from collections.abc import Sequence

from hud.agents.arguments import has_option
from hud.agents.codex import command_line
from hud.agents.protocol import Additions, Launcher
from hud.agents.releases import Version
from hud.hookconfig.hook_tables import HooksTable

_TAKES_NO_DAEMON = Version(0, 156, 0)  # to an earlier one the flag is an error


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
        return None  # it logs no hook runs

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


def _toml(value: object) -> str:
    if isinstance(value, dict):
        return "{" + ", ".join(f"{key} = {_toml(item)}" for key, item in value.items()) + "}"
    if isinstance(value, list):
        return "[" + ", ".join(map(_toml, value)) + "]"
    return json.dumps(value, ensure_ascii=False)
