"""The real Copilot CLI."""

from tests.driver.clients import DUMMY_KEY, Agent, tool_call, write_file


class Copilot(Agent):
    name = "copilot"
    ready = "? help"
    quit = "/exit"
    starts_at_first_prompt = True
    # These spellings get Claude Code's fields, and those in camel case get Copilot's own.
    events = (
        "SessionStart",
        "SessionEnd",
        "UserPromptSubmit",
        "PreToolUse",
        "PostToolUse",
        "PostToolUseFailure",
        "PermissionRequest",
        "Notification",
        "SubagentStart",
        "SubagentStop",
        "PreCompact",
        "Stop",
        "ErrorOccurred",
    )

    @staticmethod
    def shell(command):
        return tool_call("bash", command=command, description="Run it")

    @staticmethod
    def read(path):
        return tool_call("view", path=path)

    @staticmethod
    def write(path, content):
        return tool_call("create", path=path, file_text=content)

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
        folder = self.home / ".copilot"
        write_file(folder / "config.json", {"trustedFolders": [str(self.project)]})
        write_file(folder / "settings.json", settings or {})
        write_file(folder / "mcp-config.json", {"mcpServers": servers})
        if hooks:
            write_file(folder / "hooks" / "own.json", {"version": 1, "hooks": hooks})

    def headless_args(self, prompt, args):
        return ["-p", prompt, "--allow-all-paths", *args]

    def transcripts(self):
        return sorted(self.home.glob(".copilot/session-state/*/events.jsonl"))
