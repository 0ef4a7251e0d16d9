"""The real Qwen Code."""

from tests.driver.clients import DUMMY_KEY, Agent, tool_call, write_file


class Qwen(Agent):
    name = "qwen"
    ready = "Type your message"
    quit = "/quit"
    events = (
        "SessionStart",
        "SessionEnd",
        "UserPromptSubmit",
        "PreToolUse",
        "PostToolUse",
        "PostToolUseFailure",
        "PermissionRequest",
        "PermissionDenied",
        "Notification",
        "SubagentStart",
        "SubagentStop",
        "Stop",
        "StopFailure",
        "PreCompact",
        "PostCompact",
    )

    @staticmethod
    def shell(command):
        return tool_call("run_shell_command", command=command)

    @staticmethod
    def read(path):
        return tool_call("read_file", file_path=path)

    @staticmethod
    def write(path, content):
        return tool_call("write_file", file_path=path, content=content)

    def configure(self, hooks, settings, servers):
        self.env.update(OPENAI_BASE_URL=f"{self.model.url}/v1", OPENAI_API_KEY=DUMMY_KEY, OPENAI_MODEL="mock")
        write_file(
            self.home / ".qwen" / "settings.json",
            {
                "general": {"enableAutoUpdate": False},
                "ui": {"enableFollowupSuggestions": False},  # their requests would use up the script
                "privacy": {"usageStatisticsEnabled": False},
                "security": {"auth": {"selectedType": "openai"}},
                "tools": {"approvalMode": "default"},
                "permissions": {"allow": ["run_shell_command", "write_file", "edit", "agent"]},
                "mcpServers": {name: {**server, "trust": True} for name, server in servers.items()},
                "hooks": hooks,
                **(settings or {}),
            },
        )

    def headless_args(self, prompt, args):
        return ["-p", prompt, *args]

    def transcripts(self):
        return sorted(self.home.glob(".qwen/projects/**/*.jsonl"))
