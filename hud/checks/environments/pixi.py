"""pixi: conda environments in `.pixi/envs`, which is a link where they are kept elsewhere."""

import os
import re
import sys
from typing import Any

from hud.checks.environments import conda, reading
from hud.checks.environments.reading import Activation, Manager
from hud.checks.model import Environment
from hud.checks.place import table


def manifest(folder: str) -> dict[str, Any]:
    return reading.toml(folder, "pixi.toml") or reading.tool_table(folder, "pixi")


def find(folder: str, _project: str, tool: str) -> list[Environment] | None:
    described = manifest(folder)
    if "workspace" not in described and "project" not in described:  # or it is one package of a workspace
        return None
    names = dict.fromkeys(["default", *table(described, "environments")])
    environments = [
        Environment(os.path.join(folder, ".pixi/envs", name), folder, "pixi", name) for name in names
    ]
    chosen = ""
    if os.environ.get("PIXI_PROJECT_ROOT") == folder:
        chosen = os.environ.get("PIXI_ENVIRONMENT_NAME", "")
    return reading.likeliest_first(environments, tool, chosen)


def activation(environment: Environment) -> Activation:
    """The manifest's variables come last, and pixi has the shell expand them."""
    folder = environment.folder
    described = manifest(folder)
    of_packages = conda.activation(environment)
    scripts = []
    exported: dict[str, Any] = {}
    for feature in reversed(_features(described, environment.name)):
        own_scripts: list[str] = []
        for section in _activation_sections(feature):
            own_scripts = reading.strings(section.get("scripts")) or own_scripts
            exported |= table(section, "env")
        scripts += [reading.resolved(script, folder) for script in own_scripts]
    commands = [conda.sourcing(script) for script in scripts if os.path.isfile(script)]
    commands += [f'export {name}="{value}"' for name, value in exported.items() if re.fullmatch(r"\w+", name)]
    workspace = table(described, "workspace") or table(described, "project")
    variables = {
        "PIXI_PROJECT_ROOT": folder,
        "PIXI_PROJECT_NAME": str(workspace.get("name") or os.path.basename(folder)),
        "PIXI_ENVIRONMENT_NAME": environment.name,
    }
    return Activation(of_packages.variables | variables, (*of_packages.commands, *commands))


def _features(described: dict[str, Any], name: str) -> list[dict[str, Any]]:
    """Those of one environment. The first wins, and the top of the manifest is the default feature."""
    definition = table(described, "environments").get(name)
    names = reading.strings(definition) or reading.strings(table(definition).get("features"))
    features = [table(described, "feature", each) for each in names]
    if not table(definition).get("no-default-feature"):
        features.append(described)
    return features


def _activation_sections(feature: dict[str, Any]) -> list[dict[str, Any]]:
    """For this machine, the most specific last."""
    system = "osx" if sys.platform == "darwin" else "linux"
    machine = os.uname().machine.replace("x86_64", "64")
    targets = ("unix", system, f"{system}-{machine}")
    return [table(feature, "activation"), *(table(feature, "target", each, "activation") for each in targets)]


MANAGER = Manager("pixi", "pixi install", find, activation)
