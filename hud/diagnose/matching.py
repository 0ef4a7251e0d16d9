"""What a hook's matcher can select."""

import re
from collections.abc import Collection, Iterator
from difflib import get_close_matches

from hud.agents import NAMES, client
from hud.diagnose.findings import Finding
from hud.hookconfig import matchers
from hud.hookconfig.hook_tables import Hook
from hud.hookconfig.rules import TOOL_NAME, HookRules

_MATCHES_NOTHING = "matcher_matches_nothing"
_TOOLS_SUGGESTED = 3
_TOO_CLEVER_FOR_EXAMPLES = re.compile(r"[\[{\\]|\(\?")
_WRITTEN_AS_A_CALL = re.compile(r"(\w+)\(")  # as permission rules are: Bash(git *)
_OPEN_AT_THE_START = re.compile(r"\^?\(?(?:\.[*+]|_)")


def is_about_tools(hook: Hook) -> bool:
    return hook.rules.events.get(hook.event) == TOOL_NAME


def selected(hook: Hook, preferred: Collection[str] = ()) -> list[str]:
    """Values that make the client run the hook: real ones first, then some made up to fit."""
    candidates = [*preferred, *_candidates(hook)]
    return [value for value in candidates if hook.rules.selects(hook.event, hook.matcher, value)]


def check(hook: Hook, tools_seen: Collection[str]) -> Iterator[Finding]:
    rules = hook.rules
    matcher = hook.matcher
    matched = rules.events[hook.event]
    if matcher.strip() in matchers.EVERYTHING:
        return
    if matched is None:
        if matcher != ".*":
            what = f'{rules.title} ignores the matcher "{matcher}" on {hook.event}, so it runs every time'
            yield Finding("note", "matcher_ignored", what, "remove the matcher, or filter inside the hook")
    elif error := rules.matcher_error(matcher):
        what = f'its matcher "{matcher}" is an invalid regular expression ({error}), so it never runs'
        yield Finding("error", "matcher_invalid", what, 'write names as "A|B", and "anything" as ".*"')
    elif is_about_tools(hook):
        yield from _check_tools(hook, tools_seen)
    elif matched.values and not selected(hook):
        what = f'its matcher "{matcher}" matches nothing on {hook.event}, so it never runs'
        fix = f"use one of {', '.join(matched.values)}, or no matcher"
        yield Finding("error", _MATCHES_NOTHING, what, fix)


def _candidates(hook: Hook) -> list[str]:
    if is_about_tools(hook):
        return [*hook.rules.tools, *_mcp_names(hook.rules, hook.matcher)]
    matched = hook.rules.events.get(hook.event)
    if matched and matched.values:
        return list(matched.values)
    return matchers.examples(hook.matcher)


def _mcp_names(rules: HookRules, matcher: str) -> Iterator[str]:
    """Any MCP server may be connected later, so every well-formed name is possible."""
    separator = rules.mcp_separator
    well_formed = re.compile(f"{rules.mcp_prefix}[^_].*{separator}.+")
    of_any_server = f"{rules.mcp_prefix}example{separator}"
    for example in matchers.examples(matcher):
        names = [example, f"{example}example", f"{example}{separator}example"]
        if _OPEN_AT_THE_START.match(matcher):
            names.append(of_any_server + example.lstrip("_"))
        yield from filter(well_formed.fullmatch, names)
    yield f"{of_any_server}example"


def _check_tools(hook: Hook, tools_seen: Collection[str]) -> Iterator[Finding]:
    matcher = hook.matcher
    tools = selected(hook, tools_seen)
    if tools:
        miscased = _miscased(hook)
        if any(meant not in tools for meant in miscased.values()):
            what = f'part of its matcher "{matcher}" matches nothing: letter case counts'
            yield Finding("warning", _MATCHES_NOTHING, what, _respell(miscased))
    elif not _may_select_an_mcp_tool(matcher):
        yield _selects_no_tool(hook)


def _may_select_an_mcp_tool(matcher: str) -> bool:
    return "mcp" in matcher and bool(_TOO_CLEVER_FOR_EXAMPLES.search(matcher))


def _selects_no_tool(hook: Hook) -> Finding:
    what = f'its matcher "{hook.matcher}" matches nothing: no tool of {hook.rules.title} has such a name'
    if fix := _certain_fix(hook):
        return Finding("error", _MATCHES_NOTHING, f"{what}, so it never runs", fix)
    # A newer client may have that tool.
    return Finding("warning", _MATCHES_NOTHING, f"{what}, as far as hud knows", _likely_fix(hook))


def _certain_fix(hook: Hook) -> str:
    rules = hook.rules
    if miscased := _miscased(hook):
        return _respell(miscased)
    call = _WRITTEN_AS_A_CALL.match(hook.matcher)
    if call and call[1] in rules.tools:
        return f'a matcher sees only the name of the tool: write "{call[1]}"'
    if hook.matcher.startswith("mcp_"):
        shape = f"{rules.mcp_prefix}SERVER{rules.mcp_separator}"
        return f'write "{shape}TOOL", or "{shape}.*" for all the tools of a server'
    if any(_is_a_tool_of_some_client(name) for name in _names_in(hook.matcher)):
        return f"use this client's names for tools, such as {_usual_tools(rules)}"
    return ""


def _likely_fix(hook: Hook) -> str:
    first_name = _names_in(hook.matcher)[0]
    if close := get_close_matches(first_name, hook.rules.tools, n=1):
        return f'write "{close[0]}"'
    return f"use a tool's name, such as {_usual_tools(hook.rules)}"


def _miscased(hook: Hook) -> dict[str, str]:
    """The matcher's names that are a tool's but for letter case, each with that tool."""
    by_lower_case = {tool.lower(): tool for tool in hook.rules.tools}
    miscased = {}
    for name in _names_in(hook.matcher):
        meant = by_lower_case.get(name.lower())
        if meant and meant != name:
            miscased[name] = meant
    return miscased


def _respell(miscased: dict[str, str]) -> str:
    return ", ".join(f'write "{meant}" for "{written}"' for written, meant in miscased.items())


def _names_in(matcher: str) -> list[str]:
    return matchers.alternatives(matcher.strip("^$()"))


def _is_a_tool_of_some_client(name: str) -> bool:
    return any(name in client(agent).rules.tools for agent in NAMES)


def _usual_tools(rules: HookRules) -> str:
    return ", ".join(rules.tools[:_TOOLS_SUGGESTED])
