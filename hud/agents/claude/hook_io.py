"""Claude Code, as a hook must know it."""

from hud.agents.claude_style.hook_io import ClaudeStyleIO
from hud.agents.hook_protocol import HookIO

HOOK_IO: HookIO = ClaudeStyleIO(
    name="claude",
    settings_folder=".claude",
    home_variable="CLAUDE_CONFIG_DIR",
    project_variable="CLAUDE_PROJECT_DIR",
)
