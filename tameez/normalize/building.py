"""A normalizer to start training from: a new one, or a trained one grown to fit new data."""

import torch
from msgspec.structs import replace
from torch import Tensor

from tameez.classify.model import ClassifierNetwork
from tameez.classify.vocabulary import main_directions
from tameez.errors import TameezError
from tameez.normalize.model import NormalizerNetwork
from tameez.normalize.recipe import NormalizerRecipe
from tameez.normalize.storage import TrainableNormalizer
from tameez.runtime.config import NormalizerConfig


def new_normalizer(
    recipe: NormalizerRecipe, classifier: ClassifierNetwork, writable: list[int]
) -> TrainableNormalizer:
    table = classifier.embeddings.weight
    config = NormalizerConfig(
        architecture=recipe.architecture,
        vocabulary_size=len(table),
        writable_size=len(writable),
        start_id=classifier.config.opening_id,
        end_id=classifier.config.closing_id,
        judges_fluency=recipe.fluency_rows > 0,
    )
    network = NormalizerNetwork(config)
    network.writable.copy_(torch.tensor(writable))
    start = main_directions(table, recipe.architecture.embedding_size)
    network.embeddings.weight.data[:, : start.shape[1]] = start
    network.styles.weight.data *= 0.3
    return TrainableNormalizer(network, classifier.tokenizer, set())


def grown_normalizer(
    start: TrainableNormalizer, recipe: NormalizerRecipe, classifier: ClassifierNetwork, wanted: list[int]
) -> TrainableNormalizer:
    """`start`, able to read the tokens that the classifier has added, and to write those `wanted`."""
    if not start.tokenizer.get_vocab().items() <= classifier.tokenizer.get_vocab().items():
        raise TameezError("The normalizer to start from has another vocabulary. Name its own classifier.")
    weights, table = start.network.state_dict(), classifier.embeddings.weight
    added = torch.tensor(sorted(set(wanted) - set(weights["writable"].tolist())), dtype=torch.long)
    bias = weights["output_bias"]
    weights["writable"] = torch.cat([weights["writable"], added])
    weights["output_bias"] = torch.cat([bias, bias.min().expand(len(added))])
    weights["embeddings.weight"] = _extended(weights["embeddings.weight"], table)
    config = replace(
        start.network.config,
        vocabulary_size=len(table),
        writable_size=len(weights["writable"]),
        judges_fluency=recipe.fluency_rows > 0,  # a head that is not trained further would go stale
    )
    network = NormalizerNetwork(config)
    network.load_state_dict(weights, strict=False)
    return TrainableNormalizer(network, classifier.tokenizer, set(start.words))


def _extended(own: Tensor, classifiers: Tensor) -> Tensor:
    """Rows for the new tokens, by the linear map that best takes the classifier's rows to ours."""
    known, new = classifiers[: len(own)], classifiers[len(own) :]
    mapping = torch.linalg.solve(known.T @ known + 1e-3 * torch.eye(known.shape[1]), known.T @ own)
    return torch.cat([own, new @ mapping])
