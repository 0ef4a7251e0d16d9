"""Clippy, or the compiler's own lints where the toolchain has no Clippy."""

import re
from collections.abc import Iterator

from hud.checks import parsing, rust
from hud.checks.model import Job, RawOutput, Setup, Tool, ToolOutput

_NO_CLIPPY = r"no such (sub)?command: `clippy`|'cargo-clippy' is not installed"


def for_files(setup: Setup, files: tuple[str, ...]) -> Iterator[Job]:
    plain_checks = rust.checks("clippy", "check", setup, files)
    for job, plain in zip(rust.checks("clippy", "clippy", setup, files), plain_checks, strict=True):
        yield job._replace(parse=parse, fallback=plain)


def parse(raw: RawOutput) -> ToolOutput:
    if re.search(_NO_CLIPPY, raw.stderr):
        return parsing.crashed(raw)  # which starts the fallback
    return rust.parse_check(raw)


TOOL = Tool("lint", rust.SUFFIXES, rust.find, for_files, programs=rust.programs)
