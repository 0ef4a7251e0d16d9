"""Qwen Code: Claude Code's hooks, with Gemini CLI's tools and settings."""
