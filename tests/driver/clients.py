"""Run a real coding-agent client in a throwaway HOME against the scripted mock model."""

from __future__ import annotations

import json
import os
import shlex
import shutil
import subprocess
import sys
import time
from pathlib import Path

from tests.driver.mock_model import MockModel

HERE = Path(__file__).resolve().parent
DUMMY_KEY = "dummy-key-for-the-mock-model"


def command_hook(command, matcher=None, **options):
    """One matcher group holding one command hook; all three clients share this shape."""
    group = {"hooks": [{"type": "command", "command": command, **options}]}
    return group if matcher is None else {"matcher": matcher, **group}


def _write(path, content):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(content if isinstance(content, str) else json.dumps(content, indent=2), "utf-8")


class Agent:
    """One client with its own HOME, git project and mock model, all under `work_dir`.

    hooks:    {event: [matcher group]}, registered beside the capture hook
    settings: top-level keys for the user settings (Codex: a string of TOML)
    capture:  False leaves the capture hook out
    mcp:      True registers mcp_echo.py as the MCP server "demo"
    """

    name: str
    events: list[str]

    def __init__(
        self,
        clients_dir,
        work_dir,
        script=None,
        *,
        hooks=None,
        settings=None,
        env=None,
        capture=True,
        mcp=False,
    ):
        self.binary = Path(clients_dir).resolve() / "node_modules" / ".bin" / self.name
        if not self.binary.exists():
            raise FileNotFoundError(f"{self.binary} is missing: run scripts/install-clients")
        self.work = Path(work_dir).resolve()
        self.home, self.project, self.captured = (self.work / d for d in ("home", "demo", "captured"))
        for directory in (self.home, self.project, self.captured, self.work / "tmp"):
            directory.mkdir(parents=True)  # refuses a work_dir that was used before
        self.model = MockModel(self.expand(script or {}))
        node_dir = Path(shutil.which("node") or "/usr/bin/node").parent
        self.env = {
            "HOME": str(self.home),
            "TMPDIR": str(self.work / "tmp"),
            "LANG": "C.UTF-8",
            "PATH": f"{node_dir}:/usr/bin:/bin",
            "SHELL": "/bin/bash",
            "TERM": "xterm-256color",
        }
        self._tmux_started = False
        self._make_project()

        hooks = self.expand(hooks or {})
        if capture:
            command = shlex.join(["sh", str(HERE / "capture-hook.sh"), str(self.captured)])
            for event in self.events:
                hooks.setdefault(event, []).append(command_hook(command))
        servers = {"demo": {"command": sys.executable, "args": [str(HERE / "mcp_echo.py")]}} if mcp else {}
        self.configure(hooks, self.expand(settings), servers)
        self.env.update(self.expand(env or {}))

    def expand(self, value):
        """Replace @PROJECT@ and @WORK@ throughout a JSON value."""
        text = json.dumps(value).replace("@PROJECT@", str(self.project)).replace("@WORK@", str(self.work))
        return json.loads(text)

    def _make_project(self):
        _write(self.home / ".gitconfig", "[user]\nname = Demo\nemail = demo@example.com\n")
        _write(self.project / "README.md", "# Demo\n\nGrüße, 世界 🌍\n")
        _write(self.project / "app.py", 'def greet(name):\n    return "Hello " + name\n')
        for args in (["init", "-qb", "main"], ["add", "."], ["commit", "-qm", "Initial commit"]):
            subprocess.run(["git", *args], cwd=self.project, env=self.env, check=True)

    def cli(self, *args, timeout=120):
        """Run the client with exactly these arguments and none of the caller's environment."""
        return subprocess.run(
            [str(self.binary), *args],
            cwd=self.project,
            env=self.env,
            timeout=timeout,
            stdin=subprocess.DEVNULL,
            capture_output=True,
            encoding="utf-8",
        )

    def run(self, prompt, *args, timeout=120):
        """Run one prompt without a terminal and wait for the client to exit."""
        return self.cli(*self.headless_args(prompt, args), timeout=timeout)

    def payloads(self):
        """The exact stdin of every captured hook call, oldest first."""
        files = sorted(self.captured.iterdir(), key=lambda path: path.stat().st_mtime_ns)
        return [path.read_bytes() for path in files]

    def tmux(self, *args):
        """Run a command on this agent's private tmux server."""
        command = ["tmux", "-u", "-f", os.devnull, "-S", str(self.work / "tmux.sock"), *args]
        return subprocess.run(command, env=self.env, capture_output=True, encoding="utf-8").stdout

    def start_terminal(self, *args):
        """Start the interactive client in pane %0; the pane outlives the client."""
        self._tmux_started = True
        command = shlex.join([str(self.binary), *self.terminal_args(args)])
        self.tmux(
            "new-session",
            "-d",
            "-x",
            "160",
            "-y",
            "50",
            "-c",
            str(self.project),
            f'{command}; echo "client exited: $?"; exec cat',
        )

    def screen(self):
        return self.tmux("capture-pane", "-p", "-t", "%0")

    def wait_for(self, text, timeout=40):
        deadline = time.monotonic() + timeout
        while text not in self.screen():
            if time.monotonic() > deadline:
                raise TimeoutError(f"{text!r} did not appear on:\n{self.screen()}")
            time.sleep(0.2)

    def press(self, *keys):
        self.tmux("send-keys", "-t", "%0", *keys)

    def submit(self, text):
        self.press("-l", text)
        time.sleep(0.7)  # an Enter that follows at once is taken as part of a paste
        self.press("Enter")

    def terminal_args(self, args):
        return list(args)

    def __enter__(self):
        return self

    def __exit__(self, *exc):
        if self._tmux_started:
            self.tmux("kill-server")
        self.model.close()


class Claude(Agent):
    name = "claude"
    # WorktreeCreate and WorktreeRemove are left out: a hook there replaces the built-in behaviour.
    events = [
        "SessionStart",
        "SessionEnd",
        "Setup",
        "InstructionsLoaded",
        "UserPromptSubmit",
        "UserPromptExpansion",
        "PreToolUse",
        "PostToolUse",
        "PostToolUseFailure",
        "PostToolBatch",
        "PermissionRequest",
        "PermissionDenied",
        "Notification",
        "MessageDisplay",
        "SubagentStart",
        "SubagentStop",
        "Stop",
        "StopFailure",
        "Interrupt",
        "PreCompact",
        "PostCompact",
        "TaskCreated",
        "TaskCompleted",
        "TeammateIdle",
        "ConfigChange",
        "CwdChanged",
        "FileChanged",
        "DirectoryAdded",
        "PreModelSwitch",
        "PostModelSwitch",
        "Elicitation",
        "ElicitationResult",
        "PreSkillShellCommand",
    ]

    def configure(self, hooks, settings, servers):
        self.env.update(
            ANTHROPIC_BASE_URL=self.model.url,
            ANTHROPIC_API_KEY=DUMMY_KEY,
            CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC="1",
            DISABLE_TELEMETRY="1",
            DISABLE_ERROR_REPORTING="1",
            DISABLE_AUTOUPDATER="1",
            CLAUDE_CODE_DISABLE_OFFICIAL_MARKETPLACE_AUTOINSTALL="1",
        )
        allow = ["Bash", "Read", "Write", "Edit", "Agent", "mcp__demo"]
        _write(
            self.home / ".claude" / "settings.json",
            {"permissions": {"defaultMode": "default", "allow": allow}, "hooks": hooks, **(settings or {})},
        )
        _write(
            self.home / ".claude.json",
            {  # answers to the first-run prompts
                "hasCompletedOnboarding": True,
                "hasSeenAutoDefaultNudge": True,
                "customApiKeyResponses": {"approved": [DUMMY_KEY[-20:]], "rejected": []},
                "projects": {str(self.project): {"hasTrustDialogAccepted": True}},
                "mcpServers": servers,
            },
        )

    def headless_args(self, prompt, args):
        return ["-p", prompt, *args]

    def transcripts(self):
        return sorted(self.home.glob(".claude/projects/**/*.jsonl"))


class Gemini(Agent):
    name = "gemini"
    events = [
        "SessionStart",
        "SessionEnd",
        "BeforeAgent",
        "AfterAgent",
        "BeforeModel",
        "AfterModel",
        "BeforeToolSelection",
        "BeforeTool",
        "AfterTool",
        "PreCompress",
        "Notification",
    ]

    def configure(self, hooks, settings, servers):
        self.env.update(GOOGLE_GEMINI_BASE_URL=self.model.url, GEMINI_API_KEY=DUMMY_KEY)
        _write(self.home / ".gemini" / "trustedFolders.json", {str(self.project): "TRUST_FOLDER"})
        _write(
            self.home / ".gemini" / "settings.json",
            {
                "general": {"enableAutoUpdate": False, "enableAutoUpdateNotification": False},
                "privacy": {"usageStatisticsEnabled": False},
                "security": {"auth": {"selectedType": "gemini-api-key"}},
                "model": {"name": "gemini-2.5-pro"},  # a fixed model skips the routing request
                "tools": {"allowed": ["run_shell_command", "write_file", "replace", "invoke_agent"]},
                "mcpServers": {name: {**server, "trust": True} for name, server in servers.items()},
                "hooks": hooks,
                **(settings or {}),
            },
        )

    def headless_args(self, prompt, args):
        return ["-p", prompt, *args]

    def transcripts(self):
        return sorted(self.home.glob(".gemini/tmp/*/chats/**/*.json*"))


class Codex(Agent):
    name = "codex"
    events = [
        "SessionStart",
        "SessionEnd",
        "UserPromptSubmit",
        "PreToolUse",
        "PostToolUse",
        "PermissionRequest",
        "SubagentStart",
        "SubagentStop",
        "PreCompact",
        "PostCompact",
        "Stop",
        "Interrupt",
    ]
    # Codex skips hooks nobody has reviewed; this is its documented switch for automation.
    # Set to () to exercise the review step.
    trust_args = ("--dangerously-bypass-hook-trust",)

    def configure(self, hooks, settings, servers):
        self.env["MOCK_API_KEY"] = DUMMY_KEY
        lines = [
            'model_provider = "mock"',
            'sandbox_mode = "workspace-write"',
            "check_for_update_on_startup = false",
            "features.daemon_updates = false",
            settings or "",
            "[analytics]",
            "enabled = false",
            "[feedback]",
            "enabled = false",
            "[model_providers.mock]",
            'name = "mock"',
            f'base_url = "{self.model.url}/v1"',
            'env_key = "MOCK_API_KEY"',
            'wire_api = "responses"',
            f"[projects.{json.dumps(str(self.project))}]",
            'trust_level = "trusted"',
        ]
        for name, server in servers.items():
            lines += [f"[mcp_servers.{name}]", *(f"{k} = {json.dumps(v)}" for k, v in server.items())]
        _write(self.home / ".codex" / "config.toml", "\n".join(lines) + "\n")
        _write(self.home / ".codex" / "hooks.json", {"hooks": hooks})

    def headless_args(self, prompt, args):
        return ["exec", *self.trust_args, *args, prompt]

    def terminal_args(self, args):
        return ["--no-daemon", *self.trust_args, *args]

    def transcripts(self):
        return sorted(self.home.glob(".codex/sessions/**/*.jsonl"))


AGENTS = {agent.name: agent for agent in (Claude, Gemini, Codex)}
