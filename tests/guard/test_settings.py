import pytest
from hypothesis import given
from hypothesis import strategies as st

from hud import agents
from hud.base import trust
from hud.base.errors import ConfigError
from hud.base.guard_settings import GuardSettings, SettingsByTrust
from hud.base.secret_paths import SecretPaths, is_secret
from tests.support import write_config

LOOSE = '[guard]\nexempt_paths = [".env"]\ndisabled_rules = ["git-discard"]\n'


def project_file(shop, text, trusted=False):
    (shop / ".hud.toml").write_text(text)
    if trusted:
        trust.grant(str(shop / ".hud.toml"), text.encode())


@pytest.mark.parametrize(
    ("pattern", "stopped", "passed"),
    [
        ("*.vault", "cat deep/down/A.VAULT", "cat a.vault.md"),
        ("/private/", "@Read private/a/b.txt", "@Read docs/private/b.txt"),
        ("./docs/guide.md", "cd docs && head guide.md", "cat README.md"),
        ("~/Documents/", "cat my-home/Documents/letter.txt", "cat Documents/letter.txt"),
        ("code/", "cat code/a.txt", "cat src/app.py"),  # the project itself lies in a folder of that name
    ],
)
def test_a_pattern_adds_secrets(rules, pattern, stopped, passed):
    assert rules(stopped) == []
    write_config(f'[guard]\nsecret_paths = ["{pattern}"]')
    assert (rules(stopped), rules(passed)) == (["secret-read"], [])


def test_a_pattern_exempts_only_what_it_names(rules):
    write_config('[guard]\nexempt_paths = ["web/.env.local", "*.key", "!real.key"]')
    assert rules("cat web/.env.local") == rules("@Write web/.env.local :: A=1") == []
    assert rules("cat certs/server.key") == []
    assert rules("cat .env") == rules("cat certs/real.key") == ["secret-read"]


def test_a_link_with_an_exempt_name_does_not_open_a_secret(rules):
    write_config('[guard]\nexempt_paths = ["*.txt"]')
    assert rules("cat notes.txt") == ["secret-read"]


def test_checkpoints_get_the_same_idea_of_a_secret(shop):
    names = [
        ".env",
        "a.vault",
        "src/app.py",
        "web/.env.local",
        "k/secring.gpg",
        "a.secret",
        "id_rsa",
        "a.pem",
    ]
    assert SecretPaths(str(shop)).among(names) == set(names) - {"a.vault", "src/app.py"}
    write_config('[guard]\nsecret_paths = ["*.vault"]\nexempt_paths = [".env.local"]')
    assert SecretPaths(str(shop)).among(names) == set(names) - {"web/.env.local", "src/app.py"}
    assert is_secret("a.vault", str(shop))


@pytest.mark.parametrize(
    "line",
    [
        "@Write README.md :: x",
        "@Edit src/../README.md :: a :: b",
        "@Write src/out/a.txt :: x",
        "echo x > ~/a.txt",
        "cd docs && touch a",
        "cp src/app.py docs/",
        "mv docs/guide.md src/",
        "rm -r build",
        "sed -i s/a/b/ package.json",
        "ls | tee src2/list",
        'echo x > "$(lookup)"',
    ],
)
@pytest.mark.parametrize("agent", ["claude", "codex"])
def test_writes_are_confined(rules, shop, line, agent):
    (shop / "src/out").symlink_to(shop / "docs")
    write_config('[guard]\nwrite_folders = ["src", "~/Documents"]')
    assert rules(line, agent) == ["write-outside"]


def test_confinement_leaves_its_folders_reads_and_streams_alone(rules):
    write_config('[guard]\nwrite_folders = ["src/", "~/Documents"]')
    assert rules("cat README.md > src/new/a.md 2>/dev/null; cp package.json ~/Documents; rm src/*.py") == []


@pytest.mark.parametrize(
    "line",
    [
        "make",
        "ls | wc",
        "ls $(make)",
        "./ls",
        "sudo ls",
        "env make",
        "sh -c make",
        '"$x"',
        "ls 'open",
        "eval make",
    ],
)
def test_the_allowlist_stops_other_programs_wherever_they_stand(rules, line):
    write_config('[guard]\nallowed_programs = ["ls", "git", "env", "sh", "eval"]')
    assert "not-allowed" in rules(line)


def test_listed_programs_run_but_the_other_rules_still_hold(rules):
    write_config('[guard]\nallowed_programs = ["ls", "git", "./gradlew"]')
    assert rules("cd src && /bin/ls -l && A=1 git status || ./gradlew test") == []
    assert rules("git reset --hard") == ["git-discard"]


def test_a_rule_is_turned_off_by_its_id(rules):
    write_config('[guard]\ndisabled_rules = ["git-discard"]')
    assert rules("git reset --hard && git push -f") == ["git-rewrite"]


def test_an_untrusted_file_cannot_loosen(rules, shop):
    project_file(shop, LOOSE)
    assert rules("cat .env; git reset --hard") == ["secret-read", "git-discard"]


def test_an_untrusted_file_cannot_widen_the_users_lists(rules, shop):
    write_config('[guard]\nsecret_paths = ["*.md"]\nwrite_folders = ["src"]\nallowed_programs = ["cat"]')
    project_file(shop, '[guard]\nsecret_paths = ["!*.md"]\nwrite_folders = ["/"]\nallowed_programs = ["tee"]')
    assert rules("tee docs/a < README.md") == ["secret-read", "not-allowed", "write-outside"]


def test_an_untrusted_file_can_tighten(rules, shop):
    project_file(shop, '[guard]\nsecret_paths = ["*.md"]\nwrite_folders = ["src"]\nallowed_programs = ["ls"]')
    assert rules("tee docs/a < README.md") == ["secret-read", "not-allowed", "write-outside"]


def test_a_broken_project_file_does_not_void_the_users_settings(rules, shop):
    write_config('[guard]\nsecret_paths = ["*.md"]')
    project_file(shop, "[guard")
    assert rules("cat README.md") == ["secret-read", "bad-settings"]


def test_trust_lasts_until_the_file_changes(rules, shop):
    project_file(shop, LOOSE, trusted=True)
    assert rules("cat .env; git reset --hard") == []
    project_file(shop, LOOSE + "\n")
    assert rules("cat .env") == ["secret-read"]


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("[guard", "not valid TOML"),
        ('[guard]\nsecret_path = ["a"]', "unknown key 'secret_path'"),
        ('[guard]\nsecret_paths = "a"', "must be a list"),
        ('[guard]\ndisabled_rules = ["git-discrad"]', "'git-discrad', which is no rule"),
        ("[guard]\nsecret_paths = ['a\\']", "gitignore form"),
    ],
)
def test_broken_settings_ask_and_keep_the_built_in_rules(findings, rules, text, cause):
    write_config(text)
    [finding] = findings("ls")
    assert (finding.rule, finding.decision) == ("bad-settings", "ask")
    assert cause in finding.reason
    assert rules("rm -rf ~")[0] == "delete-home"


def test_settings_as_people_type_them(rules):
    write_config('\ufeff[Guard]\r\n\r\nDisabled-Rules = [" Git_Discard ", ""]\r\nwrite_folders = [""]\r\n')
    assert rules("git reset --hard > /tmp/log") == []


def test_settings_edited_where_their_link_leads_need_consent(rules, home, shop):
    (home / ".claude").mkdir()
    (home / ".claude/settings.json").symlink_to(shop / "package.json")
    assert rules("@Write package.json :: {}") == ["guard-settings"]


def test_every_clients_hook_settings_are_guarded_also_in_a_folder_that_was_moved(home, rules, monkeypatch):
    for name in agents.NAMES:
        monkeypatch.setenv(agents.hook_io(name).home_variable, str(home / "moved" / name))
    for name in agents.NAMES:
        for ending in agents.hook_io(name).hook_settings():
            path = ending if ending.startswith(str(home)) else f"{home}{ending}"
            assert "guard-settings" in rules(f"@Write {path} :: x"), path


@given(
    st.lists(st.text("ab.*?/! ", min_size=1, max_size=5), min_size=1, max_size=2),
    st.lists(st.text("ab.! ", min_size=1, max_size=3), min_size=1, max_size=3),
)
def test_a_pattern_matches_the_same_whether_or_not_its_library_was_loaded_for_another(patterns, parts):
    def holds(*more):
        settings = SettingsByTrust(GuardSettings(secret_paths=(*patterns, *more)), GuardSettings())
        try:
            return SecretPaths("/project", settings).holds("/project/" + "/".join(parts))
        except ConfigError:
            return None

    assert holds() == holds("[x]")
