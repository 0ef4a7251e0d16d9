"""What a hook's matcher can select."""

import re
from collections.abc import Collection, Iterator
from difflib import get_close_matches
from typing import Any

from hud.agents import NAMES, matchers, part
from hud.agents.hook_tables import Hook
from hud.diagnose.findings import Finding


def is_about_tools(hook: Hook) -> bool:
    matched = part(hook.agent, "rules").EVENTS.get(hook.event)
    return bool(matched and matched.field == "tool_name")


def selected(hook: Hook, preferred: Collection[str] = ()) -> list[str]:
    """Values that make the client run the hook: real ones first, then some made up to fit."""
    rules = part(hook.agent, "rules")
    examples = matchers.examples(hook.matcher)
    if is_about_tools(hook):
        candidates = [*preferred, *rules.TOOLS, *_mcp_names(rules, hook.matcher, examples)]
    else:
        matched = rules.EVENTS.get(hook.event)
        candidates = [*preferred, *((matched and matched.values) or examples)]
    return [value for value in candidates if rules.selects(hook.event, hook.matcher, value)]


def check(hook: Hook, tools_seen: Collection[str]) -> Iterator[Finding]:
    rules, matcher = part(hook.agent, "rules"), hook.matcher
    matched = rules.EVENTS[hook.event]
    if matcher.strip() in matchers.EVERYTHING or (matched is None and matcher == ".*"):
        return
    if matched is None:
        text = f'{rules.TITLE} ignores the matcher "{matcher}" on {hook.event}, so it runs every time'
        yield Finding("note", "matcher_ignored", text, "remove the matcher, or filter inside the hook")
    elif error := rules.matcher_error(matcher):
        text = f'its matcher "{matcher}" is an invalid regular expression ({error}), so it never runs'
        yield Finding("error", "matcher_invalid", text, 'write names as "A|B", and "anything" as ".*"')
    elif is_about_tools(hook):
        yield from _check_tools(hook, tools_seen)
    elif matched.values and not selected(hook):
        text = f'its matcher "{matcher}" matches nothing on {hook.event}, so it never runs'
        fix = f"use one of {', '.join(matched.values)}, or no matcher"
        yield Finding("error", "matcher_matches_nothing", text, fix)


def _check_tools(hook: Hook, tools_seen: Collection[str]) -> Iterator[Finding]:
    rules, matcher = part(hook.agent, "rules"), hook.matcher
    by_case = {tool.lower(): tool for tool in rules.TOOLS}
    words = [word.strip() for word in re.split("[|,]", matcher.strip("^$()"))]
    miswritten = {w: by_case[w.lower()] for w in words if by_case.get(w.lower(), w) != w}
    respell = ", ".join(f'write "{right}" for "{wrong}"' for wrong, right in miswritten.items())
    if live := selected(hook, tools_seen):
        if set(miswritten.values()) - set(live):
            text = f'part of its matcher "{matcher}" matches nothing: letter case counts'
            yield Finding("warning", "matcher_matches_nothing", text, respell)
        return
    if "mcp" in matcher and re.search(r"[\[{\\]|\(\?", matcher):  # too clever for us to make an example
        return
    text = f'its matcher "{matcher}" matches nothing: no tool of {rules.TITLE} has such a name'
    if fix := respell or _certain_fix(rules, matcher, words):
        yield Finding("error", "matcher_matches_nothing", f"{text}, so it never runs", fix)
    else:  # a newer client may have that tool
        close = get_close_matches(words[0], rules.TOOLS, 1)
        fix = f'write "{close[0]}"' if close else f"use a tool's name, such as {', '.join(rules.TOOLS[:3])}"
        yield Finding("warning", "matcher_matches_nothing", f"{text}, as far as hud knows", fix)


def _certain_fix(rules: Any, matcher: str, words: list[str]) -> str:
    if (call := re.match(r"(\w+)\(", matcher)) and call[1] in rules.TOOLS:
        return f'a matcher sees only the name of the tool: write "{call[1]}"'
    if matcher.startswith("mcp_"):
        shape = f"{rules.MCP_PREFIX}SERVER{rules.MCP_SEPARATOR}"
        return f'write "{shape}TOOL", or "{shape}.*" for all the tools of a server'
    if any(word in part(agent, "rules").TOOLS for word in words for agent in NAMES):
        return f"use this client's names for tools, such as {', '.join(rules.TOOLS[:3])}"
    return ""


def _mcp_names(rules: Any, matcher: str, examples: list[str]) -> Iterator[str]:
    """Any MCP server may be connected later, so every well-formed name is possible."""
    prefix, separator = rules.MCP_PREFIX, rules.MCP_SEPARATOR
    for example in examples:
        names = [example, f"{example}example", f"{example}{separator}example"]
        if re.match(r"\^?\(?(?:\.[*+]|_)", matcher):
            names.append(f"{prefix}example{separator}{example.lstrip('_')}")
        yield from (name for name in names if re.fullmatch(f"{prefix}[^_].*{separator}.+", name))
    yield f"{prefix}example{separator}example"
