"""Run a real coding-agent client in a throwaway HOME against the scripted mock model."""

import json
import shlex
import shutil
import subprocess
import sys
import time
from contextlib import suppress
from pathlib import Path

import psutil

from tests.driver.mock_model import MockModel
from tests.driver.tmux import Tmux

HERE = Path(__file__).resolve().parent
DUMMY_KEY = "dummy-key-for-the-mock-model"
DIALOG_WINDOW = 1  # seconds: a dialog ignores keys for a moment after it has opened
PASTE_WINDOW = 0.7  # seconds: the clients take an Enter that comes sooner for part of a paste


def command_hook(command, matcher=None, **options):
    """One matcher group holding one command hook; all three clients share this shape."""
    group = {"hooks": [{"type": "command", "command": command, **options}]}
    return group if matcher is None else {"matcher": matcher, **group}


def tool_call(name, **arguments):
    """One reply for a script."""
    return [{"name": name, "input": arguments}]


def write_file(path, content):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(content if isinstance(content, str) else json.dumps(content, indent=2), "utf-8")


class Agent:
    """One client with its own HOME, git project and mock model, all under `work_dir`.

    hooks:    {event: [matcher group]}, registered beside the capture hook
    settings: top-level keys for the user settings (Codex: a string of TOML)
    capture:  False leaves the capture hook out
    mcp:      True registers mcp_echo.py as the MCP server "demo"

    A subclass has `configure`, `headless_args`, and three static methods that each give one reply for a
    script: `shell(command)`, `read(path)` and `write(path, content)`. Those calls need no approval.
    """

    name: str
    events: tuple[str, ...]
    ready: str  # on its screen once it takes a prompt
    quit: str
    starts_at_first_prompt = False  # it tells of no session before that, so no pane opens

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
        self.terminal = Tmux(self.work / "tmux.sock", self.env)
        self.pane = "%0"
        self._make_project()

        hooks = self.expand(hooks or {})
        if capture:
            command = shlex.join(["sh", str(HERE / "capture-hook.sh"), str(self.captured)])
            for event in self.events:
                hooks.setdefault(event, []).append(command_hook(command))
        servers = {"demo": {"command": sys.executable, "args": [str(HERE / "mcp_echo.py")]}} if mcp else {}
        self.configure(hooks, self.expand(settings), servers)
        self.env.update(self.expand(env or {}))

    @classmethod
    def read_secret(cls, path):
        """A read that the client itself lets through to the hooks."""
        return cls.read(path)

    def logged_usage(self):
        """What the model reported for those requests that the client keeps a record of."""
        return [usage for usage in self.model.reported if not usage.is_side]

    def expand(self, value):
        """Replace @PROJECT@ and @WORK@ throughout a JSON value."""
        text = json.dumps(value).replace("@PROJECT@", str(self.project)).replace("@WORK@", str(self.work))
        return json.loads(text)

    def _make_project(self):
        write_file(self.home / ".gitconfig", "[user]\nname = Demo\nemail = demo@example.com\n")
        write_file(self.project / "README.md", "# Demo\n\nGrüße, 世界 🌍\n")
        write_file(self.project / "app.py", 'def greet(name):\n    return "Hello " + name\n')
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
            check=False,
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
        return self.terminal(*args)

    def start_terminal(self, *args, through=None):
        """Start the interactive client in a pane that outlives it: %0, unless `terminal` is shared.

        `through` is a command that takes the place of the client's own, such as `hud run claude`.
        """
        words = [*through, *args] if through else [str(self.binary), *self.terminal_args(args)]
        variables = [f"{name}={value}" for name, value in self.env.items() if name != "TERM"]
        self.pane = self.terminal.open(["/usr/bin/env", *variables, *words], self.project)

    def screen(self):
        return self.terminal.screen(self.pane)

    def wait_for(self, text, timeout=90):
        self.terminal.wait_for(self.pane, text, timeout=timeout)

    def press(self, *keys):
        self.terminal.press(self.pane, *keys)

    def submit(self, text):
        tail = text.split()[-1][-20:]
        shown = self.screen().count(tail)
        self.press("-l", text)
        deadline = time.monotonic() + 15  # a long text may be folded away, and so never show
        while self.screen().count(tail) <= shown and time.monotonic() < deadline:
            time.sleep(0.1)
        time.sleep(PASTE_WINDOW)
        self.press("Enter")

    def approve(self):
        """Take the first choice of the dialog that is on the screen."""
        time.sleep(DIALOG_WINDOW)
        self.press("Enter")

    def leave(self):
        self.submit(self.quit)
        for _ in range(8):
            with suppress(TimeoutError):
                return self.wait_for("client exited", timeout=10)
            self.press("Enter")  # Gemini CLI takes no command while its Stop hooks run
        return self.wait_for("client exited")

    def terminal_args(self, args):
        return list(args)

    def __enter__(self):
        return self

    def __exit__(self, *exc):
        self.terminal.close()
        self.model.close()


class Claude(Agent):
    name = "claude"
    ready = "manual mode"
    quit = "/exit"
    # WorktreeCreate and WorktreeRemove are left out: a hook there replaces the built-in behaviour.
    events = (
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
    )

    @staticmethod
    def shell(command):
        return tool_call("Bash", command=command)

    @staticmethod
    def read(path):
        return tool_call("Read", file_path=path)

    @staticmethod
    def write(path, content):
        return tool_call("Write", file_path=path, content=content)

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
        write_file(
            self.home / ".claude" / "settings.json",
            {"permissions": {"defaultMode": "default", "allow": allow}, "hooks": hooks, **(settings or {})},
        )
        write_file(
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
    ready = "Type your message"
    quit = "/quit"
    events = (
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

    @classmethod
    def read_secret(cls, path):
        return cls.shell(f"cat {path}")  # its read_file refuses .env before any hook runs

    def configure(self, hooks, settings, servers):
        self.env.update(GOOGLE_GEMINI_BASE_URL=self.model.url, GEMINI_API_KEY=DUMMY_KEY)
        write_file(self.home / ".gemini" / "trustedFolders.json", {str(self.project): "TRUST_FOLDER"})
        write_file(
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
    ready = "Ask Codex"
    quit = "/quit"
    events = (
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
    )
    # Codex skips hooks nobody has reviewed; this is its documented switch for automation.
    # Set to () to exercise the review step.
    trust_args = ("--dangerously-bypass-hook-trust",)
    starts_at_first_prompt = True

    @staticmethod
    def shell(command):
        return tool_call("exec_command", cmd=command)

    @classmethod
    def read(cls, path):
        return cls.shell(f"cat {path}")

    @staticmethod
    def write(path, content):
        added = "".join(f"+{line}\n" for line in content.splitlines())
        patch = f"*** Begin Patch\n*** Add File: {path}\n{added}*** End Patch\n"
        return [{"name": "apply_patch", "input": patch}]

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
        write_file(self.home / ".codex" / "config.toml", "\n".join(lines) + "\n")
        write_file(self.home / ".codex" / "hooks.json", {"hooks": hooks})

    def headless_args(self, prompt, args):
        return ["exec", *self.trust_args, *args, prompt]

    def terminal_args(self, args):
        has_daemon = "--no-daemon" in self.cli("--help").stdout
        return [*(["--no-daemon"] if has_daemon else []), *self.trust_args, *args]

    def trust_hooks(self):
        """Answer the review as a user would. It ignores keys for a moment after it appears."""
        self.wait_for("Trust all and continue")
        for _ in range(30):
            self.press("Down")
            with suppress(TimeoutError):
                self.wait_for("› 2. Trust all", timeout=3)
                return self.press("Enter")
        raise TimeoutError(f"the review took no key:\n{self.screen()}")

    def transcripts(self):
        return sorted(self.home.glob(".codex/sessions/**/*.jsonl"))

    def __exit__(self, *exc):
        super().__exit__(*exc)
        # The shared daemon and its updater outlive the client. They run from a 400 MB copy in this HOME.
        for record in self.home.glob(".codex/app-server-daemon/*.pid"):
            with suppress(OSError, ValueError, psutil.Error):
                process = psutil.Process(json.loads(record.read_text())["pid"])
                if Path(process.exe()).is_relative_to(self.home):
                    process.kill()
        shutil.rmtree(self.home / ".codex" / "packages", ignore_errors=True)


# The older versions show something else once they take a prompt.
READY = {"claude-2.1.92": "for shortcuts", "claude-2.1.186": "for shortcuts", "codex-0.144.0": " default · "}
AGENTS = {agent.name: agent for agent in (Claude, Gemini, Codex)}
