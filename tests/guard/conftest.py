import pytest

from hud import agents
from hud.runner.jobs import guard
from tests.guard.labelled import build_project, payload


@pytest.fixture
def shop(home):
    return build_project(home)


@pytest.fixture
def findings(shop):
    """What the guard finds in one call, written as in cases/."""

    def find(line, agent="claude"):
        request = agents.hook_io(agent).request(payload(line, agent, shop))
        return guard.findings(request, request.tool)

    return find


@pytest.fixture
def rules(findings):
    return lambda *call: [finding.rule for finding in findings(*call)]
