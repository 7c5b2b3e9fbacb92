import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tameez.text import spelling
from tameez.text.view import normalised, view

seeded = settings(derandomize=True, max_examples=150, deadline=None)
RUDE = ["stupid", "idiot", "moron", "bastard", "chutiya"]


@pytest.mark.parametrize(
    ("typed", "read"),
    [
        ("iwillfindyou", "i will find you"),
        ("youarestupid", "you are stupid"),
        ("idontlikeyou", "i don ' t like you"),
        ("#savethewater", "# save the water"),
        ("stu.pid", "stupid"),
        ("stu-pid", "stupid"),
        ("stu pid", "stupid"),
        ("peo.ple", "people"),
        ("k*ll", "kill"),
        ("b*rn", "burn"),
        ("pe0ple", "people"),
        ("w0men", "women"),
        ("xstupid", "stupid"),
        ("idiotx", "idiot"),
    ],
)
def test_a_disguise_is_read_through_and_keeps_its_place(typed, read):
    _, word, _ = view(f"so {typed} today")
    assert word[:3] == (read, 3, 3 + len(typed))


@pytest.mark.parametrize(
    "text",
    [
        "Scunthorpe Penistone Middlesex Hancock Dickinson",
        "Ashit Kshitij Harshita Gandhinagar Chodavaram Venkataraman",
        "therapist assassin cocktail nevertheless notwithstanding",
        "the pen is mightier",
        "he is an ally",
        "a class hole",
        "mp4 1st b2b h2o covid19",
    ],
)
def test_names_and_ordinary_words_stay_as_they_are(text):
    assert normalised(text) == text.lower()


def test_a_hyphen_or_full_stop_between_common_words_stays():
    assert normalised("well-known.so what") == "well - known . so what"


@seeded
@given(
    st.lists(
        st.sampled_from("people should never think about your house".split()),
        min_size=3,
        max_size=8,
        unique=True,
    )
)
def test_common_words_run_together_come_apart(words):
    assert normalised("".join(words)) == " ".join(words)


@seeded
@given(st.text("aeioustnrhdk", max_size=30), st.booleans())
def test_segmenting_only_adds_spaces(word, in_hashtag):
    assert spelling.segmented(word, in_hashtag).replace(" ", "") == word


@seeded
@given(st.sampled_from(RUDE), st.integers(2, 3), st.sampled_from("-_."))
def test_a_mark_inside_a_rude_word_does_not_hide_it(word, at, mark):
    assert normalised(word[:at] + mark + word[at:]) == word


@seeded
@given(st.sampled_from([*RUDE, "people", "murder"]), st.integers(1, 3))
def test_a_star_for_a_letter_does_not_hide_a_word(word, at):
    assert normalised(f"{word[:at]}*{word[at + 1 :]}") == word


@seeded
@given(st.sampled_from(RUDE), st.sampled_from("qxz"))
def test_a_stray_letter_does_not_hide_a_rude_word(word, letter):
    assert normalised(f"{letter}{word} {word}{letter}") == f"{word} {word}"
