import numpy as np
import pytest
import sacrebleu

from tameez.metrics.classification import classification_figures
from tameez.metrics.intervals import bootstrap, paired_test
from tameez.metrics.overlap import corpus_bleu
from tameez.metrics.rewriting import Rewrite, comparable, rewriting_scores


def test_classification_figures_are_the_textbook_ones():
    gold = np.array([1, 1, 1, 1, 0, 0, 0, 0, 0, 0]) == 1
    predicted = np.array([1, 1, 1, 0, 1, 1, 0, 0, 0, 0]) == 1
    figures = classification_figures(gold, predicted)
    assert figures["confusion"] == [[4, 2], [1, 3]]
    assert figures["accuracy"] == pytest.approx(70)
    assert figures["classes"]["positive"] == pytest.approx({"precision": 60, "recall": 75, "f1": 200 / 3})
    assert figures["macro_f1"] == pytest.approx((800 / 11 + 200 / 3) / 2)
    assert figures["macro_f1_interval"][0] < figures["macro_f1"] < figures["macro_f1_interval"][1]


def test_bleu_is_sacrebleus_on_all_rows_and_on_a_draw():
    outputs = ["the bus is late again today", "please fix the road soon"]
    references = [["the bus is late today", "the bus is late again"], ["please fix this road soon"]]
    bleu = corpus_bleu(outputs, references)
    streams = [[references[0][0], references[1][0]], [references[0][1], None]]
    assert bleu.of_rows(np.arange(2)) == pytest.approx(sacrebleu.corpus_bleu(outputs, streams).score)
    assert bleu.of_rows(np.array([0])) == pytest.approx(
        sacrebleu.sentence_bleu(outputs[0], references[0]).score
    )
    assert "nrefs:var" in bleu.signature


def test_an_interval_is_as_wide_as_theory_says():
    coins = np.arange(400) % 2
    assert bootstrap(lambda rows: coins[rows].mean(), 400) == pytest.approx([0.451, 0.549], abs=0.008)


def test_a_paired_test_sees_a_small_steady_lead_and_not_noise():
    random = np.random.default_rng(0)
    base, noise = random.random(200), random.normal(0, 0.01, 200)

    def p_value(other):
        return paired_test(lambda rows: other[rows].mean(), lambda rows: base[rows].mean(), 200)["p_value"]

    assert p_value(base + 0.01 + noise) < 0.01
    assert p_value(base + noise - noise.mean()) > 0.9


def scored(rewrites):
    def is_civil(outputs):
        return np.array(["damn" not in output for output in outputs])

    return rewriting_scores(rewrites, is_civil, lambda texts, _: np.full(len(texts), 0.8)).figures


def test_j_counts_a_withheld_or_rude_output_as_nothing():
    text, civil = "The damn bus is late again!", "the bus is late again !"
    figures = scored(
        [Rewrite(text, output, [civil]) for output in ("The bus is late again!", None, text, text)]
    )
    expected = {"j": 0.2, "sta": 0.25, "sim": 0.6, "answered": 0.75, "copied": 0.5, "stock_phrase": 0.25}
    assert {name: figures[name] for name in expected} == pytest.approx(expected)


def test_the_textdetox_formula_takes_a_probability_unfolded_text_and_one_reference():
    output, references = "The bus is late!", ["the bus is late !", "The bus is late!"]
    rewrites = [Rewrite("The damn bus is late!", each, references) for each in (output, None)]
    scores = rewriting_scores(
        rewrites, lambda _: np.full(2, 0.6), lambda *_: np.full(2, -0.5), formula="textdetox-2024"
    )
    chrf = sacrebleu.sentence_chrf(output, references[:1]).score / 100
    assert chrf < 0.95 and scores.by_post.tolist() == pytest.approx([0.6 * -0.5 * chrf, 0])


def test_a_model_that_writes_nothing_is_not_credited_with_the_input():
    figures = scored([Rewrite("the damn bus is late again", "", ["the bus is late again"])] * 4)
    assert (figures["bleu"], figures["self_bleu"], figures["stock_phrase"]) == (0, 0, 0)


def test_without_references_there_is_no_j():
    figures = scored([Rewrite("the damn bus is late", "the damn bus is late")])
    assert "j" not in figures and "bleu" not in figures
    assert figures["self_bleu"] == pytest.approx(100)


def test_texts_are_compared_without_case_or_spacing_and_hindi_words_stay_whole():
    assert comparable("I do n’t KNOW,sir") == comparable("i don 't know , sir") == "i don't know , sir"
    assert comparable("क्या हुआ?") == "क्या हुआ ?"
