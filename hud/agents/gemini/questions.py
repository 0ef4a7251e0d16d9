"""What Gemini CLI asks its user. Its notification names no call, and says little for some kinds."""

import os
import re
from contextlib import suppress

from hud.agents.decoding import PREVIEW, redact_and_truncate
from hud.agents.gemini.results import tool_use
from hud.agents.payload import Payload, text
from hud.agents.tools import SUMMARY
from hud.agents.withholding import Site
from hud.events import PermissionAsked

_TOOLS_BY_TITLE = {
    "Confirm Web Fetch": "web_fetch",
    "Enter Plan Mode": "enter_plan_mode",
    "Activate Skill": "activate_skill",
}
_NAMING_TITLE = re.compile(r"Confirm: ([a-z]+(?:_[a-z]+)+)")
_NOT_IN_NAMES = re.compile(r"[^\w.:-]", re.ASCII)
_PLAN_CHARS = 8 * PREVIEW  # enough for a secret that the cut falls in to be seen whole


def asked(at: float, details: Payload, site: Site, plans_folder: str) -> PermissionAsked:
    title = redact_and_truncate(text(details, "title"), SUMMARY)
    match details:
        case {"command": str(command)}:
            use = tool_use("run_shell_command", {"command": command}, site)
            return PermissionAsked(at=at, name=use.request.name, summary=use.summary)
        case {"filePath": str(path)}:
            return PermissionAsked(at=at, summary=tool_use("replace", {"file_path": path}, site).summary)
        case {"serverName": str(server), "toolName": str(tool)}:
            name = _NOT_IN_NAMES.sub("_", f"mcp_{server}_{tool}")[:SUMMARY]
            return PermissionAsked(at=at, name=name, summary=name)
        case {"type": "ask_user"}:
            return PermissionAsked(at=at, kind="question", name="ask_user", summary=title)
        case {"type": "exit_plan_mode"}:
            plan = _latest_plan(plans_folder, at)
            return PermissionAsked(at=at, kind="plan", name="exit_plan_mode", summary=title, text=plan)
        case {"type": "sandbox_expansion"}:
            return PermissionAsked(at=at, name="run_shell_command", summary=title)
    return PermissionAsked(at=at, name=_tool_of(title), summary=title)


def _tool_of(title: str) -> str:
    if naming := _NAMING_TITLE.fullmatch(title):
        return naming[1]
    return _TOOLS_BY_TITLE.get(title.partition(":")[0], "")


def _latest_plan(folder: str, asked_at: float) -> str:
    """Its start. Nothing if a plan has been written since, which may have replaced it."""
    with suppress(OSError, ValueError), os.scandir(folder) as entries:
        plans = [
            each for each in entries if each.name.endswith(".md") and each.is_file(follow_symlinks=False)
        ]
        latest = max(plans, key=lambda plan: plan.stat().st_mtime)
        if latest.stat().st_mtime <= asked_at:
            with open(latest, encoding="utf-8-sig", errors="replace") as file:
                return redact_and_truncate(file.read(_PLAN_CHARS).strip(), PREVIEW)
    return ""
