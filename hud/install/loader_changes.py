"""What an install or an uninstall would make of the file that loads hud's plugin. Nothing is written here."""

from collections.abc import Collection

from hud.agents.plugin_style import loader
from hud.base.errors import HudError
from hud.install import plan
from hud.install.change import Change
from hud.install.record import FileRecord
from hud.install.settings_file import TextFile
from hud.install.targets import Target


def installing(target: Target, extras: Collection[str]) -> Change:
    file = TextFile(target.path)
    present = loader.hooks_in(file.text)
    if present is None and file.text.strip():
        raise HudError(f"{target.path} is not hud's; it was left untouched, so rename it and run this again")
    hooks = plan.plugin_hooks(target.agent, {*(present or ()), *extras})
    return _with_hooks(target, file, hooks)


def uninstalling(target: Target, only: Collection[str]) -> Change:
    file = TextFile(target.path)
    present = loader.hooks_in(file.text)
    if present is None:
        return Change(target, file, file.text_on_disk, record=None, parts=[])
    staying = {name: seconds for name, seconds in present.items() if only and name not in only}
    if not staying:
        return Change(target, file, text=None, record=None, parts=[])
    return _with_hooks(target, file, staying)


def _with_hooks(target: Target, file: TextFile, hooks: loader.Hooks) -> Change:
    text = loader.text(target.agent, hooks)
    if loader.hooks_in(file.text) == hooks and loader.is_unedited(target.agent, file.text):
        text = file.text  # as a formatter or git has laid it out
    return Change(target, file, text, FileRecord(target.agent, target.scope, created=True), sorted(hooks))
