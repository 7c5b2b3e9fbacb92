"""The one beam search, over any step function."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np

State = Sequence[np.ndarray]  # each with a row for each beam
# Each beam's last choice (None at the start) and state -> log-probabilities (beams, choices), new state
Step = Callable[[np.ndarray | None, State], tuple[np.ndarray, State]]

_HOPELESS = 14.0  # a beam this far behind the best, in nats, is dropped


class Hypothesis(NamedTuple):
    choices: tuple[int, ...]  # without the end
    log_probability: float


def beam_search(
    step: Step, state: State, end: int, width: int, longest: int, least: float = -np.inf
) -> list[Hypothesis]:
    """Up to `width` sequences that reach `end` within `longest` steps, likeliest first.

    None has a log-probability under `least`.
    """
    beams: list[tuple[int, ...]] = [()]
    scores, last = np.zeros(1), None
    finished: list[Hypothesis] = []
    for _ in range(longest):
        log_probabilities, state = step(last, state)
        totals = (scores[:, None] + log_probabilities).ravel()
        floor = max([totals.max(), *(each.log_probability for each in finished[:1])]) - _HOPELESS
        if len(finished) == width:
            floor = max(floor, finished[-1].log_probability)
        best = np.flatnonzero(totals > max(floor, least))
        best = best[np.argsort(-totals[best], kind="stable")[:width]]
        parents, choices = np.divmod(best, log_probabilities.shape[1])

        ends = choices == end
        finished += [
            Hypothesis(beams[at], float(total))
            for at, total in zip(parents[ends], totals[best[ends]], strict=True)
        ]
        finished = sorted(finished, key=lambda each: -each.log_probability)[:width]
        parents, last, scores = parents[~ends], choices[~ends], totals[best[~ends]]
        if not len(parents):
            break
        beams = [(*beams[at], choice) for at, choice in zip(parents, last.tolist(), strict=True)]
        state = [part[parents] for part in state]
    return finished
