"""Names that tell one client's hooks apart."""

from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from typing import NamedTuple

from msgspec.structs import replace

from hud.base import own_hooks, text
from hud.events import ConfiguredHook
from hud.state.attribution.command_names import is_script, short_name, telling_words

_MOST_WORDS_ADDED = 2  # then a number is shorter
_COLUMN_CHARS = 32  # tables cut a longer name, so a launcher's own is then left off
_TELLING_WORD_CHARS = 10
_WIDTH_STEP = 8


class _Job(NamedTuple):
    """What a hook does, on whichever event."""

    given_name: str
    command: str


def labelled(hooks: Sequence[ConfiguredHook]) -> list[ConfiguredHook]:
    """Each with its `label`. Hooks share one only if they run the same command on the same event."""
    theirs = [hook for hook in hooks if not own_hooks.name_of(hook.command)]
    names = _job_names(dict.fromkeys(map(_job, theirs)))
    events: dict[_Job, set[str]] = {}
    for hook in theirs:
        events.setdefault(_job(hook), set()).add(hook.event)

    def label(hook: ConfiguredHook) -> str:
        job = _job(hook)
        if job not in names:
            return ""
        if len(events[job]) > 1:
            return f"{names[job]} ({hook.event})"
        return names[job]

    return [replace(hook, label=label(hook)) for hook in hooks]


def of_commands(commands: Sequence[str]) -> list[str]:
    """For hooks of which nothing else is known."""
    return list(_job_names(dict.fromkeys(_Job("", command) for command in commands)).values())


def told_apart(names: Sequence[str], details: Iterable[Callable[[int], str]]) -> list[str]:
    """Names that are alike gain the first of the details, by index, in which they differ; or a number."""
    result = list(names)
    for detail in details:
        for group in _alike(result):
            if len({detail(index) for index in group}) > 1:
                for index in group:
                    result[index] = f"{result[index]} {detail(index)}".rstrip()
    for group in _alike(result):
        for number, index in enumerate(group, start=1):
            result[index] += f" #{number}"
    return result


def width_for(names: Iterable[str], least: int) -> int:
    """The least width to which these can be cut in the middle, and still be told apart."""
    distinct = set(names)
    width = least
    while len({text.cut_middle(name, width) for name in distinct}) < len(distinct):
        width += _WIDTH_STEP
    return width


def _job(hook: ConfiguredHook) -> _Job:
    return _Job(hook.name, hook.command)


def _job_names(distinct: Iterable[_Job]) -> dict[_Job, str]:
    jobs = list(distinct)
    names = [job.given_name or short_name(job.command) for job in jobs]
    for _ in range(_MOST_WORDS_ADDED):
        for group in _alike(names):
            commands = [jobs[index].command for index in group]
            for index, word in zip(group, _own_words(commands), strict=True):
                names[index] = _with_word(names[index], word, jobs[index].command)
    return dict(zip(jobs, told_apart(names, details=()), strict=True))


def _alike(names: Sequence[str]) -> list[list[int]]:
    """Letter case doesn't count, as it doesn't where a user names a hook."""
    groups: dict[str, list[int]] = {}
    for index, name in enumerate(names):
        if name:
            groups.setdefault(name.casefold(), []).append(index)
    return [group for group in groups.values() if len(group) > 1]


def _own_words(commands: Sequence[str]) -> list[str]:
    """Of each command, a script that not all have, or a word that no other has, or one that not all have."""
    words = [telling_words(command) for command in commands]
    holders = Counter(word for of_one in words for word in of_one)
    chosen = []
    for of_one in words:
        unique = [word for word in of_one if holders[word] == 1]
        telling = [word for word in of_one if holders[word] < len(commands)]
        scripts = list(filter(is_script, telling))
        chosen.append(next(iter(scripts or unique or telling), ""))
    return chosen


def _with_word(name: str, word: str, command: str) -> str:
    if not word:
        return name
    if f"{word}/{name}" in command:
        return f"{word}/{name}"
    is_a_name_itself = len(word) >= _TELLING_WORD_CHARS and word[0].islower()
    is_long = len(name) + len(word) >= _COLUMN_CHARS
    if is_script(name) and is_a_name_itself and (is_long or is_script(word)):
        return word
    return f"{name} {word}"
