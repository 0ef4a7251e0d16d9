"""One level of usage: the whole on the first row, and its projects, sessions, turns or calls below."""

from collections import Counter
from collections.abc import Sequence

from hud.base import text
from hud.services.usage_levels import Entry, Level
from hud.ui import figures, usage_words
from hud.ui.lines import Line, joined, path_end, spread
from hud.ui.widgets.panel import Column, Panel
from hud.ui.widgets.tools import Calls, call_words

GAUGE = 10  # columns
FOR_A_CLIENT = 48  # columns of a session's own, from which its client and year are named

_CONTENTS = {"all": "Projects", "project": "Sessions", "session": "Turns", "turn": "Calls"}


class UsageList(Panel[Entry]):
    title = "Projects"
    empty = "Reading…"
    columns = (Column("", GAUGE, needs=56), Column("tokens", 6, needs=50), Column("cost", 9))

    _whole: Entry | None = None
    _path: Sequence[Entry] = ()
    _notes: Sequence[str] = ()
    _highest = 0.0
    _namesakes: frozenset[str] = frozenset()  # the names that several projects have
    _search = ""

    def begin(self, path: Sequence[Entry]) -> None:
        """Another level, which is still being read."""
        self._path = path
        self._notes = ()
        self.title = _CONTENTS[path[-1].kind]
        self.empty = "Reading…"
        self.items = ()
        self.place(0, 0)

    def load(self, level: Level, search: str) -> None:
        self._whole = level.whole
        self._notes = level.notes
        self._search = search
        self._highest = max((entry.cost.usd or 0 for entry in level.entries), default=0)
        names = Counter(usage_words.name(entry) for entry in level.entries if entry.kind == "project")
        self._namesakes = frozenset(name for name, count in names.items() if count > 1)
        if level.entries or level.whole.tokens:
            self.replace([level.whole, *(entry for entry in level.entries if _matches(entry, search))])
        else:
            self.replace([])

    def choose(self, wanted: Entry) -> None:
        for place, entry in enumerate(self.items):
            if self.identity(entry) == self.identity(wanted):
                self.place(place, place - self.room // 2)

    def identity(self, item: Entry) -> str:
        return f"{item.kind} {item.key}"

    def subtitle(self) -> Line:
        if self._search:
            return [(self._search, "warn")]
        # The first row names the last of the path.
        return joined([[(usage_words.name(entry), "muted")] for entry in self._path[1:-1]], " › ")

    def footnote(self) -> str:
        return " ".join(self._notes)

    def lead(self, item: Entry, width: int) -> Line:
        if item is self._whole:
            return [(usage_words.name(item), "bold"), (f"  {text.one_line(item.title)}", "muted")]
        if item.call:
            return call_words(Calls([item.call]), width, 5)
        if item.kind == "turn":
            return [(f"{item.key:>3} ", "muted"), (text.one_line(item.title) or "(no prompt)", "")]
        if item.kind == "session":
            return _session(item, width)
        name = usage_words.name(item)
        if name in self._namesakes:
            name = path_end(figures.short_path(item.key), width)
        return [(name, "")]

    def cells(self, item: Entry) -> Sequence[Line]:
        tokens = [(usage_words.tokens(item), "muted")]
        figure, style = usage_words.cost(item.cost)
        if item is self._whole:
            return [[], tokens, [(figure, f"{style} bold")]]
        gauge: Line = []
        if item.cost.usd:
            gauge = figures.gauge(item.cost.usd / self._highest, GAUGE, "size", track=" ")
        return [gauge, tokens, [(figure, style)]]


def _session(entry: Entry, width: int) -> Line:
    title = (entry.title or usage_words.name(entry), "")
    if width < FOR_A_CLIENT:
        return [(figures.clock(entry.at or 0, "%b %d "), "muted"), title]
    day = (figures.clock(entry.at or 0, "%Y-%m-%d "), "muted")
    return spread([day, title], [(entry.agent, "muted")], width)


def _matches(entry: Entry, search: str) -> bool:
    words = [entry.key, entry.title, entry.agent]
    if entry.call:
        words = [entry.title, entry.call.summary, entry.call.description]
    return search.casefold() in " ".join(words).casefold()
