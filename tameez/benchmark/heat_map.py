"""A picture of a normalizer's attention over one sentence."""

from pathlib import Path

import emoji
import numpy as np
import torch
from matplotlib.figure import Figure

from tameez.errors import TameezError
from tameez.normalize.examples import Encoding
from tameez.normalize.storage import TrainableNormalizer
from tameez.runtime.folder import BUNDLED
from tameez.runtime.normalizer import CIVIL, RUDE
from tameez.text.pieces import text_pieces
from tameez.text.romanise import romanise
from tameez.training.batching import padded

MOST_TOKENS = 80


@torch.no_grad()
def attention_weights(text: str, folder: Path | str | None = None) -> tuple[list[str], list[str], np.ndarray]:
    """The source tokens, the greedy output's tokens, and the attention (output, source)."""
    normalizer = TrainableNormalizer.load(folder or BUNDLED / "normalizer")
    network = normalizer.network
    if network.attention is None:
        raise TameezError("This normalizer was trained without attention. Name one that has it.")
    read = Encoding(normalizer.tokenizer, network.config.end_id, MOST_TOKENS + 1).ids(text_pieces(text))
    if not 1 < len(read) <= MOST_TOKENS + 1:
        raise TameezError(f"A heat map shows 1 to {MOST_TOKENS} tokens. Give one sentence.")
    civil = torch.tensor([CIVIL])
    source, state = network.encode(*padded([read], civil.device), torch.tensor([RUDE]))
    decoded, _ = network.greedy(civil, state, source)
    _, weights = network.teacher_forced(decoded, civil, state, source)
    tokens = [
        [*(str(normalizer.tokenizer.id_to_token(token)) for token in row[:-1]), "(end)"]
        for row in (read, decoded[0].tolist())
    ]
    return tokens[0], tokens[1], weights[0].numpy()


def draw_attention(text: str, file: Path, folder: Path | str | None = None) -> None:
    if file.suffix.lower() not in (".png", ".svg", ".pdf"):
        raise TameezError(f"Cannot draw into {file.name}. Name a .png, .svg or .pdf file.")
    read, decoded, weights = attention_weights(text, folder)
    figure = Figure(figsize=(2.5 + 0.35 * len(read), 1.8 + 0.3 * len(decoded)), layout="constrained")
    axes = figure.subplots()
    figure.colorbar(axes.imshow(weights, cmap="Blues", vmin=0, vmax=1, aspect="auto"), label="attention")
    axes.set_xticks(range(len(read)), map(_drawable, read), rotation=60, ha="right", parse_math=False)
    axes.set_yticks(range(len(decoded)), map(_drawable, decoded), parse_math=False)
    axes.set(xlabel="source", ylabel="output")
    figure.savefig(file, dpi=120)


def _drawable(token: str) -> str:
    """Matplotlib's own font has neither Devanagari nor emoji."""
    return emoji.demojize(romanise(token))
