import os

import pytest

from hud import agents
from hud.runner.jobs import guard
from tests.guard.labelled import build_project, payload, read_cases


@pytest.mark.parametrize("agent", agents.NAMES)
@pytest.mark.parametrize("batch", ["development"])
def test_every_labelled_call_gets_its_verdict(batch, agent, home):
    project = build_project(home)
    wrong = []
    for label, line in read_cases(batch):
        request = agents.part(agent, "wire").request(payload(line, agent, project))
        rules = [finding.rule for finding in guard.findings(request, request.tool)]
        right = not rules if label == "pass" else bool(rules) if label == "stop" else label in rules
        if not right:
            wrong.append(f"{label}, but {rules}: {line}")
    assert not wrong, os.linesep.join(wrong)
