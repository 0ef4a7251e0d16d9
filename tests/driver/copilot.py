"""The real Copilot CLI."""

from tests.driver.clients import DUMMY_KEY, Agent, write_file


class Copilot(Agent):
    """hud doesn't support it, but it runs a project's Claude Code hooks."""

    name = "copilot"
    events = ()

    def configure(self, hooks, settings, servers):
        self.env.update(
            COPILOT_PROVIDER_BASE_URL=f"{self.model.url}/v1",
            COPILOT_PROVIDER_API_KEY=DUMMY_KEY,
            COPILOT_MODEL="mock",
            COPILOT_OFFLINE="true",
            COPILOT_AUTO_UPDATE="false",
            COPILOT_ALLOW_ALL="1",
            COPILOT_PKG_CACHE_HOME=str(self.binary.parents[2] / "cache"),  # it unpacks 235 MB, once
        )
        write_file(self.home / ".copilot" / "config.json", {"trustedFolders": [str(self.project)]})

    def headless_args(self, prompt, args):
        return ["-p", prompt, *args]
