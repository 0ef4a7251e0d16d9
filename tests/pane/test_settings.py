import pytest

from hud.base.errors import ConfigError
from hud.pane import settings
from tests.support import write_config


def test_reads_a_file_as_windows_saves_it(project):
    write_config(b'\xef\xbb\xbf[Pane]\r\n\r\nSide = "Left"\r\nwidth = 60\r\nmin-agent-width = 80\r\n')
    assert settings.load(str(project)) == settings.Settings(True, "left", 60, 80)


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ("width = 0", "30 columns or more"),
        ("strip_height = 2", "3 rows or more, or 0"),
        ('side = "top"', "valid values: right, left"),
    ],
)
def test_names_a_wrong_value(project, line, cause):
    write_config(f"[pane]\n{line}\n")
    with pytest.raises(ConfigError, match=cause):
        settings.load(str(project))
