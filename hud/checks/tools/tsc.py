"""The TypeScript compiler, or a program that a project's scripts run in its place."""

from functools import partial

from hud.checks import javascript, node_modules, package_json, typescript
from hud.checks.model import Found, Setup, Tool
from hud.checks.place import Place

_FRAMEWORKS = (typescript.VUE, typescript.SVELTE, typescript.ASTRO)
_STAND_INS = {"tsgo": "@typescript/native-preview", "ember-tsc": "@glint/ember-tsc", "tspc": "ts-patch"}


def find(place: Place) -> Found | None:
    found = typescript.find(place)
    if found and any(typescript.uses(framework, place, found.root) for framework in _FRAMEWORKS):
        return None  # also if that checker is not installed
    return found


def locate(found: Found, folder: str, project: str) -> Setup | None:
    place = Place(folder, project)
    for program, package in _STAND_INS.items():
        if package_json.any_script_runs(place, package_json.around(place, found.root), program):
            return node_modules.locate(program, package, found, folder, project)
    return node_modules.locate("tsc", "typescript", found, folder, project)


for_files = partial(typescript.compiler_jobs, "tsc")

TOOL = Tool("types", javascript.SUFFIXES, find, for_files, locate=locate)
