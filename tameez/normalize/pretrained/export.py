"""A fine-tuned BART or T5 as a model folder."""

from collections.abc import Sequence
from pathlib import Path

import msgspec
import numpy as np
import safetensors.numpy
import torch
from torch import Tensor

from tameez.normalize.pretrained.builder import GraphBuilder
from tameez.normalize.pretrained.graphs import BartLayers, T5Layers
from tameez.normalize.pretrained.model import Example, Pretrained
from tameez.normalize.pretrained.quantising import input_moments, quantised
from tameez.runtime.config import Seq2SeqConfig
from tameez.runtime.folder import SCALE_SUFFIX, write_folder
from tameez.runtime.seq2seq import MEAN_SUFFIX, MOST_TOKENS_ADDED, SPELLINGS, TOKENS

_TABLE_BLOCK = 32  # finer than the layers', since no calibration makes up for an embedding's error
_OUTPUT_LAYER = "output_layer"


@torch.no_grad()
def export(
    model: Pretrained,
    folder: Path,
    longest_input: int,
    spellings: dict[str, str] | None,
    calibration: Sequence[Example] = (),
    mask_id: int | None = None,
) -> None:
    """Given examples for `calibration`, the weights are stored in 4 bits.

    `spellings` is None for a model that never read Devanagari.
    """
    network = model.cpu().eval().network
    longest = min(
        longest_input + MOST_TOKENS_ADDED + 3, getattr(model.config, "max_position_embeddings", 1024)
    )
    names = {module: name.removeprefix("model.") for name, module in network.named_modules()}
    moments = input_moments(model, calibration) if calibration else {}
    kind = BartLayers if model.is_bart else T5Layers
    encoder, decoder = GraphBuilder(names, moments), GraphBuilder(names, moments)
    kind(encoder, network.get_encoder(), longest).encoder(network.get_decoder())
    hidden = kind(decoder, network.get_decoder(), longest).decoder()

    size = model.subwords.tokenizer.get_vocab_size()  # T5's tables have spare rows
    in_4_bits = bool(moments) and model.config.d_model % _TABLE_BLOCK == 0
    tables: dict[str, np.ndarray] = {}
    for name, table in zip((TOKENS, _OUTPUT_LAYER), model.tables, strict=False):
        tables |= _stored_table(name, table[:size], in_4_bits)
    if in_4_bits:
        logits = decoder.product_in_4_bits(hidden, name, tables[name], tables[name + SCALE_SUFFIX])
    else:
        logits = decoder.add("Gemm", hidden, decoder.weight(name, tables[name]), transB=1)
    if model.is_bart and network.final_logits_bias.any():
        logits = decoder.add(
            "Add", logits, decoder.weight("logits_bias", network.final_logits_bias[:, :size])
        )
    decoder.output("log_probabilities", decoder.add("LogSoftmax", logits, axis=-1))

    config = Seq2SeqConfig(
        opening_ids=model.opening_ids,
        start_ids=model.start_ids,
        end_id=model.config.eos_token_id,
        longest_input=longest - MOST_TOKENS_ADDED - 3,
        reads_devanagari=spellings is not None,
        mask_id=mask_id,
    )
    # The encoder's weights have a file of their own, so that no file is large and each is loaded in turn.
    files = {"encoder.onnx": encoder.serialised(), "decoder.onnx": decoder.serialised()}
    files["encoder.safetensors"] = safetensors.numpy.save(encoder.weights)
    files[SPELLINGS] = msgspec.json.encode(spellings or {})
    write_folder(folder, config, model.subwords.tokenizer, decoder.weights | tables, files)


def _stored_table(name: str, table: Tensor, in_4_bits: bool) -> dict[str, np.ndarray]:
    """The rows' mean is kept apart. It would take up the grid, and it moves every logit alike."""
    if not in_4_bits:
        return {name: table.detach().numpy()}
    mean = table.mean(0)
    codes, scales = quantised(table - mean, _TABLE_BLOCK)
    return {name: codes, name + SCALE_SUFFIX: scales, name + MEAN_SUFFIX: mean.numpy()}
