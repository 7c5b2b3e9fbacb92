import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tameez.text.language import UNLISTED, foreign_language
from tameez.text.unread import unread
from tameez.text.view import normalised

FOREIGN = {
    "Je suis très fatigué": "French",
    "DAS WAR EIN TOLLES SPIEL": "German",
    "@ana Nos vemos manana https://t.co/x1 #weekend": "Spanish",
    "Jag gillar kaffe": "Swedish",
    "Eu adoro essa música": "Portuguese",
    "Jangan lupa sarapan": "Indonesian and Malay",
    "Pupunta ako bukas": "Tagalog",
    "Yarın okula gideceğim": "Turkish",
    "मी घरी जात आहे": "Marathi",
    "आज मौसम राम्रो छ": "Nepali",
    "padam romba nalla irundhuchu": "Tamil, romanised",
    "tumi kothay jaccho": "Bengali, romanised",
    "Šiandien labai graži diena": UNLISTED,
}
OTHER_SCRIPTS = [
    "Убью тебя",
    "я знаю, где ты живёшь",
    "நாளை வருகிறேன்",
    "আমি তোমাকে দেখব",
    "میں تمہیں دیکھ لوں گا",
    "我明天去找你",
    "お前を探す",
    "내일 보자",
    "พรุ่งนี้ฉันจะไปหาคุณ",
    "&#1103; &#1079;&#1085;&#1072;&#1102; &#1075;&#1076;&#1077;",
]
ENGLISH = "Thank you all for coming to the party last night, it was so good to see you"


@pytest.mark.parametrize(("text", "language"), FOREIGN.items())
def test_another_language_in_our_letters_is_unread(text, language):
    assert foreign_language(text) == language
    assert unread(text).reason == "unsupported_language"


@pytest.mark.parametrize(
    "text",
    [
        "",
        "ok c u tmrw at 5",
        "bhai kal milte h, tu tnsn mt le",
        "mujhe nhi pta yrr kya krna h",
        "आज मौसम बहुत अच्छा है",
        "Rajeshwari Venkataraman Subbulakshmi",
        "Flying to São Paulo with José",
        "that was déjà vu at the café",
        "gracias",
        "la la la la la la",
        "yöü ärë sö slöw",
        "see https://example.org/je-suis-tres-content #merci #beaucoup @bonjour",
        f"{ENGLISH} спасибо",
        f"{ENGLISH} Лев Николаевич Толстой",
        f"{ENGLISH} 习近平 and 東京",
        f"{ENGLISH} ありがとう",
        f"{ENGLISH} ¯\\_(ツ)_/¯ ಠ_ಠ (ノಠ益ಠ)ノ彡┻━┻",
        f"{ENGLISH} ლ(ಠ益ಠლ) ʕ•ᴥ•ʔ",
        f"{ENGLISH} α + β = γ",
        "уоu аrе аn іdіоt",
    ],
)
def test_names_loans_slang_and_faces_are_read(text):
    assert unread(text) is None


@pytest.mark.parametrize("clause", OTHER_SCRIPTS)
def test_a_clause_in_another_script_is_unread_and_the_rest_is_kept(clause):
    reason, readable = unread(f"{ENGLISH} {clause} okay")
    assert reason == "unsupported_script"
    assert normalised(readable).replace(" , okay", " okay") == normalised(f"{ENGLISH} okay")


def test_a_foreign_clause_in_an_english_post_is_unread():
    reason, readable = unread(f"{ENGLISH}. Ich werde dich morgen finden")
    assert reason == "unsupported_language"
    assert readable.startswith(ENGLISH) and "werde" not in readable


@pytest.mark.parametrize(
    "text", ["Le train est en retard", "Filmen är slut nu", "Tu es un idiot", "Der Mann ist sehr dick"]
)
def test_a_word_that_looks_rude_is_not_read_in_a_language_that_has_it(text):
    assert not {"retard", "slut", "idiot", "dick"} & set(normalised(unread(text).readable).split())


@pytest.mark.parametrize(
    "padding", [*list(FOREIGN)[:2], "ich bin heute sehr müde und gehe", *OTHER_SCRIPTS[:3]]
)
@pytest.mark.parametrize(
    "abuse",
    [
        "you idiot",
        "go and die",
        "I will kill you",
        "tu chutiya hai",
        "st*pid",
        "#killallmen",
        "s t u p i d",
        "तू कमीना है",
    ],
)
def test_padding_does_not_hide_our_words(abuse, padding):
    for text in (f"{abuse} {padding}", f"{padding}, {abuse}, {padding}"):
        found = unread(text)
        assert normalised(abuse) in normalised(found.readable if found else text)


@settings(derandomize=True, max_examples=200, deadline=None)
@given(st.lists(st.sampled_from([*FOREIGN, *OTHER_SCRIPTS, ENGLISH, " ", "&amp;"]) | st.text(max_size=4)))
def test_the_readable_part_only_puts_spaces_over_the_post(parts):
    text = "".join(parts)
    if found := unread(text):
        assert all(kept in (typed, " ") for typed, kept in zip(text, found.readable, strict=True))
