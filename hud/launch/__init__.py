"""`hud run`: one launch of an agent, with hooks, its own log and room for the HUD."""
