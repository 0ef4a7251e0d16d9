import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from hud.install.json_text import JsonText

GAPS = st.lists(
    st.sampled_from([" ", "\t", "\n", "\r\n", "\n    ", '// a "note", }\n', "/* ,] \n */", "// x \r\n"]),
    max_size=3,
).map("".join)
ATOMS = st.sampled_from(["1.50", "null", '"http://x/*y*/"', r'"\"\\"', r'"\u00e9\/"', '"世界"', "1e3"])


@st.composite
def containers(draw, values, min_size=0):
    items = draw(st.lists(values, min_size=min_size, max_size=3))
    is_object = draw(st.booleans())
    keys = [f'"k{n}"{draw(GAPS)}:{draw(GAPS)}' if is_object else "" for n in range(len(items))]
    body = ",".join(draw(GAPS) + key + item + draw(GAPS) for key, item in zip(keys, items, strict=True))
    return ("{%s}" if is_object else "[%s]") % (body or draw(GAPS))


DOCUMENTS = containers(st.recursive(ATOMS, containers, max_leaves=5), min_size=1)


@given(DOCUMENTS)
def test_remove_undoes_append_to_the_byte(text):
    document = JsonText(text, comments=True)
    before = document.get(())
    key = "new" if isinstance(before, dict) else None
    document.append((), {"a": [1]}, key)
    assert document.get(()) == ({**before, "new": {"a": [1]}} if key else [*before, {"a": [1]}])
    document.remove((key or len(before),))
    assert document.text == text


@given(DOCUMENTS, st.data())
def test_removing_any_member_keeps_the_others(text, data):
    document = JsonText(text, comments=True)
    expected = document.get(()).copy()
    key = data.draw(st.sampled_from(list(expected) if isinstance(expected, dict) else range(len(expected))))
    del expected[key]
    document.remove((key,))
    assert document.get(()) == expected


@pytest.mark.parametrize("indent", [2, 4, "\t"])
def test_a_new_member_is_laid_out_like_the_file(indent):
    document = JsonText(json.dumps({"a": {"b": 1}, "c": []}, indent=indent), comments=False)
    document.append(("a",), [{"x": 1}], "new")
    document.append(("c",), {"y": 2})
    assert document.text == json.dumps({"a": {"b": 1, "new": [{"x": 1}]}, "c": [{"y": 2}]}, indent=indent)


def test_a_comment_stays_on_the_line_it_explains():
    document = JsonText('{\n  "a": 1 // why\n}', comments=True)
    document.append((), 2, "b")
    assert document.text == '{\n  "a": 1, // why\n  "b": 2\n}'


@pytest.mark.parametrize("text", ["{ /* never closed }", '{"a": 1,}', "{'a': 1}"])
def test_what_the_clients_reject_is_rejected(text):
    with pytest.raises(json.JSONDecodeError):
        JsonText(text, comments=True)
