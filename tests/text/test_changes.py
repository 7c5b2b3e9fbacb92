import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tameez.text.changes import changes, removal
from tameez.text.detokenise import edits_for
from tameez.text.edits import apply_edits
from tameez.text.pieces import all_pieces, is_wordlike, text_pieces
from tameez.text.view import view


def reworded(text, output):
    words = view(text)
    return apply_edits(text, edits_for(text, words, changes(words, output.split())))


@pytest.mark.parametrize(
    ("text", "output", "expected"),
    [
        ("This  DAMN Printer   again!!", "this printer again !", "This Printer   again!!"),
        ("Damn, the bus left", "the bus left", "The bus left"),
        ("Damn, the bus left", ", the bus left", "The bus left"),
        ("Read it, idiot.", "read it , .", "Read it."),
        ("Look, idiot, it works", "look , , it works", "Look, it works"),
        ("That was an idiotic plan", "that was an bad plan", "That was a bad plan"),
        ("a damn awful day", "a awful day", "an awful day"),
        ("Stupid plan", "bad plan", "Bad plan"),
        ("WHAT A STUPID PLAN", "what a bad plan", "WHAT A BAD PLAN"),
        ("Screw it, Go home", "i don ' t care , go home", "I don't care, Go home"),
        ("@a @b idiot read this", "read this", "@a @b read this"),
        ("ask that idiot @ravi 😡 #Fail now", "ask that now", "ask that @ravi 😡 #Fail now"),
        ("damn https://t.co/x stupid plan", "plan", "https://t.co/x plan"),
        ("a (stupid plan) again", "a plan again", "a (plan) again"),
        ("at five (you idiot) so hurry", "at five so hurry", "at five so hurry"),
        ('"Damn it," she said', '" " she said', "She said"),
        ('say "yes" damn "no"', 'say " yes " " no "', 'say "yes" "no"'),
        ("- crap food", "bad food", "- bad food"),
        ("late again,idiot driver", "late again , driver", "late again,driver"),
        ("you are an #Idiot", "you are wrong", "you are wrong"),
        ("go home 🖕", "go home 🖕", "go home"),
        ("fine, thanks!", "fine thanks .", "fine, thanks!"),
        ("shut it", "please shut it", "please shut it"),
        ("ये हरामी लोग फिर आए।", "ये लोग फिर आए", "ये लोग फिर आए।"),
    ],
)
def test_a_rewrite_keeps_the_look_of_the_original(text, output, expected):
    assert reworded(text, output) == expected


def test_removing_a_sentence_keeps_its_tags():
    text = "You idiot @ravi!"
    assert apply_edits(text, edits_for(text, view(text), removal(view(text)))) == "@ravi"


KEPT = ["@ravi", "#MondayMood", "https://t.co/abc", "🙏"]
parts = st.sampled_from([*KEPT, "Idiot", "the", "a", "don't", "Bus", "है", ",", "!", "(", "-", "12"])
pieces = st.sampled_from(["the", "a", "bad", "don", "'", "t", "bus", "है", ",", ".", "@", "#", "😀"])


@settings(derandomize=True, max_examples=500, deadline=None)
@given(st.lists(parts, min_size=1, max_size=10), st.lists(pieces, max_size=10))
def test_any_output_gives_ordered_edits_that_spare_tags_links_and_emoji(fragments, output):
    text = " ".join(["So", *fragments])
    words = view(text)
    edits = edits_for(text, words, changes(words, output))
    end = 0
    for edit in edits:
        assert end <= edit.start <= edit.end <= len(text)
        end = edit.end
    result = apply_edits(text, edits)
    assert [result.count(kept) for kept in KEPT] == [text.count(kept) for kept in KEPT]
    assert "😀" not in result
    said = {piece for piece in text_pieces(result) if is_wordlike(piece)}
    assert said <= {*all_pieces(words), *output, "a", "an"}, "words ran together"
