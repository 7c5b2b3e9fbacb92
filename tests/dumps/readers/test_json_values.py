import json

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tameez.dumps.readers import limits
from tameez.dumps.readers.json_values import json_values
from tameez.errors import TameezError

LAYOUTS = {
    "lines": lambda records: "\n".join(map(json.dumps, records)),
    "crlf": lambda records: "\r\n\r\n".join(json.dumps(record, ensure_ascii=False) for record in records),
    "array": json.dumps,
    "indented array": lambda records: json.dumps(records, indent=2),
    "one element a line": lambda records: "[\n" + ",\n".join(map(json.dumps, records)) + "\n]",
    "indented objects": lambda records: "\n".join(json.dumps(record, indent=2) for record in records),
    "indented page": lambda records: json.dumps({"data": records}, indent=2),
}
VALUES = st.recursive(
    st.none() | st.booleans() | st.integers() | st.floats(-1e9, 1e9) | st.text(max_size=8),
    lambda inner: st.lists(inner, max_size=2) | st.dictionaries(st.text(max_size=3), inner, max_size=2),
    max_leaves=4,
)


@settings(derandomize=True, max_examples=100, deadline=None)
@given(st.lists(VALUES, min_size=1, max_size=4), st.sampled_from(list(LAYOUTS)[:-1]), st.integers(1, 90))
def test_values_do_not_depend_on_layout_or_pieces(values, layout, size):
    records = [{"padding": "x" * 500, "value": value} for value in values]
    text = LAYOUTS[layout](records)
    pieces = (text[start : start + size] for start in range(0, len(text), size))
    assert [found.value for found in json_values(pieces)] == records


@pytest.mark.parametrize("fault", ['"never closed', "nonsense", '"a "quote" inside"', '{"open": [1'])
@pytest.mark.parametrize("layout", ["lines", "crlf"])
@pytest.mark.parametrize("bad", [0, 1, 2])
def test_a_broken_line_costs_only_itself(read, layout, fault, bad):
    records = [{"id": str(n), "text": f"post {n}", "tags": [{"tag": "a"}, {"tag": "b"}]} for n in range(3)]
    text = LAYOUTS[layout](records)
    line = text[: text.index(f"post {bad}")].count("\n") + 1
    result = read(text.replace(f'"post {bad}"', fault), "x.json")
    assert result.texts == [None if n == bad else f"post {n}" for n in range(3)]
    assert result.broken == [f"x.json:{line}"]


@pytest.mark.parametrize("layout", list(LAYOUTS)[2:])
def test_a_fault_in_other_json_is_refused_by_its_line(read, layout):
    text = LAYOUTS[layout]([{"text": f"post {n}"} for n in range(3)])
    with pytest.raises(TameezError, match=r"starts on line \d+ cannot be read: not valid JSON"):
        read(text.replace('"post 1"', "nonsense"), "x.json")


def test_an_array_that_is_cut_off_keeps_what_came_before(read):
    text = json.dumps([{"text": "one"}, {"text": "two"}, {"text": "three"}])
    for end in (text.index("three"), text.index('{"text": "three')):
        result = read(text[:end])
        assert result.texts == ["one", "two", None]
        assert "cut off" in result.posts[2].problem


def test_stray_lines_among_json_lines(read):
    result = read('xt": "half"}\n{"text": "a"}\n[INFO] reconnect\n{"text": "b"}{"text": "c"}\n7\n', "x.jsonl")
    assert result.texts == [None, "a", None, "b", "c", None]
    assert result.broken == ["x.jsonl:1", "x.jsonl:3", "x.jsonl:5"]


@pytest.mark.parametrize("form", ["```json\n{}\n```", "// exported in May\n{}"])
def test_a_fence_or_a_comment_is_no_post(read, form):
    assert read(form.format(json.dumps([{"text": "hi"}], indent=1))).texts == ["hi"]


def test_an_object_too_large_to_hold_is_streamed(read, monkeypatch):
    monkeypatch.setattr(limits, "MAX_RECORD", 1000)
    records = [{"id": number, "text": "x" * 100} for number in range(2000)]
    result = read(json.dumps({"about": {"n": 1}, "found": records, "next": None}))
    assert result.ids == [str(number) for number in range(2000)]


@pytest.mark.parametrize("depth", [101, 100_000])
def test_deep_nesting_is_refused(read, depth):
    result = read(f'{{"text": "a", "x": {"[" * depth}{"]" * depth}}}\n{{"text": "b"}}')
    assert [(post.text, post.problem) for post in result.posts] == [(None, limits.TOO_DEEP), ("b", None)]


def test_what_python_and_javascript_write_beyond_the_standard(read):
    result = read(
        '{"text": NaN, "n": Infinity}\n{"text": "cut \\ud83d"}\n{"text": "raw\ttab \\ud83d\\ude00"}'
    )
    assert result.texts == [None, "cut \ufffd", "raw\ttab 😀"]
    assert result.posts[0].fields == {"text": None, "n": None}


@pytest.mark.parametrize("end", ["\n", "\r\n", "\n\n"])
@pytest.mark.parametrize("size", [1, 7, 600, 10_000])
def test_a_whole_line_is_handed_on_before_more_is_asked_for(end, size):
    records = [{"text": "x" * length} for length in (5, 700, 0, 3000, 20)]
    found = []

    def pipe():
        for sent, record in enumerate(records, 1):
            line = json.dumps(record) + end
            yield from (line[start : start + size] for start in range(0, len(line), size))
            assert len(found) == sent

    for value in json_values(pipe()):
        found.append(value)
    assert found == [(1 + n * end.count("\n"), record, None, False) for n, record in enumerate(records)]


@settings(derandomize=True, max_examples=200, deadline=None)
@given(
    st.lists(st.sampled_from(['{"a": 1}', '{"a": "cut', "{\n x", "[1]", "72", "// note", "```json", ""])),
    st.sampled_from(["\n", "\r\n", "\r"]),
    st.integers(1, 20),
)
def test_faults_and_line_numbers_do_not_depend_on_pieces(lines, end, size):
    text = "\n".join(["// top", *lines, ""]).replace("\n", end)
    pieces = (text[start : start + size] for start in range(0, len(text), size))
    assert list(json_values(pieces)) == list(json_values(iter([text])))
