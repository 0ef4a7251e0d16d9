"""A scripted agent at work in a scratch repository, under the real hooks."""
