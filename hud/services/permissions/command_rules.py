"""The narrowest rules for shell commands."""

from collections import Counter, defaultdict
from collections.abc import Collection, Mapping

from hud import agents
from hud.agents.allow_protocol import NoRule, Rule
from hud.base.request import ToolRequest
from hud.services.permissions import programs, vetting
from hud.services.permissions.subjects import Request
from hud.shell import simple
from hud.shell.simple import Simple

MOST_EXACT_RULES = 5  # for one program


class CommandRules:
    """For one group in one project."""

    def __init__(self, agent: str, project: str, refused: Collection[str]) -> None:
        """`refused` names the commands to which the user has said no."""
        self._agent = agent
        self._client = agents.client(agent)
        self._syntax = self._client.allow_rules
        self._project = project
        self._refused = refused
        self.left_out = ""  # why the rules don't cover every request

    def cover(self, requests: Mapping[Request, int]) -> list[Rule]:
        self._judge([request.command for request in requests if request.command])
        by_name: dict[str, Counter[Simple]] = defaultdict(Counter)
        for request, times in requests.items():
            for command in self._commands_of(request):
                by_name[programs.head(command.words).name][command] += times
        if not by_name:
            raise NoRule(self.left_out or f"{self._client.title} asks about it for another reason")
        # A rule holds wherever its command stands: `git checkout src` may have been approved after a `cd`.
        self._judge([command.text for commands in by_name.values() for command in commands])
        return [rule for name, commands in by_name.items() for rule in self._rules_for(name, commands)]

    def _judge(self, commands: list[str]) -> None:
        tools = [ToolRequest("", "shell", command) for command in commands]
        vetting.require_guards_consent(self._agent, self._project, tools)

    def _commands_of(self, request: Request) -> list[Simple]:
        """Those that need a rule. None if no rules would end the prompt."""
        line = simple.split(request.command)
        try:
            vetting.require_whole(request.command)
            if not line.plain or not all(command.words for command in line.commands):
                raise NoRule("it uses a variable, a substitution, a redirect to a file or other shell syntax")
            if programs.works_on_files_elsewhere(line):
                raise NoRule("it was approved after a cd, and a rule would hold in every folder")
            for command in line.commands:
                vetting.require_printable(command.text)
            self._syntax.check_line(request.tool, line)
        except NoRule as reason:
            self.left_out = str(reason)
            return []
        return [command for command in line.commands if not self._goes_unasked(command)]

    def _goes_unasked(self, command: Simple) -> bool:
        return programs.is_aside(command) and command.words[0] in self._syntax.unasked_programs

    def _rules_for(self, name: str, commands: Counter[Simple]) -> list[Rule]:
        if name in self._refused:
            raise NoRule(f"you have refused {name}")
        if any(programs.changes_user(command.words) for command in commands):
            raise NoRule("it runs as another user")
        if any(map(programs.may_run_its_input, commands)):
            raise NoRule(f"{name} runs whatever code it is given")
        varies = len({command.text for command in commands}) > 1
        if varies or not self._syntax.matches_exactly:
            start = _shared_start(commands)
            if start and self._can_be_left_open(name, start):
                return [self._syntax.for_command(self._project, start, open_ended=True)]
        return self._exact_rules(name, commands)

    def _can_be_left_open(self, name: str, start: Simple) -> bool:
        if programs.head(start.words).name != name:
            return False
        covers_a_refusal = any(refused.startswith(f"{name} ") for refused in self._refused)
        listed = vetting.ask_commands(self._project)
        return programs.takes_any_arguments(start.words, listed) and not covers_a_refusal

    def _exact_rules(self, name: str, commands: Counter[Simple]) -> list[Rule]:
        too_wide = f"{name} with any arguments would allow too much"
        if not self._syntax.matches_exactly:
            raise NoRule(f"{self._client.title} matches only a command's start, and {too_wide}")
        most_asked = commands.most_common(MOST_EXACT_RULES)
        kept = [command for command, times in most_asked if times > 1 or programs.is_aside(command)]
        if len(commands) == 1:  # the group's other approvals are in another project
            kept = list(commands)
        if not kept:
            raise NoRule(f"its arguments differed each time, and {too_wide}")
        if len(kept) < len(commands):
            self.left_out = too_wide
        return [self._syntax.for_command(self._project, command, open_ended=False) for command in kept]


def _shared_start(commands: Collection[Simple]) -> Simple | None:
    """The words with which they all begin, written alike."""
    first, *others = commands
    if any(other.assignments != first.assignments for other in others):
        return None
    length = 0
    for words in zip(*(command.written for command in commands), strict=False):
        if len(set(words)) > 1:
            break
        length += 1
    if not length:
        return None
    written = first.written[:length]
    text = " ".join([*first.assignments, *written])
    return first._replace(written=written, words=first.words[:length], text=text)
