import json
from pathlib import Path

USER_FILES = {
    "claude": ".claude/settings.json",
    "gemini": ".gemini/settings.json",
    "codex": ".codex/hooks.json",
    "copilot": ".copilot/hooks/own.json",
    "qwen": ".qwen/settings.json",
}


def write(path, content, mode=0o644):
    path.parent.mkdir(parents=True, exist_ok=True)
    if not isinstance(content, str | bytes):
        content = json.dumps(content, indent=2)
    path.write_bytes(content if isinstance(content, bytes) else content.encode())
    path.chmod(mode)
    return path


def group(command, matcher=None, **options):
    hooks = {"hooks": [{"type": "command", "command": command, **options}]}
    return hooks if matcher is None else {"matcher": matcher, **hooks}


def configure(agent="claude", folder=None, others=None, **events):
    """Write a settings file, the user's unless `folder` is given. An event takes a group or several."""
    hooks = {event: groups if isinstance(groups, list) else [groups] for event, groups in events.items()}
    return write((folder or Path.home()) / USER_FILES[agent], {"hooks": hooks, **(others or {})})
