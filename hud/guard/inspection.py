"""The check of one tool call: the settings in force, what was found, and what may be read or written."""

import os
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from functools import cache, cached_property

from hud.base import paths
from hud.base.redaction import find_secrets
from hud.base.secret_paths import SecretPaths
from hud.guard import places
from hud.guard.places import Places, within
from hud.guard.removals import Removals
from hud.guard.scratch import Scratch
from hud.shell import globs, marks
from hud.shell.globs import Glob

_STARTUP_FILES = frozenset(".bashrc .bash_profile .profile .zshrc .zshenv .zprofile .gitconfig".split())
_HOME_FOLDERS_WITH_SECRETS = ("", "/.config", "/.config/gh", "/.kube", "/.docker")
_GIT_STORE = frozenset("objects refs packed-refs head logs index modules".split())
_MAX_SAVED = 256_000  # characters of one file: as long as a command may be
# A program in one of these is the one that its bare name stands for in `allowed_programs`.
_PROGRAM_FOLDERS = ("", "/bin", "/usr/bin", "/usr/local/bin", "/opt/homebrew/bin")
# A file that can switch a client's hooks off ends in one of these, or lies in a hidden folder.
_SETTINGS_EXTENSIONS = ("", ".json", ".jsonc", ".toml", ".js", ".ts")

HookSettings = Callable[[], Sequence[str]]  # how the paths of those files end; it loads every client


class Inspection:
    """A `word` is a path as the shell would hand it to a program that runs in `cwd`, or a glob."""

    follows_tables = True  # `tracing` has no use for `irreversible`

    def __init__(self, project: str, secrets: SecretPaths, hook_settings: HookSettings) -> None:
        self.places = Places(project)
        self.secrets = secrets
        self.findings: dict[str, str] = {}  # rule: its first subject
        self.removals = Removals()
        self.scratch = Scratch(self.places)
        self.may_ask_git = True  # not once an earlier step may have changed what git would answer
        self.listed_commands = secrets.settings.ask_commands + secrets.untrusted.ask_commands
        self.assignments: list[str] = []  # the NAME=value words before the program at hand
        self._policies = (secrets.settings, secrets.untrusted)
        self._hook_settings = cache(hook_settings)
        self._saved: dict[str, str] = {}

    def flag(self, rule: str, subject: str) -> None:
        if rule not in self.secrets.settings.disabled_rules:
            self.findings.setdefault(rule, subject)

    def flag_path(self, rule: str, path: str) -> None:
        self.flag(rule, self._shortened(path))

    def _shortened(self, path: str) -> str:
        for folder, short in ((self.places.project, ""), (self.places.home, "~/")):
            if folder != "/" and path.startswith(folder + "/"):
                return short + path.removeprefix(folder + "/")
        return path

    # These three are for `tracing`: the guard has no use for them.

    def note_step(self) -> None:
        """The walk takes a step."""

    def note_program(self, name: str, arguments: Sequence[str], cwd: str, known: bool) -> None:
        """A program runs. `known` says that a check will tell what it does with its arguments."""

    def variable(self, name: str, value: str) -> str:
        """What a variable expands to."""
        return value

    # What the call would do.

    @contextmanager
    def assigning(self, words: Sequence[str]) -> Iterator[None]:
        outer = self.assignments
        self.assignments = [*outer, *words]
        yield
        self.assignments = outer

    def deletes_elsewhere(self, word: str, cwd: str, recursive: bool, moved: bool) -> bool:
        """Whether a deletion is not on this disk. If so, this has judged it."""
        return False

    def start_program(self, program: str) -> None:
        folder, name = os.path.split(program)
        names = {program}
        if folder in _PROGRAM_FOLDERS:
            names.add(name)
        for policy in self._policies:
            if policy.allowed_programs and names.isdisjoint(policy.allowed_programs):
                self.flag("not-allowed", program)

    def read(self, word: str, cwd: str, rule: str = "secret-read") -> None:
        if secret := self.secret_named(word, cwd):
            self.flag_path(rule, secret)

    def read_tree(self, word: str, cwd: str) -> None:
        """A search or copy of all that lies below `word`."""
        self.read(word, cwd)
        path = globs.absolute(word, cwd)
        home = self.places.home
        with_secrets = [home + below for below in _HOME_FOLDERS_WITH_SECRETS]
        glob = Glob(path)
        top = places.resolve(glob.folder)
        if glob.is_whole_folder and top in with_secrets:
            self.flag_path("secret-use", top)
        above, name = os.path.split(path)
        if above in (home, f"{home}/.config") and not os.path.lexists(f"{above}/{name}"):
            for folder in with_secrets:  # a search tool's glob holds at any depth
                if within(folder, above):
                    self.read(name, folder, "secret-use")

    def write(self, word: str, cwd: str, append: bool = False, may_be_secret: bool = False) -> None:
        pattern = globs.absolute(word, cwd)
        if may_be_secret:
            self.scratch.note_filled(pattern)
        elif not self.scratch.owns(pattern):
            self.read(word, cwd, "secret-change")
        for path in (pattern, *globs.matches(pattern)):
            target = places.resolve(path)
            link = places.resolve(path, follow=False)
            self.change(target, append)
            if link != target:
                self.change(link, append)

    def change(self, path: str, append: bool = False) -> None:
        """What holds for any change to a resolved path, its removal included."""
        zone = self.places.zone(path) if path.startswith("/") else "elsewhere"
        if zone == "stream":
            return
        if zone == "device":
            self.flag("device-write", path)
        elif zone == "system" or (self._is_startup_file(path) and not append):
            self.flag_path("system-write", path)
        elif within(path, f"{self.places.home}/Library/LaunchAgents"):
            self.flag_path("launch-agent", path)
        elif zone != "scratch" and _is_git_store(path):
            self.flag_path("delete-git", path)
        if self.controls_guard(path):
            self.flag_path("guard-settings", path)
        self.confine(path)

    def confine(self, path: str) -> None:
        """Flag a change outside `write_folders`."""
        for policy in self._policies:
            folders = map(self._write_folder, policy.write_folders)
            if policy.write_folders and not any(within(path, folder) for folder in folders):
                self.flag_path("write-outside", path)

    def _write_folder(self, setting: str) -> str:
        return os.path.realpath(os.path.join(self.places.project, os.path.expanduser(setting)))

    def write_text(self, text: str, replaced: str = "") -> None:
        """Text on its way into a file. A secret that was there before the edit passes."""
        for what, secret in find_secrets(text):
            if secret not in replaced and not marks.is_vague(secret):
                self.flag("secret-content", what)
                return

    def save(self, word: str, cwd: str, text: str, append: bool = False) -> None:
        """Note what a step puts in a file, in case a later step runs it."""
        if append:
            text = self.saved(word, cwd) + text
        self._saved[globs.normalised(word, cwd)] = text[-_MAX_SAVED:]

    def saved(self, word: str, cwd: str) -> str:
        return self._saved.get(globs.normalised(word, cwd), "")

    # What a path is.

    def secret_named(self, word: str, cwd: str, follow: bool = True) -> str | None:
        """The secret file or folder that `word` names, if any."""
        if not word or "://" in word or "\n" in word:
            return None
        pattern = globs.absolute(word, cwd)
        for path in (*globs.matches(pattern), *globs.examples(pattern)):
            forms = (os.path.normpath(path), places.resolve(path, follow))
            for form in dict.fromkeys(forms):  # they differ only behind a link
                if self._holds_secrets(form) and not self._is_own_text(form):
                    return form
        return None

    def _is_own_text(self, path: str) -> bool:
        return self.scratch.has_filled(path)

    def _holds_secrets(self, path: str) -> bool:
        if not os.path.isdir(path):
            return self.secrets.holds(path)
        # A name is not enough: a virtualenv may be called .env, and a package "secrets".
        has_secret_name = self.secrets.holds(path) or path.endswith("/secrets")
        if has_secret_name and self._has_secret_file(path):
            return True
        return self.secrets.holds_all_in(path)

    def _has_secret_file(self, folder: str) -> bool:
        try:
            return any(self.secrets.holds(f"{folder}/{name}") for name in os.listdir(folder))
        except OSError:
            return False

    def _is_startup_file(self, path: str) -> bool:
        folder, name = os.path.split(path)
        return folder == self.places.home and name in _STARTUP_FILES

    def controls_guard(self, path: str) -> bool:
        zone = self.places.zone(path)
        endings = self._hook_settings() if _may_be_hook_settings(path) else ()
        if zone != "scratch" and _is_named_as_settings(path, endings):
            return True
        if zone != "project" and within(path, _own_source()):  # hud's own source may be the project
            return True
        if endings and any(within(path, place) for place in self._users_hook_settings):
            return True
        return any(within(path, place) for place in self._own_places)

    # A settings file may be a link into a dotfiles repository, and be edited there.

    @cached_property
    def _own_places(self) -> list[str]:
        config = paths.config_file()
        own = [os.path.dirname(config), config, paths.state(), paths.installed_hooks()]
        return [os.path.realpath(path) for path in own]

    @cached_property
    def _users_hook_settings(self) -> list[str]:
        return [os.path.realpath(self.places.home + ending) for ending in self._hook_settings()]


def _may_be_hook_settings(path: str) -> bool:
    if os.path.splitext(path)[1].lower() in _SETTINGS_EXTENSIONS:
        return True
    return "/." in path or globs.is_pattern(path) or os.path.isdir(path)


def _is_named_as_settings(path: str, hook_settings: Sequence[str]) -> bool:
    """A `.hud.toml`, a client's hook settings, or the folder of those."""
    files = [f"/{paths.PROJECT_CONFIG}", *map(str.lower, hook_settings)]
    folders = [os.path.dirname(file).rstrip("/") for file in files]
    endings = (*files, *filter(None, folders))
    return any(name.lower().rstrip("/").endswith(endings) for name in globs.examples(path))


def _own_source() -> str:
    return os.path.realpath(os.path.dirname(os.path.dirname(__file__)))


def _is_git_store(path: str) -> bool:
    inside = path.lower().partition("/.git/")[2]
    first_part = inside.partition("/")[0]
    return first_part in _GIT_STORE and not inside.endswith(".lock")
