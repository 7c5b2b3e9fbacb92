import numpy as np

from tameez.training.batching import epoch_batches
from tameez.training.recipes import Schedule


def test_each_epoch_draws_fresh_rows_of_a_limited_corpus_and_all_of_the_others():
    schedule = Schedule(batch_size=4, rows_per_epoch={"large": 10})
    corpora = ["small"] * 5 + ["large"] * 20
    first, second = (set(np.concatenate(epoch_batches(corpora, [1] * 25, schedule, at))) for at in (0, 1))
    assert first & second == set(range(5))
    assert first | second == set(range(25))


def test_batches_hold_rows_of_like_length_in_an_order_that_the_seed_decides():
    def batches(seed):
        return [
            list(rows) for rows in epoch_batches(["a"] * 40, range(40), Schedule(batch_size=4, seed=seed), 0)
        ]

    assert sorted(batches(1)) == np.arange(40).reshape(10, 4).tolist()
    assert batches(1) == batches(1) != batches(2)
