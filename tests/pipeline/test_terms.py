import pickle

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tameez import Detoxifier, TameezError
from tameez.text.edits import Edit, apply_edits, composed
from tameez.text.spans import Span

TERMS = """
allow = ["fucking", "Moby Dick"]
block = ["snollygoster", "flat earther", "🥒", "Don"]

[replace]
"jalopy" = "old car"
"tin can" = "small car"
"""


@pytest.fixture(scope="module")
def detoxifier(tmp_path_factory):
    path = tmp_path_factory.mktemp("terms") / "terms.toml"
    path.write_text(TERMS, encoding="utf-16", newline="\r\n")
    return Detoxifier(terms=path)


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("The train is late again, snollygoster.", "The train is late again."),
        ("The SNOLLYGOSTER train is late #FlatEarther", "The train is late"),
        ("See you at five 🥒", "See you at five"),
        ("Jalopy for sale, ask about the jalopy", "Old car for sale, ask about the old car"),
        ("The tin can's door is open", "The small car's door is open"),
        ("bsdk pehle jalopy bech de", "pehle old car bech de"),
    ],
)
def test_a_users_terms_are_flagged_and_edited(detoxifier, text, expected):
    result = detoxifier.detox(text)
    assert (result.status, result.output, result.flags[0]) == ("rewritten", expected, "offensive")
    assert apply_edits(text, result.edits) == expected


def test_a_blocked_term_is_a_span(detoxifier):
    assert Span(4, 16, "offensive") in detoxifier.classify("The snollygoster train is late").spans


@pytest.mark.parametrize(
    ("text", "reason"),
    [
        ("We met a snollygoster at the station", "no_safe_rewrite"),
        ("My tin https://example.com/a can is here", "no_safe_rewrite"),
        ("snollygoster ko samjhao", "no_safe_rewrite"),
        ("snollygoster!", "nothing_left"),
        ("I will find you and kill you, snollygoster", "threat"),
        ("I will fucking find you and kill you", "threat"),
    ],
)
def test_terms_neither_break_a_sentence_nor_launder_a_threat(detoxifier, text, reason):
    result = detoxifier.detox(text)
    assert (result.status, result.reason) == ("withheld", reason)


@pytest.mark.parametrize("text", ["I don't like the rain", "I dont like the rain", "Rain again #IDontMind"])
def test_a_term_is_not_found_inside_a_negation(detoxifier, text):
    assert detoxifier.detox(text).output == text


def test_an_allowed_term_is_not_flagged_in_any_disguise_and_a_copy_knows_it(detoxifier):
    text = "this F*CKING printer is broken again"
    assert Detoxifier().detox(text).status == "rewritten"
    copy = pickle.loads(pickle.dumps(detoxifier))
    assert copy.detox(text).status == "clean"
    assert copy.describe() == detoxifier.describe() != Detoxifier().describe()


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("damn\nblast", "not a valid file of terms"),
        ('deny = ["a"]', "unknown field `deny`"),
        ('allow = ["Damn"]\nblock = ["damn"]', "two rules"),
        ('block = ["@someone"]', "handle"),
        ('[replace]\ncar = "old car"', "the replacement 'old car' holds a term"),
        (None, "Cannot read"),
    ],
)
def test_a_bad_file_says_what_to_mend(tmp_path, content, message):
    if content:
        (tmp_path / "terms.toml").write_text(content)
    with pytest.raises(TameezError, match=message):
        Detoxifier(terms=tmp_path / "terms.toml")


@settings(derandomize=True, deadline=None)
@given(st.text("ab ", max_size=12), st.data())
def test_composed_edits_do_as_one_after_the_other(text, data):
    def edits_of(text):
        cuts = sorted(data.draw(st.lists(st.integers(0, len(text)), max_size=6)))
        spans = zip(cuts[::2], cuts[1::2], strict=False)
        return [Edit(start, end, data.draw(st.text("xy", max_size=2))) for start, end in spans]

    first = edits_of(text)
    second = edits_of(apply_edits(text, first))
    assert apply_edits(text, composed(text, first, second)) == apply_edits(apply_edits(text, first), second)
