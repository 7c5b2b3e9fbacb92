import math

import pytest
import torch
from hypothesis import given, settings
from hypothesis import strategies as st

from tameez.classify.model import ClassifierNetwork
from tameez.normalize.editing import EDGE, Edit, edited
from tameez.normalize.examples import Encoding, Examples
from tameez.normalize.language_model import LanguageModel
from tameez.normalize.pseudo_pairs import PseudoPairs
from tameez.runtime.folder import BUNDLED
from tameez.runtime.normalizer import CIVIL, RUDE
from tameez.text.pieces import text_pieces

THINGS = ["bus", "train", "match", "film", "song", "road", "book", "shop"]


@pytest.fixture(scope="module")
def made(tiny_classifier):
    """A rude word before a noun can go, but one after "very" needs a substitute. "zebra" is only a topic."""
    classifier = ClassifierNetwork.load(tiny_classifier)
    rude = [f"{who} stupid {thing} is here" for who in ("the", "my") for thing in THINGS]
    rude += [f"the {thing} is very moron today" for thing in THINGS] + ["my stupid zebra is here"] * 9
    civil = [f"{who} {thing} is very slow today" for who in ("the", "my", "our") for thing in THINGS] * 8
    civil += [f"{who} {thing} is here" for who in ("the", "my") for thing in THINGS] * 4

    def ids(text):
        return [
            *classifier.tokenizer.encode(text, add_special_tokens=False).ids,
            classifier.config.closing_id,
        ]

    posts = Examples(sources=[*map(ids, rude + civil)], styles=[RUDE] * len(rude) + [CIVIL] * len(civil))
    return (
        PseudoPairs(posts, [tuple(ids(text)) for text in ("our stupid bus is here", "stupid")], classifier),
        rude + civil,
        classifier.tokenizer.decode,
    )


def test_a_rude_word_is_deleted_or_replaced_as_its_place_needs_and_a_topic_stays(made):
    pairs, texts, decode = made
    rewrites = {texts[row]: decode(ids) for row, ids in pairs.rewrites.items()}
    assert rewrites["the stupid bus is here"] == "the bus is here"
    assert rewrites["the bus is very moron today"] == "the bus is very slow today"
    assert rewrites["my stupid zebra is here"] == "my zebra is here"
    assert [decode(ids) for (ids,) in pairs.dev_rewrites.values()] == ["our bus is here"]


def test_a_civil_post_is_the_target_of_its_back_translation(made):
    pairs, texts, decode = made
    torch.manual_seed(0)
    drawn = [pairs.drawn(texts.index("the film is very slow today")) for _ in range(40)]
    assert {(decode(each.target), each.style) for each in drawn} == {("the film is very slow today", CIVIL)}
    assert {decode(each.source) for each in drawn} == {
        "the stupid film is very slow today",
        "the film is very moron today",
    }


def hindi_pairs(rude, civil):
    classifier = ClassifierNetwork.load(BUNDLED / "classifier")
    encoding = Encoding(classifier.tokenizer, classifier.config.closing_id, 48)
    sources = [encoding.ids(text_pieces(text)) for text in rude + civil]
    pairs = PseudoPairs(
        Examples(sources=sources, styles=[RUDE] * len(rude) + [CIVIL] * len(civil)), [], classifier
    )
    return {classifier.tokenizer.decode(ids) for ids in pairs.rewrites.values()}


def test_a_substitute_may_be_in_devanagari():
    civil = ["यह आदमी बहुत अजीब है", "आज मौसम ठीक रहा", "कल हम घर गए"] * 100
    assert hindi_pairs(["यह आदमी बहुत बेवकूफ है"] * 5, civil) == {"यह आदमी बहुत अजीब है"}


def test_posts_with_no_rude_word_to_change_bring_a_warning():
    with pytest.warns(UserWarning, match="Only 0 of 5 rude posts"):
        hindi_pairs(["आज मौसम ठीक रहा"] * 5, ["आज मौसम ठीक रहा", "कल हम घर गए"] * 5)


def test_overlapping_edits_take_each_word_once():
    a, b, c, new = (1,), (2,), (3,), (4,)
    assert edited((EDGE, a, b, c, EDGE), [Edit(1, 3, (), 0), Edit(2, 4, (new,), 0)]) == (EDGE, new, EDGE)


@settings(derandomize=True, deadline=None)
@given(
    st.lists(st.text("abcd", min_size=1, max_size=8), min_size=1, max_size=8), st.text("abcde", max_size=2)
)
def test_the_language_model_never_gives_more_than_all_its_probability(runs, history):
    model = LanguageModel(runs)
    probabilities = [
        math.exp(model.fluency((*history, word), len(history)) - model.surprisal(word))
        for word in set("".join(runs))
    ]
    assert min(probabilities) > 0 and sum(probabilities) <= 1
