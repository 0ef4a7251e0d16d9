"""What to do when there is no session to show."""

from hud import agents
from hud.history.store import History
from hud.install import targets
from hud.ui.details.sheet import Sheet
from hud.ui.sources import Source


def welcome(history: History, source: Source) -> Sheet:
    installed = [agent for agent in agents.NAMES if targets.installed(agent, source.project)]
    heard = {row.agent for row in history.sessions(limit=200)}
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
        if agent not in heard:
            sheet.section(f"Installed for {agent}, but no event yet", agents.client(agent).setup.next_step)
    if installed:
        sheet.blank()
        sheet.text("`hud doctor` checks the set-up.", "muted")
    if heard:
        sheet.blank()
        sheet.text("Press 6 for the sessions of other projects.", "muted")
    return sheet
