"""One module for each tool, named like its program. Each defines TOOL (hud.checks.model.Tool)."""
