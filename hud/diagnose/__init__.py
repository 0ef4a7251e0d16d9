"""Lists, measures and checks the hooks that the clients would run."""
