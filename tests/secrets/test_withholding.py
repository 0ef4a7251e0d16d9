"""Calls that keep no text. The commands are only ever text in a payload."""

import json
import subprocess
import sys

import pytest

from hud.base import trust
from hud.feed.ingest import ingest_pending
from hud.guard import tracing
from tests.history.test_privacy import all_we_wrote
from tests.sessions import Claude, report_of, spool
from tests.support import hud, hud_json, write_config

PLAIN = "walnut-pigeon"  # nothing but its place says that it is secret


@pytest.fixture(autouse=True)
def files(project):
    write_config('[history]\npayloads = true\n[guard]\nsecret_paths = ["config/prod.yml"]\n')
    (project / "config").mkdir()
    for name in (".env", ".env.example", "config/prod.yml", "config/dev.yml"):
        (project / name).write_text("x\n")
    (project / "link.txt").symlink_to(".env")


def is_kept(text=PLAIN):
    ingest_pending()
    return text.encode() in all_we_wrote()


SHOW_A_SECRET = r"""
cat .env|sort
cat .env*
cat .e"n"v
sort<.env
cat link.txt
cat config/*.yml
cd config && cat prod.yml
(cd config; head prod.yml)
bash -c 'cat .env|sort'
F=.env; cat $F
echo "$(cat config/prod.yml)"
find . -name '.env' -exec cat {} +
git show HEAD:config/prod.yml
python3 -c "print(open('.env').read())"
. ./.env && echo $ANY
some-tool --config=config/prod.yml dump
docker exec web cat /app/.env
ssh host.invalid 'cat ~/.aws/credentials|head'
cat .env | (
gh auth token
pi auth print-api-key --provider openai
/usr/bin/gh auth status --show-token
X=$(gh auth token); echo $X
sudo -u me timeout 5 gh auth token 2>&1 | head -1
printenv X_TOKEN
printenv
env | grep -i stripe
export -p
echo $DEPLOY_TOKEN
printf '%s' "${STRIPE_KEY}"
T=$DB_PASSWORD; echo $T
node -e 'console.log(process.env.API_KEY)'
kubectl exec web -- printenv DB_PASSWORD
kubectl -n prod get secret db -o jsonpath='{.data.x}' | base64 -d
kubectl get secrets/db -oyaml
aws --profile prod secretsmanager get-secret-value --secret-id db
aws configure get aws_secret_access_key
gcloud auth print-access-token
az account get-access-token
vault kv get -field=value secret/db
security find-generic-password -s shop -w
op read op://shop/db/password
pass show shop/db
npx heroku auth:token
terraform output -raw db
git credential fill
sops -d values.yaml
"""
SHOW_NONE = r"""
cat config/dev.yml|sort
cat .env.example
ls -la .env
echo .env >> .gitignore
git commit -m 'Ignore .env and gh auth token'
grep -n .env README.md
cp .env.example .env.new.example
gh auth status
printenv PATH
env CI=1 make test
echo $HOME
curl -H "Authorization: Bearer $API_TOKEN" https://api.invalid/
kubectl get secrets
kubectl get pods -o yaml
aws configure get region
set -e; make
ssh -i ~/.ssh/id_rsa host.invalid uptime
pytest tests/test_secrets.py
"""


@pytest.mark.slow
@pytest.mark.parametrize("command", SHOW_A_SECRET.strip().split("\n"))
def test_the_output_goes_and_the_command_stays(claude, command):
    claude.call(command, output=PLAIN)
    assert not is_kept()
    assert command == "cat .env | (" or report_of()["tools"][0]["summary"] == command


@pytest.mark.parametrize("command", SHOW_NONE.strip().split("\n"))
def test_other_output_stays(claude, command):
    claude.call(command, output=PLAIN)
    assert is_kept()


WRITE_A_SECRET = [
    f"cat > .env <<'EOF'\nA={PLAIN}\nEOF",
    f"cat <<EOF >>.env\nA={PLAIN}\nEOF\nls",
    f"cd config && tee prod.yml <<EOF\na: {PLAIN}\nEOF",
    f"cat > draft <<EOF\nA={PLAIN}\n{'B=1' * 1000}\nEOF\nmv draft .env",
    f"bash -c 'echo A={PLAIN} >> .env'",
    f"sed -i 's/^A=.*/A={PLAIN}/' .env",
    f"python3 - <<EOF\nopen('.env', 'w').write('A={PLAIN}')\nEOF",
    f"gh secret set DEPLOY --body {PLAIN}",
]


@pytest.mark.parametrize("command", WRITE_A_SECRET, ids=lambda command: command[:20])
def test_what_a_command_writes_into_a_secret_file_goes(claude, command):
    call = claude.start(command=command)
    claude.send("PermissionRequest", tool_name="Bash", tool_input=call["tool_input"])
    claude.finish(call, output=f"could not run {command}", failed=True)
    assert not is_kept()
    assert report_of()["tools"][0]["summary"].endswith("(text not kept)")


@pytest.mark.slow
@pytest.mark.parametrize(
    ("command", "disabled"),
    [*((command, "") for command in WRITE_A_SECRET), (WRITE_A_SECRET[0], "secret-change")],
)
def test_nor_does_the_audit_log_keep_it(claude, command, disabled):
    write_config(f'[guard]\nsecret_paths = ["config/prod.yml"]\ndisabled_rules = ["{disabled}"]\n')
    call = claude.payload("PreToolUse", tool_name="Bash", tool_input={"command": command})
    assert hud("hook", "guard", input=json.dumps(call)).returncode == 0
    assert hud_json("audit")[0]["command"].endswith("(text not kept)")
    assert not is_kept()


def test_the_outline_names_the_file(claude):
    claude.call(WRITE_A_SECRET[0])
    assert report_of()["tools"][0]["summary"] == "cat … > .env (text not kept)"


def test_the_other_clients_keep_as_little(project):
    common = {"session_id": "other", "cwd": str(project)}
    shell = {
        "tool_name": "run_shell_command",
        "tool_input": {"command": "cat prod.yml", "dir_path": "config"},
    }
    spool(common | shell | {"hook_event_name": "AfterTool", "tool_response": {"llmContent": PLAIN}}, "gemini")
    asking = {"notification_type": "ToolPermission", "details": {"command": WRITE_A_SECRET[0]}}
    spool(common | asking | {"hook_event_name": "Notification"}, "gemini")

    rollout = project.parent / "rollout.jsonl"
    refusal = f"Command blocked by PreToolUse hook: not there. Command: {WRITE_A_SECRET[0]}"
    result = {"type": "function_call_output", "call_id": "unseen", "output": refusal}
    rollout.write_text(json.dumps({"type": "response_item", "payload": result}) + "\n")
    patch = f"*** Begin Patch\n*** Add File: config/prod.yml\n+a: {PLAIN}\n*** End Patch"
    common |= {"session_id": "third", "hook_event_name": "PostToolUse", "transcript_path": str(rollout)}
    spool(common | {"tool_name": "apply_patch", "tool_input": {"command": patch}}, "codex")
    assert not is_kept()
    assert is_kept("not there")


@pytest.mark.parametrize("tool", ["Read", "Edit", "mcp__files__write_file"])
@pytest.mark.parametrize("name", ["config/prod.yml", "{}/config/prod.yml", "config/../config/prod.yml"])
def test_the_users_patterns_hold_in_the_project(claude, tool, name):
    call = claude.start(tool, file_path=name.format(claude.project), content=PLAIN)
    claude.send("PostToolUse", **call, tool_response={"content": PLAIN})
    claude.finish(call, output=PLAIN)
    assert not is_kept()


@pytest.mark.parametrize("stored_between", [False, True])
def test_the_project_is_the_sessions_wherever_the_agent_goes(tmp_path, stored_between):
    (tmp_path / "plain/config").mkdir(parents=True)
    claude = Claude(tmp_path / "plain")
    claude.prompt()
    if stored_between:
        ingest_pending()
    claude.project /= "config"
    claude.finish(claude.start("Read", file_path="prod.yml"), output=PLAIN)
    assert not is_kept()


def test_a_result_may_come_with_the_folder_that_its_command_ended_in(claude):
    claude.project /= "config"
    call = {"tool_name": "Bash", "tool_input": {"command": "cd config && cat prod.yml"}, "tool_use_id": "a"}
    claude.finish(call, output=PLAIN)
    assert not is_kept()


def test_what_held_at_a_calls_start_holds_for_its_result(claude):
    call = claude.start(command="cat link.txt; rm link.txt")
    ingest_pending()
    (claude.project / "link.txt").unlink()
    claude.finish(call, output=PLAIN)
    assert not is_kept()


@pytest.mark.parametrize(
    ("settings", "trusted", "name", "kept"),
    [
        ('secret_paths = ["/app.py"]', False, "app.py", False),
        ('exempt_paths = [".env"]', False, ".env", False),
        ('exempt_paths = [".env"]', True, ".env", True),
        ('disabled_rules = ["secret-read"]', True, ".env", False),
        ('secret_paths = ["/app.py"]\nnot TOML', False, "app.py", False),
        ("not TOML", False, "config/prod.yml", False),
        ("not TOML", False, "app.py", True),
    ],
)
def test_a_projects_settings_count_as_for_the_guard(claude, settings, trusted, name, kept):
    (path := claude.project / ".hud.toml").write_text(f"[guard]\n{settings}\n")
    if trusted:
        trust.grant(str(path), path.read_bytes())
    claude.call(f"cat {name}|sort", output=PLAIN)
    assert is_kept() == kept


@pytest.mark.parametrize(
    ("tool", "tool_input", "output"),
    [
        ("Grep", {"pattern": "A"}, "app.py:1:A\n{}:3:A={}"),
        ("Bash", {"command": "grep -r A ."}, "./app.py:A\n./{}:A={}"),
        ("Bash", {"command": "rg --heading -n A"}, "{}\n3:A={}"),
        ("Bash", {"command": "git diff"}, "diff --git a/x b/{}\n@@ -1 +1 @@\n+A={}"),
    ],
)
@pytest.mark.parametrize(("name", "kept"), [(".env", False), ("config/prod.yml", False), ("notes.md", True)])
def test_a_search_or_a_diff_may_quote_a_secret_file(claude, tool, tool_input, output, name, kept):
    claude.finish(claude.start(tool, **tool_input), output=output.format(name, PLAIN))
    assert is_kept() == kept


@pytest.mark.parametrize(
    ("command", "kept"), [('cat "$CLAUDE_PROJECT_DIR"/.env', False), ("cat RULES", True)]
)
def test_a_hook_is_a_command_too(claude, command, kept):
    claude.prompt()
    claude.hook_ran(command, event="SessionStart", stdout=PLAIN)
    assert is_kept() == kept


def test_a_command_too_slow_to_follow_keeps_no_output(claude, monkeypatch):
    monkeypatch.setattr(tracing, "_SECONDS", 0.05)
    each = "{" + ",".join("a" * 300) + "}"
    claude.call(f"for a in {each}; do " * 3 + ":; done;" * 3, output=PLAIN)
    assert not is_kept()


def test_plain_calls_do_not_load_the_parser(claude):
    ingest_pending()
    claude.call("pytest -q tests/test_app.py")
    claude.finish(claude.start("Read", file_path="app.py"), output="text")
    code = "import sys, hud.feed.ingest as i; i.ingest_pending(); sys.exit('tree_sitter' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", code], check=False).returncode == 0
    assert len(report_of()["tools"]) == 2
