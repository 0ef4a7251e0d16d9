"""The committed cases that `hud test` runs against a project's hooks."""
