"""Learning to change style with no pairs: reconstruction losses, and a frozen classifier's loss."""

from typing import NamedTuple

import torch
from torch import Tensor, nn
from torch.nn.functional import binary_cross_entropy_with_logits

from tameez.classify.model import ClassifierNetwork
from tameez.normalize.model import NormalizerNetwork, Source, State
from tameez.normalize.recipe import LossWeights
from tameez.runtime.normalizer import RUDE


class Transfer(NamedTuple):
    """A decoded sentence, with the probabilities that its tokens were chosen from."""

    ids: Tensor  # (batch, time)
    mask: Tensor  # (batch, time)
    probabilities: Tensor  # (batch, time, slots)
    source_ids: Tensor  # (batch, source)

    def vectors(self, table: nn.Embedding, writable: Tensor) -> Tensor:
        """Straight-through embeddings: the chosen tokens' going forward, the expected ones' going back."""
        generated, copied = self.probabilities.split([len(writable), self.source_ids.shape[1]], -1)
        expected = generated @ table(writable).detach() + copied @ table(self.source_ids).detach()
        return table(self.ids) + expected - expected.detach()


def cycle_losses(
    network: NormalizerNetwork,
    classifier: ClassifierNetwork,
    ids: Tensor,
    mask: Tensor,
    style: Tensor,
    weights: LossWeights,
) -> dict[str, Tensor]:
    """The unweighted losses of sentences (batch, time) in `style` (batch), for each weight that is not 0."""
    losses: dict[str, Tensor] = {}
    if not (weights.forward or weights.backward or weights.transferred or weights.back_transferred):
        return losses
    source, state = network.encode(ids, mask, style)
    if weights.forward:
        losses["forward"] = network.reconstruction_loss(ids, mask, style, state, source)
    if not (weights.backward or weights.transferred or weights.back_transferred):
        return losses

    other = 1 - style
    there = transfer(network, other, state, source)
    if weights.transferred:
        losses["transferred"] = _style_loss(network, classifier, there, other)
    source, state = network.encode(
        there.ids, there.mask, other, there.vectors(network.embeddings, network.writable)
    )
    if weights.backward:
        losses["backward"] = network.reconstruction_loss(ids, mask, style, state, source)
    if weights.back_transferred:
        losses["back_transferred"] = _style_loss(
            network, classifier, transfer(network, style, state, source), style
        )
    return losses


def transfer(network: NormalizerNetwork, style: Tensor, state: State, source: Source) -> Transfer:
    """Decode greedily, then score those tokens again with gradients: cheaper than keeping them all."""
    was_training = network.training
    ids, mask = network.eval().greedy(style, state, source)
    probabilities, _ = network.train(was_training).teacher_forced(ids, style, state, source)
    return Transfer(ids, mask, probabilities, source.ids)


def rudeness(classifier: ClassifierNetwork, vectors: Tensor, mask: Tensor) -> Tensor:
    """A logit (batch) that is over 0 where any label is flagged. Rows end in the closing token."""
    config = classifier.config
    opening = classifier.embeddings.weight[config.opening_id].expand(len(vectors), 1, -1)
    logits = classifier.from_vectors(
        torch.cat([opening, vectors], 1), torch.cat([mask[:, :1], mask], 1)
    ).float()
    scale, shift, threshold = logits.new_tensor(
        [[each.scale, each.shift, each.threshold] for each in config.labels]
    ).T
    return (logits * scale + shift - threshold.logit(1e-4)).amax(-1)


def _style_loss(
    network: NormalizerNetwork, classifier: ClassifierNetwork, sentence: Transfer, style: Tensor
) -> Tensor:
    logits = rudeness(classifier, sentence.vectors(classifier.embeddings, network.writable), sentence.mask)
    return binary_cross_entropy_with_logits(logits, (style == RUDE).float())
