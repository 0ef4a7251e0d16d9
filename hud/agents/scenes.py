"""What a made-up hook event is made from, and how a client would start the hook."""

from typing import Any, NamedTuple

Payload = dict[str, Any]


class Scene(NamedTuple):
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

    @property
    def line(self) -> str:
        """What a made-up edit puts in place of itself, so that the file on disk agrees with the event."""
        return next((line for line in self.content.splitlines() if line.strip()), "")


class Launch(NamedTuple):
    arguments: list[str]  # a shell, "-c" and the command, unless the hook names its own arguments
    environment: dict[str, str]


def common_fields(event: str, scene: Scene) -> Payload:
    return {
        "session_id": scene.session,
        "transcript_path": scene.transcript,
        "cwd": scene.directory,
        "hook_event_name": event,
    }


def substitute(text: str, variables: dict[str, str]) -> str:
    for name, value in variables.items():
        text = text.replace(f"${{{name}}}", value)
    return text
