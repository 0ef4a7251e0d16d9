"""The `[checkpoints]` settings. They live here because the guard must know what a checkpoint holds."""

from typing import NamedTuple

from hud.base import config

MB = 1_000_000


class Settings(NamedTuple):
    enabled: bool = True
    keep: int = 100
    days: float = 30
    quota_mb: float = 2000
    max_file_mb: float = 10
    max_files: int = 100_000
    max_tree_mb: float = 1000

    @property
    def quota_bytes(self) -> float:
        return self.quota_mb * MB

    @property
    def max_file_bytes(self) -> int:
        return int(self.max_file_mb * MB)


def load(project: str | None) -> Settings:
    return config.load("checkpoints", Settings, project)
