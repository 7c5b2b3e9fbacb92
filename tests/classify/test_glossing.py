import pandas as pd
import pytest
from tokenizers import Tokenizer
from tokenizers.models import WordLevel

from tameez.classify.glossary import hindi_glossary
from tameez.classify.glossing import chosen_glosses
from tameez.classify.model import ClassifierNetwork
from tameez.classify.training import train_classifier
from tameez.runtime.classifier import Classifier
from tameez.text.folding import fold

NO_WORDS = Tokenizer(WordLevel({"[UNK]": 0}, unk_token="[UNK]"))


@pytest.fixture
def glossary(monkeypatch, tmp_path):
    def use(**words):
        table = pd.DataFrame(words.items(), columns=["word", "english"])
        table.to_csv(tmp_path / "glossary.tsv", sep="\t", index=False)
        monkeypatch.setattr("tameez.classify.glossary.GLOSSARY", tmp_path / "glossary.tsv")

    return use


def test_a_rare_word_is_read_in_english_in_any_spelling(glossary):
    glossary(नफरत="hate")
    glosses = chosen_glosses([], NO_WORDS, 2)
    assert glosses.applied("नफरत nafrat naphrat nafarat hai", NO_WORDS) == "hate hate hate hate hai"


def test_a_common_word_stays_and_its_other_spellings_join_it(glossary):
    glossary(nafrat="hate")
    assert (
        chosen_glosses(["nafrat hai"] * 2, NO_WORDS, 2).applied("nafrat naphrat", NO_WORDS) == "nafrat nafrat"
    )


def test_an_english_word_is_never_taken_for_a_hindi_one(glossary):
    glossary(बैल="ox", pilan="plough")
    glosses = chosen_glosses(["the bail was peelan"] * 2, NO_WORDS, 5)
    assert glosses.applied("bail बैल peelan pillan", NO_WORDS) == "bail ox peelan plough"


def test_a_word_with_another_meaning_keeps_its_own_token(glossary):
    glossary(सेज="bed", छक्का="sissy")
    tokenizer = Tokenizer(WordLevel({"[UNK]": 0, "sej": 1}, unk_token="[UNK]"))
    assert chosen_glosses([], tokenizer, 9).applied("सेज sej छक्का", tokenizer) == "bed sej छक्का"
    assert chosen_glosses(["sej hai"] * 4, tokenizer, 9).applied("sej", tokenizer) == "bed"


def test_glosses_are_stored_with_a_model_and_pass_to_one_that_starts_from_it(
    glossary, tmp_path, classifier_recipe, toy_posts
):
    glossary(बुद्धू="stupid")
    quick = {"schedule": {"epochs": 1}}
    train_classifier(tmp_path / "first", classifier_recipe(glossed_below=5, **quick), posts=toy_posts)
    train_classifier(
        tmp_path / "next", classifier_recipe(**quick), posts=toy_posts, start_from=tmp_path / "first"
    )
    classifier, network = Classifier(tmp_path / "next"), ClassifierNetwork.load(tmp_path / "next")
    assert classifier.scores("the बुद्धू plan") == classifier.scores("the stupid plan")
    assert classifier.scores("the बुद्धू plan") != classifier.scores("the नया plan")
    assert network.encode(["बुद्धू"]) == network.encode(["stupid"])


def test_the_packages_glossary_is_keyed_as_the_view_reads():
    glossary = hindi_glossary()
    assert len(glossary) > 15_000
    assert all(word == fold(word) and english.isascii() for word, english in glossary.items())
