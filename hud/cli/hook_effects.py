"""The part of `hud report` that says what came of the hooks' runs."""

from hud.base import text
from hud.cli import output
from hud.history.store import History
from hud.services import hook_outcomes
from hud.state import hook_effects
from hud.state.model import Session

_HOOK_WIDTH = 32


def print_effects(history: History, session: Session) -> None:
    rows = []
    remarks = []
    for key, outcome in hook_outcomes.in_session(history, session).items():
        name = text.cut_middle(session.hooks[key].name, _HOOK_WIDTH)
        if outcome.effects:
            rows.append([name, hook_effects.in_words(outcome.effects)])
        remarks += [f"{name}: {advice.text}" for advice in outcome.advice]
    if rows:
        print("\nHook effects")
        output.print_table(["Hook", "What came of its runs"], rows)
    for remark in remarks:
        print(text.one_line(remark))
