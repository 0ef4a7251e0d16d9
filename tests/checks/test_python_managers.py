"""The hooks in environments that the real managers have made, with another pytest on PATH."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from hud.base import paths
from tests.checks.sample import Sample
from tests.checks.test_trees import turn
from tests.support import TOOLS

pytestmark = pytest.mark.slow

KIT = TOOLS / "python-projects"
# Only the projects' environments have six.
ADD = "import six\n\ndef add(a, b):\n    return a + b\n"
TEST = "from calc import add\n\ndef test_adds():\n    assert add(1, 2) == 3\n"
PROJECT = '[project]\nname = "My_App"\nversion = "1"\nrequires-python = ">=3.11"\n'
UV = PROJECT + 'dependencies = ["six"]\n[dependency-groups]\ndev = ["pytest"]\n'
SEES_VARIABLES = "import os\n\ndef test_sees():\n    assert [os.environ.get(name) for name in 'AB'] == {!r}\n"


@pytest.fixture
def sample(tmp_path, monkeypatch):
    """With this suite's own environment activated, which is none of the project's."""
    if not (KIT / "installed").exists():
        pytest.skip("needs the Python managers; .ci/setup.d/python-projects.sh installs them")
    monkeypatch.setenv("PATH", f"{os.environ['PATH']}:{KIT}/bin")
    monkeypatch.setenv("VIRTUAL_ENV", sys.prefix)
    monkeypatch.setenv("UV_OFFLINE", "1")
    monkeypatch.setenv("VIRTUALENV_NO_PERIODIC_UPDATE", "1")
    monkeypatch.setenv("UV_FIND_LINKS", str(KIT / "wheels"))
    sample = Sample(tmp_path.resolve() / "My próject")
    return sample.write({"calc.py": ADD, "test_calc.py": TEST, ".gitignore": ".pixi\nenv\n"})


def manage(folder, *command):
    env = {name: value for name, value in os.environ.items() if name != "VIRTUAL_ENV"}
    done = subprocess.run(command, cwd=folder, env=env, capture_output=True, text=True, check=False)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout.strip()


def fill(prefix, *packages):
    """Most managers install only from an index."""
    manage(prefix, "uv", "pip", "install", "--no-index", "--python", f"{prefix}/bin/python", *packages)


def on_disk(sample):
    """Every file in the project and the home folder, but for hud's own and those that pytest keeps."""
    files = {}
    for top in (sample.root, Path.home()):
        for folder, subfolders, names in os.walk(top):
            subfolders[:] = [name for name in subfolders if name not in (".git", ".pytest_cache")]
            files |= {f"{folder}/{name}": os.lstat(f"{folder}/{name}").st_mtime_ns for name in names}
    return {path: time for path, time in files.items() if not path.startswith(paths.state())}


def stop_that_changes_nothing(sample):
    sample.prompt()
    sample.write({"notes": os.urandom(8).hex()})
    before = on_disk(sample)
    outcome = sample.stop()
    assert on_disk(sample) == before
    return outcome


def assert_skipped(sample, reason):
    outcome = stop_that_changes_nothing(sample)
    assert (outcome.status, outcome.told) == ("skipped", "")
    assert reason in outcome.shown


def assert_green(sample):
    outcome = stop_that_changes_nothing(sample)
    assert outcome.status == "passed", outcome.shown


def assert_green_and_red(sample):
    assert_green(sample)
    assert "assert -1 == 3" in sample.edit("test-changed", "calc.py", ADD.replace("+", "-")).told
    sample.write({"calc.py": ADD})


def test_uv(sample, monkeypatch, home):
    manage(sample.write({"pyproject.toml": UV}).root, "uv", "lock", "--no-index")
    assert_skipped(sample, "the project's uv environment was not found; run `uv sync`")
    manage(sample.root, "uv", "sync", "--no-index", "--no-dev")
    assert_skipped(sample, "pytest is not installed in the project's uv environment")
    monkeypatch.setenv("UV_PROJECT_ENVIRONMENT", str(home / "elsewhere"))
    manage(sample.root, "uv", "sync", "--no-index")
    assert_green_and_red(sample)


def test_an_environment_that_is_out_of_date_excuses_only_its_own_failures(sample):
    manage(sample.write({"pyproject.toml": UV}).root, "uv", "sync", "--no-index")
    sample.write({"pyproject.toml": UV.replace('"six"', '"six", "PyYAML"'), "test_new.py": "import yaml\n"})
    assert_skipped(sample, "the uv environment is out of date: it lacks pyyaml; run `uv sync`")
    told = turn(sample, {"test_typo.py": "import yamml\n"}).told
    assert ("'yamml'" in told, "'yaml'" in told) == (True, False)
    newer = {"test_new.py": "from six import seven\n", "test_typo.py": ""}
    sample.write(newer | {"pyproject.toml": UV.replace('"six"', '"six>=2"')})
    assert_skipped(sample, "it has another version of six")


def test_a_uv_workspace_has_one_environment_and_its_old_code_is_told_from_the_new(sample):
    built = '[build-system]\nrequires = ["uv_build"]\nbuild-backend = "uv_build"\n'
    files = {
        "pyproject.toml": UV + '[tool.uv.workspace]\nmembers = ["libs/*"]\n[tool.pytest.ini_options]\n',
        "libs/sums/pyproject.toml": PROJECT.replace("My_App", "sums") + built,
        "libs/sums/src/sums/__init__.py": ADD,
        "libs/sums/test_sums.py": TEST.replace("calc", "sums"),
    }
    manage(sample.write(files).root, "uv", "sync", "--no-index", "--all-packages")
    sample.program("libs/sums/.venv/bin/pytest", "echo left over; exit 1").prompt()
    for sign in "-*":
        assert (
            "test_adds"
            in sample.edit("test-changed", "libs/sums/src/sums/__init__.py", ADD.replace("+", sign)).told
        )
    assert sample.edit("test-changed", "libs/sums/src/sums/__init__.py", ADD).status == "passed"


@pytest.mark.parametrize("place", ["cache", "poetry.toml", "config.toml", "variable"])
def test_poetry(sample, monkeypatch, home, place):
    wheels = [f'{path.name.partition("-")[0]} = {{path = "{path}"}}' for path in (KIT / "wheels").iterdir()]
    manifest = ['[tool.poetry]\npackage-mode = false\n[tool.poetry.dependencies]\npython = ">=3.11"', *wheels]
    sample.write({"pyproject.toml": "\n".join(manifest)})
    if place == "cache":
        assert_skipped(sample, "the project's Poetry environment was not found; run `poetry install`")
    elif place == "poetry.toml":
        sample.write({"poetry.toml": "[virtualenvs]\nin-project = true\n"})
    elif place == "config.toml":
        manage(sample.root, "poetry", "config", "virtualenvs.path", "{cache-dir}/mine")
    else:
        monkeypatch.setenv("POETRY_CACHE_DIR", str(home / "moved"))
    manage(sample.root, "poetry", "install")
    if place == "cache":
        assert_green_and_red(sample)
    else:
        assert_green(sample)


def test_pdm(sample, monkeypatch):
    monkeypatch.setenv("PDM_CHECK_UPDATE", "false")
    sample.write({"pyproject.toml": UV, "pdm.toml": "[venv]\nin_project = false\n"})
    assert_skipped(sample, "PDM environment was not found")
    manage(sample.root, "pdm", "venv", "create", "--name", "mine", sys.executable)
    fill(manage(sample.root, "pdm", "venv", "--path", "mine"), "pytest", "six")
    assert_green(sample)
    manage(sample.root, "pdm", "use", "--venv", "mine")
    assert_green_and_red(sample)


def test_pipenv(sample):
    files = {"Pipfile": '[dev-packages]\npytest = "*"\n', ".env": "A=1 # one\nexport B='two words'\n"}
    sample.write(files | {"test_variables.py": SEES_VARIABLES.format(["1", "two words"])})
    assert_skipped(sample, "Pipenv environment was not found")
    manage(sample.root, "pipenv", "--python", sys.executable)
    fill(manage(sample.root, "pipenv", "--venv"), "pytest", "six")
    assert_green_and_red(sample)


def test_hatch(sample):
    environments = """
[tool.hatch.envs.default]
skip-install = true
installer = "uv"
env-vars = {A = "{root}/data", B = "{env:UNSET:{env_name}}"}
[tool.hatch.envs.test]
dependencies = ["pytest", "six"]
"""
    expected = [f"{sample.root}/data", "test"]
    sample.write(
        {"pyproject.toml": PROJECT + environments, "test_variables.py": SEES_VARIABLES.format(expected)}
    )
    assert_skipped(sample, "Hatch environment was not found")
    manage(sample.root, "hatch", "env", "create")
    assert_skipped(sample, "pytest is not installed in the project's Hatch environment")
    manage(sample.root, "hatch", "run", "test:pytest", "test_variables.py")
    assert_green_and_red(sample)


def test_pixi(sample, monkeypatch):
    monkeypatch.setenv("PIXI_CACHE_DIR", str(KIT / "cache"))
    activation = '[activation]\nscripts = ["setup.sh"]\nenv = {B = "$PIXI_PROJECT_ROOT/data"}\n'
    shutil.copy(KIT / "pixi/pixi.lock", sample.root)
    files = {
        "pixi.toml": (KIT / "pixi/pixi.toml").read_text() + activation,
        "setup.sh": "echo noise; export A=1\n",
        "test_variables.py": SEES_VARIABLES.format(["1", f"{sample.root}/data"]),
    }
    assert_skipped(sample.write(files), "pixi environment was not found")
    manage(sample.root, "pixi", "run", "--frozen", "pytest", "test_variables.py")
    assert_green_and_red(sample)


@pytest.mark.parametrize("kind", ["named", "prefix"])
def test_conda(sample, monkeypatch, home, kind):
    manage(sample.root, "conda", "config", "--add", "envs_dirs", str(home / "mine"))
    monkeypatch.setenv("CONDA_PREFIX", str(KIT / "conda"))
    sample.write({"environment.yml": "name: app\ndependencies:\n  - pytest\n  - six\n"})
    assert_skipped(sample, "conda environment was not found")
    prefix = home / "mine/app" if kind == "named" else sample.root / "env"
    target = ("--name", "app") if kind == "named" else ("--prefix", "./env")
    manage(sample.root, "conda", "create", "--offline", "--yes", *target)
    manage(sample.root, "conda", "env", "config", "vars", "set", "A=1", *target)
    manage(sample.root, "uv", "venv", "--allow-existing", "--python", sys.executable, str(prefix))
    fill(prefix, "pytest", "six")
    files = {
        prefix / "etc/conda/activate.d/package.sh": '[[ -d $CONDA_PREFIX ]] && export B="$CONDA_PREFIX"\n',
        "test_variables.py": SEES_VARIABLES.format(["1", str(prefix)]),
    }
    assert_green_and_red(sample.write(files))


def test_a_plain_environment_lends_its_packages_to_mypy_but_not_to_another_pytest(sample):
    sample.write({"pyproject.toml": "[tool.mypy]\n[tool.pytest.ini_options]\n"})
    manage(sample.root, "uv", "venv", "--python", sys.executable)
    assert_skipped(sample, "pytest is not installed in the project's virtual environment")
    fill(sample.root / ".venv", "iniconfig")
    told = sample.edit("typecheck-changed", "a.py", "import iniconfig\nimport textual\n").told
    assert ("iniconfig" in told, "textual" in told) == (False, True)


def test_with_no_environment_a_pytest_on_path_excuses_what_is_declared(sample):
    assert_skipped(sample.write({"requirements.txt": "six\n"}), "the pytest on PATH is not the project's")
