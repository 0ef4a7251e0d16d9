"""Install, install again, uninstall: what is the user's comes back byte for byte."""

import json
import os
import stat

import pytest

from tests.install.helpers import EVERY_AGENT, THEIRS, USER_FILES, registered, succeed, tree, write
from tests.support import hud

RICH = {
    "zebra": {"é": "世界", "n": 1.50},
    "hooks": {"SessionStart": [THEIRS], "Unknown": [], "Stop": []},
    "statusLine": {"type": "command", "command": "echo 'é/' \"$PWD\"", "padding": 0},
    "apple": None,
}
SAVED_AS = {
    "two spaces": json.dumps(RICH, indent=2, ensure_ascii=False) + "\n",
    "tabs and escapes": json.dumps(RICH, indent="\t").replace("/", "\\/"),
    "one line": json.dumps(RICH, separators=(",", ":")),
    "windows": "\ufeff" + json.dumps(RICH, indent=4).replace("\n", "\r\n") + "\r\n\r\n",
    "empty": "",
    "blank": "\n\n",
    "empty object": "{ }",
    "empty hooks": '{\n  "hooks": {\n  }\n}\n',
    "repeated key": '{"hooks": {"Stop": []}, "hooks": {}}',
    "odd entries": '{"hooks": {"Stop": [null, {"hooks": 3}, {"hooks": [{"command": 4}, "x"]}], "on": 1}}',
}
COMMENTED = [
    '// mine\n{\n  "a": "http://x", /* b */\n  "hooks": { // none yet\n  } // end\n}\n',
    '{\r\n  "hooks": {\r\n    "BeforeTool": [\r\n      // {"hooks": []}\r\n    ]\r\n  }\r\n}',
    "/* nothing */ {}",
]


@pytest.mark.slow
@pytest.mark.parametrize("text", SAVED_AS.values(), ids=SAVED_AS)
def test_every_byte_comes_back(home, text):
    files = [write(home / name, text) for name in USER_FILES.values()]
    before = tree(home)
    succeed("install", "--with", "guard,checks,statusline")
    once = tree(home)
    for file in files:
        assert "capture-event.sh" in file.read_text()
        assert ("\r\n" in text) == (file.read_bytes().count(b"\n") == file.read_bytes().count(b"\r\n") > 0)
        assert json.loads(file.read_bytes()).get("zebra") == (RICH["zebra"] if "zebra" in text else None)
    succeed("install")
    assert tree(home) == once
    succeed("uninstall")
    assert tree(home) == before


@pytest.mark.parametrize("text", COMMENTED)
def test_geminis_comments_survive(home, text):
    file = write(home / USER_FILES["gemini"], text)
    succeed("install", "--agent", "gemini")
    installed = file.read_bytes().decode()
    remaining = iter(installed)
    assert all(character in remaining for character in text)  # only insertions
    assert "BeforeTool" in installed
    succeed("uninstall")
    assert file.read_bytes().decode() == text


@pytest.mark.slow
@pytest.mark.parametrize("scope", ["user", "project", "local"])
def test_what_we_created_is_removed(home, project, scope):
    before = tree(home), tree(project)
    succeed("install", *EVERY_AGENT, "--scope", scope)
    assert (tree(home), tree(project)) != before
    succeed("uninstall", "--scope", scope)
    assert (tree(home), tree(project)) == before


def test_changes_made_since_are_kept(home):
    succeed("install", "--agent", "claude")
    file = home / USER_FILES["claude"]
    settings = json.loads(file.read_text())
    settings["model"] = "opus"
    settings["hooks"]["Stop"].append(THEIRS)
    settings["hooks"]["PreToolUse"][0]["hooks"] += THEIRS["hooks"]
    write(file, settings)
    succeed("uninstall")
    expected = {"hooks": {"PreToolUse": [THEIRS], "Stop": [THEIRS]}, "model": "opus"}
    assert file.read_text() == json.dumps(expected, indent=2)


def test_uninstall_needs_no_install_record(home):
    file = write(home / USER_FILES["claude"], {"model": "opus"})
    before = file.read_bytes()
    succeed("install", "--agent", "claude", "--with", "statusline")
    (home / ".local/share/hud/installs.json").unlink()
    succeed("uninstall")
    assert file.read_bytes() == before


def test_a_symlink_and_a_mode_are_kept(home):
    real = write(home / "dotfiles/claude.json", "{}")
    real.chmod(0o664)
    link = home / USER_FILES["claude"]
    link.parent.mkdir()
    link.symlink_to("../dotfiles/claude.json")
    succeed("install", "--agent", "claude")
    assert registered(real)
    succeed("uninstall")
    assert (link.is_symlink(), real.read_text(), stat.S_IMODE(real.stat().st_mode)) == (True, "{}", 0o664)


@pytest.mark.slow
@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ('{\n  "a": 1,\n  oops\n}', "line 3"),
        ("{\n// note\n}", "line 2, column 1: this agent skips a file with comments"),
        ("\n[]", "line 2: the file must be an object"),
        ('{\n"hooks": null}', "line 2: hooks must be an object"),
        ('{"hooks": {\n\n"Stop": {}}}', "line 3: hooks.Stop must be a list"),
        ('{"a": 1,\n"statusLine": {"type": "command"}}', "line 2: statusLine.command must be text"),
        ('{\n"a": "é"}'.encode("latin-1"), "line 2: not UTF-8"),
        ("{}".encode("utf-16"), "not UTF-8"),
        pytest.param("[" * 500_000, "", id="deep"),
        pytest.param(" " * (5 << 20), "4 MB", id="huge"),
    ],
)
def test_a_file_we_cannot_edit_is_untouched_and_the_others_are_done(home, content, cause):
    file = write(home / USER_FILES["claude"], content)
    before = file.read_bytes()
    done = hud("install", *EVERY_AGENT, "--with", "statusline")
    assert done.returncode == 1
    [line] = done.stderr.splitlines()
    assert str(file) in line
    assert cause in line
    assert file.read_bytes() == before
    assert registered(home / USER_FILES["codex"])


def test_a_fifo_for_a_settings_file_is_not_waited_on(home):
    (home / ".claude").mkdir()
    os.mkfifo(home / USER_FILES["claude"])
    assert "not a regular file" in hud("install", "--agent", "claude", timeout=60).stderr
