"""OpenCode. hooks/opencode.js tells of its events, and its database is its transcript."""
