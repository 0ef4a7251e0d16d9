"""The real OpenCode."""

from tests.driver.clients import DUMMY_KEY, Agent, tool_call, write_file

GPT = "mock/gpt-5"  # such a name gets `apply_patch` in place of `edit` and `write`


class OpenCode(Agent):
    """It has no command hooks, so `hooks` and `capture` do nothing."""

    name = "opencode"
    events = ()
    ready = "ctrl+p commands"
    quit = "/exit"
    starts_at_first_prompt = True

    @staticmethod
    def shell(command):
        return tool_call("bash", command=command, description="Run it")

    @staticmethod
    def read(path):
        return tool_call("read", filePath=path)

    @staticmethod
    def write(path, content):
        return tool_call("write", filePath=path, content=content)

    def configure(self, hooks, settings, servers):
        self.env.update(
            OPENCODE_DISABLE_MODELS_FETCH="1",
            OPENCODE_DISABLE_LSP_DOWNLOAD="1",
            npm_config_offline="true",  # at its start it installs its plugins' types from npm
        )
        model = {"limit": {"context": 200_000, "output": 8000}}
        provider = {
            "npm": "@ai-sdk/openai-compatible",
            "models": {"mock": model, "gpt-5": model},
            "options": {"baseURL": f"{self.model.url}/v1", "apiKey": DUMMY_KEY},
        }
        commands = {name: [server["command"], *server["args"]] for name, server in servers.items()}
        write_file(
            self.home / ".config" / "opencode" / "opencode.json",
            {
                "$schema": "https://opencode.ai/config.json",  # else it adds this line
                "autoupdate": False,
                "share": "disabled",
                "model": "mock/mock",
                "permission": {"external_directory": "allow"},
                "provider": {"mock": provider},
                "enabled_providers": ["mock"],
                "mcp": {name: {"type": "local", "command": command} for name, command in commands.items()},
                **(settings or {}),
            },
        )

    @property
    def database(self):
        return self.home / ".local" / "share" / "opencode" / "opencode.db"

    def headless_args(self, prompt, args):
        return ["run", *args, prompt]

    def transcripts(self):
        return []  # sessions are rows in its database
