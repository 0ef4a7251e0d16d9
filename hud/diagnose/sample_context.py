"""Makes the sample context for profiled events from the project and its recent history."""

import json
import os
import stat
import uuid
from collections.abc import Iterator
from contextlib import suppress
from itertools import islice
from typing import NamedTuple

from hud.base import git, paths
from hud.base.secret_paths import is_secret
from hud.diagnose.hook_history import LatestSession
from hud.hookconfig.sampling import SampleContext

_MAX_FILE_BYTES = 200_000
_MAX_CANDIDATES = 5000
_SOURCE_ENDINGS = (
    *(".py", ".ts", ".tsx", ".js", ".jsx", ".go", ".rs", ".java", ".kt", ".rb", ".php", ".swift"),
    *(".c", ".cc", ".cpp", ".cs", ".vue", ".svelte", ".ex"),
)


class _SampleFile(NamedTuple):
    path: str
    content: str


class _Candidate(NamedTuple):
    """Sorts from the worst sample to the best."""

    is_visible: bool  # keeps the hooks' own scripts and settings out of it
    is_source: bool
    modified_at: float
    path: str


def make(directory: str, scratch: str, latest: LatestSession) -> SampleContext:
    sample = _project_file(directory, latest) or _made_up_file(scratch)
    context = SampleContext(
        directory,
        scratch,
        session=str(uuid.uuid4()),
        model=latest.model,
        file=sample.path,
        content=sample.content,
    )
    if latest.prompt:
        context = context._replace(prompt=latest.prompt)
    for call in latest.calls:
        if call.kind == "shell" and call.status == "ok" and not call.guard:
            context = context._replace(command=call.detail or call.summary, output=call.preview)
            break
    return context._replace(transcript=_write_transcript(context))


def plain(directory: str, scratch: str) -> SampleContext:
    """One that owes nothing to history or to which file is newest, and so is the same on every machine."""
    sample = _made_up_file(scratch)
    context = SampleContext(directory, scratch, str(uuid.uuid4()), file=sample.path, content=sample.content)
    return context._replace(transcript=_write_transcript(context))


def _project_file(directory: str, latest: LatestSession) -> _SampleFile | None:
    """The file that the agent edited last, or else the project's freshest source file."""
    project = paths.project_root(directory)
    edited = [name for call in latest.calls if call.kind == "write" for name in call.files]
    return _first_usable(project, edited) or _first_usable(project, _best_first(directory))


def _first_usable(project: str, names: list[str]) -> _SampleFile | None:
    for name in names:
        path = os.path.realpath(os.path.join(project, name))
        is_inside = path.startswith(os.path.join(project, ""))
        if not is_inside or is_secret(path):
            continue
        if content := _small_text(path):
            return _SampleFile(path, content)
    return None


def _small_text(path: str) -> str:
    """Empty for anything but a small text file."""
    with suppress(OSError, UnicodeDecodeError):
        if os.path.isfile(path) and 0 < os.path.getsize(path) <= _MAX_FILE_BYTES:
            with open(path, encoding="utf-8", newline="") as file:
                return file.read()
    return ""


def _made_up_file(scratch: str) -> _SampleFile:
    sample = _SampleFile(os.path.join(scratch, "example.txt"), "An example.\n")
    with open(sample.path, "w", encoding="utf-8") as file:
        file.write(sample.content)
    return sample


def _best_first(directory: str) -> list[str]:
    candidates = []
    for name in islice(_names(directory), _MAX_CANDIDATES):
        path = os.path.join(directory, name)
        try:
            status = os.lstat(path)
        except OSError:
            continue
        if stat.S_ISREG(status.st_mode):
            is_visible = "/." not in f"/{name}"
            candidates.append(_Candidate(is_visible, name.endswith(_SOURCE_ENDINGS), status.st_mtime, path))
    return [candidate.path for candidate in sorted(candidates, reverse=True)]


def _names(directory: str) -> Iterator[str]:
    try:
        listing = git.read(directory, "ls-files", "-z", "--cached", "--others", "--exclude-standard")
    except git.GitError:
        return iter(os.listdir(directory))
    return map(os.fsdecode, git.names(listing))


def _write_transcript(context: SampleContext) -> str:
    """A short one of our own: a hook must neither see the user's nor write to it."""
    path = os.path.join(context.scratch, f"{context.session}.jsonl")
    with open(path, "w", encoding="utf-8") as file:
        for role, text in (("user", context.prompt), ("assistant", context.answer)):
            message = {"role": role, "content": [{"type": "text", "text": text}]}
            print(json.dumps({"type": role, "sessionId": context.session, "message": message}), file=file)
    return path
