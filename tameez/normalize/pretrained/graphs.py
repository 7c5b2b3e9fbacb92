"""BART's and T5's layers as two ONNX graphs, for one sentence at a time.

The encoder gives each decoder layer's keys and values of the source. The decoder takes any number of new
tokens and the cache of those before them, which a traced Hugging Face model cannot do in one graph.
"""

from abc import ABC, abstractmethod
from typing import Any, NamedTuple

import torch
from onnx import TensorProto
from torch import Tensor, nn

from tameez.errors import TameezError
from tameez.normalize.pretrained.builder import GraphBuilder

_MASKED = -1e9


class _Attention(NamedTuple):
    query: nn.Linear
    key: nn.Linear
    value: nn.Linear
    output: nn.Linear
    heads: int
    scale: float


class Layers(ABC):
    """Writes `stack`, which is a model's encoder or its decoder, for up to `longest` positions."""

    def __init__(self, graph: GraphBuilder, stack: Any, longest: int) -> None:
        self._graph, self._stack, self._longest = graph, stack, longest
        self._positions = graph.input("positions", ["new"], TensorProto.INT64)
        self._embeddings = graph.input("embeddings", ["new", stack.config.d_model])

    def encoder(self, decoder: Any) -> None:
        hidden = self._run(self._bias(self._positions, is_causal=False), is_decoder=False)
        for at, attention in enumerate(self._cross_attentions(decoder)):
            for name, layer in (("keys", attention.key), ("values", attention.value)):
                self._graph.output(f"source_{name}_{at}", self._heads(layer, hidden, attention))

    def decoder(self) -> str:
        """Gives the value that the output layer reads."""
        so_far = self._graph.input("positions_so_far", ["all"], TensorProto.INT64)
        return self._run(self._bias(so_far, is_causal=True), is_decoder=True)

    @abstractmethod
    def _run(self, bias: str | None, is_decoder: bool) -> str: ...

    @abstractmethod
    def _cross_attentions(self, decoder: Any) -> list[_Attention]: ...

    def _relative_bias(self, distances: Tensor, is_causal: bool) -> Tensor | None:
        """(heads, distances) for a key that lies so far after its query."""
        return torch.zeros(1, len(distances)) if is_causal else None

    def _bias(self, key_positions: str, is_causal: bool) -> str | None:
        graph, distances = self._graph, torch.arange(-self._longest, self._longest)
        if (table := self._relative_bias(distances, is_causal)) is None:
            return None
        table = table.masked_fill(is_causal & (distances > 0), _MASKED)
        queries = graph.add("Unsqueeze", self._positions, graph.integers(1))
        places = graph.add("Add", graph.add("Sub", key_positions, queries), graph.integers(self._longest))
        name = "decoder.relative_bias" if is_causal else "encoder.relative_bias"
        return graph.add("Gather", graph.weight(name, table), places, axis=1)

    def _heads(self, layer: nn.Linear, hidden: str, attention: _Attention) -> str:
        graph = self._graph
        split = graph.add("Reshape", graph.linear(layer, hidden), graph.integers(0, attention.heads, -1))
        return graph.add("Transpose", split, perm=[1, 0, 2])

    def _stored(self, name: str, length: str, attention: _Attention) -> str:
        return self._graph.input(
            name, [attention.heads, length, attention.key.out_features // attention.heads]
        )

    def _attend_to_self(self, attention: _Attention, hidden: str, bias: str | None, cache: int | None) -> str:
        found = []
        for name, layer in (("keys", attention.key), ("values", attention.value)):
            found.append(self._heads(layer, hidden, attention))
            if cache is not None:
                past = self._stored(f"past_{name}_{cache}", "past", attention)
                found[-1] = self._graph.add("Concat", past, found[-1], axis=1)
                self._graph.output(f"{name}_{cache}", found[-1])
        return self._attend(attention, hidden, found[0], found[1], bias)

    def _attend_to_source(self, attention: _Attention, hidden: str, at: int) -> str:
        keys, values = (
            self._stored(f"source_{name}_{at}", "source", attention) for name in ("keys", "values")
        )
        return self._attend(attention, hidden, keys, values, None)

    def _attend(self, attention: _Attention, hidden: str, keys: str, values: str, bias: str | None) -> str:
        graph = self._graph
        queries = self._heads(attention.query, hidden, attention)
        scores = graph.add("MatMul", queries, graph.add("Transpose", keys, perm=[0, 2, 1]))
        scores = graph.times(scores, attention.scale)
        weights = graph.add("Softmax", graph.add("Add", scores, bias) if bias else scores, axis=-1)
        mixed = graph.add("Transpose", graph.add("MatMul", weights, values), perm=[1, 0, 2])
        return graph.linear(attention.output, graph.add("Reshape", mixed, graph.integers(0, -1)))

    def _activated(self, hidden: str, name: str) -> str:
        if name not in ("relu", "gelu", "gelu_new"):
            raise TameezError(f"The activation {name} cannot be exported. Choose a model with ReLU or GELU.")
        if name == "relu":
            return self._graph.add("Relu", hidden)
        return self._graph.add("Gelu", hidden, approximate="none" if name == "gelu" else "tanh")


class BartLayers(Layers):
    def _run(self, bias: str | None, is_decoder: bool) -> str:
        graph, stack = self._graph, self._stack
        first = stack.embed_positions.offset
        table = graph.parameter(stack.embed_positions, "weight", slice(first, first + self._longest))
        tokens = graph.times(self._embeddings, stack.embed_tokens.embed_scale)
        hidden = self._normed_sum(
            stack.layernorm_embedding, tokens, graph.add("Gather", table, self._positions)
        )
        for at, layer in enumerate(stack.layers):
            found = self._attend_to_self(_of_bart(layer.self_attn), hidden, bias, at if is_decoder else None)
            hidden = self._normed_sum(layer.self_attn_layer_norm, hidden, found)
            if is_decoder:
                found = self._attend_to_source(_of_bart(layer.encoder_attn), hidden, at)
                hidden = self._normed_sum(layer.encoder_attn_layer_norm, hidden, found)
            wide = self._activated(graph.linear(layer.fc1, hidden), stack.config.activation_function)
            hidden = self._normed_sum(layer.final_layer_norm, hidden, graph.linear(layer.fc2, wide))
        return hidden

    def _cross_attentions(self, decoder: Any) -> list[_Attention]:
        return [_of_bart(layer.encoder_attn) for layer in decoder.layers]

    def _normed_sum(self, norm: nn.LayerNorm, first: str, second: str) -> str:
        graph = self._graph
        weights = graph.parameter(norm, "weight"), graph.parameter(norm, "bias")
        return graph.add("LayerNormalization", graph.add("Add", first, second), *weights, epsilon=norm.eps)


class T5Layers(Layers):
    def _run(self, bias: str | None, is_decoder: bool) -> str:
        graph, stack, hidden = self._graph, self._stack, self._embeddings
        for at, block in enumerate(stack.block):
            first, *cross, last = block.layer
            normed, cache = self._normed(first.layer_norm, hidden), at if is_decoder else None
            found = self._attend_to_self(_of_t5(first.SelfAttention), normed, bias, cache)
            hidden = graph.add("Add", hidden, found)
            for layer in cross:
                normed = self._normed(layer.layer_norm, hidden)
                hidden = graph.add(
                    "Add", hidden, self._attend_to_source(_of_t5(layer.EncDecAttention), normed, at)
                )
            found = self._feed_forward(last.DenseReluDense, self._normed(last.layer_norm, hidden))
            hidden = graph.add("Add", hidden, found)
        hidden = self._normed(stack.final_layer_norm, hidden)
        is_scaled = is_decoder and getattr(
            stack.config, "scale_decoder_outputs", stack.config.tie_word_embeddings
        )
        return graph.times(hidden, stack.config.d_model**-0.5) if is_scaled else hidden

    def _cross_attentions(self, decoder: Any) -> list[_Attention]:
        return [_of_t5(block.layer[1].EncDecAttention) for block in decoder.block]

    def _relative_bias(self, distances: Tensor, is_causal: bool) -> Tensor:
        first = self._stack.block[0].layer[0].SelfAttention
        shape = first.relative_attention_num_buckets, first.relative_attention_max_distance
        return first.relative_attention_bias(
            first._relative_position_bucket(distances, not is_causal, *shape)
        ).T

    def _feed_forward(self, layers: Any, hidden: str) -> str:
        graph, config = self._graph, self._stack.config
        first = layers.wi_0 if config.is_gated_act else layers.wi
        wide = self._activated(graph.linear(first, hidden), config.dense_act_fn)
        if config.is_gated_act:
            wide = graph.add("Mul", wide, graph.linear(layers.wi_1, hidden))
        return graph.linear(layers.wo, wide)

    def _normed(self, norm: Any, hidden: str) -> str:
        weight = self._graph.parameter(norm, "weight")
        return self._graph.add("SimplifiedLayerNormalization", hidden, weight, epsilon=norm.variance_epsilon)


def _of_bart(module: Any) -> _Attention:
    layers = module.q_proj, module.k_proj, module.v_proj, module.out_proj
    return _Attention(*layers, module.num_heads, module.scaling)


def _of_t5(module: Any) -> _Attention:
    return _Attention(module.q, module.k, module.v, module.o, module.n_heads, 1.0)
