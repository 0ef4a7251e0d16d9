"""The SQLite store: every session's events, and the state that they reduce to."""
