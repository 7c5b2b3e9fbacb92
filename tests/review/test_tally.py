import random
from collections import Counter

import pytest

from tameez import TameezError
from tameez.review import tally as tally_module
from tameez.review.sample import POSTS_OF_A_STATUS, Sample
from tameez.review.shortlist import Shortlist
from tameez.review.tally import Tally


def filled(collector, results):
    for result in results:
        collector.add(result)
    return collector


def test_counts_bins_and_edits(result):
    tally = filled(
        Tally(),
        [
            result("fine", 0.0),
            result("ठीक", 0.49, script="devanagari"),
            result("a Stupid plan", 0.5, edit=("Stupid", "Bad")),
            result("a stupid bus", 1.0, edit=("stupid", "bad")),
            result("the damn bus", 0.9, edit=("damn ", "")),
            result("watch out", 0.1, threat=0.8),
            result("", status="skipped", reason="empty", scores=None),
        ],
    )
    assert tally.statuses == {"clean": 2, "rewritten": 3, "withheld": 1, "skipped": 1}
    assert (tally.flags, tally.reasons) == ({"offensive": 3, "threat": 1}, {"threat": 1, "empty": 1})
    assert (tally.scripts, tally.flagged_scripts) == ({"latin": 6, "devanagari": 1}, {"latin": 4})
    bins = {at: counts for at, counts in enumerate(tally.histograms["offensive"]) if any(counts)}
    assert bins == {0: [1, 0], 2: [1, 0], 9: [1, 0], 10: [0, 1], 18: [0, 1], 19: [0, 1]}
    assert tally.edits == {("stupid", "bad"): 2, ("damn", ""): 1}
    assert tally.edit_kinds == {"replaced": 2, "removed": 1}


def test_rare_edits_are_forgotten_and_common_ones_are_not(result, monkeypatch):
    monkeypatch.setattr(tally_module, "_MOST_EDITS_HELD", 20)
    words = ["damn" if number % 5 == 0 else f"word{number}" for number in range(500)]
    tally = filled(Tally(), (result(f"{word} bus", 0.9, edit=(word, "")) for word in words))
    assert len(tally.edits) <= 20
    assert tally.edits.most_common(1) == [(("damn", ""), 100)]
    assert not tally.edits_are_exact


def test_endless_labels_are_refused(result):
    with pytest.raises(TameezError, match="over 200 labels"):
        filled(Tally(), (result("a post", scores={f"label{number}": 0.1}) for number in range(300)))


@pytest.mark.parametrize("seed", range(20))
def test_a_shortlist_agrees_with_sorting_everything(seed):
    chance = random.Random(seed)
    offers = [(chance.randrange(60), chance.random()) for _ in range(300)]
    size = chance.randint(1, 80)
    shortlist, best = Shortlist(size), {}
    for key, rank in offers:
        best[key] = min(rank, best.get(key, 1))
        if shortlist.wants(rank):
            shortlist.add(key, rank, rank)
    assert list(shortlist.results().items()) == sorted(best.items(), key=lambda item: item[1])[:size]


def test_the_sample_spans_the_run_and_keeps_rare_statuses(result):
    results = [result("a post", 0.9 if at % 1000 == 0 else 0.0, id=str(at)) for at in range(5000)]
    sample = filled(Sample(), results).results()
    assert Counter(each.status for each in sample) == {"clean": POSTS_OF_A_STATUS, "withheld": 5}
    positions = [int(each.id) for each in sample]
    assert positions == sorted(positions)
    assert min(Counter(at // 1000 for at in positions).values()) > 20


def test_a_long_post_is_cut_with_its_edits(result):
    [post] = filled(Sample(), [result(f"{'word ' * 9000}damn", 0.9, edit=("damn", ""))]).results()
    assert (len(post.text), len(post.output), post.edits) == (1004, 1004, [])
