"""How Codex is started, and what it takes for one launch."""

import json
from collections.abc import Sequence

from hud.agents.launches import Additions, HooksTable, first_word, has_option

FOLDERS = ("CODEX_HOME",)
IN_OUR_TMUX: dict[str, str] = {}

_WITH_VALUES = (
    "-a --ask-for-approval -c --config -C --cd -i --image -m --model -p --profile -s --sandbox --add-dir "
    "--disable --enable --env --local-provider --remote --remote-auth-token-env"
)
_HEADLESS = ("exec", "e", "review")
_NO_SESSION = (
    "a agents app app-server apply archive cloud completion debug delete doctor exec-server features help "
    "login logout mcp mcp-server migrate-nfs-db migrate-rollouts plugin queue remote-control sandbox "
    "unarchive update"
)


def starts_session(arguments: Sequence[str]) -> bool:
    """Whether the session runs in this process. The shared daemon is `codex app-server`."""
    elsewhere = has_option(arguments, "-h", "--help", "-V", "--version", "--remote", "--cloud")
    return not elsewhere and _command(arguments) not in _NO_SESSION.split()


def is_headless(arguments: Sequence[str]) -> bool:
    return _command(arguments) in _HEADLESS


def is_attended(arguments: Sequence[str], on_terminal: bool) -> bool:
    return on_terminal and starts_session(arguments) and not is_headless(arguments)


def always(arguments: Sequence[str]) -> Additions:
    """The daemon would run the hooks with the pid and the pane of whichever session started it."""
    return Additions(
        () if has_option(arguments, "--no-daemon") or is_headless(arguments) else ("--no-daemon",)
    )


def ignores_installed_hooks(arguments: Sequence[str]) -> bool:
    return False


def hooks(arguments: Sequence[str], table: HooksTable) -> Additions | None:
    overrides = [word for event, groups in table.items() for word in ("-c", f"hooks.{event}={_toml(groups)}")]
    notice = (
        "Codex runs hud's hooks only once you have reviewed them, which it asks at an interactive start. "
        "The HUD opens at your first prompt."
    )
    return Additions(tuple(overrides), notice=notice)


def log(arguments: Sequence[str], path: str) -> Additions | None:
    """None: Codex logs no hook runs."""
    return None


def _command(arguments: Sequence[str]) -> str:
    return first_word(arguments, _WITH_VALUES.split())


def _toml(value: object) -> str:
    if isinstance(value, dict):
        return "{" + ", ".join(f"{key} = {_toml(item)}" for key, item in value.items()) + "}"
    if isinstance(value, list):
        return "[" + ", ".join(map(_toml, value)) + "]"
    return json.dumps(value, ensure_ascii=False)
