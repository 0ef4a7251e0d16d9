"""Reading a client's command line."""

from collections.abc import Container, Sequence


def has_option(arguments: Sequence[str], *names: str) -> bool:
    """Whether one of the options is given, as `--name`, `--name=value` or a letter in `-abc`."""
    return any(option in names for word in _before_separator(arguments) for option in _options_in(word))


def option_value(arguments: Sequence[str], name: str) -> str | None:
    """The last that is given as `--name value` or `--name=value`."""
    value = None
    words = iter(_before_separator(arguments))
    for word in words:
        if word == name:
            value = next(words, None)
        elif word.startswith(f"{name}="):
            value = word.partition("=")[2]
    return value


def starts_with_command(arguments: Sequence[str], commands: Container[str]) -> bool:
    return bool(arguments) and arguments[0] in commands


def first_word(arguments: Sequence[str], options_with_values: Container[str]) -> str:
    """The first argument that is neither an option nor its value: a subcommand, or else a prompt."""
    words = iter(_before_separator(arguments))
    for word in words:
        if word in options_with_values:
            next(words, None)
        elif not word.startswith("-"):
            return word
    return ""


def _options_in(word: str) -> list[str]:
    written, _, _ = word.partition("=")
    letters = written[1:]
    if written.startswith("-") and letters.isalpha():
        return [written, *(f"-{letter}" for letter in letters)]
    return [written]


def _before_separator(arguments: Sequence[str]) -> Sequence[str]:
    if "--" in arguments:
        return arguments[: arguments.index("--")]
    return arguments
