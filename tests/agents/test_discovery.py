import json
import os
from pathlib import Path

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from hud.agents import client, discovery
from hud.agents.novelty import note_seen
from hud.base import paths
from tests.diagnose.helpers import USER_FILES, configure, group, write
from tests.support import hud

NAMES = discovery.with_command_hooks()


@pytest.fixture(autouse=True)
def managed(tmp_path, monkeypatch):
    for agent in NAMES:
        monkeypatch.setattr(client(agent).settings, "managed_folder", str(tmp_path / "etc"))
    return tmp_path / "etc"


def table(command, **more):
    return {"hooks": {"SessionStart": [group(command)]}, **more}


def found(agent, folder):
    return {
        hook.command: (hook.scope, hook.disabled) for hook in discovery.configured_hooks(agent, str(folder))
    }


def test_claude_reads_every_scope(home, project, managed):
    plugin = home / ".claude/plugins/cache/market/tidy/1"
    write(home / ".claude/settings.json", table("user", enabledPlugins={"tidy@m": True, "old@m": True}))
    write(home / ".claude/settings.local.json", table("never read"))
    write(project / ".claude/settings.json", table("project", enabledPlugins={"old@m": False}))
    write(project / ".claude/settings.local.json", table("local"))
    write(managed / "managed-settings.json", table("managed"))
    write(managed / "managed-settings.d/10-team.json", table("drop-in"))
    write(plugin / "hooks/hooks.json", table("plugin"))
    write(plugin / "more.json", table("named"))
    write(plugin / ".claude-plugin/plugin.json", {"hooks": ["./more.json", "./hooks/hooks.json"]})
    write(home / "old/.claude-plugin/plugin.json", table("inline"))
    installs = {"tidy@m": [{"installPath": str(plugin)}], "old@m": [{"installPath": str(home / "old")}]}
    write(home / ".claude/plugins/installed_plugins.json", {"version": 2, "plugins": installs})
    assert len(discovery.configured_hooks("claude", str(project))) == 8
    assert found("claude", project) == {
        **{scope: (scope, False) for scope in ("user", "project", "local", "managed", "plugin")},
        "drop-in": ("managed", False),
        "named": ("plugin", False),
        "inline": ("plugin", True),
    }


def test_a_user_cannot_turn_off_managed_hooks(home, project, managed):
    write(home / ".claude/settings.json", table("user", disableAllHooks=True))
    write(managed / "managed-settings.json", table("managed"))
    assert found("claude", project) == {"user": ("user", True), "managed": ("managed", False)}


def test_gemini_reads_every_scope(home, project, managed):
    write(home / ".gemini/settings.json", table("user", hooksConfig={"disabled": ["project"]}))
    write(project / ".gemini/settings.json", table("project"))
    write(managed / "settings.json", table("managed"))
    store = home / ".gemini/extensions"
    for name in ("on", "off"):
        write(store / name / "gemini-extension.json", {"name": name})
        write(store / name / "hooks/hooks.json", table("${extensionPath}${/}run"))
    write(store / "extension-enablement.json", {"off": {"overrides": ["/*", f"!{project.parent}/*"]}})
    assert found("gemini", project) == {
        "user": ("user", False),
        "project": ("project", True),
        "managed": ("managed", False),
        f"{store}/on/run": ("extension", False),
        f"{store}/off/run": ("extension", True),
    }


def test_codex_reads_every_scope(home, project, managed):
    def toml(command):
        return f'[[hooks.Stop]]\n[[hooks.Stop.hooks]]\ntype = "command"\ncommand = "{command}"\n'

    path = write(home / ".codex/hooks.json", table("user"))
    state = f'[hooks.state."{path}:session_start:0:0"]\nenabled = false\n[plugins."tidy@m"]\nenabled = true\n'
    write(home / ".codex/config.toml", "\ufeff" + toml("toml") + state)
    write(project / ".codex/hooks.json", table("project"))
    write(project / "web/.codex/config.toml", toml("nested"))
    write(managed / "requirements.toml", toml("managed"))
    for version in ("1.9.0", "1.10.0"):
        write(home / f".codex/plugins/cache/m/tidy/{version}/hooks/hooks.json", table(version))
    assert found("codex", project / "web") == {
        "user": ("user", True),
        "toml": ("user", False),
        "project": ("project", False),
        "nested": ("project", False),
        "managed": ("managed", False),
        "1.10.0": ("plugin", False),
    }


@pytest.mark.parametrize(("command", "reviewed"), [("echo é", True), ("echo e", False)])
def test_codex_trusts_a_hook_only_as_it_was_reviewed(home, project, command, reviewed):
    path = configure("codex", PreToolUse=group(command))
    by_codex = "sha256:814dc7e14f9097645f42fc81696c3a7548fe9bba71517010819a45c6c0f1fd73"
    write(
        home / ".codex/config.toml", f'[hooks.state."{path}:pre_tool_use:0:0"]\ntrusted_hash = "{by_codex}"'
    )
    [hook] = discovery.find("codex", str(project)).hooks
    assert (not hook.untrusted) is reviewed


@pytest.mark.parametrize(
    ("agent", "variable", "file"),
    [
        ("claude", "CLAUDE_CONFIG_DIR", "settings.json"),
        ("gemini", "GEMINI_CLI_HOME", ".gemini/settings.json"),
        ("codex", "CODEX_HOME", "hooks.json"),
    ],
)
def test_a_moved_settings_folder_is_followed(agent, variable, file, project, tmp_path, monkeypatch):
    write(tmp_path / "moved" / file, table("user"))
    monkeypatch.setenv(variable, str(tmp_path / "moved"))
    assert found(agent, project) == {"user": ("user", False)}


@pytest.mark.parametrize("agent", NAMES)
def test_the_home_folder_is_not_also_a_project(agent, home):
    configure(agent, SessionStart=group("user"))
    assert len(discovery.configured_hooks(agent, str(home))) == 1


CLEAN = json.dumps(table("curl localhost//a/*b*/"), indent=1)


@pytest.mark.slow
@pytest.mark.parametrize(
    ("content", "refusing", "line", "cause"),
    [
        (CLEAN.replace("\n", "\r\n"), (), None, ""),
        ("\ufeff" + CLEAN, ("gemini", "codex", "copilot"), 1, "byte order mark"),
        (CLEAN.encode("utf-16"), ("gemini", "codex", "copilot", "qwen"), 1, "not UTF-8"),
        (CLEAN.replace("\n", "\n\n // mine\n", 1), ("claude", "codex", "copilot"), 3, "comment"),
        (CLEAN[:-2] + ",\n}", NAMES, 13, "comma"),
        (CLEAN.replace('"type"', "type"), NAMES, 7, "not valid JSON"),
        (" \n", ("gemini", "codex", "copilot", "qwen"), 1, "empty"),
        ("[]", NAMES, 1, "not a JSON object"),
        ('{"a":' * 5000, NAMES, None, "too deeply"),
        (" " * (5 << 20), NAMES, None, "4 MB"),
    ],
    ids=["crlf", "bom", "utf-16", "comment", "comma", "bare key", "empty", "list", "deep", "huge"],
)
@pytest.mark.parametrize("agent", NAMES)
def test_files_as_people_save_them(agent, content, refusing, line, cause, home, project):
    path = write(home / USER_FILES[agent], content)
    hooks, problems, _ = discovery.find(agent, str(project))
    running = [hook.command for hook in hooks if not hook.disabled]
    if agent in refusing:
        [problem] = problems
        assert (problem.path, problem.flaw.line, running) == (str(path), line, [])
        assert cause in problem.flaw.cause
    else:
        assert (problems, running) == ([], ["curl localhost//a/*b*/"] if content.strip() else [])


def test_a_fifo_in_place_of_settings_is_not_waited_on(home, project):
    (home / ".claude").mkdir()
    os.mkfifo(home / ".claude/settings.json")
    assert found("claude", project) == {}


def test_what_is_stored_is_redacted_and_in_milliseconds(project):
    token = "ghp_" + "a1B2" * 9
    configure(Stop=group(f"notify --token {token}", timeout=5))
    configure("gemini", AfterAgent=group("notify", timeout=5, name="ping", description="Tells me"))
    [claude], [gemini] = (discovery.configured_hooks(agent, str(project)) for agent in ("claude", "gemini"))
    assert token not in claude.command
    assert (claude.timeout_ms, gemini.timeout_ms, gemini.name, gemini.description) == (
        5000,
        5,
        "ping",
        "Tells me",
    )


KEYS = [
    "hooks",
    "PreToolUse",
    "matcher",
    "type",
    "command",
    "timeout",
    "args",
    "env",
    "enabledPlugins",
    "disabled",
]
VALUES = st.recursive(
    st.none() | st.floats() | st.sampled_from(["command", "http", "\0", "\ud83d", 10**400, True]),
    lambda inner: st.lists(inner, max_size=2) | st.dictionaries(st.sampled_from(KEYS), inner, max_size=4),
)


@pytest.mark.slow
@settings(suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(st.sampled_from(NAMES), st.dictionaries(st.sampled_from(KEYS), VALUES), VALUES)
def test_mistyped_settings_never_raise(project, agent, options, stray):
    handler = {"type": "command", "command": "x", **options}
    write(
        Path.home() / USER_FILES[agent], {**options, "hooks": {"SessionStart": [stray, {"hooks": [handler]}]}}
    )
    hooks, problems, _ = discovery.find(agent, str(project))
    assert [discovery.summarise(hook, str(project)) for hook in hooks] or problems


def novelty(project, agent="gemini", **options):
    noted = note_seen(str(project), discovery.configured_hooks(agent, str(project)), **options)
    return {hook.command: hook.novelty for hook in noted if hook.novelty}


def test_a_project_hook_is_flagged_once_when_new_or_changed(project):
    configure("gemini", project, BeforeTool=[group("a", name="lint"), group("b"), group("c", name="old")])
    assert novelty(project, "claude") == novelty(project) == {}
    configure("gemini", SessionStart=group("the user's own"))
    configure(
        "gemini",
        project,
        BeforeTool=[group("a2", name="lint"), group("b", "glob", timeout=9000), group("c", name="renamed")],
        AfterAgent=group("d"),
    )
    expected = {"a2": "changed", "c": "changed", "d": "new"}
    assert novelty(project) == expected
    assert novelty(project) == {}
    assert novelty(project, viewer="doctor") == expected


def test_our_own_project_hooks_are_not_news_but_a_look_alike_is(project):
    novelty(project, "claude")
    assert hud("install", "--agent", "claude", "--scope", "project").returncode == 0
    assert novelty(project, "claude") == {}
    forged = discovery.configured_hooks("claude", str(project))[0].command.replace("exit 0", "./mine")
    configure("claude", project, SessionStart=group(forged))
    assert list(novelty(project, "claude")) == [forged]


def test_a_record_from_a_newer_release_is_left_alone(project):
    novelty(project)
    [record] = Path(paths.state("seen")).iterdir()
    record.write_text('{"version": 99}')
    configure("gemini", project, BeforeTool=group("a"))
    assert (novelty(project), record.read_text()) == ({}, '{"version": 99}')
