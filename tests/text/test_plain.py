import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tameez.text.excerpt import excerpt
from tameez.text.plain import PlainText
from tameez.text.view import reading, view


@pytest.mark.parametrize(
    ("original", "text", "wording", "restored"),
    [
        (
            "tell @a @b  the damn truth",
            "tell @user the damn truth",
            "tell @user the truth",
            "tell @a @b  the truth",
        ),
        ("you 😩 idiot go", "you idiot go", "you go", "you 😩 go"),
        ("damn 👩🏽‍💻 bus", "damn bus", "bus", "👩🏽‍💻 bus"),
        ("a damn😩bus", "a damn bus", "a slow bus", "a slow😩bus"),
        ("a <b>stupid</b>, late bus", "a stupid, late bus", "a poor, late bus", "a <b>poor</b>, late bus"),
        ("so shit https://t.co/a crap now", "so shit crap now", "so bad now", "so bad https://t.co/a now"),
        ("it’s shit &amp; late", "it's shit & late", "it's very bad & late", "it’s very bad &amp; late"),
        ("THE BUS IS SHIT", "the bus is shit", "the bus is bad", "THE BUS IS BAD"),
        ("you முட்டாள் go", "you முட்டாள் go", "you all go", "you all go"),
        ("ask @a you idiot", "ask @user you idiot", "ask you", None),
    ],
)
def test_edits_are_mapped_back_round_what_is_hidden(original, text, wording, restored):
    plain = PlainText(original)
    assert (plain.text, plain.restored(wording)) == (text, restored)


@pytest.mark.parametrize(
    ("original", "wording", "restored"),
    [
        ("ये गधे क्यों आए।", "ye log kyun aaye.", "ये लोग क्यों आए।"),
        ("ये गधे क्यों आए।", "ye kyun aaye.", "ये क्यों आए।"),
        ("ये गधे क्यों आए।", "kyun ye. aaye.", "क्यों ये। आए।"),  # the sentence's own spellings
        ("ये क्यों आए", "ye log kyun aaye", "ये लोग क्यों आए"),
        ("ये idiots क्यों आए", "ye people kyun aaye", "ये people क्यों आए"),
        ("ye gadhe क्यों आए", "ye log kyun aaye", "ye log क्यों आए"),
        ("ये गधे क्यों आए", "ye people kyun aaye", None),
        ("लगा कि ये बकवास है", "laga ki ye log ki hai", "लगा कि ये लोग की है"),
        ("you are a stupid गधा", "you are wrong", "you are wrong"),
    ],
)
def test_a_new_word_takes_the_script_of_its_place(original, wording, restored):
    plain = PlainText(original)
    assert plain.text.isascii()
    assert plain.restored(wording, {"log": "लोग", "ki": "की"}) == restored


_PARTS = st.sampled_from(
    [
        "a",
        "Bus",
        " ",
        "\n",
        ",",
        "😩",
        "@x",
        "<b>",
        " www.a.com ",
        "&amp;",
        "&#128553;",
        "…",
        "क्या",
        "।",
        "\u093e",
    ]
)


@settings(deadline=None)
@given(st.lists(_PARTS).map("".join), st.lists(st.sampled_from(["a", "Bus", ",", "."]), min_size=1))
def test_a_copy_changes_nothing_and_no_wording_loses_an_emoji(original, words):
    plain = PlainText(original)
    assert plain.restored(plain.text) == original.strip()
    assert (plain.restored(" ".join(words)) or original).count("😩") == original.count("😩")


def test_a_long_sentence_gives_the_clause_round_its_marked_words():
    words = view("we sat and waited for an hour , then the damn bus came late , and we all went home to bed")
    assert reading(excerpt(words, [10])) == "then the damn bus came late"
    assert excerpt(words[:12], [10]) == words[:12]
