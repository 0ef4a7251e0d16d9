"""What Gemini CLI and the clients that were forked from it have in common."""
