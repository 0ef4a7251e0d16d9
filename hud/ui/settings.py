"""The `[ui]` settings, and the few that the HUD writes back."""

import os
from collections.abc import Callable, Collection
from typing import Any, Literal, NamedTuple

from hud.base import config, files, paths
from hud.base.privacy import Privacy
from hud.state.alerts import AlertSettings

ThemeName = Literal["dark", "light", "terminal"]


class UiSettings(NamedTuple):
    theme: ThemeName = "dark"
    ascii: bool = False
    mouse: bool = True
    notify: Literal["off", "bell", "desktop"] = "off"


def save_theme(theme: ThemeName) -> None:
    def change(table: Any) -> None:
        table[_spelling(table, "theme")] = theme

    _edit("ui", UiSettings, change)


def keep_payloads(is_on: bool) -> None:
    def change(table: Any) -> None:
        table[_spelling(table, "payloads")] = is_on

    _edit("history", Privacy, change)


def mute(command: str) -> None:
    def change(table: Any) -> None:
        muted = table.setdefault(_spelling(table, "mute"), [])
        if command not in muted:
            muted.append(command)

    _edit("alerts", AlertSettings, change)


def unmute(names: Collection[str]) -> None:
    def change(table: Any) -> None:
        muted, unwanted = table.get(_spelling(table, "mute"), []), {name.casefold() for name in names}
        for name in [name for name in muted if name.casefold() in unwanted]:
            muted.remove(name)

    _edit("alerts", AlertSettings, change)


def _edit(section: str, schema: type[tuple[Any, ...]], change: Callable[[Any], None]) -> None:
    """Comments, order, BOM, line ends, mode and a symlink all stay. A file with a mistake is left alone."""
    import tomlkit

    path = os.path.realpath(paths.config_file())
    files.private_dir(paths.state())
    with files.locked(paths.state("config.lock"), timeout=5):
        config.load(section, schema)
        files.private_dir(os.path.dirname(path))
        before, mode = b"", 0o600
        if os.path.exists(path):
            with open(path, "r+b") as file:  # so that a read-only file is refused, not replaced
                before, mode = file.read(), os.fstat(file.fileno()).st_mode & 0o777
        document = tomlkit.parse(before.decode("utf-8-sig"))
        document.setdefault(name := _spelling(document, section), tomlkit.table())
        change(document[name])
        after = document.as_string()
        if b"\r\n" in before and b"\n" not in before.replace(b"\r\n", b""):
            after = after.replace("\r\n", "\n").replace("\n", "\r\n")
        files.replace_file(
            path, after.encode("utf-8-sig" if before[:3] == b"\xef\xbb\xbf" else "utf-8"), mode
        )


def _spelling(table: Any, key: str) -> str:
    return next((written for written in table if written.lower() == key), key)
