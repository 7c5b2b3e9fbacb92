import random
from collections import Counter

import pytest

from tameez import TameezError
from tameez.batch.stored import parse_result
from tameez.review.origin import origin_of
from tameez.review.sample import Sample
from tameez.review.shortlist import FrequentItems, Shortlist
from tameez.review.tally import Rankings, Tally
from tameez.text.edits import apply_edits
from tameez.text.spans import Span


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
    assert tally.edit_kinds == {"replaced": 2, "removed": 1}


def test_names_and_words_are_ranked(result):
    rankings = Rankings()
    posts = [
        (
            result("RT @news: @Asha @asha #Bus idiot", 0.9, spans=[Span(27, 32, "offensive")]),
            {"user": "ravi"},
        ),
        (result("@ravi Stupid #bus https://a.in/@x#y", 0.9, edit=("Stupid", "Bad")), {"user": "@ravi"}),
        (result("a stupid #बस #1", 0.9, edit=("stupid", "bad")), {"in_reply_to_screen_name": "ASHA"}),
    ]
    for post, fields in posts:
        rankings.add(post, origin_of(post, fields))
    assert (rankings.targets.counts, rankings.authors.counts) == ({"@asha": 2}, {"ravi": 2})
    assert (rankings.hashtags.counts, rankings.spans.counts) == ({"#bus": 2, "#बस": 1}, {"idiot": 1})
    assert rankings.edits.counts == {("stupid", "bad"): 2}


def test_rare_items_are_forgotten_and_common_ones_are_not():
    items = filled(FrequentItems(20), ("damn" if number % 5 == 0 else number for number in range(500)))
    assert len(items.counts) <= 20
    assert (items.counts.most_common(1), items.is_exact) == ([("damn", 100)], False)


def test_endless_labels_are_refused(result):
    with pytest.raises(TameezError, match="over 200 labels"):
        filled(Tally(), (result("a post", scores={f"label{number}": 0.1}) for number in range(300)))


@pytest.mark.parametrize("seed", range(20))
def test_a_shortlist_agrees_with_sorting_everything(seed):
    rng = random.Random(seed)
    offers = [(rng.randrange(60), rng.random()) for _ in range(300)]
    size = rng.randint(1, 80)
    shortlist, best = Shortlist(size), {}
    for key, rank in offers:
        best[key] = min(rank, best.get(key, 1))
        if shortlist.wants(rank):
            shortlist.add(key, rank, rank)
    assert list(shortlist.entries().items()) == sorted(best.items(), key=lambda item: item[1])[:size]


def sampled(results):
    sample = filled(Sample(), (parse_result(each.to_dict()) for each in results))
    return [post.result for post in sample.posts()]


def test_the_sample_spans_the_run_and_keeps_every_threat(result):
    results = [result("a post", 0.9 * (at % 2), 0.9 * (at % 10 == 0), id=str(at)) for at in range(3000)]
    sample = sampled(results)
    assert Counter(each.reason for each in sample) == {"threat": 300, "no_safe_rewrite": 200, None: 200}
    positions = [int(each.id) for each in sample[300:]]
    assert positions == sorted(positions)
    assert min(Counter(at // 1000 for at in positions).values()) > 80


@pytest.mark.parametrize("before", [0, 180, 198, 200, 9000])
def test_a_long_post_is_cut_with_its_edits(result, before):
    rude = "damn " * 300
    [post] = sampled([result(f"{'word ' * before}{rude}bus", 0.9, edit=(rude, "slow "))])
    assert len(post.text) == 1004
    assert post.output == apply_edits(post.text, post.edits)
    assert "damn" not in post.output
