"""Ranking, with a table in place of the models."""

from types import SimpleNamespace

import numpy as np
import pytest

from tameez.pipeline.rank import MOST_CLASSIFIED, Ranking


@pytest.fixture
def rank(sentence_of, candidate_of):
    """Each wording maps to its upper bound and its probability once classified, or None if it is flagged."""

    def run(table, **settings):
        sentence, classified = sentence_of("a stupid plan"), []

        def residues(candidates):
            classified.extend(each.text for each in candidates)
            return [(table[each.text][1] is None, [0]) for each in candidates]

        def marks(wording, residue=None):
            return np.array([table[wording][0] if residue is None else table[wording][1] or 1])

        scorer = SimpleNamespace(features=lambda _, each: [one.text for one in each], residues=residues)
        ranking = Ranking(SimpleNamespace(threshold=0.5, marks=marks), scorer, **settings)
        best = ranking.best({sentence: [candidate_of(sentence, wording) for wording in table]})
        return best[sentence].candidate.text if best else None, classified

    return run


def test_the_best_is_classified_first_and_no_other_if_none_could_win(rank):
    assert rank({"a": (0.7, 0.7), "b": (0.9, 0.85), "c": (0.88, 0.88)}) == ("b", ["b"])


def test_a_flagged_or_disappointing_candidate_gives_way(rank):
    assert rank({"a": (0.99, None), "b": (0.9, 0.6), "c": (0.8, 0.75)}) == ("c", ["a", "b", "c"])


def test_nothing_under_the_threshold_is_taken_or_even_classified(rank):
    assert rank({"a": (0.4, 0.4), "b": (0.6, 0.45)}) == (None, ["b"])


def test_the_classifier_is_asked_a_bounded_number_of_times(rank):
    best, classified = rank(dict.fromkeys("abcdefgh", (0.9, None)))
    assert (best, len(classified)) == (None, MOST_CLASSIFIED)


def test_a_proposer_whose_order_stands_can_still_be_vetoed(rank):
    assert rank({"a": (0.3, 0.3), "b": (0.6, 0.6), "c": (0.9, 0.9)}, keeps_order=True) == ("b", ["b"])
