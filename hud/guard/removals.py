"""What a call would delete or overwrite. It is only noted here: `losses` looks at the disk, if need be."""

from collections.abc import Callable, Iterator

from hud.guard import places


class Choice:  # these are not NamedTuples, as every call would pay for defining them
    """What a search such as `find` makes of one path."""

    def __init__(self, is_selected: bool | None, descends: bool) -> None:
        self.is_selected = is_selected  # None if that can't be told
        self.descends = descends


Selector = Callable[[str], Choice]
Search = Callable[[str], Selector]  # given the folder that it starts in


class Removal:
    def __init__(self, pattern: str, recursive: bool, search: Search | None) -> None:
        self.pattern = pattern  # an absolute path or glob
        self.recursive = recursive
        self.search = search  # says more exactly than the glob which paths are meant


class Removals:
    def __init__(self) -> None:
        self._noted: dict[tuple[str, bool, Search | None], None] = {}
        self._searches: dict[str, Search] = {}
        self._moved_to: dict[str, str] = {}

    def __bool__(self) -> bool:
        return bool(self._noted)

    def __iter__(self) -> Iterator[Removal]:
        return (Removal(*noted) for noted in self._noted)

    def note_search(self, pattern: str, search: Search) -> None:
        """From here on `pattern` stands for a search's results."""
        self._searches[places.resolve(pattern, follow=False)] = search

    def note_move(self, source: str, target: str) -> None:
        """The disk still shows the file at `source`, but it is lost only with `target`."""
        self._moved_to[places.resolve(source, follow=False)] = places.resolve(target, follow=False)

    def note(self, pattern: str, recursive: bool = False) -> None:
        path = places.resolve(pattern, follow=False)
        for source, target in self._moved_to.items():
            if target == path or (recursive and places.within(target, path.removesuffix("/*"))):
                self._noted[source, recursive, None] = None
        if path not in self._moved_to:
            self._noted[pattern, recursive, self._searches.get(path)] = None
