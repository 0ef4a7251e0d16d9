import pytest

from hud import checkpoints
from hud.base.errors import HudError
from tests.checkpoints.support import create, ids, listed, restore, turn, write
from tests.support import write_config


def check(project, passed, name="tests"):
    checkpoints.record_verdict(str(project), checkpoints.tree_id(str(project)), name, passed)


def test_a_verdict_belongs_to_the_tree_that_it_ran_on(project):
    create(project)
    tree = checkpoints.tree_id(str(project))
    write(project, "app.py", "edited while the tests ran")
    create(project)
    checkpoints.record_verdict(str(project), tree, "tests", True)
    assert [checkpoint.verdict for checkpoint in listed(project)] == [None, True]
    check(project, False, "lint")
    check(project, True)
    assert listed(project)[0].verdict is False


def test_last_good_is_the_last_tree_whose_tests_passed(project):
    write_config("[checkpoints]\nkeep = 1\n")
    create(project)
    check(project, True, "lint")
    with pytest.raises(HudError, match="no checkpoint has passed"):
        restore(project, "last-good")
    for content, passed in (("good", True), ("better", True), ("bad", False), ("worse", False)):
        write(project, "app.py", content)
        create(project)
        check(project, passed)
    restore(project, "last-good")
    assert (project / "app.py").read_text() == "better"
    assert listed(project)[0].verdict is True


def test_a_tree_that_passed_in_mid_turn_can_be_restored_and_does_not_split_the_turn(project):
    turn(project, "prompt")
    write(project, "a.txt")
    check(project, True)
    write(project, "b.txt")
    turn(project, "stop")
    assert (listed(project)[0].parent, listed(project)[0].files) == (1, 2)
    assert restore(project, "last-good").done == (("b.txt", "remove"),)


def test_a_turn_that_ends_on_its_tested_tree_is_listed_once(project):
    turn(project, "prompt", prompt="add a")
    write(project, "a.txt")
    check(project, True)
    turn(project, "stop")
    assert ids(project) == [1, 2]
    assert (listed(project)[0].title, listed(project)[0].verdict) == ("add a", True)


def test_whether_a_turn_changed_files(project):
    def changed(session):
        return checkpoints.turn_changed_files(str(project), session, checkpoints.tree_id(str(project)))

    turn(project, "prompt")
    assert (changed("one"), changed("unheard of")) == (False, None)
    write(project, "a.txt")
    turn(project, "stop")
    assert changed("one") is True
