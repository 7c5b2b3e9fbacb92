"""A normalizer to and from its model folder."""

from dataclasses import dataclass
from pathlib import Path

import torch
from tokenizers import Tokenizer

from tameez.normalize.model import NormalizerNetwork, Source, State
from tameez.runtime.config import NormalizerConfig
from tameez.runtime.folder import ModelFolder, write_folder
from tameez.runtime.normalizer import WORDS
from tameez.training.export import load_weights, onnx_graph, stored_weights


@dataclass
class TrainableNormalizer:
    network: NormalizerNetwork
    tokenizer: Tokenizer
    words: set[str]  # those it was taught to write; any other new word in a rewrite is a misspelling

    def save(self, folder: Path, quantise: bool = False) -> None:
        network = self.network.cpu().eval()
        weights = stored_weights(network, quantise)
        ids, style = torch.full((1, 6), network.config.end_id), torch.zeros(1, dtype=torch.long)
        with torch.no_grad():
            source, state = network.encode(ids, torch.ones_like(ids), style)

        start_inputs = {"ids": (ids, {1: "source"}), "style": (style, {})}
        step_inputs = {"token": (ids[0, :3], {0: "beams"}), "style": (style, {})}
        for name, tensor in state._asdict().items():
            step_inputs[name] = (tensor.repeat(3, 1), {0: "beams", 1: f"{name}_size"})
        step_inputs |= {name: (tensor, {1: f"{name}_size"}) for name, tensor in source._asdict().items()}
        start_outputs = [*Source._fields[1:], *State._fields]
        step_outputs = ["probabilities", *(f"next_{name}" for name in State._fields)]
        files = {
            "start.onnx": onnx_graph(network, "start_graph", start_inputs, start_outputs, weights),
            "step.onnx": onnx_graph(network, "step_graph", step_inputs, step_outputs, weights),
            WORDS: "\n".join(sorted(self.words)).encode(),
        }
        if network.config.judges_fluency:
            inputs = {
                name: (rows, {1: "time"}) for name, rows in (("ids", ids), ("mask", torch.ones_like(ids)))
            }
            files["breaks.onnx"] = onnx_graph(network, "breaks", inputs, ["logits"], weights)
        write_folder(folder, network.config, self.tokenizer, weights, files)

    @classmethod
    def load(cls, path: Path | str) -> "TrainableNormalizer":
        folder = ModelFolder(path, NormalizerConfig)
        network = NormalizerNetwork(folder.config)
        load_weights(network, folder.weights())
        words = set(folder.read(WORDS).decode().split())
        return cls(network.eval(), folder.tokenizer(), words)
