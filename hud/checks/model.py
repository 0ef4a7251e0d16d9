"""What the parts of a check hand each other. Paths are absolute."""

import os
from collections.abc import Callable, Iterable, Sequence
from typing import Literal, NamedTuple

from hud.checks.place import Place
from hud.checks.settings import Kind

Status = Literal["passed", "failed", "timed_out", "crashed", "skipped"]

BATCH_FILES = 500  # to a command line, whose length is limited

# How clearly a project asks for a tool, clearest first.
CONFIGURED = 0  # it has settings for the tool
DECLARED = 1  # it depends on the tool
POSSIBLE = 2  # it says nothing: the tool is used only if it is installed in the project
FALLBACK = 3  # it says nothing, and a copy on PATH will do


class UnavailableError(OSError):
    """A tool that the project uses can't be run as the project would run it. The message says why."""


class Found(NamedTuple):
    """Where a project uses a tool. This is what the detection caches, so it holds plain values."""

    root: str
    evidence: int
    details: tuple[str, ...] = ()  # whatever else the tool's module learnt from the config files

    @property
    def asked_for(self) -> bool:
        return self.evidence in (CONFIGURED, DECLARED)


class Environment(NamedTuple):
    """Where a Python project's packages are installed."""

    prefix: str
    folder: str  # of the project, or the workspace, that it is for
    manager: str  # its module in hud.checks.environments
    name: str = ""  # where a project may have several

    def program(self, name: str) -> str:
        return os.path.join(self.prefix, "bin", name)


class Setup(NamedTuple):
    """A tool, ready to run."""

    program: str
    root: str
    project: str
    details: tuple[str, ...]
    own: bool  # the program is the project's own, not one from PATH
    asked_for: bool  # the project configures it or depends on it
    launcher: tuple[str, ...] = ()  # the words before the program, where only another program can start it
    name: str = ""  # the tool's; filled in by the detection
    environment: Environment | None = None
    copy: str = ""  # the top of the copy of the project that `root` lies in, if it does

    @property
    def command(self) -> tuple[str, ...]:
        return (*self.launcher, self.program)

    @property
    def is_in_a_copy(self) -> bool:
        """Whether it is to run on a copy of the project, to see what failed before."""
        return bool(self.copy)


class RawOutput(NamedTuple):
    """What a tool wrote, without colour codes."""

    exit_code: int
    stdout: str
    stderr: str
    root: str

    @property
    def text(self) -> str:
        return f"{self.stdout}\n{self.stderr}".strip()


class Finding(NamedTuple):
    text: str
    path: str = ""  # set where it lies in one file
    warning: bool = False
    caused: bool = False  # it lies in another file, and the edit brought it about


class ToolOutput(NamedTuple):
    """What a tool's output means. Shared runs store it, and its findings, as lists in this order."""

    status: Status
    findings: tuple[Finding, ...] = ()
    note: str = ""  # the tool's own summary, or why there is no verdict
    unit: Literal["finding", "line"] = "finding"
    covered: tuple[str, ...] | None = None  # the files that a whole-project run looked at, if it says
    whole_project: bool = False  # and not a smaller job that was tried instead

    @property
    def is_plain_lines(self) -> bool:
        """Whether the output could not be split into findings, so that each line stands for one."""
        return self.unit == "line"

    @property
    def has_verdict(self) -> bool:
        return self.status in ("passed", "failed")


class Job(NamedTuple):
    """One run of one tool."""

    tool: str
    root: str
    arguments: tuple[str, ...]
    parse: Callable[[RawOutput], ToolOutput]
    files: tuple[str, ...] = ()  # the changed files that it answers for
    whole_project: bool = False  # then parallel hooks can share it
    env: tuple[tuple[str, str], ...] = ()
    fallback: "Job | None" = None  # to try if it crashes
    setup: Setup | None = None  # filled in by the planner; None for a command of the user's own
    supervise: "Callable[[Job, Callable[[], Result]], Result] | None" = None  # is handed the run to make


class Result(NamedTuple):
    job: Job
    output: ToolOutput
    duration_ms: float | None = None
    shared: bool = False  # another hook ran it
    to_tell: tuple[Finding, ...] | None = None  # what the agent is sent back for; None if nothing

    def with_findings(self, findings: Iterable[Finding]) -> "Result":
        return self._replace(output=self.output._replace(findings=tuple(findings)))


class Tool(NamedTuple):
    """Each module of hud.checks.tools defines one, as TOOL."""

    check: Kind
    suffixes: tuple[str, ...]
    find: Callable[[Place], Found | None]
    for_files: Callable[[Setup, tuple[str, ...]], Iterable[Job]] | None = None
    for_suite: Callable[[Setup], Job] | None = None
    programs: Callable[[Found], tuple[str, ...]] | None = None  # where it is not named like its module
    rank: int = 1  # the lower one wins where a project asks for two as clearly
    # If it has its own way to find its program. Gets the changed files' folder, and the project.
    locate: Callable[[Found, str, str], Setup | None] | None = None


def batches(files: Sequence[str]) -> list[tuple[str, ...]]:
    return [tuple(files[start : start + BATCH_FILES]) for start in range(0, len(files), BATCH_FILES)]


def operands(files: Iterable[str], root: str) -> list[str]:
    """Files as a job's arguments. The leading ./ keeps a name from being read as an option or as an @file."""
    return [os.path.join(".", os.path.relpath(path, root)) for path in files]
