import importlib
import pkgutil
import subprocess
import sys

from hud.guard import programs
from hud.guard.programs.index import MODULE_OF


def test_the_index_names_the_module_of_every_check():
    declared = []
    for module in pkgutil.iter_modules(programs.__path__):
        checks = getattr(importlib.import_module(f"{programs.__name__}.{module.name}"), "CHECKS", {})
        declared += [(program, module.name) for program in checks]
    assert sorted(declared) == sorted(MODULE_OF.items())


def test_a_command_loads_only_the_checks_of_its_programs(shop):
    code = (
        "import sys; from hud.base.request import ToolRequest; from hud.guard.judge import judge;"
        "judge(ToolRequest('Bash', 'shell', 'echo hi'), sys.argv[1], sys.argv[1]); print(*sys.modules)"
    )
    loaded = subprocess.check_output([sys.executable, "-c", code, shop], text=True).split()
    with_checks = {f"{programs.__name__}.{module}" for module in MODULE_OF.values()}
    assert with_checks.intersection(loaded) == {"hud.guard.programs.printers"}
