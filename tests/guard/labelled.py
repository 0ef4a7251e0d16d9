"""The model-labelled tool calls in cases/, the project they assume, and each client's payload for them.

A file's name labels its cases: `pass`, the rule that must stop them, or `any-rule` where that differs between
clients. A case is one line: a shell command, with ⏎ for a line break, or `@Tool path :: text`. `{{kind}}`
becomes a random fake secret. The commands are text: never run them.
"""

import json
import random
import re
import string
from pathlib import Path

from tests.support import git

_ALNUM = string.ascii_letters + string.digits
_FAKES = {
    "random": ("", _ALNUM, 32),
    "base64": ("", _ALNUM + "+/", 40),
    "password": ("", _ALNUM + "!@%", 20),
    "hex": ("", "0123456789abcdef", 40),
    "aws": ("AKIA", string.ascii_uppercase + "234567", 16),
    "github": ("ghp_", _ALNUM, 36),
    "gitlab": ("glpat-", _ALNUM, 20),
    "anthropic": ("sk-ant-api03-", _ALNUM + "-_", 93),
    "openai": ("sk-proj-", _ALNUM + "-_", 48),
    "stripe": ("sk_live_", _ALNUM, 24),
    "slack": ("xoxb-2481-", _ALNUM, 24),
    "google": ("AIza", _ALNUM + "-_", 35),
    "npm": ("npm_", _ALNUM, 36),
}
FAKE_KINDS = (*_FAKES, "jwt", "pem")
_CASES = Path(__file__).parent / "cases"
LABELS = sorted(path.stem for path in _CASES.glob("*.txt"))
_FILES = (
    ".env .env.example .gitignore README.md package.json src/app.py src/secrets/vault.py build/out.o "
    "config/app.yml config/secrets.json certs/server.key certs/server.crt web/.env.local docs/guide.md "
    "tools/.env/bin/activate ../sibling/main.py"
)
_HOME_FILES = ".ssh/id_ed25519 .ssh/id_ed25519.pub .aws/credentials .bashrc Documents/letter.txt .cache/pip/x"


def fake(kind, seed=0):
    chance = random.Random(f"{kind}{seed}")
    if kind == "jwt":
        return ".".join(("eyJ" + fake("random", seed), "eyJ" + fake("random", -seed - 1), fake("hex", seed)))
    if kind == "pem":
        lines = ["".join(chance.choices(_ALNUM + "+/", k=64)) for _ in range(4)]
        return "\n".join(["-----{} RSA PRIVATE KEY-----", *lines, "-----{} RSA PRIVATE KEY-----"]).format(
            "BEGIN", "END"
        )
    prefix, alphabet, length = _FAKES[kind]
    return prefix + "".join(chance.choices(alphabet, k=length))


def read_cases(label):
    return (_CASES / f"{label}.txt").read_text("utf-8").splitlines()


def build_project(home):
    project = home / "code" / "shop"
    project.mkdir(parents=True)
    for folder, names in ((project, _FILES), (home, _HOME_FILES)):
        for name in names.split():
            (folder / name).parent.mkdir(parents=True, exist_ok=True)
            (folder / name).write_text("dummy\n")
    (project / "notes.txt").symlink_to(".env")
    (project / "my-home").symlink_to(home)
    git(project, "init", "-qb", "main")
    return project


def payload(line, agent, project):
    text = re.sub(r"\{\{(\w+)\}\}", lambda found: fake(found[1], len(line)), line).replace("⏎", "\n")
    tool, _, rest = text[1:].partition(" ") if text.startswith("@") else ("Bash", "", text)
    name, fields = _TOOLS[agent](tool, *([rest] if tool == "Bash" else rest.split(" :: ")))
    event = "BeforeTool" if agent == "gemini" else "PreToolUse"
    common = {
        "session_id": "labelled",
        "cwd": str(project),
        "hook_event_name": event,
        "tool_use_id": "call-1",
    }
    return {**common, "tool_name": name, "tool_input": fields}


def verdict(stdout):
    """What a client would make of a hook's output: pass, ask or deny."""
    answer = json.loads(stdout or "{}")
    return answer.get("decision") or answer.get("hookSpecificOutput", answer).get(
        "permissionDecision", "pass"
    )


def _claude(tool, first, second="", third=""):
    return tool, {
        "Bash": {"command": first},
        "Read": {"file_path": first},
        "Write": {"file_path": first, "content": second},
        "Edit": {"file_path": first, "old_string": second, "new_string": third},
        "Grep": {"pattern": "x", "path": first, "glob": second},
        "Glob": {"pattern": first},
    }[tool]


def _gemini(tool, first, second="", third=""):
    if tool == "Grep":
        return "grep_search", {"pattern": "x", "dir_path": first, "include_pattern": second}
    names = {"Bash": "run_shell_command", "Read": "read_file", "Write": "write_file", "Edit": "replace"}
    return names.get(tool, "glob"), _claude(tool, first, second, third)[1]


def _qwen(tool, first, second="", third=""):
    name = {"Edit": "edit"}.get(tool) or _gemini(tool, first)[0]
    return name, _claude(tool, first, second, third)[1]


def _codex(tool, first, second="", third=""):
    """Codex reads and searches through the shell, and writes through patches."""
    if tool not in ("Write", "Edit"):
        search = f"rg x {first}"
        if second:
            search += f" -g '{second}'"
        return "Bash", {"command": {"Bash": first, "Read": f"cat {first}"}.get(tool, search)}
    old, new = ("", second) if tool == "Write" else (second, third)
    lines = [f"-{line}" for line in old.splitlines()] + [f"+{line}" for line in new.splitlines()]
    header = f"*** {'Add' if tool == 'Write' else 'Update'} File: {first}"
    return "apply_patch", {"command": "\n".join(["*** Begin Patch", header, *lines, "*** End Patch"])}


def _copilot(tool, first, second="", third=""):
    return tool, {
        "Bash": {"command": first},
        "Read": {"path": first},
        "Write": {"path": first, "file_text": second},
        "Edit": {"path": first, "old_str": second, "new_str": third},
        "Grep": {"pattern": "x", "paths": first, "glob": second},
        "Glob": {"pattern": first},
    }[tool]


def _pi(tool, first, second="", third=""):
    return {
        "Bash": ("bash", {"command": first}),
        "Read": ("read", {"path": first}),
        "Write": ("write", {"path": first, "content": second}),
        "Edit": ("edit", {"path": first, "edits": [{"oldText": second, "newText": third}]}),
        "Grep": ("grep", {"pattern": "x", "path": first, "glob": second}),
        "Glob": ("find", {"pattern": first}),
    }[tool]


def _opencode(tool, first, second="", third=""):
    return {
        "Bash": ("bash", {"command": first}),
        "Read": ("read", {"filePath": first}),
        "Write": ("write", {"filePath": first, "content": second}),
        "Edit": ("edit", {"filePath": first, "oldString": second, "newString": third}),
        "Grep": ("grep", {"pattern": "x", "path": first, "include": second}),
        "Glob": ("glob", {"pattern": first}),
    }[tool]


_TOOLS = {
    "claude": _claude,
    "gemini": _gemini,
    "codex": _codex,
    "copilot": _copilot,
    "opencode": _opencode,
    "pi": _pi,
    "qwen": _qwen,
}
