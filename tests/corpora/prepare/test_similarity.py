import pytest

from tameez.corpora.prepare.similarity import near_duplicate_groups

POST = "the evening train to the coast was late again and nobody told us why"


@pytest.mark.parametrize(
    ("first", "second", "together"),
    [
        (POST, POST.replace("evening", "morning"), True),
        (POST, f"So true: {POST} #rail", True),
        (POST, POST.replace("again", "agaaain").replace("nobody", "nobdy"), True),
        ("क्या बात है यार, आज तो कमाल कर दिया", "kya baat hai yaar aaj to kamaal kar diya", True),
        (POST, "the evening sky over the coast was red and nobody looked up", False),
        ("yes", "no", False),
        ("?!", "...", False),
    ],
)
def test_pairs(first, second, together):
    assert near_duplicate_groups([first, second]) == [0, 0 if together else 1]


def test_a_cut_retweet_joins_its_long_original(sentences):
    long_post = " ".join(sentences(10))
    assert near_duplicate_groups([long_post, long_post[:120] + "…"]) == [0, 0]


def test_edited_copies_are_found_among_many(sentences):
    texts = sentences(500)
    edited = [text[:24] + "other" + text[29:] for text in texts]
    assert near_duplicate_groups(texts + edited) == [*range(500)] * 2
