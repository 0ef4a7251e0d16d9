"""The entry point of the Python hooks: stdin, one job, one reply."""
