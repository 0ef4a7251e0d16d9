"""The check of one tool call: the settings in force, what was found, and what may be read or written."""

import os
from collections.abc import Sequence
from contextlib import suppress
from functools import cached_property

from hud.base import paths
from hud.base.redaction import find_secrets
from hud.base.secret_paths import SecretPaths
from hud.guard import marks, places
from hud.guard.places import Places, within

_STARTUP_FILES = frozenset(".bashrc .bash_profile .profile .zshrc .zshenv .zprofile .gitconfig".split())
_SECRETS_BELOW = ("", "/.config", "/.config/gh", "/.kube", "/.docker")  # of the home folder
_GIT_STORE = frozenset("objects refs packed-refs head logs index modules".split())
_MAX_SAVED = 256_000
_PROGRAM_FOLDERS = ("", "/bin", "/usr/bin", "/usr/local/bin", "/opt/homebrew/bin")


class Inspection:
    """A `word` is a path as the shell would hand it to a program that runs in `cwd`, or a glob."""

    def __init__(self, project: str, secrets: SecretPaths, hook_settings: Sequence[str]) -> None:
        self.places = Places(project)
        self.findings: dict[str, str] = {}  # rule: its first subject
        self.is_secret = secrets.holds
        self._secrets = secrets
        self._policies = (secrets.settings, secrets.untrusted)
        self._hook_settings = hook_settings
        self._saved: dict[str, str] = {}

    def flag(self, rule: str, subject: str) -> None:
        if rule not in self._secrets.settings.disabled_rules:
            self.findings.setdefault(rule, subject)

    def flag_path(self, rule: str, path: str) -> None:
        for folder, short in ((self.places.project, ""), (self.places.home, "~/")):
            if folder != "/" and path.startswith(folder + "/"):
                path = short + path[len(folder) + 1 :]
                break
        self.flag(rule, path)

    def run(self, program: str) -> None:
        folder, name = os.path.split(program)
        names = {program, name} if folder in _PROGRAM_FOLDERS else {program}
        if any(
            rules.allowed_programs and names.isdisjoint(rules.allowed_programs) for rules in self._policies
        ):
            self.flag("not-allowed", program)

    def read(self, word: str, cwd: str, rule: str = "secret-read") -> None:
        if secret := self.secret(word, cwd):
            self.flag_path(rule, secret)

    def read_tree(self, word: str, cwd: str) -> None:
        """A search or copy of all that lies below `word`."""
        self.read(word, cwd)
        folder, parts = places.split_pattern(places.absolute(word, cwd))
        folder, home = places.resolve(folder), self.places.home
        if folder and places.is_everything(parts) and folder in (home + below for below in _SECRETS_BELOW):
            self.flag_path("secret-use", folder)
        above, name = os.path.split(places.absolute(word, cwd))
        if above in (home, f"{home}/.config") and not os.path.lexists(f"{above}/{name}"):
            for below in _SECRETS_BELOW:  # a search tool's glob holds at any depth
                if within(home + below, above):
                    self.read(name, home + below, "secret-use")

    def write(self, word: str, cwd: str, append: bool = False, may_be_secret: bool = False) -> None:
        if not may_be_secret:
            self.read(word, cwd, "secret-change")
        pattern = places.absolute(word, cwd)
        for path in (pattern, *places.matches(pattern)):
            for form in {places.resolve(path), places.resolve(path, follow=False)}:
                self.change(form, append)

    def change(self, path: str, append: bool = False) -> None:
        """What holds for any change to a resolved path, its removal included."""
        zone = self.places.zone(path) if path.startswith("/") else "elsewhere"
        if zone == "stream":
            return
        folder, name = os.path.split(path)
        if zone == "device":
            self.flag("device-write", path)
        elif zone == "system" or (folder == self.places.home and name in _STARTUP_FILES and not append):
            self.flag_path("system-write", path)
        elif zone != "scratch" and self._is_git_store(path):
            self.flag_path("delete-git", path)
        if self.controls_guard(path):
            self.flag_path("guard-settings", path)
        self.confine(path)

    def confine(self, path: str) -> None:
        for rules in self._policies:
            folders = (os.path.join(self.places.project, os.path.expanduser(f)) for f in rules.write_folders)
            if rules.write_folders and not any(within(path, os.path.realpath(f)) for f in folders):
                self.flag_path("write-outside", path)

    def content(self, text: str, replaced: str = "") -> None:
        """Text on its way into a file. A secret that was there before the edit is not news."""
        for what, secret in find_secrets(text):
            if secret not in replaced and not marks.is_vague(secret):
                self.flag("secret-content", what)
                return

    def save(self, word: str, cwd: str, text: str, append: bool = False) -> None:
        """Note what a step puts in a file, in case a later step runs it."""
        before = self.saved(word, cwd) if append else ""
        self._saved[os.path.normpath(places.absolute(word, cwd))] = (before + text)[-_MAX_SAVED:]

    def saved(self, word: str, cwd: str) -> str:
        return self._saved.get(os.path.normpath(places.absolute(word, cwd)), "")

    def secret(self, word: str, cwd: str, follow: bool = True) -> str | None:
        """The secret file or folder that `word` names, if any."""
        if not word or "://" in word or "\n" in word:
            return None
        pattern = places.absolute(word, cwd)
        for path in (*places.matches(pattern), *places.examples(pattern)):
            for form in (os.path.normpath(path), places.resolve(path, follow)):
                if self._holds_secrets(form):
                    return form
        return None

    def _holds_secrets(self, path: str) -> bool:
        holds = self.is_secret
        if not os.path.isdir(path):
            return holds(path)
        with suppress(OSError):  # a virtualenv may be called .env, and a package "secrets"
            if (holds(path) or path.endswith("/secrets")) and any(
                holds(f"{path}/{name}") for name in os.listdir(path)
            ):
                return True
        return holds(f"{path}/any.py")

    def controls_guard(self, path: str) -> bool:
        zone = self.places.zone(path)
        names = [name.lower() for name in places.examples(path)]
        files = [f"/{paths.PROJECT_CONFIG}", *(file.lower() for file in self._hook_settings)]
        endings = (*files, *filter(None, (os.path.dirname(file).rstrip("/") for file in files)))
        if zone != "scratch" and any(name.rstrip("/").endswith(endings) for name in names):
            return True
        # hud's own source may be the project.
        if zone != "project" and within(path, os.path.realpath(os.path.dirname(os.path.dirname(__file__)))):
            return True
        return any(within(path, place) for place in self._own_places)

    @cached_property
    def _own_places(self) -> list[str]:
        config = paths.config_file()
        own = [os.path.dirname(config), config, paths.state(), paths.installed_hooks()]
        # A settings file may be a link into a dotfiles repository, and be edited there.
        return [os.path.realpath(path) for path in own + [self.places.home + f for f in self._hook_settings]]

    @staticmethod
    def _is_git_store(path: str) -> bool:
        inside = path.lower().partition("/.git/")[2]
        return inside.partition("/")[0] in _GIT_STORE and not inside.endswith(".lock")
