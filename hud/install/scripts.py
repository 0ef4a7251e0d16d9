"""The copies of the shell hooks and plugins that agents run, and the notes that those read."""

import os
import site
import sys
from contextlib import suppress
from importlib.machinery import PathFinder
from pathlib import Path

import hud
from hud import agents
from hud.agents.plugin_style import loader
from hud.base import files, paths
from hud.install import plan

_INTERPRETER = "python"  # holds the path of the Python that has hud
_IMPORT_PATH = "import-path"  # that path again, then the folders that it imports hud from
_GUARDS_LIBRARIES = ("tree_sitter", "tree_sitter_bash", "pathspec", "psutil")
_MANIFEST = "package.json"  # tells Node that the plugins are ES modules, whatever a folder above says


def copy_hooks() -> str:
    """Bring the copies up to date with this hud, and return their folder."""
    folder = Path(files.private_dir(paths.installed_hooks()))
    for script in _packaged_scripts():
        _update(folder / script.name, script.read_bytes(), mode=0o700)
    _update(folder / _INTERPRETER, os.fsencode(sys.executable) + b"\n", mode=0o600)
    _update(folder / _IMPORT_PATH, _import_path_note(), mode=0o600)
    for marker in _markers():
        _update(folder / marker, b"", mode=0o600)
    _update(folder / _MANIFEST, b'{"type": "module"}\n', mode=0o600)
    for name in _plugin_clients():
        _update(
            Path(loader.launch_file(name)), loader.text(name, plan.plugin_hooks(name)).encode(), mode=0o600
        )
    return str(folder)


def refresh_hooks() -> None:
    """Update the copies after an upgrade or a move, unless they belong to another hud that still exists."""
    with suppress(OSError):  # no copies, or no room: the old ones keep working
        note = Path(paths.installed_hooks(), _INTERPRETER).read_bytes()
        python = os.fsdecode(note.rstrip(b"\n"))
        if python == sys.executable or not os.path.exists(python):
            copy_hooks()


def remove_hooks() -> None:
    folder = Path(paths.installed_hooks())
    (folder / _INTERPRETER).unlink(missing_ok=True)
    (folder / _IMPORT_PATH).unlink(missing_ok=True)
    (folder / _MANIFEST).unlink(missing_ok=True)
    for name in _plugin_clients():
        Path(loader.launch_file(name)).unlink(missing_ok=True)
    for script in _packaged_scripts():
        (folder / script.name).unlink(missing_ok=True)
    for marker in _markers():
        (folder / marker).unlink(missing_ok=True)
    with suppress(OSError):
        folder.rmdir()


def _markers() -> list[str]:
    """The scripts know Claude Code itself, as they must where only the plugin is installed."""
    others = [name for name in agents.NAMES if name != agents.DEFAULT]
    return [f"{name}.{marker}" for name in others for marker in agents.hook_io(name).script_markers]


def _plugin_clients() -> list[str]:
    return [name for name in agents.NAMES if not agents.client(name).rules.has_command_hooks]


def _packaged_scripts() -> list[Path]:
    return [path for path in Path(paths.packaged_hooks()).iterdir() if path.suffix in (".sh", ".js")]


def _import_path_note() -> bytes:
    """Empty where the folders can't be told on one line, or a library comes from elsewhere."""
    folders = [*filter(os.path.isdir, site.getsitepackages()), str(Path(hud.__file__).parent.parent)]
    has_libraries = all(PathFinder.find_spec(name, folders) for name in _GUARDS_LIBRARIES)
    if not has_libraries or any(":" in folder or "\n" in folder for folder in folders):
        return b""
    return os.fsencode(f"{sys.executable}\n{':'.join(dict.fromkeys(folders))}\n")


def _update(copy: Path, content: bytes, mode: int) -> None:
    if copy.is_file() and copy.read_bytes() == content:
        return
    # By rename: a shell exits 2 on a half-written script, and agents read 2 as "deny".
    files.replace_file(str(copy), content, mode)
