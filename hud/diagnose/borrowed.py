"""Doctor's checks of a hook that was written for one client, and that another runs too.

Its own client's checks cover all else. It is right for that one, so nothing here is an error.
"""

import re
from collections.abc import Iterator, Sequence

from hud import agents
from hud.diagnose import hook_code, matching
from hud.diagnose.findings import Finding
from hud.diagnose.inventory import ListedHook, about
from hud.hookconfig.hook_tables import Hook
from hud.hookconfig.sampling import SampleContext, Sampler

_KIND = "borrowed_differs"
_EXITS_2 = re.compile(r"\bexit[ (]2\b")
_DISTINCT_NAME = re.compile(r"\w+_\w+")  # a plain word, such as "content", may mean anything in a script


def check(hooks: Sequence[ListedHook]) -> Iterator[Finding]:
    """`hooks` are borrowed, and turned on."""
    for listed in hooks:
        for finding in (*_of_settings(listed.hook), *_of_code(listed)):
            yield about(listed, finding)


def _of_settings(hook: Hook) -> Iterator[Finding]:
    rules = hook.rules
    fix = "move it to your own settings for Claude Code, if it is meant for that alone"
    if matching.is_about_tools(hook) and not matching.selected(hook):
        what = f'{rules.title} reads it too, but has no tool that "{hook.matcher}" selects'
        mcp_tool = f"{rules.mcp_prefix}SERVER{rules.mcp_separator}TOOL"
        yield Finding(
            "warning", _KIND, what, f'add its name for the tool; that of an MCP tool is "{mcp_tool}"'
        )
        return
    unheeded = {"if": not hook.condition, "async": not rules.has_async, "args": not rules.has_exec_form}
    for key, is_unheeded in unheeded.items():
        if is_unheeded and hook.handler.get(key):
            yield Finding("warning", _KIND, f'{rules.title} runs it too, and ignores its "{key}"', fix)
    if rules.read_reply(hook.event, 1, "", "").decision == "deny":
        what = f"{rules.title} runs it too, and refuses the call if it fails in any way"
        yield Finding("note", _KIND, what, "make sure that it exits 0 unless it means to refuse")


def _of_code(listed: ListedHook) -> Iterator[Finding]:
    hook = listed.hook
    if not hook.is_command:
        return
    title = hook.rules.title
    code = "\n".join(piece.without_comments for piece in hook_code.of(listed))
    if missing := [name for name in _fields_lacking(listed) if name in code]:
        what = f"{title} runs it too, but sends no {' or '.join(missing)}"
        fix = f"allow for its fields, which `hud test --agent {hook.agent}` sends"
        yield Finding("warning", _KIND, what, fix)
    blocks_at_home = agents.client(agents.DEFAULT).rules.can_block(hook.event)
    verdict = hook.rules.read_reply(hook.event, 2, "", "why")
    if blocks_at_home and verdict.ignored and _EXITS_2.search(code):
        yield Finding(
            "warning", _KIND, f"{title} runs it too, but its exit code 2 blocks nothing", verdict.ignored
        )


def _fields_lacking(listed: ListedHook) -> list[str]:
    own = _fields_sent(agents.client(agents.DEFAULT).sampler, listed)
    lacking = own - _fields_sent(listed.sampler, listed)
    return sorted(filter(_DISTINCT_NAME.fullmatch, lacking))


def _fields_sent(sampler: Sampler, listed: ListedHook) -> set[str]:
    context = SampleContext(listed.directory, file=listed.directory)
    names: set[str] = set()
    for tool in (sampler.shell_tool, sampler.edit_tool):
        payload = sampler.as_sent_to(listed.hook, sampler.payload(listed.hook.event, tool, context))
        names.update(payload, payload.get("tool_input", ()))
    return names
