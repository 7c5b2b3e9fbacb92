from itertools import product

import numpy as np
import pytest

from tameez.runtime.beam import beam_search

END, A, B = 0, 1, 2
# The next choice's probabilities after each prefix. A starts better, and B ends better.
TREE = {(): [0.1, 0.5, 0.4], (A,): [0.3, 0.36, 0.34], (B,): [0.9, 0.06, 0.04]}


def search(probabilities_after, width, longest, least=-np.inf):
    """The state is the prefix itself, so a state that strays from its beam gives wrong answers."""

    def step(last, state):
        prefixes = state[0] if last is None else np.column_stack([state[0], last])
        return np.log(np.array([probabilities_after(tuple(row)) for row in prefixes]) + 1e-30), [prefixes]

    found = beam_search(step, [np.zeros((1, 0), int)], END, width, longest, least)
    return [(choices, pytest.approx(np.exp(log_probability))) for choices, log_probability in found]


@pytest.mark.parametrize(
    ("width", "longest", "expected"),
    [
        (1, 9, [((A, A), 0.18)]),
        (2, 9, [((B,), 0.36), ((A, A), 0.18)]),
        (3, 9, [((B,), 0.36), ((A, A), 0.18), ((A, B), 0.17)]),
        (2, 2, [((B,), 0.36)]),
        (1, 2, []),
    ],
)
def test_known_answers(width, longest, expected):
    assert search(lambda prefix: TREE.get(prefix, [1, 0, 0]), width, longest) == expected


def test_nothing_under_the_least_likelihood_is_returned():
    assert search(lambda prefix: TREE.get(prefix, [1, 0, 0]), 3, 9, np.log(0.2)) == [((B,), 0.36)]


def test_impossible_choices_are_never_returned():
    assert search(lambda prefix: [1, 0, 0] if prefix else [0, 1, 0], 5, 9) == [((A,), 1)]


@pytest.mark.parametrize("seed", range(5))
def test_a_wide_beam_finds_what_trying_everything_finds(seed):
    prefixes = [prefix for length in range(4) for prefix in product((A, B), repeat=length)]
    tree = dict(zip(prefixes, np.random.default_rng(seed).dirichlet([3, 3, 3], len(prefixes)), strict=True))
    everything = [
        (prefix, np.prod([tree[prefix[:at]][choice] for at, choice in enumerate((*prefix, END))]))
        for prefix in prefixes
    ]
    assert search(tree.get, 30, 4) == sorted(everything, key=lambda each: -each[1])
