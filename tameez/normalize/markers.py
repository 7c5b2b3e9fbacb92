"""The words that make a table's posts rude: attribute markers, as Li et al. (2018) call them."""

from collections import Counter
from collections.abc import Sequence

import numpy as np
import torch

from tameez.classify.model import ClassifierNetwork
from tameez.normalize.cycle import rudeness
from tameez.text import lexicon
from tameez.training.batching import padded, sorted_batches

Word = tuple[int, ...]  # its token ids

_LEAST_RATIO, _MOST_RATIO = 2.5, 12  # how many times commoner a marker is in rude posts
_SMOOTHING = 0.25  # so a word that no civil post has needs to be in one rude post only
_COMMON_WORDS = 200
_LEAST_EVIDENCE = 4.4  # in logits


class Salience:
    def __init__(self, rude: Sequence[Sequence[Word]], civil: Sequence[Sequence[Word]]) -> None:
        self.in_rude, self.in_civil = (
            Counter(word for post in posts for word in dict.fromkeys(post)) for posts in (rude, civil)
        )
        self._imbalance = self.in_rude.total() / max(self.in_civil.total(), 1)

    def ratio(self, word: Word, smoothing: float) -> float:
        """How many times commoner `word` is in rude posts."""
        return (self.in_rude[word] + smoothing) / (self.in_civil[word] * self._imbalance + smoothing)


def markers(salience: Salience, classifier: ClassifierNetwork) -> set[Word]:
    """Counts alone would pick the topics of rude posts, so the classifier also scores each word alone.

    It was not trained on single words, so their logits are measured from that of a usual civil word.
    """

    def logits(words: list[Word]) -> np.ndarray:
        return rudeness_of(classifier, [[*word, classifier.config.closing_id] for word in words])

    ratios = {word: salience.ratio(word, _SMOOTHING) for word in salience.in_rude if word}
    salient = [word for word, ratio in ratios.items() if ratio >= _LEAST_RATIO]
    common = [word for word, _ in salience.in_civil.most_common(_COMMON_WORDS) if word]
    evidence = np.log([min(ratios[word], _MOST_RATIO) for word in salient]) + logits(salient)
    evidence -= np.median(logits(common)) if common else 0
    listed = {word for word in ratios if lexicon.is_rude(classifier.tokenizer.decode(word))}
    return listed | {word for word, each in zip(salient, evidence, strict=True) if each >= _LEAST_EVIDENCE}


@torch.no_grad()
def rudeness_of(classifier: ClassifierNetwork, rows: Sequence[list[int]]) -> np.ndarray:
    """A logit for each row of token ids, which is over 0 where any label is flagged."""
    logits = np.empty(len(rows))
    for batch in sorted_batches(list(map(len, rows))):
        ids, mask = padded([rows[at] for at in batch], classifier.embeddings.weight.device)
        logits[batch] = rudeness(classifier, classifier.embeddings(ids), mask).cpu().numpy()
    return logits
