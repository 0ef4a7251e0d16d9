"""Finds a Python project's environment from its manager's files, with a module for each manager.

No manager is ever run: most of them create, lock or sync when they are merely asked to run something.
"""
