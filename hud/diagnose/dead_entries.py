"""Doctor's checks of a hook's type and `if` against its event."""

import re
from collections.abc import Iterator

from hud.diagnose import matching
from hud.diagnose.findings import Finding
from hud.hookconfig.hook_tables import Hook

_ONE_RULE = re.compile(r"(?P<tool>[\w*-]+)(?:\(.*\))?", re.DOTALL)


def check(hook: Hook) -> Iterator[Finding]:
    rules = hook.rules
    kind = hook.text("type")
    types = rules.types_run_on(hook.event)
    if kind not in types:
        what = f"{rules.title} runs no {kind} hook on {hook.event}, so it never runs"
        yield Finding("error", "type_unsupported", what, f"use one of these types there: {', '.join(types)}")
    if hook.condition:
        yield from _check_condition(hook)
    elif hook.text("if"):
        what = f'{rules.title} ignores "if", so it runs on every call that its matcher selects'
        yield Finding("warning", "if_ignored", what, "filter inside the hook")


def _check_condition(hook: Hook) -> Iterator[Finding]:
    condition = hook.condition
    if not matching.is_about_tools(hook):
        what = f'its "if" is a rule for tool calls, and {hook.event} has none, so it never runs'
        yield Finding("error", "if_matches_nothing", what, 'remove "if", and filter inside the hook')
        return
    rule = _ONE_RULE.fullmatch(condition.strip())
    if rule is None:
        what = f'its "if" is not a permission rule, so it probably never runs: {condition}'
        yield Finding("warning", "if_matches_nothing", what, 'write one rule, such as "Bash(git push *)"')
        return
    tools = matching.selected(hook, [rule["tool"]])
    if tools and all(hook.rules.rules_out(rule["tool"], tool, "", ()) for tool in tools):
        what = f'its "if" is about {rule["tool"]}, which its matcher "{hook.matcher}" never selects'
        yield Finding("warning", "if_matches_nothing", what, "name the same tool in both")
