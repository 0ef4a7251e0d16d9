"""Takes out of a failure what only says that the environment lags behind the project."""

import json
import os
import re
from collections.abc import Iterable
from contextlib import suppress
from typing import NamedTuple

from hud.base import process
from hud.base.errors import HudError
from hud.base.redaction import redact
from hud.checks.environments import lookup, reading, requirements
from hud.checks.environments.requirements import Requirement
from hud.checks.model import Finding, Result, Setup, ToolOutput
from hud.checks.place import folders_up

_MISSING_MODULE = (
    r"No module named '([\w.]+)'"
    r'|library stub for module named "([\w.]+)"|stubs not installed for "([\w.]+)"'  # mypy
    r'|Import "([\w.]+)" could not be resolved'  # pyright
)
_MISSING_PLUGIN = (
    r"fixture '\w+' not found|async def functions are not natively supported|not found in `markers`"
)
_OTHER_INTERFACE = (
    r"ImportError|ModuleNotFoundError|AttributeError|TypeError|attr-defined|call-arg|import-|report[A-Z]"
)
# What type checkers say of code that uses a module which they could not find.
_FOLLOW_UP = (
    r"\[(no-any-\w+|unused-ignore|untyped-decorator)\]|has type \"Any\"|Untyped decorator"
    r"|\[report(Unknown\w+|Untyped\w+|UnnecessaryTypeIgnoreComment)\]"
)
_FRAME = r"(?m)^(\w.*\.py):\d+: in "  # of a traceback, in a file below the folder that pytest ran in
_MODULES = {  # of popular packages whose names give no hint
    "attrs": "attr",
    "beautifulsoup4": "bs4",
    "djangorestframework": "rest_framework",
    "opencv-python": "cv2",
    "opencv-python-headless": "cv2",
    "pillow": "pil",
    "protobuf": "google",
    "scikit-image": "skimage",
    "scikit-learn": "sklearn",
}
_PRINT_PATH = "import json, sys; print(json.dumps(sys.path[1:]))"
_PYTHON_SECONDS = 5
_MOST_NAMED = 5


class Lag(NamedTuple):
    """How an environment differs from what its project asks for. Each set holds names of packages."""

    missing: set[str]
    needed: set[str]  # those of the missing that are not optional
    wrong: set[str]  # installed in a version that the project rules out
    unlocked: set[str]  # installed in another version than the lock file's
    own_modules: set[str]  # the top-level names that can be imported, installed or from the project


def excused(result: Result) -> Result:
    """Of a failure that is all the environment's, a skip is left."""
    job = result.job
    output = result.output
    if job.setup is None:
        return result
    try:
        lag = _lag(_project_folders(result, job.setup), job.setup)
    except (HudError, OSError):  # a manifest that can't be read excuses nothing
        return result
    if lag is None:
        return result
    findings = output.findings
    if output.is_plain_lines:
        findings = (Finding("\n".join(line.text for line in findings)),)
    absent = {module for finding in findings for module in _missing_modules(finding.text)}
    causes = {finding: packages_behind(finding.text, lag, absent) for finding in findings}
    packages = set().union(*causes.values())
    if not packages:
        return result
    note = _explanation(job.setup, packages, lag)
    rest = [each for each in findings if not causes[each] and not re.search(_FOLLOW_UP, each.text)]
    if not rest:
        return result._replace(output=ToolOutput("skipped", note=note))
    note = "\n".join(filter(None, [output.note, f"left out, as {note}"]))
    return result._replace(output=output._replace(findings=tuple(rest), note=note))


def packages_behind(text: str, lag: Lag, absent: set[str]) -> set[str]:
    """Those whose state explains a finding. `absent` are all the modules that the run did not find."""
    packages = set()
    for module in _missing_modules(text):
        is_there = module.partition(".")[0] in lag.own_modules
        packages |= {name for name in lag.missing if _provides(name, module, is_there)}
        if not packages and not is_there:  # a package's name need not tell its module's
            packages |= {name for name in lag.needed if not any(_provides(name, each) for each in absent)}
    if re.search(_MISSING_PLUGIN, text):
        packages |= {name for name in lag.needed if name.startswith("pytest-")}
    suspects = lag.wrong
    if re.search(_OTHER_INTERFACE, text):
        suspects = suspects | lag.unlocked
    words = set(re.findall(r"\w+", text.lower()))
    return packages | {name for name in suspects if not words.isdisjoint(_module_names(name))}


def _missing_modules(text: str) -> list[str]:
    return ["".join(groups) for groups in re.findall(_MISSING_MODULE, text)]


def _module_names(package: str) -> set[str]:
    """What its top-level module is likely to be called, in lower case."""
    bare = re.sub(r"^(types-)?(python-|py-?)?|-(python|py|binary|stubs)$", "", package)
    names = {package, package.removeprefix("types-"), bare, _MODULES.get(package, package)}
    return {name.replace("-", "_") for name in names}


def _provides(package: str, module: str, is_top_there: bool = False) -> bool:
    parts = module.lower().split(".")
    # Packages share a namespace, as google-cloud-storage and google-auth do.
    dotted = {"_".join(parts[:length]) for length in range(2, len(parts) + 1)}
    if not is_top_there or re.search(r"^types-|-stubs$", package):
        dotted.add(parts[0])
    return not dotted.isdisjoint(_module_names(package))


def _lag(folders: list[str], setup: Setup) -> Lag | None:
    """None if the project declares nothing, or its environment can't be looked into."""
    declared = [requirement for folder in folders for requirement in requirements.declared(folder)]
    import_path = _import_path(setup) if declared else None
    if import_path is None:
        return None
    installed = _installed(import_path, setup)
    locked = requirements.locked(setup.environment.folder) if setup.environment else {}
    names = {requirement.name for requirement in declared}
    needed = [requirement for requirement in declared if not requirement.is_optional]
    with_sources = [*import_path, *folders, *(os.path.join(folder, "src") for folder in folders)]
    return Lag(
        missing=(names | locked.keys()) - installed.keys(),
        needed={requirement.name for requirement in needed} - installed.keys(),
        wrong={each.name for each in needed if _rules_out(each, installed.get(each.name, ""))},
        unlocked={name for name in names & locked.keys() if installed.get(name) not in (None, *locked[name])},
        own_modules={name.partition(".")[0] for name in _entries(with_sources)},
    )


def _project_folders(result: Result, setup: Setup) -> list[str]:
    """From the changed and the failing files up to the folder that the environment is for."""
    top = setup.root
    if setup.environment:
        top = min(top, setup.environment.folder, key=len)
    names = [name for finding in result.output.findings for name in re.findall(_FRAME, finding.text)]
    paths = [*result.job.files, *(os.path.join(setup.root, name) for name in names)]
    starts = {setup.root, *map(os.path.dirname, paths)}
    return sorted({folder for start in starts for folder in folders_up(start, top)})


def _import_path(setup: Setup) -> list[str] | None:
    """Only the interpreter knows what stands behind a version manager's shim, or comes from the system."""
    folders = [os.path.dirname(os.path.realpath(setup.program)), *os.get_exec_path()]
    if setup.environment:
        folders = [os.path.dirname(setup.environment.program("python"))]
    for python in [os.path.join(folder, name) for folder in folders for name in ("python", "python3")]:
        with suppress(OSError, ValueError):
            done = process.run([python, "-B", "-c", _PRINT_PATH], timeout=_PYTHON_SECONDS, cwd=setup.root)
            return reading.strings(json.loads(done.stdout))
    return None


def _entries(folders: Iterable[str]) -> list[str]:
    return [os.path.basename(path) for folder in folders for path in reading.children(folder)]


def _installed(import_path: list[str], setup: Setup) -> dict[str, str]:
    """Each package's version; empty where it is unknown."""
    versions = {}
    if setup.environment:  # conda has names of its own, and packages that are not Python's
        for entry in _entries([os.path.join(setup.environment.prefix, "conda-meta")]):
            versions[reading.normalized(entry.rsplit("-", 2)[0])] = ""
    for entry in _entries(reversed(import_path)):
        stem, suffix = os.path.splitext(entry)
        if suffix in (".dist-info", ".egg-info", ".egg-link"):
            name, _, rest = stem.partition("-")
            versions[reading.normalized(name)] = rest.partition("-")[0]
    return versions


def _rules_out(requirement: Requirement, version: str) -> bool:
    if not requirement.versions or not version:
        return False
    from packaging.specifiers import SpecifierSet  # slow to load
    from packaging.version import Version

    with suppress(ValueError):  # a URL, or a manager's own notation
        versions = requirement.versions.replace("^", ">=")  # Poetry's; its lock file tells the rest
        return not SpecifierSet(versions).contains(Version(version), prereleases=True)
    return False


def _explanation(setup: Setup, packages: set[str], lag: Lag) -> str:
    faults = []
    for fault, names in (
        ("lacks", packages & lag.missing),
        ("has another version of", packages - lag.missing),
    ):
        if names:
            faults.append(f"{fault} {', '.join(sorted(names)[:_MOST_NAMED])}")
    what = " and ".join(faults)
    if setup.environment is None:
        return redact(f"the {setup.name} on PATH is not the project's: its environment {what}")
    manager = lookup.MANAGERS[setup.environment.manager]
    return redact(f"the {manager.title} environment is out of date: it {what}; run `{manager.sync}`")
