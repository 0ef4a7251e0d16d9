"""`cargo check`: Rust's compiler, without making code."""

from functools import partial

from hud.checks import rust
from hud.checks.model import Tool

for_files = partial(rust.checks, "cargo-check", "check")

TOOL = Tool("types", rust.SUFFIXES, rust.find, for_files, programs=rust.programs)
