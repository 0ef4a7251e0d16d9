"""Deleting inside the project. The commands are text: never run them."""

import os
import shutil

import pytest

from hud import checkpoints
from hud.base.patch import read_patch
from hud.base.request import ToolRequest
from hud.guard import losses, unsaved
from hud.guard.judge import judge
from tests.support import git

IGNORED = """
/data/ *.db .env* node_modules/ .venv/ dist/ target/ __pycache__/ .next/ coverage/ *.log /vendor/ /uploads/*
!/uploads/.gitkeep /server /lib/ *.js /notes.md /ref/ /py311/ /tmp/* !/tmp/.keep
"""
FILES = """
README.md docs/guide.md app/main.ts app/main.js app/cache/store.py app/cache/users.db app/__pycache__/a.pyc
data/raw/users.csv data/cache/page.html dev.db debug.log notes.md uploads/.gitkeep uploads/photo.png
api/main.py api/.env web/index.html web/node_modules/pkg/.env web/.next/app.db web/dist/secrets.json
node_modules/pkg/test.db .venv/lib/cacert.key coverage/index.html vendor/pkg/a.php lib/index.mjs tmp/.keep
tmp/scratch.csv py311/pyvenv.cfg py311/share/a.txt routes/[id]/page.db media/small.bin
"""

LOSES = """
rm -rf data
rm -r ./data/raw/
rm dev.db
unlink dev.db
shred -u dev.db
rm notes.md
rm *.db
rm -f dev.db*
rm -rf data/*
rm data/raw/*.csv
rm -rf uploads/*
rm -rf app
rm -rf app/cache
rm -rf 'routes/[id]'
rm -rf {dist,data}
rm -rf **/*.db
rm "data/raw/$name"
rm -rf media
rm media/film.bin
rm -rf plugins
rm -rf plugins/mine
rm -rf vendor/pkg
rm -rf ref
rm -rf link/
cd data && rm -rf raw
cd web && rm ../dev.db
for f in *.db; do rm "$f"; done
sudo rm -rf "$PWD/data"
npx rimraf data
trash data
trash dev.db
trash-put notes.md
find . -name '*.db' -delete
find . -iname '*.CSV' -type f -exec rm {} +
find . -name '*.csv' -print0 | xargs -0 rm -f
find . -name '*.db' | while read -r f; do rm "$f"; done
find . -type d -name raw -exec rm -rf {} +
find . -size +5M -delete
find data -delete
find d* -type f -delete
find uploads -mtime -1 -delete
find uploads -newer README.md -delete
find . -name node_modules -prune -o \\( -name '*.tmp' -o -name '*.db' \\) -exec rm {} \\;
fd -I -e db -x rm
echo dev.db | xargs rm
find . -regex '.*\\.db' -delete
git ls-files -oi --exclude-standard '*.db' | xargs rm
python3 -c "import os; os.unlink(os.path.join('data', 'raw', 'users.csv'))"
python3 -c "from pathlib import Path; p = Path('dev.db'); p.unlink()"
ruby -e 'File.delete("dev.db")'
rm $(find . -name '*.db')
mv README.md dev.db
cp README.md notes.md
cp /dev/null dev.db
mv data old && rm -rf old
d=$(mktemp -d); mv dev.db "$d"; rm -rf "$d"
> dev.db
: > dev.db
echo > notes.md
cat /dev/null > dev.db
truncate -s 0 dev.db
dd if=/dev/zero of=dev.db count=1
rsync -a --delete docs/ data/
python3 -c "import shutil; shutil.rmtree('data')"
python3 -c "import shutil; from pathlib import Path; shutil.rmtree(Path('data'))"
python3 -c "import os; os.remove('dev.db')"
python3 -c "from pathlib import Path; Path('dev.db').unlink()"
node -e "fs.rmSync('data', {recursive: true})"
node -e "require('fs').unlinkSync('dev.db')"
apply_patch <<'EOF'⏎*** Begin Patch⏎*** Delete File: notes.md⏎*** End Patch⏎EOF
"""
LOSES_NOTHING = """
rm README.md docs/guide.md
rm -rf docs web
rm -rf web/*
rm -rf web/dist/*
rm -rf api/*
rm -rf node_modules .venv target coverage app/__pycache__ web/.next
rm -rf */node_modules
rm node_modules/pkg/test.db web/node_modules/pkg/.env
rm -rf node_modules/* node_modules/.* node_modules/pkg/.git
git ls-files -o --exclude-standard | xargs rm
git ls-files -o docs | xargs rm
rm -rf vendor lib py311 tmp/*
rm -rf data/cache
rm debug.log server app/main.js app/schema.js media/small.bin
rm tracked.db
rm missing.db
rm data
rm link
rm -rf plugins/pushed
rm -rf ref/pushed
rm ref/pushed/a.txt
rm "docs/$name"
rmdir data
trash docs dist
find . -name '*.pyc' -delete
find . -name '*.log' -mtime +7 -delete
find . -name '*.db' -mtime +7 -delete
find . -maxdepth 1 -name '*.csv' -delete
find . -name '*.csv' -not -path './data/*' -delete
find . -path ./data -prune -o -name '*.csv' -print | xargs rm
find . -type d -name '*.db' -exec rm -rf {} +
find . -name node_modules -type d -prune -exec rm -rf {} +
find data -type d -empty -delete
find . -name '*.db'
fd -e db -x rm
mv data data.old
mv "$download" data/raw/
mv *.csv data/
find docs -name '*.md' -exec cp {} data/ \\;
: > "data/run-$(date +%s)"
find docs -type f -exec truncate -s 0 {} +
mv dev.db old.db && rm -f dev.db
mv -n README.md dev.db
[ -e notes.md ] || cp README.md notes.md
sort notes.md > t && mv t notes.md
python3 export.py > data/raw/users.csv
echo more >> notes.md
: > debug.log
truncate -s +1M dev.db
git clean -ndx
"""


def make_repository(folder):
    folder.mkdir(parents=True, exist_ok=True)
    (folder / "a.txt").write_text("a\n")
    git(folder, "init", "-qb", "main")
    git(folder, "add", "-A")
    git(folder, "commit", "-qm", "first")


@pytest.fixture
def shop(home):
    project = home / "code" / "shop"
    for name in [*FILES.split(), "tracked.db", "target/app.db"]:
        (project / name).parent.mkdir(parents=True, exist_ok=True)
        (project / name).write_text("dummy\n")
    (project / ".gitignore").write_text("\n".join(IGNORED.split()))
    (project / "server").write_bytes(b"\x7fELF")
    (project / "app/schema.js").write_text("// Code generated by a tool. DO NOT EDIT.\n")
    (project / "link").symlink_to("data")
    make_repository(project)
    git(project, "add", "-f", "tracked.db")
    git(project, "commit", "-qm", "second")
    for name in ("media/film.bin", "target/app.bin"):
        with open(project / name, "wb") as file:
            file.truncate(10_000_001)
    for name in ("plugins/mine", "vendor/pkg", "node_modules/pkg", "ref/mine"):
        make_repository(project / name)
    for name in ("plugins/pushed", "ref/pushed"):
        git(project, "clone", "-q", "plugins/mine", name)
    return project


@pytest.mark.slow
def test_what_no_checkpoint_holds_is_asked_about(rules):
    assert [line for line in LOSES.strip().splitlines() if rules(line) != ["delete-unsaved"]] == []


def test_what_can_be_brought_back_or_made_again_passes(rules):
    assert [line for line in LOSES_NOTHING.strip().splitlines() if rules(line)] == []


@pytest.mark.slow
@pytest.mark.parametrize(
    ("line", "rule", "subject"),
    [
        ("rm -rf data", "delete-unsaved", "data/raw/users.csv (git ignores it)"),
        ("rm -rf media", "delete-unsaved", "media/film.bin (it is over 10 MB)"),
        ("rm -rf plugins", "delete-unsaved", "plugins/mine/.git (it has a history that no remote has)"),
        ("rm -rf api", "secret-change", "api/.env"),
    ],
)
def test_the_reason_names_a_file_and_why_it_is_not_held(line, rule, subject, findings):
    assert findings(line) == [(rule, subject)]


def test_git_clean_is_also_told_what_a_stash_would_not_keep(rules):
    assert rules("git clean -fdx data") == rules("git clean -fX uploads") == ["git-discard", "delete-unsaved"]
    assert rules("git clean -fdx web") == rules("git clean -fd") == ["git-discard"]


def test_a_patch_and_a_servers_tool_delete_too(shop, rules):
    patch = "*** Begin Patch\n*** Delete File: dev.db\n*** End Patch"
    for tool in (
        read_patch("apply_patch", patch),
        ToolRequest("mcp__fs__delete_file", "mcp", paths=("dev.db",)),
    ):
        assert [finding.rule for finding in judge(tool, str(shop), str(shop))] == ["delete-unsaved"]


@pytest.mark.slow
@pytest.mark.parametrize("has_git", [True, False])
def test_it_asks_about_exactly_the_files_that_a_real_checkpoint_lacks(has_git, home, shop, rules):
    (home / ".config/hud").mkdir(parents=True, exist_ok=True)
    (home / ".config/hud/config.toml").write_text(
        '[checkpoints]\nmax_file_mb = 0.001\n[guard]\nsecret_paths = ["*.vault"]\nexempt_paths = ["ok.key"]\n'
    )
    (home / ".config/git").mkdir(exist_ok=True)
    (home / ".config/git/ignore").write_text("*.mine\n")
    (shop / ".git/info").mkdir(exist_ok=True)
    (shop / ".git/info/exclude").write_text("local.txt\n")
    (shop / "docs/.gitignore").write_text("*.csv\n!kept.csv\n")
    (shop / "plugins/mine/.gitignore").write_text("*.txt\n")
    added = "a.mine local.txt a.vault ok.key docs/a.csv docs/kept.csv plugins/mine/b.txt plugins/mine/c.db"
    added += " big.txt"
    for name in added.split():
        (shop / name).write_text("x" * (1001 if name == "big.txt" else 1000))
    if not has_git:
        shutil.rmtree(shop / ".git")
    names = [*added.split(), "tracked.db", "dev.db", "README.md", "plugins/mine/a.txt", "uploads/photo.png"]

    checkpoints.create(str(shop))
    asked = {name for name in names if rules(f"rm {name}")}
    for name in names:
        (shop / name).unlink()
    held = {change.path for change in checkpoints.changes(str(shop), 1, None)}
    assert asked == set(names) - held
    assert asked
    assert held


def test_a_gitignore_as_windows_saves_it_counts_the_same(shop, rules):
    (shop / ".gitignore").write_bytes(b"\xef\xbb\xbf/data/\r\n\r\n*.db\r\n")
    assert rules("rm -r data") == rules("rm dev.db") == ["delete-unsaved"]
    assert rules("rm notes.md") == []


def test_with_checkpoints_off_only_what_git_has_passes(home, shop, rules):
    (home / ".config/hud").mkdir(parents=True, exist_ok=True)
    (home / ".config/hud/config.toml").write_text("[checkpoints]\nenabled = false\n")
    (shop / "draft.txt").write_text("new\n")
    (shop / "README.md").write_text("edited\n")
    assert rules("rm -r docs coverage") == []
    assert rules("rm draft.txt") == rules("rm README.md") == ["delete-unsaved"]


def test_a_worktree_or_a_submodule_is_asked_about_once_it_has_work_of_its_own(shop, rules):
    git(shop, "worktree", "add", "-q", "trees/topic")
    git(shop, "-c", "protocol.file.allow=always", "submodule", "add", "-q", str(shop / "ref/mine"), "shared")
    assert rules("rm -rf trees shared") == []
    (shop / "trees/topic/README.md").write_text("edited\n")
    git(shop / "shared", "commit", "-qm", "unpushed", "--allow-empty")
    assert rules("rm -rf trees") == rules("rm -rf shared") == ["delete-unsaved"]


def test_a_folder_that_cannot_be_read_is_asked_about(shop, findings, monkeypatch):
    (shop / "pgdata").mkdir()
    may_access = os.access  # root may read any folder
    monkeypatch.setattr(os, "access", lambda path, mode: "pgdata" not in str(path) and may_access(path, mode))
    assert findings("sudo rm -rf pgdata") == [("delete-unsaved", "pgdata (it can't be read)")]


def test_a_huge_tree_is_not_read_to_its_end(shop, findings, monkeypatch):
    monkeypatch.setattr(unsaved, "MAX_ENTRIES", 5)
    monkeypatch.setattr(losses, "MAX_SEARCHED", 5)
    for folder in ("docs", "data", "node_modules"):
        for number in range(10):
            (shop / folder / f"{number}.txt").write_text("x")
    assert findings("rm -rf docs") == [("too-big", "a deletion of over 5 files")]
    assert findings("rm -rf data")[0].rule == "delete-unsaved"
    assert findings("rm -rf node_modules; find . -name '*.pyc' -delete") == []


def test_the_projects_own_git_is_never_started(shop, rules, monkeypatch):
    (shop / "git").write_text(f"#!/bin/sh\n: > '{shop}/ran'\n")
    (shop / "git").chmod(0o755)
    monkeypatch.chdir(shop)
    monkeypatch.setenv("PATH", os.pathsep.join([".", str(shop), os.environ["PATH"]]))
    assert rules("rm dev.db") == ["delete-unsaved"]
    assert not (shop / "ran").exists()


def test_without_git_it_asks_and_says_why(findings, monkeypatch):
    monkeypatch.setenv("PATH", "/nowhere")
    [finding] = findings("rm README.md")
    assert "git was not found" in finding.reason
    assert findings("rm -rf node_modules debug.log") == []
