import pytest

from hud.shell.certain import MAX_COMMAND, Word, certain_calls

ENVIRONMENT = {"HOME": "/home/dev", "PATH": "/bin", "SPACED": "/a b"}


def words(command, directory="/"):
    return [[word.text for word in call.words] for call in certain_calls(command, ENVIRONMENT, directory)]


@pytest.mark.parametrize(
    ("command", "programs"),
    [
        ("a; b && c | d", ["a", "b", "c", "d"]),
        ("a || b", ["a"]),
        ("test -f x && b", ["test"]),
        ("a; if b; then c; fi; d", ["a"]),
        ("a $(b) > $(c)", ["a"]),
        ("a <<EOF | b\nc\nEOF", ["a", "b"]),
        ("PATH=/elsewhere a; b", ["b"]),
        ("PATH=$UNKNOWN; a", []),
        ("cd /no/such/folder; a", ["cd"]),
        ("a; b 'unclosed", []),
        ("a " + "x" * MAX_COMMAND, []),
        ("(" * 100 + " a " + ") " * 100, []),
    ],
    ids=lambda value: str(value)[:30],
)
def test_only_the_calls_before_the_first_condition_are_certain(command, programs):
    assert [call[0] for call in words(command)] == programs


@pytest.mark.parametrize(
    ("word", "text"),
    [
        ("~/x", "/home/dev/x"),
        ("~no-such-user/x", "~no-such-user/x"),
        ("${UNKNOWN:-~/x}/y", "/home/dev/x/y"),
        ("$OTHER_PROJECT_DIR/x", "/x"),
        ('"end$"', "end$"),
        ("$UNKNOWN/x", None),
        ("*.sh", None),
        ("$(date)", None),
    ],
)
def test_a_word_is_expanded_unless_only_running_it_would_tell(word, text):
    assert words(f"a {word}") == [["a", text]]


def test_an_unquoted_expansion_that_the_shell_would_split_is_named():
    [call] = certain_calls('$SPACED/x "$SPACED"/x', ENVIRONMENT, "/")
    assert call.words == [Word("/a b/x", splits="$SPACED"), Word("/a b/x")]


def test_a_change_of_folder_ends_with_its_subshell(tmp_path):
    (tmp_path / "sub").mkdir()
    _, inside, after = certain_calls("(cd sub && a); b", ENVIRONMENT, str(tmp_path))
    assert inside.directory == str(tmp_path / "sub")
    assert after.directory == str(tmp_path)
