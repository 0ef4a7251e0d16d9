"""Which environment is chosen, from files alone. test_python_managers.py has the real managers."""

import os

import pytest

from hud.checks import plan
from hud.checks.environments import outdated, requirements
from hud.checks.environments.outdated import Lag
from hud.checks.settings import Settings

PYTEST = "[tool.pytest.ini_options]\n"
WORKSPACE = PYTEST + '[tool.uv.workspace]\nmembers = ["libs/*"]\nexclude = ["libs/apart"]\n'


def environment(sample, prefix, *programs):
    for name in ("python", *programs):
        sample.program(f"{prefix}/bin/{name}", "")
    return sample


def chosen(sample, hook="test-changed", name="test_a.py"):
    """The environment's folder, or why there is no job."""
    planned = plan.for_files(hook, str(sample.root), [str(sample.root / name)], Settings())
    if not planned.jobs:
        return planned.why_unchecked
    prefix = os.path.dirname(os.path.dirname(planned.jobs[0].setup.program))
    return os.path.relpath(prefix, sample.root)


def test_the_choice_follows_the_projects_files_and_variables(sample, monkeypatch):
    environment(sample, ".venv", "pytest").write({"pyproject.toml": WORKSPACE})
    environment(sample, "other", "pytest")
    assert [chosen(sample, name=f"libs/{name}/test_a.py") for name in ("member", "apart")] == [".venv"] * 2
    sample.write(
        {"libs/member/pyproject.toml": "[tool.uv]", "libs/apart/pyproject.toml": "[tool.uv]\n" + PYTEST}
    )
    assert "uv environment was not found" in chosen(sample, name="libs/apart/test_a.py")
    monkeypatch.setenv("UV_PROJECT_ENVIRONMENT", "other")
    assert chosen(sample, name="libs/member/test_a.py") == "other"


def test_an_activated_environment_counts_only_if_the_project_is_installed_in_it(sample, home, monkeypatch):
    environment(sample, home / "active", "pytest").write({"pyproject.toml": PYTEST, "poetry.lock": ""})
    monkeypatch.setenv("VIRTUAL_ENV", str(home / "active"))
    installed = home / "active/lib/python3.12/site-packages/app.pth"
    assert "was not found" in chosen(sample.write({installed: f"{sample.root}2/src\n"}))
    assert chosen(sample.write({installed: f"{sample.root}/src\n"})).endswith("active")


def test_a_package_with_its_own_environment_runs_only_its_own_tests_there(sample):
    environment(sample, "api/.venv", "pytest").write({"pytest.ini": ""})
    job, *_ = plan.for_suite(str(sample.root), [str(sample.root / "api/a.py")], Settings()).jobs
    assert job.root == str(sample.root / "api")


@pytest.mark.parametrize(("hook", "tool"), [("lint-changed", "ruff"), ("typecheck-changed", "mypy")])
def test_a_checker_comes_from_path_only_if_the_project_does_not_depend_on_it(sample, hook, tool):
    manifest = f"[tool.uv]\n[tool.{tool}]\n"
    assert chosen(environment(sample, ".venv").write({"pyproject.toml": manifest}), hook).startswith("..")
    sample.write({"pyproject.toml": f'{manifest}[dependency-groups]\nlint = ["{tool}==1"]\n'})
    assert chosen(sample, hook).startswith(f"{tool} is not installed in the project's uv environment")


def test_files_as_windows_saves_them(sample):
    files = {
        "environment.yml": "name: app\ndependencies:\n  - conda-forge::NumPy=1.26\n  - pip:\n    - six\n",
        "requirements.txt": "-e .\n\nPy_Yaml[x] >= 6  # why\ncolorama; os_name == 'nt'\n",
        "setup.cfg": "[options]\ninstall_requires =\n    attrs>=20\n",
        "uv.lock": '[[package]] \n\nname = "six" \nversion = "1.17.0"\n',
    }
    sample.write({name: "\ufeff" + text.replace("\n", "\r\n") for name, text in files.items()})
    assert sorted(requirements.declared(str(sample.root))) == [
        ("attrs", ">=20", True),
        ("colorama", "", True),
        ("numpy", "==1.26.*", False),
        ("py-yaml", ">= 6", False),
        ("six", "", False),
    ]
    assert requirements.locked(str(sample.root)) == {"six": {"1.17.0"}}


def test_a_broken_manifest_is_named_and_blocks_nothing(sample):
    outcome = sample.write({"pytest.ini": "", "environment.yml": "dependencies: [a"}).stop()
    assert (outcome.status, outcome.told) == ("crashed", "")
    assert "environment.yml cannot be read" in outcome.shown


@pytest.mark.parametrize(
    ("text", "package"),
    [
        ("No module named 'PIL'", "pillow"),
        ("No module named 'dateutil'", "python-dateutil"),
        ("No module named 'google.cloud.storage'", "google-cloud-storage"),
        ('Library stubs not installed for "six"', "types-six"),
        ('Import "PIL.Image" could not be resolved', "pillow"),
        ("No module named 'pillwo'", None),
        ("No module named 'app.gone'", None),
        ("AttributeError: module 'requests' has no attribute 'new'", "requests"),
        ("assert requests.get(url).ok", None),
    ],
)
def test_what_a_lagging_environment_explains(text, package):
    missing = {"pillow", "python-dateutil", "google-cloud-storage", "types-six"}
    lag = Lag(missing, needed=set(), wrong=set(), unlocked={"requests"}, own_modules={"app", "google", "six"})
    explained = outdated.packages_behind(text, lag, absent=set())
    assert explained == ({package} if package else set())
