"""What Qwen Code's arguments ask for."""

from collections.abc import Sequence

from hud.agents.arguments import has_option, starts_with_command

_COMMANDS = "auth board channel extensions hooks mcp review sandbox serve sessions update".split()
_ONLY_PRINTS = ("-h", "--help", "-v", "--version", "-l", "--list-extensions")
_RUNS_NO_HOOKS = ("--bare", "--safe-mode")
_TAKES_NO_VALUE = ("-y", "--yolo", "-c", "--continue", "-d", "--debug", "--fork-session", "--screen-reader")


def starts_session(arguments: Sequence[str]) -> bool:
    if starts_with_command(arguments, _COMMANDS):
        return False
    return not has_option(arguments, *_ONLY_PRINTS, *_RUNS_NO_HOOKS)


def is_headless(arguments: Sequence[str]) -> bool:
    if has_option(arguments, "-i", "--prompt-interactive"):
        return False
    return has_option(arguments, "-p", "--prompt", "--acp") or _has_bare_prompt(arguments)


def after_script(arguments: Sequence[str]) -> Sequence[str]:
    """The user's own, of those that Node was started with."""
    scripts = (place for place, word in enumerate(arguments) if word.endswith((".js", "/qwen")))
    return arguments[next(scripts, -1) + 1 :]


def _has_bare_prompt(arguments: Sequence[str]) -> bool:
    words = [word for word in arguments if word not in _TAKES_NO_VALUE and not _holds_its_value(word)]
    while words and words[0].startswith("-"):
        has_value = len(words) > 1 and not words[1].startswith("-")
        del words[: 2 if has_value else 1]
    return bool(words)


def _holds_its_value(word: str) -> bool:
    return word.startswith("-") and "=" in word
