"""What Codex's arguments ask for."""

from collections.abc import Sequence

from hud.agents.arguments import first_word, has_option

_WITH_VALUES = (
    "-a --ask-for-approval -c --config -C --cd -i --image -m --model -p --profile -s --sandbox --add-dir "
    "--disable --enable --env --local-provider --remote --remote-auth-token-env"
).split()
_HEADLESS = ("exec", "e", "review")
# The shared daemon is `codex app-server`.
_NO_SESSION = (
    "a agents app app-server apply archive cloud completion debug delete doctor exec-server features help "
    "login logout mcp mcp-server migrate-nfs-db migrate-rollouts plugin queue remote-control sandbox "
    "unarchive update"
).split()
_ONLY_PRINTS = ("-h", "--help", "-V", "--version")
_RUNS_ELSEWHERE = ("--remote", "--cloud")


def starts_session(arguments: Sequence[str]) -> bool:
    if has_option(arguments, *_ONLY_PRINTS, *_RUNS_ELSEWHERE):
        return False
    return first_word(arguments, _WITH_VALUES) not in _NO_SESSION


def is_headless(arguments: Sequence[str]) -> bool:
    return first_word(arguments, _WITH_VALUES) in _HEADLESS
