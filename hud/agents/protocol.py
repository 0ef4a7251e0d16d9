"""All that hud needs of a client outside a hook."""

from __future__ import annotations

import os
from collections.abc import Mapping, Sequence
from types import MappingProxyType
from typing import TYPE_CHECKING, NamedTuple, Protocol

if TYPE_CHECKING:
    from hud.agents.allow_protocol import AllowRules
    from hud.agents.decoding import HookDecoder, RecordReader, TranscriptReader
    from hud.agents.hook_protocol import EventNames, HookIO
    from hud.agents.launch import Launch
    from hud.agents.log_database import LogDatabase
    from hud.agents.past import PastLogs
    from hud.agents.releases import Releases, Version
    from hud.agents.status_line import Limit, OwnStatus, Routine, Skimmed, Usage
    from hud.agents.traits import Traits
    from hud.hookconfig.hook_tables import Found, HooksTable
    from hud.hookconfig.rules import HookRules
    from hud.hookconfig.sampling import Sampler


class Client(Protocol):
    """The properties load on first use, as each command needs only a few."""

    name: str
    title: str
    hook_io: HookIO
    rules: HookRules
    releases: Releases
    traits: Traits
    status_line: StatusReader | None

    @property
    def events(self) -> EventNames:
        return self.hook_io.events

    @property
    def decoder(self) -> HookDecoder: ...

    @property
    def transcript(self) -> TranscriptReader: ...

    @property
    def timing_log(self) -> RecordReader | None:
        """Reads the log that `Launcher.timing_log` asks for."""

    @property
    def settings(self) -> SettingsFinder: ...

    @property
    def sampler(self) -> Sampler: ...

    @property
    def setup(self) -> Setup: ...

    @property
    def launcher(self) -> Launcher: ...

    @property
    def launch_hooks(self) -> LaunchHooks | None: ...

    @property
    def allow_rules(self) -> AllowRules: ...

    @property
    def status_file(self) -> StatusFile | None:
        return None

    @property
    def log_database(self) -> LogDatabase | None:
        """If it has one, the paths of its transcripts and past logs all name rows in that."""
        return None

    @property
    def past_logs(self) -> PastLogs | None:
        return None

    def typed_part(self, stored_prompt: str) -> str:
        """Up to 0.2.0 the client's own words were stored with a person's. Empty if they are all its own."""
        if self.hook_io.turn_facts({"prompt": stored_prompt}).by_machine:
            return ""
        return stored_prompt

    def configured_limit(self, launch: Launch) -> Limit | None:
        """Where it compacts, if the user's settings settle that and its transcript doesn't tell."""
        return None


class SettingsFinder(Protocol):
    """Finds hooks where the client finds them."""

    managed_folder: str  # an administrator's settings
    trust_step: str  # what the user must do before the client runs a folder's hooks
    needs_trust: Sequence[str] = ("user", "project", "local", "plugin")  # the scopes that wait for that

    def find(self, directory: str) -> Found:
        """The hooks of a session started in `directory`, which is a real path."""

    def find_shared(self, directory: str) -> Found:
        """Those that come with the project, as for a user who has no settings of their own."""

    def find_in_file(self, path: str, scope: str) -> Found:
        """Those of one settings file, wherever it lies."""

    def plugins_in(self, folder: str, borrowed: bool = False) -> list[str]:
        """The folder if it is a plugin, and those that it offers. `borrowed`: made for another client too."""

    def find_in_plugin(self, root: str) -> Found:
        """Those of a plugin that need not be installed."""


class Setup(Protocol):
    """What `hud install` registers with the client, and where."""

    allows_comments: bool
    project_files: Mapping[str, str]  # by scope, relative to the project
    read_from_subfolders: Sequence[str]  # the scopes whose file at the top counts further down too
    captured_events: Sequence[str]  # besides a session's start and end
    capture_matchers: Mapping[str, str] = MappingProxyType({})  # by event, for those that fire too often
    minor_events: Sequence[str] = ()  # those of them that are not worth a new review of reviewed hooks
    edit_matcher: str  # selects the tools that edit files
    next_step: str  # said after an install
    plugin_update: str | None  # the command that updates hud's plugin, where hud knows one

    def user_file(self) -> str:
        """The file of the user's scope."""

    def own_folder(self) -> str:
        """One that the client makes when it first runs."""
        return os.path.dirname(self.user_file())

    def origin(self, scope: str) -> str:
        """Marks our hooks in that scope's file, where the client runs them beside their copies in another."""
        return "project" if scope == "project" else ""

    def options(self, name: str, event: str, seconds: int) -> dict[str, object]:
        """The fields of our hook `name`, besides its type and command. It may take `seconds`."""

    def pinned_groups(self, path: str, event: str) -> set[int]:
        """The places in an event's list whose hooks the client would distrust if they moved."""


class Additions(NamedTuple):
    """What `hud run` adds to one launch. The arguments go before the user's own."""

    arguments: tuple[str, ...] = ()
    variables: tuple[tuple[str, str], ...] = ()
    notice: str = ""


class Launcher(Protocol):
    """How `hud run` starts the client. `arguments` are the user's."""

    tmux_variables: Mapping[str, str]  # for a client in hud's private tmux

    def starts_session(self, arguments: Sequence[str]) -> bool:
        """Whether they start a session that runs hooks, in this process."""

    def is_headless(self, arguments: Sequence[str]) -> bool:
        """Whether the client will draw no screen."""

    def ignores_installed_hooks(self, arguments: Sequence[str]) -> bool:
        """Whether they may keep the client from reading the settings that hud is installed in."""

    def always(self, arguments: Sequence[str], version: Version | None) -> Additions:
        """What every session needs, whether or not hud is installed."""

    def timing_log(self, arguments: Sequence[str], path: str) -> Additions | None:
        """What makes the client log its hooks' times to `path`.

        None where it can't, or where the user has a log of their own, which we must not divert or blank.
        """

    def resume(self, session: str) -> tuple[str, ...] | None:
        """The arguments that take up that session again. None for an id that it would misread."""

    def resume_elsewhere(self, session: str) -> tuple[str, ...] | None:
        """The same in another folder than the session's own. None if it would not find the session there."""


class LaunchHooks(Protocol):
    """For a client that takes hooks for one launch, with no settings file changed."""

    def __call__(self, arguments: Sequence[str], table: HooksTable) -> Additions:
        """What makes it run the hooks of `table`."""


class StatusFile(Protocol):
    """For a client that keeps a file in which it says whether it is busy, idle or waiting."""

    def path(self, transcript: str, pid: int) -> str:
        """That of the process which writes this main transcript."""

    def read(self, path: str, session: str) -> OwnStatus | None:
        """None where it says nothing of use about that session."""


class StatusReader(Protocol):
    """For a client with a status line, which must be printed sooner than the decoders can be loaded."""

    @property
    def status_file(self) -> StatusFile: ...

    def usage(self, status: dict[str, object]) -> Usage:
        """Reads what the client hands to the command."""

    def routine(self, payload: dict[str, object]) -> Routine:
        """What a hook's event does to the status, if it is a routine one."""

    def skim(self, records: bytes) -> Skimmed | None:
        """Reads whole records of a transcript. None if they need a full reading. May raise ValueError."""
