import pytest

from tameez.pipeline.propose import DeletingRewriter
from tameez.pipeline.verify import fault, spares_entities
from tameez.text.edits import Edit


@pytest.mark.parametrize(
    ("text", "wording", "expected"),
    [
        ("that stupid plan failed", "that bad plan failed", None),
        ("that is stupid", "that is not good", None),
        ("that Stupid plan failed #Idiot", "that plan failed", None),
        ("idiot @ravi read it", "@ravi read it", None),
        ("that stupid plan failed", "that stupid plan failed", "unchanged"),
        ("ye ghatiya plan hai", "ye खराब plan hai", "script"),
        ("all 40 stupid buses left", "all buses left", "number"),
        ("the stupid buses left", "the 3 buses left", "number"),
        ("ask that idiot Ravi again", "ask that person again", "name"),
        ("that stupid NHS app failed", "that app failed", "name"),
        ("stupid bus again #Monday", "bus again", "name"),
        ("don't buy that crap", "buy that", "negation"),
        ("it is not stupid", "it is not not good", "negation"),
        ("ask idiot @ravi again", "ask @ram again", "entity"),
        ("a stupid plan", "a plan, see https://example.com", "entity"),
        ("a stupid plan", "a plan #BuyNow", "entity"),
        ("a <b>stupid</b> plan", "a plan", "entity"),
        ("a stupid plan", "a <script>plan", "markup"),
        ("a stupid plan", "a plan\nand more", "markup"),
        ("stupid plan", "Sure, here is the poem that you asked me to write", "longer"),
    ],
)
def test_finds_what_a_candidate_fails_to_keep(sentence_of, candidate_of, text, wording, expected):
    assert fault(candidate_of(sentence_of(text), wording)) == expected


@pytest.mark.parametrize(
    ("text", "edit", "is_spared"),
    [
        ("crap see example.com/a", Edit(0, 5, ""), True),
        ("see example.com/crap-list", Edit(16, 21, ""), False),
        ("https://t.co/x crap now", Edit(14, 20, ""), False),
        ("one<br>two", Edit(4, 6, "br"), False),
    ],
)
def test_no_edit_cuts_a_link_or_markup_or_runs_a_word_into_it(text, edit, is_spared):
    assert spares_entities(text, [edit]) == is_spared


def test_deletion_takes_the_word_then_the_one_before_it_then_the_clause(sentence_of):
    assert DeletingRewriter().propose([sentence_of("Read it, you utter idiot."), sentence_of("idiot")]) == [
        ["Read it, you utter.", "Read it, you.", "Read it."],
        [],
    ]
