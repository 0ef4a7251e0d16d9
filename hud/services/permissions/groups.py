"""Permission prompts, counted by client and subject."""

from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import Literal

from hud import agents
from hud.history.asked import Asked
from hud.services.permissions import subjects
from hud.services.permissions.subjects import Request, Subject
from hud.state import calls, spans
from hud.state.model import Call

Answer = Literal["approved", "refused", "unknown", "waiting"]

KEPT_REQUESTS = 100  # different ones in a group: by then, what they have in common is plain


@dataclass
class Tally:
    answers: Counter[Answer] = field(default_factory=Counter)
    waited: float = 0  # seconds; prompts that were open together in a session count once
    estimated: bool = False
    last_at: float = 0
    _session: str = ""
    _counted_until: float = 0

    def add(self, asked: Asked, now: float) -> None:
        self.answers[answer_to(asked.call)] += 1
        wait = next(span for span in spans.call_spans(asked.call) if span.share == "waiting")
        end = now if wait.end is None else wait.end
        if asked.session != self._session:
            self._session = asked.session
            self._counted_until = 0
        self.waited += max(end - max(wait.start, self._counted_until), 0)
        self._counted_until = max(end, self._counted_until)
        self.estimated = self.estimated or wait.estimated
        self.last_at = max(wait.start, self.last_at)


@dataclass
class Group:
    agent: str
    subject: Subject
    tally: Tally = field(default_factory=Tally)
    projects: set[str] = field(default_factory=set)
    approved: Counter[Request] = field(default_factory=Counter)
    guard_rule: str = ""  # one by which the guard asked about a call of the group
    shows_secret: bool = False
    broken_off: bool = False  # the user stopped one, and the client doesn't say whether it had begun

    def add(self, asked: Asked, now: float) -> None:
        call = asked.call
        self.tally.add(asked, now)
        self.projects.add(asked.project)
        if call.guard:
            self.guard_rule = call.guard.rule
        self.shows_secret = self.shows_secret or call.secret
        if answer_to(call) != "approved":
            self.broken_off = self.broken_off or call.status == "interrupted"
            return
        request = subjects.request_of(asked.agent, asked.project, call)
        if request in self.approved or len(self.approved) < KEPT_REQUESTS:
            self.approved[request] += 1


@dataclass
class Summary:
    groups: list[Group]  # the most asked first
    total: Tally


def summarise(prompts: Iterable[Asked], now: float) -> Summary:
    groups: dict[tuple[str, Subject], Group] = {}
    total = Tally()
    for asked in prompts:
        if asked.agent not in agents.NAMES:  # a later release stored it
            continue
        key = (asked.agent, subjects.subject_of(asked.agent, asked.call))
        if key not in groups:
            groups[key] = Group(*key)
        groups[key].add(asked, now)
        total.add(asked, now)
    ordered = sorted(groups.values(), key=lambda group: (-group.tally.answers.total(), -group.tally.waited))
    return Summary(ordered, total)


def answer_to(call: Call) -> Answer:
    """No client reports the answer itself: a call that ran was approved, however it ended."""
    if call.status == "denied":
        return "refused"
    if call.status == "ok" or call.approved_at or call.ran_from or call.finished_at or call.task:
        return "approved"
    if call.status == "running" and calls.is_waiting(call):
        return "waiting"
    return "unknown"
