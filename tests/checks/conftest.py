import pytest

from tests.checks.sample import Sample


@pytest.fixture
def sample(tmp_path):
    """An empty repository in a folder with an awkward name."""
    return Sample(tmp_path.resolve() / "my 'próject' $HOME [1]")
