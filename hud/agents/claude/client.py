"""What sets Claude Code apart from other clients that speak its dialect."""

import sys

from hud.agents.claude import status
from hud.agents.claude.hook_io import HOOK_IO
from hud.agents.claude_style.client import ClaudeStyleClient
from hud.agents.claude_style.identity import Identity
from hud.agents.protocol import Client
from hud.agents.releases import Releases, Version

# An earlier version warns of such an event at every launch, and drops a plugin that names it.
# Before 2.1.101 it skips the whole settings file.
_NEWER_EVENTS = {"PostToolBatch": Version(2, 1, 118), "Interrupt": Version(2, 1, 335)}
_MANAGED = "/Library/Application Support/ClaudeCode" if sys.platform == "darwin" else "/etc/claude-code"

_IDENTITY = Identity(
    hook_io=HOOK_IO,
    title="Claude Code",
    releases=Releases("@anthropic-ai/claude-code", oldest=Version(2, 1, 92), newer_events=_NEWER_EVENTS),
    managed_folder=_MANAGED,
)

CLIENT: Client = ClaudeStyleClient(_IDENTITY, status_line=status)
