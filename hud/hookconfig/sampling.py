"""What a made-up hook event is made from, and how a client would start the hook."""

from typing import Any, NamedTuple, Protocol

from hud.hookconfig.hook_tables import Hook

Payload = dict[str, Any]

_SHORT_PROMPT_CHARACTERS = 60


class SampleContext(NamedTuple):
    directory: str
    scratch: str = ""  # for the files that a client would keep in its own folder
    session: str = "00000000-0000-4000-8000-000000000000"
    transcript: str = ""
    model: str = ""
    prompt: str = "Explain what this project does, and fix anything that looks wrong."
    answer: str = "I have made the change."
    command: str = "git status --short"
    output: str = ""
    file: str = ""  # absolute
    content: str = ""
    new_text: str | None = None  # what an edit writes, where it is not `line`

    @property
    def replacement(self) -> str:
        return self.line if self.new_text is None else self.new_text

    @property
    def written(self) -> str:
        """What a made-up write of the whole file holds."""
        return self.content if self.new_text is None else self.new_text

    @property
    def line(self) -> str:
        """What a made-up edit puts in place of itself, so that the file on disk agrees with the event."""
        return next((line for line in self.content.splitlines() if line.strip()), "")

    @property
    def short_prompt(self) -> str:
        """For a title or a search."""
        return self.prompt[:_SHORT_PROMPT_CHARACTERS]


class SampleCall(NamedTuple):
    input: Payload
    response: object


class Launch(NamedTuple):
    arguments: list[str]  # a shell, "-c" and the command, unless the hook names its own arguments
    environment: dict[str, str]

    @property
    def shell(self) -> str:
        """Only for a hook that runs in one."""
        return self.arguments[0]

    @property
    def shell_command(self) -> str:
        """Only for a hook that runs in a shell."""
        return self.arguments[2]


class Sampler(Protocol):
    """Makes events like those that a client sends, and starts hooks as it starts them."""

    shell_tool: str
    edit_tool: str
    stdin_end: str  # what follows the payload
    stdin_is_socket: bool
    follows_cd: bool  # a hook starts wherever the agent has moved to
    starts_at_top: bool = False  # or at the project's top, wherever the client was started

    def launch(self, hook: Hook, context: SampleContext) -> Launch:
        """The process that the client would start for this hook."""

    def payload(self, event: str, tool: str, context: SampleContext) -> Payload:
        """`tool` counts only for an event that is about one."""

    def as_sent_to(self, hook: Hook, payload: Payload) -> Payload:
        """For a client that words an event differently for some hooks."""
        return payload


def common_fields(event: str, context: SampleContext) -> Payload:
    return {
        "session_id": context.session,
        "transcript_path": context.transcript,
        "cwd": context.directory,
        "hook_event_name": event,
    }


def substitute(text: str, variables: dict[str, str]) -> str:
    for name, value in variables.items():
        text = text.replace(f"${{{name}}}", value)
    return text
