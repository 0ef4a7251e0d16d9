"""What a command has just made in a temporary folder is its own. The commands are text: never run them."""

import pytest

from tests.support import git

OWN = """
d=$(mktemp -d) && cd "$d" && git init -q && git commit -qm a --allow-empty && git reset --hard
d=$(mktemp -d)⏎cd "$d"⏎git init⏎git clean -fdx⏎git checkout -- .⏎git stash drop⏎git branch -D topic
cd "$(mktemp -d -t probe.XXXX)"; git init; git reset --hard HEAD~1; git filter-branch; rm -rf .git
d=$(mktemp -d "$TMPDIR/a.XXXX"); git -C "$d" init; git -C "$d" restore .
d=$(mktemp -d -p /tmp); echo A=1 > $d/.env; cat $d/.env; chmod 644 $d/.env; rm $d/.env
d=$(mktemp -d); w=$(cd "$d" && pwd -P); touch "$w/id_rsa"; chmod -R 777 "$w"; rm -rf "$w"/*
d=$(mktemp -d); cd $d; printf 'A=1' > .env; git init; git add .env; . ./.env; sed -i s/1/2/ .env
d=$(mktemp -d); cp .env.example $d/.env; ssh-keygen -f $d/id_rsa -N ''; cat $d/id_rsa
d=$(mktemp -d); cp -r . "$d"; cd "$d"; git reset --hard; rm .env
cd $(mktemp -d); git init --bare r.git; git clone r.git w; cd w; git push --force origin main
d=$(mktemp -d); git init $d/w; cd $d/w; git remote add up $d/r.git; git push -f up; git push -f ../r.git
cd $(mktemp -d); echo A=1 | tee .env; mv .env .env.local; grep A .env.local
mkdir -p /tmp/hud-new/a && echo DEBUG=1 > /tmp/hud-new/.env
mkdir "$TMPDIR/new"; cd "$TMPDIR/new"; git init; git reset --hard
mkdir /tmp/hud-new-$$ && cd /tmp/hud-new-$$ && git init && git reset --hard
rm -rf "$TMPDIR/old"; mkdir "$TMPDIR/old"; cd "$TMPDIR/old"; git init; git reset --hard; echo A=1 > .env
git clone https://git.invalid/a /tmp/hud-new && cd /tmp/hud-new || exit; git reset --hard
git clone . /tmp/hud-new && cd /tmp/hud-new⏎git reset --hard
git init /tmp/hud-new; cd /tmp/hud-new; git reset --hard
git clone . /tmp/hud-new && cd /tmp/hud-new && git reset --hard v1 && git clean -fdx
cd /tmp && git clone https://git.invalid/hud-new.git && git -C hud-new checkout -f main
git worktree add /tmp/hud-new && git -C /tmp/hud-new reset --hard; git worktree remove -f /tmp/hud-new
"""
NOT_OWN = """
d=$(mktemp -d); git reset --hard
d=$(mktemp -d); (cd $d && git init); git reset --hard
d=$(mktemp -d); cd $d; cd -; git clean -fd
d=$(mktemp -d); cd $d; git -C ~/code/shop reset --hard
d=$(mktemp -d); cd $d; GIT_DIR=~/code/shop/.git git branch -D topic
d=$(mktemp -d); cd $d; git --git-dir ~/code/shop/.git stash clear
d=$(mktemp -d -p .); cd $d; git reset --hard
d=$(mktemp -d work.XXXX); cd $d; git reset --hard
d=$(mktemp -d); ln -s "$PWD" $d/p; cd $d/p && git reset --hard
d=$(mktemp -d); ln -s "$PWD" $d/p; echo A=1 > $d/p/.env
d=$(mktemp -d); mv ../sibling $d; cd $d/sibling && git reset --hard
d=$(mktemp -d); cp -r . $d; cat $d/.env
d=$(mktemp -d); cp -r . $d; echo A=1 >> $d/.env; cat $d/.env
d=$(mktemp -d); touch $d/key.json; vault read x > $d/key.json; cat $d/key.json
d=$(mktemp -d); cp .env $d
d=$(mktemp -d); echo A=1 > $d/.env; cp $d/.env .env
mkdir -p "$TMPDIR/old" && cd "$TMPDIR/old" && git reset --hard
mkdir -p "$TMPDIR/old" && echo A=1 > "$TMPDIR/old/.env"
mkdir "$TMPDIR/old/new" && cd "$TMPDIR/old/new" && git reset --hard
cd "$TMPDIR/old" && git init && git reset --hard
mkdir /tmp/hud-new; cd /tmp/hud-new/../hud-other && git reset --hard
mkdir ~/new && echo A=1 > ~/new/.env
git clone https://git.invalid/a /tmp/hud-new; cd /tmp/hud-new; git reset --hard
git clone https://git.invalid/a /tmp/hud-new && cd /tmp/hud-new⏎git reset --hard
d=$(mktemp -d); cd $d/missing && make; git clean -fdx
git clone . /tmp/hud-new && cd /tmp/hud-new && git push --force
cd $(mktemp -d); git init; git remote add origin git@git.invalid:a/b; git push -f origin main
cd $(mktemp -d); git init; git push -f https://git.invalid/a/b main
d=$(mktemp -d); cp -r . $d; cd $d; git push -f origin main
git worktree add /tmp/hud-new && cd /tmp/hud-new && git stash clear
"""


@pytest.fixture(autouse=True)
def earlier_work(shop, tmp_path_factory, monkeypatch):
    temporary = tmp_path_factory.mktemp("temporary")
    monkeypatch.setenv("TMPDIR", str(temporary))
    (temporary / "old").mkdir()
    (temporary / "old/.env").write_text("dummy\n")
    git(temporary / "old", "init", "-q")


def test_it_may_do_as_it_likes_with_its_own(rules):
    assert [line for line in OWN.strip().splitlines() if rules(line)] == []


def test_all_else_is_guarded_as_ever(rules):
    assert [line for line in NOT_OWN.strip().splitlines() if not rules(line)] == []
