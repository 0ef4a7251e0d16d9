from typing import Literal, NamedTuple

import pytest

from hud.base import config, text, trust
from hud.base.errors import ConfigError
from tests.support import hud, write_config


class Pane(NamedTuple):
    side: Literal["left", "right"] = "right"
    width: int = 48
    skip: tuple[str, ...] = ()


@pytest.mark.parametrize(
    "content",
    [
        b'[pane]\nside = "left"\n',
        b'\xef\xbb\xbf\r\n[pane]\r\n\r\nside = "left"\r\n',
        b'[Pane]\nSIDE = "Left"',
    ],
)
def test_a_file_as_people_save_it(content):
    write_config(content)
    assert config.load("pane", Pane) == Pane(side="left")


@pytest.mark.parametrize(
    ("content", "said"),
    [
        ('[pane]\nside = "up"', "pane.side is 'up'; valid values: left, right"),
        ("[pane]\nwidht = 1", "unknown key 'widht' in [pane]; valid keys: side, width, skip"),
        ("[pane]\nwidth = true", "pane.width is True; it must be a whole number"),
        ("[pane]\nwidth = -1", "0 or more"),
        ('[pane]\nskip = "a"', "must be a list"),
        ("[pain]", "unknown section 'pain'; valid sections: alerts"),
        ("[pane]\nwidth = 1\n[Pane]\nwidth = 2", "set twice"),
        ("[pane]\n\nwidth =", "line 3"),
        ("[pane]".encode("utf-16"), "save it as UTF-8"),
        ("#" * 2_000_000, "1 MB"),
    ],
    ids=range(10),
)
def test_a_mistake_names_the_file_the_key_and_what_is_valid(content, said):
    path = write_config(content)
    with pytest.raises(ConfigError) as raised:
        config.load("pane", Pane)
    assert str(raised.value).startswith(str(path))
    assert said in str(raised.value)


def test_a_projects_file_counts_only_while_its_content_is_trusted(project):
    path = project / ".hud.toml"
    path.write_text("[pane]\nwidth = 60")
    assert config.load("pane", Pane, str(project)).width == 48
    trust.grant(str(path), path.read_bytes())
    assert config.load("pane", Pane, str(project)).width == 60
    path.write_text("[pane]\nwidth = 61")
    assert config.load("pane", Pane, str(project)).width == 48


def test_doctor_tells_of_a_section_that_a_project_cannot_set(project):
    (project / ".hud.toml").write_text("[history]\nprompts = false")
    assert "[history] has no effect in a project" in hud("doctor").stdout


def test_figures_round_into_the_next_unit():
    assert list(map(text.count, (999, 1000, 9949, 9950, 999_500, None))) == [
        "999",
        "1.0k",
        "9.9k",
        "10k",
        "1.0M",
        "?",
    ]
    assert list(map(text.duration, (999.6, 9950, 59_600, 3_600_000))) == ["1.0s", "10s", "1m00s", "1h00m"]
    assert list(map(text.estimate_tokens, (0, 1, 4, 5))) == [0, 1, 1, 2]
