"""Follows a shell command as the shell would, without running any of it."""
