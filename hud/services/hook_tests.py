"""`hud test`: each committed case, for each of its clients."""

import tempfile
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from hud.agents import discovery
from hud.base import own_hooks, paths
from hud.base.errors import HudError
from hud.diagnose import inventory, sample_context, targets
from hud.diagnose.cases import judging, payloads, reading
from hud.diagnose.cases.judging import Result
from hud.diagnose.cases.reading import Case
from hud.diagnose.targets import Source


class Test(NamedTuple):
    case: Case
    agent: str


class Suite:
    """`hooks_path` names a project, a plugin or a settings file other than the project of `directory`."""

    def __init__(self, directory: str, hooks_path: str | None) -> None:
        self._directory = directory
        self._hooks_path = hooks_path
        self._agents = discovery.with_command_hooks()
        self._usual_agents = [each.agent for each in self._sources(self._agents) if _has_hooks(each)]

    def collect(self, files: Sequence[str], keyword: str, agent: str | None) -> list[Test]:
        """Every file is read first, so that a mistake in one runs no hook."""
        discovery.with_command_hooks(agent)  # or it says why not
        found = reading.find(files, paths.project_root(self._directory))
        cases = [case for path in found for case in reading.read(path)]
        if not cases:
            usual = f"{reading.DEFAULT_FILE} or {reading.DEFAULT_FOLDER}/*.toml"
            raise HudError(f"no cases were found; write a [[case]] in {usual}, as `hud test --help` shows")
        tests = [Test(case, name) for case in cases for name in self._agents_of(case)]
        chosen = [
            test
            for test in tests
            if keyword.casefold() in test.case.name.casefold() and agent in (None, test.agent)
        ]
        if not chosen:
            raise HudError("no case is left to run; check -k and --agent against their names and clients")
        return chosen

    def run(self, tests: Sequence[Test]) -> Iterator[Result]:
        for test in tests:  # a case, or its payload, may name a client too
            discovery.with_command_hooks(test.agent)
        sources = {agent: self._sources([agent])[0] for agent in {test.agent for test in tests}}
        hooks = {agent: inventory.take_from([source]) for agent, source in sources.items()}
        for case, agent in tests:
            # A checkpoint that outlives its hook may still be writing there.
            with tempfile.TemporaryDirectory(prefix="hud-test-", ignore_cleanup_errors=True) as scratch:
                context = sample_context.plain(sources[agent].directory, scratch)
                yield judging.run_case(case, agent, hooks[agent], context)

    def _sources(self, agents: Sequence[str]) -> list[Source]:
        if self._hooks_path is None:
            return targets.around(self._directory, agents)
        return targets.at(self._hooks_path, agents)

    def _agents_of(self, case: Case) -> list[str]:
        """Never none: a case that no hook answers must fail."""
        if case.agents:
            return case.agents
        if case.saved is not None:
            return [payloads.sender_of(case.saved)]
        knowing = [agent for agent in self._agents if payloads.knows(agent, case)]
        return [agent for agent in knowing if agent in self._usual_agents] or knowing[:1]


def _has_hooks(source: Source) -> bool:
    theirs = [hook for hook in source.found.hooks if own_hooks.name_of(hook.command) not in own_hooks.SCRIPTS]
    return bool(theirs or source.found.problems)
