from collections import Counter

from hypothesis import given, settings
from hypothesis import strategies as st

from tameez.corpora.prepare.rows import Row
from tameez.corpora.prepare.splitting import SHARES, assign_splits


def rows_of(labels, groups=None):
    scripts = ["latin", "latin", "latin", "devanagari"]
    return [
        Row("", "", "", scripts[at % 4], f"post {at}", label, group=groups[at] if groups else at)
        for at, label in enumerate(labels)
    ]


def splits_of(rows, seed):
    assign_splits(rows, seed)
    return {row.cleaned: row.split for row in rows}


@settings(derandomize=True, deadline=None, max_examples=30)
@given(st.lists(st.integers(1, 120), min_size=2, max_size=4), st.integers())
def test_every_class_is_split_80_10_10_to_within_a_row(sizes, seed):
    rows = rows_of([str(label) for label, size in enumerate(sizes) for _ in range(size)])
    assign_splits(rows, seed)
    counts = Counter((row.label, row.split) for row in rows)
    for label, size in enumerate(sizes):
        for split, share in SHARES.items():
            assert abs(counts[str(label), split] - share * size) <= 1


def test_scripts_are_balanced_too():
    rows = rows_of("0" * 400)
    assign_splits(rows, 0)
    assert Counter(row.split for row in rows if row.script == "devanagari") == {
        "train": 80,
        "dev": 10,
        "test": 10,
    }


def test_a_flood_of_copies_goes_to_training_and_the_rest_make_up_for_it():
    rows = rows_of("01" * 100, groups=[0] * 100 + [*range(100, 200)])
    assign_splits(rows, 0)
    assert {row.split for row in rows[:100]} == {"train"}
    assert Counter(row.split for row in rows) == {"train": 160, "dev": 20, "test": 20}


def test_the_seed_decides_and_the_order_does_not():
    rows = rows_of("01" * 50)
    assert splits_of(rows, 1) == splits_of(rows[::-1], 1) != splits_of(rows, 2)
