"""Makes the scene for profiled events from the project and its recent history."""

import json
import os
import stat
import uuid
from collections.abc import Iterator
from contextlib import suppress
from itertools import islice

from hud.agents.scenes import Scene
from hud.base import git, paths
from hud.base.secret_paths import is_secret
from hud.diagnose.past import Recent

_MAX_FILE_BYTES = 200_000
_MAX_CANDIDATES = 5000
_SOURCE_ENDINGS = (
    *(".py", ".ts", ".tsx", ".js", ".jsx", ".go", ".rs", ".java", ".kt", ".rb", ".php", ".swift"),
    *(".c", ".cc", ".cpp", ".cs", ".vue", ".svelte", ".ex"),
)


def stage(directory: str, scratch: str, recent: Recent) -> Scene:
    scene = Scene(directory, scratch, session=str(uuid.uuid4()), model=recent.model)
    file, content = _sample_file(directory, scratch, recent)
    scene = scene._replace(file=file, content=content, prompt=recent.prompt or scene.prompt)
    for call in recent.calls:
        if call.kind == "shell" and call.status == "ok" and not call.guard:
            scene = scene._replace(command=call.detail or call.summary, output=call.preview)
            break
    return scene._replace(transcript=_transcript(scene))


def _sample_file(directory: str, scratch: str, recent: Recent) -> tuple[str, str]:
    """The file that the agent edited last, or else the project's freshest source file."""
    project = paths.project_root(directory)
    edited = [name for call in recent.calls if call.kind == "write" for name in call.files]
    for name in (*edited, *_freshest_first(directory)):
        path = os.path.realpath(os.path.join(project, name))
        if path.startswith(os.path.join(project, "")) and not is_secret(path):
            with suppress(OSError, UnicodeDecodeError):
                if os.path.isfile(path) and 0 < os.path.getsize(path) <= _MAX_FILE_BYTES:
                    with open(path, encoding="utf-8", newline="") as file:
                        return path, file.read()
    path, content = os.path.join(scratch, "example.txt"), "An example.\n"
    with open(path, "w", encoding="utf-8") as file:
        file.write(content)
    return path, content


def _freshest_first(directory: str) -> list[str]:
    ranked = []
    for name in islice(_names(directory), _MAX_CANDIDATES):
        with suppress(OSError):
            status = os.lstat(path := os.path.join(directory, name))
            if stat.S_ISREG(status.st_mode):
                visible = "/." not in f"/{name}"  # keeps the hooks' own scripts and settings out of it
                ranked.append((visible, name.endswith(_SOURCE_ENDINGS), status.st_mtime, path))
    return [path for *_, path in sorted(ranked, reverse=True)]


def _names(directory: str) -> Iterator[str]:
    try:
        listing = git.read(directory, "ls-files", "-z", "--cached", "--others", "--exclude-standard")
    except git.GitError:
        return iter(os.listdir(directory))
    return map(os.fsdecode, git.names(listing))


def _transcript(scene: Scene) -> str:
    """A short one of our own: a hook must neither see the user's nor write to it."""
    path = os.path.join(scene.scratch, f"{scene.session}.jsonl")
    with open(path, "w", encoding="utf-8") as file:
        for role, text in (("user", scene.prompt), ("assistant", scene.answer)):
            message = {"role": role, "content": [{"type": "text", "text": text}]}
            print(json.dumps({"type": role, "sessionId": scene.session, "message": message}), file=file)
    return path
