import subprocess

import pytest

from tests.install.helpers import succeed, write


@pytest.mark.needs("bash")
@pytest.mark.parametrize(("typed", "offered"), [("unin", "uninstall"), ("install --agent ge", "gemini")])
def test_bash_completes(home, typed, offered):
    script = write(home / "hud.bash", succeed("completions", "bash"))
    line = f"COMP_WORDS=(hud {typed}) COMP_CWORD={len(typed.split())}"
    ask = f'. "$0"; {line}; _shtab_hud; echo "${{COMPREPLY[@]}}"'
    assert subprocess.check_output(["bash", "-c", ask, script], text=True).split() == [offered]


@pytest.mark.needs("fish")
def test_fish_completes(home):
    script = write(home / "hud.fish", succeed("completions", "fish"))
    ask = "source $argv[1]; complete --do-complete 'hud install --dr'"
    assert subprocess.check_output(["fish", "-c", ask, script], text=True).startswith("--dry-run")


@pytest.mark.needs("zsh")
def test_zsh_loads_it(home):
    script = write(home / "functions/_hud", succeed("completions", "zsh"))
    subprocess.run(["zsh", "-n", script], check=True)
    ask = 'fpath=("$0" $fpath); autoload compinit; compinit -u -D; echo $_comps[hud]'
    assert subprocess.check_output(["zsh", "-fc", ask, script.parent], text=True) == "_hud\n"
