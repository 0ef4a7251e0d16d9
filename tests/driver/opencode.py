"""The real OpenCode."""

from tests.driver.clients import DUMMY_KEY, Agent, write_file

GPT = "mock/gpt-5"  # such a name gets `apply_patch` in place of `edit` and `write`


class OpenCode(Agent):
    """It has no command hooks, so `hooks` and `capture` do nothing."""

    name = "opencode"
    events = ()
    ready = "ctrl+p commands"
    quit = "/exit"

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
