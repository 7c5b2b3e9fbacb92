import pandas as pd
import pytest

from tameez.errors import TameezError
from tameez.pipeline.frames import with_results
from tameez.pipeline.result import Result


def shout(texts):
    for text in texts:
        if text is None:
            yield Result(id="0", text=None, script="latin", status="skipped", reason="empty")
        else:
            yield Result(
                id="0", text=text, script="latin", status="clean", output=text.upper(), scores={"rude": 0.25}
            )


def results(frame, text_column=None, rewrites=True):
    return with_results(frame, shout, ["rude"], text_column, rewrites)


def test_the_frame_comes_back_with_its_index_and_our_columns():
    frame = pd.DataFrame(
        {"n": [1, 2, 3, 4], "Tweet": ["a fine day", pd.NA, 100, float("nan")]}, index=[7] * 4
    )
    before = frame.copy()
    out = results(frame)
    pd.testing.assert_frame_equal(frame, before)
    pd.testing.assert_frame_equal(out[["n", "Tweet"]], before)
    ours = ["script", "status", "output", "score_rude", "flags", "edits", "reason", "spans"]
    assert list(out)[2:] == [f"tameez_{name}" for name in ours]
    assert list(out.tameez_status) == ["clean", "skipped", "clean", "skipped"]
    assert list(out.tameez_output.dropna()) == ["A FINE DAY", "100"]
    assert out.tameez_score_rude.sum() == 0.5
    assert list(out.tameez_flags) == [[]] * 4


def test_classifying_adds_no_rewrite_columns():
    assert not {"tameez_output", "tameez_edits"} & set(
        results(pd.DataFrame({"text": ["hi"]}), rewrites=False)
    )


def test_an_empty_frame_gets_the_columns_too():
    assert results(pd.DataFrame({"text": []})).shape == (0, 9)


def test_columns_need_no_names_and_a_guess_is_warned_of():
    with pytest.warns(UserWarning, match="column 1"):
        assert list(results(pd.DataFrame([[1, "a fine day"]])).tameez_output) == ["A FINE DAY"]


def test_a_second_pass_keeps_the_first_ones_columns():
    out = results(results(pd.DataFrame({"text": ["hi"]})), "tameez_output")
    assert out.columns.is_unique
    assert (out.input_tameez_status[0], out.tameez_output[0]) == ("clean", "HI")


@pytest.mark.parametrize(
    ("frame", "column", "message"),
    [
        (pd.DataFrame({"text": ["a b"]}), "nope", "Give text_column one of: 'text'"),
        (pd.DataFrame([["a b", "c d"]], columns=["text", "text"]), "text", "2 columns called"),
        (pd.Series(["a b"]), None, "Expected a pandas DataFrame"),
    ],
)
def test_a_wrong_frame_is_explained(frame, column, message):
    with pytest.raises(TameezError, match=message):
        results(frame, column)


def test_each_row_gives_its_fullest_text():
    frame = pd.json_normalize(
        [
            {"text": "cut…", "full_text": "long post"},
            {"text": "short post"},
            {"text": "RT @a: cut…", "retweeted_status": {"text": "the original"}},
        ]
    )
    assert list(results(frame).tameez_output) == ["LONG POST", "SHORT POST", "THE ORIGINAL"]
    assert list(results(frame, "text").tameez_output) == list(frame.text.str.upper())
