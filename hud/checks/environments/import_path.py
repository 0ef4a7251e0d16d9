"""Where a project's own code is imported from."""

import os
from contextlib import suppress

from hud.checks.environments import reading
from hud.checks.model import Setup
from hud.checks.place import folders_up


def for_tests(setup: Setup) -> list[str]:
    """What makes the tests import the code as it is now, and not a copy that was installed earlier."""
    folders = [os.environ.get("PYTHONPATH", ""), setup.root]  # as under `python -m pytest`
    sources = os.path.join(setup.root, "src")
    if setup.environment and _is_plain_source_folder(sources, setup.environment.prefix):
        folders.append(sources)
    if setup.environment and setup.copy:  # editable packages would still come from the project
        for folder in source_folders(setup.environment.prefix):
            if setup.project in folders_up(folder, setup.project):
                folders.append(os.path.join(setup.copy, os.path.relpath(folder, setup.project)))
    return [folder for folder in folders if folder]


def _is_plain_source_folder(folder: str, prefix: str) -> bool:
    """Not where it is a package itself, or where installing adds files to its packages, as compiling does."""
    if not os.path.isdir(folder) or reading.has(folder, "__init__.py"):
        return False
    names = [os.path.basename(path) for path in reading.children(folder)]
    installed = [os.path.join(site, name) for site in site_folders(prefix) for name in names]
    files = (name for package in installed for _, _, names in os.walk(package) for name in names)
    return not any(name.endswith((".so", "_version.py")) for name in files)


def site_folders(prefix: str) -> list[str]:
    versions = reading.children(os.path.join(prefix, "lib"))
    folders = [os.path.join(path, "site-packages") for path in versions if "python" in os.path.basename(path)]
    return [folder for folder in folders if os.path.isdir(folder)]


def source_folders(prefix: str) -> list[str]:
    """The folders from which packages are installed as editable."""
    folders = []
    for site in site_folders(prefix):
        for path in reading.children(site):
            name = os.path.basename(path)
            if name.endswith(".pth"):
                folders += [line for line in reading.lines(site, name) if os.path.isabs(line)]
            elif name.startswith("__editable__") and name.endswith("_finder.py"):
                folders += _source_of(os.path.join(site, name))
    return [os.path.realpath(folder) for folder in folders]


def _source_of(finder: str) -> list[str]:
    """setuptools writes a module whose MAPPING has the folder of each package."""
    import ast  # slow to load

    for line in reading.lines(*os.path.split(finder)):
        if line.startswith("MAPPING"):
            with suppress(ValueError, SyntaxError, AttributeError, TypeError):
                mapping = ast.literal_eval(line.partition("=")[2].strip())
                return [os.path.dirname(path) for path in mapping.values()]
    return []
