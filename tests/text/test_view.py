import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tameez.text.fingerprint import fingerprint
from tameez.text.folding import fold
from tameez.text.pieces import pieces_of
from tameez.text.scripts import script_of
from tameez.text.sentences import LONGEST_SENTENCE, sentences
from tameez.text.view import normalised, view

FRAGMENTS = [
    "Idiot",
    "don't",
    " ",
    " ",
    "\n",
    "@a",
    "#NoWay",
    "https://t.co/x",
    "&amp;",
    "है",
    "🙏🏽",
    "f*ck",
    ".",
    "s t u",
    "stu.pid",
    "youarestupid",
    "<br>",
    "\\n",
]
posts = st.lists(st.one_of(st.sampled_from(FRAGMENTS), st.text(max_size=4)), max_size=40).map("".join)


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("Good MORNING!!!", "good morning !"),
        ("RT @a: @b see https://t.co/x @c @d", "see @"),
        ("rt is a channel", "rt is a channel"),
        ("tea &amp; cake", "tea & cake"),
        ("Don’t dont do n't don 't", "don ' t don ' t don ' t don ' t"),
        ("#StopTheHate #save_water", "# stop the hate # save water"),
        ("write to a.b@example.org", "write to @"),
        ("ＣＡＦÉ 𝐧𝐨𝐰", "cafe now"),
        ("ⓖⓞⓞⓓ 🅳🅰️🆈 🅿️", "good day 🅿"),
        ("n⃝o⃝ w҉a҉y҉", "no way"),
        ("sooooo 1000", "soo 1000"),
        ("ज़रा सुनो।", "जरा सुनो ।"),
        ("👍🏽👍🏽", "👍"),
        (
            "#whatanidiot #youidiot youidiot #tumsabchutiyeho",
            "# what an idiot # you idiot you idiot # tum sab chutiye ho",
        ),
        ("shitake chudiya Morongo", "shitake chudiya morongo"),
        ("#fuckmondays", "# fuck mondays"),
        (
            "#shital #charlotte Nishit ushita oxymoron #pakistan",
            "# shital # charlotte nishit ushita oxymoron # pakistan",
        ),
        ("id**t क*ने क मी ने", "idiot कमीने कमीने"),
        ("थोड़ा सा ले लो", "थोडा सा ले लो"),
        ("$100 for an A55, as* I said", "$ 100 for an a55 , as * i said"),
    ],
)
def test_reads_a_post_plainly(text, expected):
    assert normalised(text) == expected


@pytest.mark.parametrize(
    "disguised",
    ["STUPID", "st*pid", "5tup1d", "stuuuupid", "s t u p i d", "s.t.u.p.i.d", "ѕtuріd", "stu\u200bpid"],
)
def test_a_disguised_word_reads_as_itself_and_keeps_its_place(disguised):
    text = f"what a {disguised} idea"
    word = view(text)[2]
    assert (word.text, text[word.start : word.end]) == ("stupid", disguised)


@settings(derandomize=True, max_examples=300, deadline=None)
@given(posts)
def test_words_are_in_order_inside_the_text_and_each_is_in_one_sentence(text):
    words = view(text)
    end = 0
    for word in words:
        assert end <= word.start < word.end <= len(text)
        assert pieces_of(word)
        word.text.encode()
        end = word.end
    parts = sentences(text, words)
    assert [word for part in parts for word in part] == words
    assert all(0 < len(part) <= LONGEST_SENTENCE for part in parts)


@pytest.mark.parametrize("invisible", ["\u3164", "\ufe0f", "\u093c", "\u0301"])
def test_a_word_that_folds_to_nothing_is_not_read(invisible):
    assert normalised(f"{invisible} #OK{invisible} {invisible}") == "# ok"


def test_sentences_end_at_marks_and_line_breaks_but_not_inside_numbers():
    text = "It cost 3.5 lakh! 😡 Why?\nno idea... बस। ok"
    found = [text[part[0].start : part[-1].end] for part in sentences(text, view(text))]
    assert found == ["It cost 3.5 lakh! 😡", "Why?", "no idea...", "बस।", "ok"]


@pytest.mark.parametrize(
    ("text", "script"),
    [
        ("kya baat hai", "latin"),
        ("@long_latin_handle क्या बात है https://t.co/abcdef", "devanagari"),
        ("ये match बहुत boring था", "mixed"),
        ("வணக்கம் நண்பரே ok", "other"),
        ("🙂 123", "latin"),
        ("уоu аrе аn іdіоt", "latin"),
        ("h҉e҉l҉l҉o҉", "latin"),
        ("𝐠𝐨𝐨𝐝 𝐧𝐢𝐠𝐡𝐭 ツ", "latin"),
        ("#monday ಠ_ಠ", "latin"),
        ("#भारत", "devanagari"),
        ("нет, все не так", "other"),
        ("добрый день #news #weather #today", "other"),
        ("வணக்கம் &quot;&amp;&quot;", "other"),
        ("&#1076;&#1072;", "other"),
        ("今天天气好 ok thanks", "other"),
    ],
)
def test_names_the_script(text, script):
    assert script_of(text) == script


def test_a_fingerprint_ignores_case_marks_handles_and_links_but_not_words():
    assert fingerprint("RT @a: Hello, World! https://t.co/x") == fingerprint("hello world <handle replaced>")
    assert fingerprint("कम") != fingerprint("काम")


def test_a_pile_of_marks_is_cut_short():
    pile = "a" + "\u0591\u05b0\u200b" * 30_000
    assert len(fold(pile)) == len(fingerprint(pile)) == 21


def test_a_fingerprint_survives_an_entity_too_long_to_be_a_number():
    assert fingerprint("hello &#" + "1" * 5000) == "hello"


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("https://t.co/Ab12,go away", ", go away"),
        ("https://example.org/a...go away", ". go away"),
        ("https://example.org/a!go away", "! go away"),
        ("https://example.org/a😡go away", "😡 go away"),
        ("https://example.org/a\\ngo away", "go away"),
        ("see https://example.org/a,b.html?q=1&r=x,y_z now", "see now"),
        ("one\\ntwo\\tthree\\r\\nfour", "one two three four"),
        ('one<br>two</p><a href="https://example.org" class="big red">three</a>', "one two three"),
        ('<b title="go away now">', '< b title = " go away now " >'),
        ("a < b and c > d <3", "a < b and c > d < 3"),
        ("🙂🎉🙂🎉 🙂 yes 🙂", "🙂 🎉 yes 🙂"),
    ],
)
def test_links_markup_and_emoji_hide_no_words(text, expected):
    assert normalised(text) == expected


@settings(derandomize=True, max_examples=100, deadline=None)
@given(
    st.lists(st.sampled_from(["good", "Morning", "नमस्ते", "friends"]), min_size=2, max_size=6),
    st.sampled_from(["\\n", "\\r\\n", "\\\\n", "<br>", "<BR />", "</p><p>", "</li>"]),
    st.sampled_from(["\\t", "<b>", "</i>", '<span class="a b">']),
)
def test_markup_parts_words_and_a_line_break_parts_sentences(words, line_break, inline):
    for markup, count in ((line_break, len(words)), (inline, 1)):
        text = markup.join(words)
        assert [text[word.start : word.end] for word in view(text)] == words
        assert len(sentences(text, view(text))) == count


@settings(derandomize=True, max_examples=100, deadline=None)
@given(st.lists(st.sampled_from("🙂🎉🌹🙏"), min_size=1, max_size=60), st.sampled_from(["", " "]))
def test_a_run_of_emoji_reads_as_each_of_them_once(emoji, gap):
    assert normalised(f"hi {gap.join(emoji)} there").split() == ["hi", *dict.fromkeys(emoji), "there"]
