"""Installing into a client that takes a plugin: the whole file is hud's, or none of it."""

import os
from pathlib import Path

import pytest

from hud import agents
from hud.agents import discovery
from hud.base import paths
from hud.install import targets
from tests.support import hud, hud_json

PLUGIN_CLIENTS = [name for name in agents.NAMES if name not in discovery.with_command_hooks()]
PI = ("--agent", "pi")


def parts(*command):
    [file] = hud_json(*command, *PI)["files"]
    return set(file["hooks"]), file["changed"]


@pytest.fixture
def file(project):
    return Path(agents.client("pi").setup.user_file())


def test_parts_come_and_go_and_the_last_leaves_the_home_as_it_was(file, home):
    before = sorted(home.rglob("*"))
    assert parts("install", "--dry-run")[1]
    assert sorted(home.rglob("*")) == before
    plain, _ = parts("install")
    assert parts("install", "--with", "guard") == (plain | {"guard"}, True)
    assert parts("install") == (plain | {"guard"}, False)
    assert str(home) not in file.read_text()
    assert parts("uninstall", "--only", "guard") == (plain, True)
    assert parts("uninstall") == (set(), True)
    assert sorted(home.rglob("*")) == before


def test_someone_elses_file_of_that_name_is_left_alone(file):
    file.parent.mkdir(parents=True)
    theirs = 'const hooks = {"guard": 1};\nexport default function () {}\n'
    file.write_text(theirs)
    refused = hud("install", *PI)
    assert (refused.returncode, "is not hud's" in refused.stderr) == (1, True)
    assert parts("uninstall") == (set(), False)
    assert file.read_text() == theirs


def test_a_file_that_a_formatter_has_rewritten_is_still_ours(file):
    wanted, _ = parts("install", "--with", "guard")
    formatted = file.read_text().replace('"guard"', "guard").replace('"', "'").replace("\n", "\r\n")
    file.write_bytes(formatted.replace("  ", "\t").encode("utf-8-sig"))
    assert parts("install") == (wanted, False)
    assert not hud_json("doctor", *PI)["findings"]


def test_doctor_finds_an_edited_loader_and_a_missing_plugin_and_install_mends_both(file):
    parts("install")
    file.write_text(file.read_text().replace("export default", ""))
    Path(paths.installed_hooks(), "common.js").unlink()
    said = hud("doctor", *PI).stdout
    assert "hud's plugin file was edited" in said
    assert "common.js is missing" in said
    parts("install")
    assert not hud_json("doctor", *PI)["findings"]


@pytest.mark.slow
@pytest.mark.parametrize("agent", PLUGIN_CLIENTS)
@pytest.mark.parametrize("command", ["hooks", "profile", "test"])
def test_the_commands_about_hooks_say_that_it_has_none(agent, command, project):
    done = hud(command, "--agent", agent)
    assert done.returncode != 0
    assert f"{agents.client(agent).title} has no command hooks" in done.stderr


def test_the_list_of_hooks_names_the_plugin_and_makes_up_no_hook(file):
    parts("install")
    assert f"pi has no command hooks, only plugins. hud's is {file}" in hud("hooks").stdout
    assert hud_json("hooks")["hooks"] == []


def test_another_program_of_the_same_name_is_not_taken_for_the_client(file, tmp_path, monkeypatch):
    package = tmp_path / "package"
    program = package / "dist" / "bundle" / "pi"
    program.parent.mkdir(parents=True)
    program.write_text("#!/bin/sh\necho 3.14159\n")
    program.chmod(0o755)
    monkeypatch.setenv("PATH", f"{program.parent}{os.pathsep}{os.defpath}")
    assert "pi" not in targets.found_agents()
    (package / "package.json").write_text('{"name": "@earendil-works/pi-coding-agent", "version": "1.10.0"}')
    assert "pi" in targets.found_agents()
