"""What a bundled hook needs of a client. This and its implementations run inside hooks: keep them light."""

import os
from collections.abc import Sequence
from typing import TYPE_CHECKING, Literal, NamedTuple, Protocol

from hud.agents.payload import Payload, text
from hud.base import paths
from hud.base.request import Moment, Reply, Request, ToolRequest, TurnFacts

if TYPE_CHECKING:
    from hud.base.actions import Action, SubagentFile

Answer = dict[str, object]


class EventNames(NamedTuple):
    """A client's own names for the moments that all clients have."""

    session_start: str
    prompt: str
    before_tool: str
    after_tool: str
    after_failure: str  # the same as `after_tool` where a failed call has no event of its own
    stop: str  # a turn has ended well
    turn_ends: tuple[str, ...]  # every way for a turn to end, `stop` first
    subagent_stop: str | None
    session_end: str

    @property
    def tool_events(self) -> tuple[str, ...]:
        return (self.before_tool, self.after_tool, self.after_failure)

    def moment(self, event: str) -> Moment:
        if event in self.turn_ends:
            return "stop"
        moments: dict[str, Moment] = {
            self.session_start: "start",
            self.prompt: "prompt",
            self.before_tool: "before_tool",
            self.after_tool: "after_tool",
            self.session_end: "end",
        }
        return moments.get(event, "other")


class HookIO(Protocol):
    """Reads a client's request to a hook, and words the reply."""

    name: str  # of its folder here, and of its program
    events: EventNames
    asks: Literal["always", "attended", "never"]  # when a hook may answer "ask"
    asking_variable: str = ""  # is "1" for a hook while a person can be asked, where we are told
    settings_folder: str  # in a project, and in the user's home
    home_variable: str  # moves the user's settings
    project_variable: str  # tells a hook where the client started; empty if it sets none
    script_markers: tuple[str, ...] = ()  # what hooks/*.sh must know of it: see docs/architecture.md
    session_variables: tuple[str, ...] = ()  # tell the agent's commands which session runs them

    def recognises(self, payload: Payload) -> bool:
        """Whether a payload bears a mark that no other client leaves."""

    def hook_settings(self) -> list[str]:
        """How the paths of the files that can switch hooks off end."""

    def tool_request(self, name: str, tool_input: object) -> ToolRequest:
        """What a call is about to do. It never raises, whatever the input is."""

    def answer(self, request: Request, reply: Reply) -> Answer | None:
        """The JSON for the hook to print, if any."""

    def is_attended(self, arguments: Sequence[str], on_terminal: bool) -> bool:
        """Whether a person sits at a client that was started so. Asked in a hook's environment."""

    def is_daemon(self, arguments: Sequence[str]) -> bool:
        """Whether a process that was started so runs the sessions of any number of terminals."""
        return False

    def event_key(self, payload: Payload) -> str:
        """Tells an event from others, for a client that runs each copy of a hook that is in several files."""
        return ""

    def outlasts_session(self, reason: str) -> bool:
        """Whether the process may go on after a session that ended for this reason."""
        return reason in ("clear", "resume")

    def turn_facts(self, payload: Payload) -> TurnFacts:
        """Of a prompt, or the end of a turn."""
        return TurnFacts(transcript=text(payload, "transcript_path"))

    def typed_prompt(self, prompt: str) -> str:
        """A person's words, without what the client has put around them."""
        return prompt

    def subagent_files(self, session: str, transcript: str, since: float) -> "list[SubagentFile]":
        """Those written since then. Needed only where a subagent can outlive its turn."""
        return []

    def actions(self, transcript: str) -> "list[Action] | None":
        """The calls that may have changed files; None if we can't tell. Raises OSError."""
        return None

    def request(self, payload: Payload) -> Request:
        """All clients name these fields alike."""
        event = text(payload, "hook_event_name")
        cwd = os.path.abspath(text(payload, "cwd").replace("\0", ""))
        tool = None
        if tool_name := text(payload, "tool_name"):
            tool = self.tool_request(tool_name, payload.get("tool_input"))
        moment = self.events.moment(event)
        turn = TurnFacts()
        if moment in ("prompt", "stop"):
            turn = self.turn_facts(payload)
        return Request(
            agent=self.name,
            moment=moment,
            cwd=cwd,
            project=paths.project_root(cwd),
            session=text(payload, "session_id"),
            event=event,
            call=text(payload, "tool_use_id"),
            prompt="" if turn.by_machine else self.typed_prompt(text(payload, "prompt")),
            tool=tool,
            continuing=payload.get("stop_hook_active") is True,
            subagent=text(payload, "agent_id"),
            turn=turn,
        )
