"""One run of a hook, and its client's reaction, in words."""

from hud.agents import hook_io
from hud.base import text
from hud.base.redaction import redact
from hud.diagnose.inventory import ListedHook
from hud.diagnose.runs import Run, time_limit_ms
from hud.hookconfig.hook_tables import Hook
from hud.hookconfig.replies import HookVerdict

_SHOWN_ERROR_CHARACTERS = 300
_SHOWN_TEXT_CHARACTERS = 2000
_REACTIONS = {
    "": "go on as usual",
    "allow": "go on without asking for permission",
    "ask": "ask you whether to go on",
    "halt": "stop the agent",
}


def failure(listed: ListedHook, run: Run) -> str:
    """How a run failed. It follows the hook's name."""
    if run.verdict.outcome == "timed_out":
        return f"timed out after {text.duration(time_limit_ms(listed))}"
    what = "can't start" if run.verdict.outcome == "cannot_start" else "failed"
    if run.exit_code:
        what += f" (exit {run.exit_code})"
    if said := _error_to_show(run):
        what += f": {text.one_line(said)}"
    return what


def ignored(listed: ListedHook, run: Run) -> str:
    """It follows the hook's name."""
    return f"gives a reply that {listed.hook.rules.title} ignores. {run.verdict.ignored}"


def explain(listed: ListedHook, run: Run) -> list[str]:
    """How the client would take this reply, in paragraphs."""
    hook = listed.hook
    title = hook.rules.title
    ending = failure(listed, run) if run.failed else f"exited {run.exit_code}"
    paragraphs = [f"The hook {ending}.", *_what_it_printed(run)]
    if hook.background:
        paragraphs.append(f"{title} would not wait for it, so it can't block anything.")
        return paragraphs
    if run.verdict.voided:
        paragraphs.append("Other text on stdout voids its JSON, so whatever that asks for is ignored.")
    if run.verdict.ignored:
        paragraphs.append(f"{title} would ignore its reply. {run.verdict.ignored}")
    if run.verdict.changed:
        paragraphs.append(f"{title} would take the {run.verdict.changed} that the hook gives it instead.")
    paragraphs.append(f"{title} would {_reaction(hook, run)}.")
    return paragraphs + _text_for_the_model(run.verdict, title)


def _what_it_printed(run: Run) -> list[str]:
    if run.verdict.suppressed:
        return []
    streams = {"stdout": run.stdout.strip(), "stderr": run.stderr.strip()}
    shown_anyway = ("", run.verdict.injected, run.verdict.error)
    return [
        f"{name}: {text.cut_middle(said, _SHOWN_TEXT_CHARACTERS)}"
        for name, said in streams.items()
        if said not in shown_anyway
    ]


def _error_to_show(run: Run) -> str:
    only_repeats_the_code = run.verdict.error == f"exit {run.exit_code}"
    if run.verdict.suppressed or only_repeats_the_code:
        return ""
    return _excerpt(run.verdict.error, _SHOWN_ERROR_CHARACTERS)


def _reaction(hook: Hook, run: Run) -> str:
    if run.verdict.decision != "deny":
        return _REACTIONS[run.verdict.decision]
    if run.failed:
        return f"{_refusal(hook)}, because of this failure"
    return _refusal(hook)


def _refusal(hook: Hook) -> str:
    events = hook_io(hook.agent).events
    meanings = {
        events.before_tool: "block the tool call (deny)",
        events.after_tool: "block: the tool has run, and the model is told to deal with the reason",
        events.prompt: "block the prompt",
        events.stop: "block the stop and keep the agent working",
    }
    return meanings.get(hook.event, "block the action")


def _text_for_the_model(verdict: HookVerdict, title: str) -> list[str]:
    if not verdict.injected:
        return ["The model would get no text from it."]
    size = text.plural(len(verdict.injected), "character")
    treatment = "cut" if verdict.cut else "pass on whole"
    introduction = f"It has {size} for the model, which {title} would {treatment}."
    if verdict.suppressed:
        return [introduction, "(not shown: it sets suppressOutput)"]
    return [introduction, _excerpt(verdict.injected, _SHOWN_TEXT_CHARACTERS)]


def _excerpt(whole: str, width: int) -> str:
    return text.cut_middle(redact(whole.strip()), width)
