"""A terminal HUD for coding agents."""

__version__ = "0.5.0"
