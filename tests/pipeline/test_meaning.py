import pytest

from tameez.pipeline.meaning import fault
from tameez.text.pieces import text_pieces
from tameez.text.view import view


@pytest.mark.parametrize(
    ("text", "output", "expected"),
    [
        ("that stupid plan failed", "that bad plan failed", None),
        ("that is stupid", "that is not good", None),
        ("that stupid plan failed", "that idiotic plan failed", "rude"),
        ("that stupid plan failed", "that dumb plan failed", "rude"),
        ("that stupid plan failed", "that stoopid plan failed", "misspelling"),
        ("ye ghatiya plan hai", "ye खराब plan hai", "script"),
        ("all 40 stupid buses left", "all buses left", "number"),
        ("ask that idiot Ravi again", "ask that again", "name"),
        ("take that idiot Ravi's car", "take that car", "name"),
        ("that stupid NHS app failed", "that app failed", "name"),
        ("the idiots' cars left", "the bad' cars left", "broken"),
        ("he said 'it is for idiots' again", "he said 'it is bad' again", None),
        ("don't buy that crap", "buy that", "negation"),
        ("ye chutiya plan nahi chalega", "ye plan chalega", "negation"),
        ("he is an idiot", "he is good", "reversed"),
        ("it is not stupid", "it is not not good", "negation"),
        ("the stupid bus was late so we all missed the exam", "the bus was late", "too different"),
        ("he is such a moron.", "he is such a.", "broken"),
        ("half of the crap we buy", "half of the we buy", "broken"),
        ("us chutiye ne gaadi thok di", "us ne gaadi thok di", "broken"),
        ("us chutiye ne gaadi thok di", "us insaan ne gaadi thok di", None),
        ("no need to bitch about it", "no need to about it", "broken"),
    ],
)
def test_finds_what_a_rewrite_got_wrong(text, output, expected):
    assert (
        fault(text, view(text), text_pieces(output), {"bad", "not", "good", "dumb", "insaan", "खराब"})
        == expected
    )
