"""What hud predicts of a client, against what the client does."""

import json

import pytest

from hud.agents import client, discovery, hook_io
from tests.driver.clients import AGENTS, command_hook
from tests.support import CLIENTS

EVERY_CLIENT = [pytest.param(name, marks=pytest.mark.needs(name)) for name in AGENTS]
SHELL = {
    "claude": ("Bash", "command"),
    "gemini": ("run_shell_command", "command"),
    "codex": ("exec_command", "cmd"),
}
ARGUMENTS = {"claude": (), "gemini": (), "codex": ("-m", "gpt-5.5")}  # a model that calls tools directly


def shell_call(name, command):
    tool, key = SHELL[name]
    return [{"name": tool, "input": {key: command}}]


def specific(event, **fields):
    return {"hookSpecificOutput": {"hookEventName": event, **fields}}


def reply_cases(name):
    """Event, exit code, stdout and stderr. Text for the model has the case's name in place of @."""
    events = hook_io(name).events
    before, after = events.before_tool, events.after_tool
    refusal = {"permissionDecision": "deny", "permissionDecisionReason": "@"}
    deny = {"decision": "deny", "reason": "@"} if name == "gemini" else specific(before, **refusal)
    dump = json.dumps
    return {
        "deny": (before, 0, dump(deny), ""),
        "denyexit1": (before, 1, dump(deny), "oops"),
        "noisebefore": (before, 0, f"noise\n{dump(deny)}", ""),
        "noiseafter": (before, 0, f"{dump(deny)}\nnoise", ""),
        "bom": (before, 0, f"\ufeff{dump(deny)}", ""),
        "block": (before, 0, dump({"decision": "block", "reason": "@"}), ""),
        "topdeny": (before, 0, dump({"decision": "deny", "reason": "@"}), ""),
        "nameless": (before, 0, dump({"hookSpecificOutput": refusal}), ""),
        "wrongname": (before, 0, dump(specific(after, **refusal)), ""),
        "extrakey": (before, 0, dump({**deny, "colour": 1}), ""),
        "suppress": (before, 0, dump({**deny, "suppressOutput": True}), ""),
        "exit1": (before, 1, "", "oops"),
        "exit2": (before, 2, "", "@"),
        "exit2silent": (before, 2, "", ""),
        "exit2json": (before, 2, "{}", "@"),
        "exit127": (before, 127, "", "sh: 1: gone: not found"),
        "jsononstderr": (before, 0, "", dump(deny)),
        "earlycontext": (before, 0, dump(specific(before, additionalContext="@")), ""),
        "result": (before, 0, dump({"result": "block", "message": "@"}), ""),
        "latepermission": (after, 0, dump(specific(after, **refusal)), ""),
        "innerkey": (after, 0, dump(specific(after, additionalContext="@", colour=1)), ""),
        "plain": (after, 0, "@", ""),
        "contextexit1": (after, 1, dump(specific(after, additionalContext="@")), ""),
        # With their names in place, these two have 10,000 and 10,001 characters.
        "atlimit": (after, 0, dump(specific(after, additionalContext="@".ljust(9992, "a"))), ""),
        "pastlimit": (after, 0, dump(specific(after, additionalContext="@".ljust(9991, "b"))), ""),
        "wide": (after, 0, dump(specific(after, additionalContext="@" + "世" * 4000)), ""),
        "emoji": (after, 0, dump(specific(after, additionalContext="@" + "🙂" * 6000)), ""),
        "longreason": (after, 2, "", "@" + "c" * 15_000),
    }


@pytest.mark.parametrize("name", EVERY_CLIENT)
def test_replies_are_read_as_the_client_reads_them(name, tmp_path):
    cases = {
        case: (event, code, *(text.replace("@", f"[{case}]") for text in texts))
        for case, (event, code, *texts) in reply_cases(name).items()
    }
    hooks = {}
    for case, (event, *outputs) in cases.items():
        for ending, content in zip(("code", "out", "err"), outputs, strict=True):
            (tmp_path / f"case-{case}.{event}.{ending}").write_text(str(content))
        find = f'f={tmp_path}/`grep -o "case-[a-z0-9]*" | head -1`.{event}; [ -f $f.out ] || exit 0'
        hooks[event] = [command_hook(f"{find}; cat $f.out; cat $f.err >&2; exit `cat $f.code`")]
    script = {"go": [*(shell_call(name, f"touch case-{case}") for case in cases), "Done."]}
    with AGENTS[name](CLIENTS, tmp_path / "work", script, hooks=hooks, capture=False) as agent:
        agent.run("go", *ARGUMENTS[name], timeout=240)
        sent = json.dumps(agent.model.requests[-1], ensure_ascii=False)

    predicted, observed = {}, {}
    for case, (event, code, stdout, stderr) in cases.items():
        reading = client(name).rules.read_reply(event, code, stdout, stderr)
        refused = reading.decision == "deny" and event == cases["deny"][0]
        predicted[case] = (refused, f"[{case}]" in reading.injected, reading.cut)
        cut = bool(reading.injected) and reading.injected not in sent
        observed[case] = (not (agent.project / f"case-{case}").exists(), f"[{case}]" in sent, cut)
    assert predicted == observed


@pytest.mark.parametrize("name", EVERY_CLIENT)
def test_matchers_select_what_the_client_selects(name, tmp_path):
    rules, sample, before = client(name).rules, client(name).sampler, hook_io(name).events.before_tool
    tool = sample.shell_tool
    shapes = [
        "@",
        " @ ",
        "Read|@",
        "Read, @",
        "Read @",
        "^@$",
        "@(touch*)",
        "@(.*)",
        "(?i)@",
        "(?!x)@",
        "*",
        "**",
    ]
    tool_matchers = [*(shape.replace("@", tool) for shape in shapes), tool.upper(), tool[:3], f"{tool[1:3]}."]
    cases = [(before, matcher, tool) for matcher in tool_matchers]
    cases += [
        ("SessionStart", matcher, "startup") for matcher in ("startup", "startup|resume", "start", "s.*")
    ]
    script = [shell_call(name, "touch x"), "Done."]
    if name == "codex":
        cases += [(before, matcher, "apply_patch") for matcher in ("Edit", "Write", "^Edit$", "MultiEdit")]
        patch = "*** Begin Patch\n*** Add File: y\n+y\n*** End Patch\n"
        script.insert(0, [{"name": "apply_patch", "input": patch}])
    hooks = {}
    for number, (event, matcher, _) in enumerate(cases):
        hooks.setdefault(event, []).append(command_hook(f"touch {tmp_path}/ran-{number}", matcher))
    with AGENTS[name](CLIENTS, tmp_path / "work", {"go": script}, hooks=hooks, capture=False) as agent:
        agent.run("go", *ARGUMENTS[name])

    ran = [case for number, case in enumerate(cases) if (tmp_path / f"ran-{number}").exists()]
    assert [case for case in cases if rules.selects(*case)] == ran


@pytest.mark.parametrize("name", EVERY_CLIENT)
def test_settings_files_are_taken_or_refused_as_the_client_does(name, tmp_path, monkeypatch):
    def settings(**more):
        return json.dumps({"hooks": {"SessionStart": [command_hook(f"touch {marker}")], **more}}, indent=1)

    marker, before = tmp_path / "ran", hook_io(name).events.before_tool
    variants = {
        "crlf": settings().replace("\n", "\r\n"),
        "bom": "\ufeff" + settings(),
        "comment": "// mine\n" + settings(),
        "comma": settings()[:-2] + ",}",
        "unknown event": settings(OnSave=[command_hook("true")]),
        "no command": settings(**{before: [{"hooks": [{"type": "command"}]}]}),
    }
    predicted, observed = {}, {}
    with AGENTS[name](CLIENTS, tmp_path / "work", capture=False) as agent:
        monkeypatch.setenv("HOME", str(agent.home))
        path = agent.project / client(name).setup.project_files["project"]
        path.parent.mkdir()
        for variant, text in variants.items():
            path.write_bytes(text.encode())
            marker.unlink(missing_ok=True)
            agent.run("hello")
            hooks = discovery.configured_hooks(name, str(agent.project))
            predicted[variant] = any(str(marker) in hook.command and not hook.disabled for hook in hooks)
            observed[variant] = marker.exists()
    assert predicted == observed


@pytest.mark.needs("claude")
def test_conditions_pass_what_the_client_passes(tmp_path):
    conditions = ["Edit(*.ts)", "Write(*.ts)", "Write(*.py)", "Edit", "Write", "Bash(touch:*)", "Bash(rm *)"]
    hooks = [
        command_hook(f"cat >> {tmp_path}/ran-{number}", **{"if": condition})
        for number, condition in enumerate(conditions)
    ]
    file, command = "@PROJECT@/a.ts", "true && touch x"
    calls = {
        "Write": {"file_path": file, "content": "one"},
        "Edit": {"file_path": file, "old_string": "one", "new_string": "two"},
        "Bash": {"command": command},
    }
    script = {"go": [*([{"name": name, "input": input}] for name, input in calls.items()), "Done."]}
    with AGENTS["claude"](
        CLIENTS, tmp_path / "work", script, hooks={"PreToolUse": hooks}, capture=False
    ) as agent:
        agent.run("go")

    rules_out = client("claude").rules.rules_out
    for number, condition in enumerate(conditions):
        ran = tmp_path / f"ran-{number}"
        observed = [name for name in calls if ran.exists() and f'"tool_name":"{name}"' in ran.read_text()]
        assert [name for name in calls if not rules_out(condition, name, command, [file])] == observed, (
            condition
        )
