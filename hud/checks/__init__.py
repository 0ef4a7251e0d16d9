"""Finds and runs a project's linters, type checkers and tests, and words what they found."""
