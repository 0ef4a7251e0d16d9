"""What to do when there is no session to show."""

from hud import agents
from hud.history.store import History
from hud.install import targets
from hud.services import past
from hud.ui.details.sheet import Sheet
from hud.ui.sources import Awaited, Source


def welcome(history: History, source: Source) -> Sheet:
    if awaited := source.awaited():
        return _instead_of_session(awaited)
    installed = [agent for agent in agents.NAMES if targets.installed(agent, source.project)]
    heard = {row.agent for row in history.sessions(limit=200) if not row.is_imported}
    if source.pid:
        sheet = Sheet("Waiting for the agent")
        sheet.text("Its session shows here with its first event.")
    elif installed or heard:
        sheet = Sheet("Waiting for an agent")
        sheet.text(f"Start {' or '.join(installed or sorted(heard))} in this project, and it shows here.")
    else:
        sheet = Sheet("hud is not installed")
        sheet.text("No agent's settings have hud's hooks yet.")
    if not (installed or source.pid):
        sheet.blank()
        sheet.facts(
            {
                "hud install": "add them, once",
                f"hud run {agents.DEFAULT}": "or try it without",
                "hud demo": "or watch a script",
            }
        )
    for agent in installed:
        if agent not in heard and not source.pid:  # else its hook has just opened this pane
            sheet.section(f"Installed for {agent}, but no event yet", agents.client(agent).setup.next_step)
    if installed:
        sheet.blank()
        sheet.text("`hud doctor` checks the set-up.", "muted")
    if heard or (not source.pid and past.logs(history)):
        sheet.blank()
        sheet.text("Press 6 for the sessions of other projects, and 7 for what they cost.")
    return sheet


def _instead_of_session(awaited: Awaited) -> Sheet:
    if awaited.problem:
        sheet = Sheet("This session can't be shown")
        sheet.text(awaited.problem)
    else:
        sheet = Sheet("Reading the session")
        sheet.text("It comes from the agent's own log.", "muted")
    return sheet
