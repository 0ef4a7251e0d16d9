"""Commands that docker and kubectl run in a container."""

import os
from typing import NamedTuple

from hud.guard.deletion import delete
from hud.guard.irreversible import launchers
from hud.guard.irreversible.elsewhere import Elsewhere, is_loss
from hud.guard.places import within
from hud.guard.programs.call import Call, Options, first
from hud.shell import globs, marks

_WORKING_FOLDER = f"/{marks.UNKNOWN}"  # the image sets it
# A container is there to be installed into and stopped.
_HARMLESS_INSIDE = tuple(
    "download-run unclear-command system-halt system-write permissions secret-change".split()
)
_NEED_MOUNTS = ("secret-read", "git-discard", "git-forget")


class _Mount(NamedTuple):
    source: str  # a path on this machine, or a volume's name
    target: str


class _NewContainer(Elsewhere):
    """Nothing in it is the user's, except what is mounted."""

    def __init__(self, call: Call, mounts: list[_Mount]) -> None:
        super().__init__(call, _HARMLESS_INSIDE if mounts else _HARMLESS_INSIDE + _NEED_MOUNTS)
        self._mounts = mounts

    def deletes_elsewhere(self, word: str, cwd: str, recursive: bool, moved: bool) -> bool:
        path = globs.normalised(word, cwd)
        for mount in self._mounts:
            if within(path, mount.target):
                self._delete_in(mount, path[len(mount.target) :], recursive, moved)
            elif recursive and within(mount.target, path.removesuffix("*")):
                self._delete_in(mount, "/*", recursive, moved)
        return True

    def _delete_in(self, mount: _Mount, below: str, recursive: bool, moved: bool) -> None:
        if mount.source.startswith(("/", ".")):
            delete(self.call.check, mount.source + below, self.call.cwd, recursive, moved)
        elif not moved and is_loss(f"/{mount.source}{below}", recursive):
            self.flag("volume-delete", f"emptying {mount.source}{below}")


def inspect_docker(call: Call) -> None:
    is_compose = call.name.endswith("-compose")
    verb, *rest = launchers.leading_options(call.args).operands or [""]
    if verb in ("compose", "container"):
        is_compose = verb == "compose"
        verb, *rest = launchers.leading_options(rest).operands or [""]
    if verb not in ("exec", "run"):
        return
    options = launchers.leading_options(rest)
    command = options.values("--entrypoint") + options.operands[1:]
    command = [word for word in command if word and word != "--"]
    if verb == "exec" or is_compose:  # a service has its volumes
        _run_in(Elsewhere(call, _HARMLESS_INSIDE), options, command)
        return
    container = _NewContainer(call, _mounts(options))
    _run_in(container, options, command)
    if not options.has("--entrypoint"):  # an image such as hashicorp/terraform starts the program of its name
        program = os.path.basename(options.first_operand).partition(":")[0]
        _run_in(container, options, [program.replace("aws-cli", "aws"), *command])


def _run_in(container: Elsewhere, options: Options, command: list[str]) -> None:
    container.assignments = options.values("-e --env")
    container.run(command, first(options.values("-w --workdir")) or _WORKING_FOLDER)


def _mounts(options: Options) -> list[_Mount]:
    mounts = []
    for value in options.values("-v --volume"):
        source, _, rest = value.partition(":")
        target, _, mode = rest.partition(":")
        if "ro" not in mode.split(","):
            mounts.append(_Mount(source, target.rstrip("/")))
    for value in options.values("--mount"):
        fields = dict(field.partition("=")[::2] for field in value.split(","))
        source = fields.get("source") or fields.get("src", "")
        target = fields.get("target") or fields.get("dst") or fields.get("destination", "")
        if "readonly" not in fields and "ro" not in fields:
            mounts.append(_Mount(source, target.rstrip("/")))
    return [mount for mount in mounts if mount.source and mount.target]


def inspect_kubectl(call: Call) -> None:
    verb, *rest = launchers.leading_options(call.args).operands or [""]
    after_pod = launchers.leading_options(rest).operands[1:]
    command = launchers.command_in(rest if "--" in rest else after_pod)
    if verb in ("exec", "rsh", "debug"):
        Elsewhere(call, _HARMLESS_INSIDE).run(command, _WORKING_FOLDER)
    elif verb == "run" and "--" in rest:
        _NewContainer(call, []).run(command, _WORKING_FOLDER)
