"""Claude Code's dialect, for any client that speaks it. `hud.agents.claude` shows how one is declared."""
