"""The real pi, against the mock model."""

from tests.driver.clients import DUMMY_KEY, Agent, tool_call, write_file


class Pi(Agent):
    name = "pi"
    events = ()  # it has no command hooks
    ready = "/128k"  # its footer has the size of the window
    quit = "/quit"

    @staticmethod
    def shell(command):
        return tool_call("bash", command=command)

    @staticmethod
    def read(path):
        return tool_call("read", path=path)

    @staticmethod
    def write(path, content):
        return tool_call("write", path=path, content=content)

    @property
    def folder(self):
        return self.home / ".pi" / "agent"

    def configure(self, hooks, settings, servers):
        self.env.update(PI_OFFLINE="1", PI_TELEMETRY="0")
        provider = {
            "baseUrl": f"{self.model.url}/v1",
            "api": "openai-completions",
            "apiKey": DUMMY_KEY,
            "models": [{"id": "mock"}],
        }
        write_file(self.folder / "models.json", {"providers": {"mock": provider}})
        chosen = {"defaultProvider": "mock", "defaultModel": "mock"}
        write_file(self.folder / "settings.json", {**chosen, **(settings or {})})
        write_file(self.folder / "mcp.json", {"mcpServers": servers})

    def headless_args(self, prompt, args):
        return [*args, "-p", prompt]

    def transcripts(self):
        return sorted(self.folder.glob("sessions/*/*.jsonl"))
