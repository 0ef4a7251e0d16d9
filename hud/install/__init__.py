"""Puts hud's hooks into the agents' settings, and takes them out again."""
