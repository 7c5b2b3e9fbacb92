"""The normalizer: a recurrent encoder-decoder with a style input, Bahdanau attention and copying.

It predicts a *slot*: one for each writable token, then one for each source position. A source token that
is writable shares the writable slot, so writing a word and copying it add up.
"""

from typing import NamedTuple

import torch
from torch import Tensor, nn
from torch.nn.functional import cross_entropy, linear

from tameez.normalize.attention import Attention
from tameez.runtime.config import NormalizerConfig
from tameez.runtime.normalizer import CIVIL
from tameez.training.recurrent import Recurrent

CELLS = {"rnn": nn.RNNCell, "lstm": nn.LSTMCell, "gru": nn.GRUCell}


class Source(NamedTuple):
    ids: Tensor  # (batch, source)
    mask: Tensor  # (batch, source), as floats
    memory: Tensor  # (batch, source, memory)
    keys: Tensor  # (batch, source, attention)
    slots: Tensor  # (batch, source): the slot of each source token
    slot_ids: Tensor  # (batch, slots): the token of each slot


class State(NamedTuple):
    hidden: Tensor  # (batch, decoder), with an LSTM's cell state appended
    weights: Tensor  # (batch, source): the last step's attention
    pointer: Tensor  # (batch, source): where the last copied token stood


class NormalizerNetwork(nn.Module):
    writable: Tensor

    def __init__(self, config: NormalizerConfig) -> None:
        super().__init__()
        self.config = config
        shape = config.architecture
        embedding, self.decoder_size = shape.embedding_size, 2 * shape.hidden_size
        self.register_buffer("writable", torch.zeros(config.writable_size, dtype=torch.long))
        self.embeddings = nn.Embedding(config.vocabulary_size, embedding)
        self.styles = nn.Embedding(2, embedding)
        self.dropout = nn.Dropout(shape.dropout)
        # A one-way encoder is as wide as both directions together, so that baselines differ in kind alone.
        width = shape.hidden_size if shape.bidirectional else self.decoder_size
        self.encoder = Recurrent(shape.cell, embedding, width, shape.bidirectional)
        self.bridge = nn.Linear(self.decoder_size, self.decoder_size * (2 if shape.cell == "lstm" else 1))
        self.attention = (
            Attention(self.decoder_size + embedding, self.decoder_size, shape.hidden_size, shape.copy)
            if shape.attention
            else None
        )
        self.cell = CELLS[shape.cell](embedding + self.decoder_size, self.decoder_size)
        feature_size = embedding + 2 * self.decoder_size
        self.readout = nn.Linear(feature_size, embedding)
        self.output_bias = nn.Parameter(torch.zeros(config.writable_size))
        self.copy_gate = nn.Linear(feature_size, 1) if shape.copy else None
        self.break_finder = (
            nn.Sequential(
                nn.Linear(2 * self.decoder_size, shape.hidden_size),
                nn.ReLU(),
                nn.Linear(shape.hidden_size, 1),
            )
            if config.judges_fluency
            else None
        )

    def encode(
        self, ids: Tensor, mask: Tensor, style: Tensor, vectors: Tensor | None = None
    ) -> tuple[Source, State]:
        """Read tokens (batch, source) in `style` (batch). `vectors` stands in for their embeddings."""
        mask = mask.float()
        vectors = self.embeddings(ids) if vectors is None else vectors
        memory, summary = self.encoder(self.dropout(vectors + self.styles(style)[:, None]), mask)
        if self.attention is None:
            memory = keys = summary[:, None]  # every step gets the same context
        else:
            keys = self.attention.keys(memory)
        slot_ids = torch.cat([self.writable[None].expand(ids.shape[0], -1), ids], 1)
        slots = self.slots_of(ids, ids, mask).clamp(min=0)  # padding has none, and gets no attention
        source = Source(ids, mask, memory, keys, slots, slot_ids)
        return source, State(self.bridge(summary).tanh(), torch.zeros_like(mask), torch.zeros_like(mask))

    def breaks(self, ids: Tensor, mask: Tensor) -> Tensor:
        """Logits (batch, time) that a word is missing before each token, or that it is out of place."""
        if self.break_finder is None:
            raise ValueError("this normalizer was built without fluency_rows")
        states, _ = self.encoder(self.dropout(self.embeddings(ids) + self.styles.weight[CIVIL]), mask.float())
        before = torch.cat([torch.zeros_like(states[:, :1]), states[:, :-1]], 1)
        return self.break_finder(torch.cat([before, states], -1))[..., 0]

    def slots_of(self, tokens: Tensor, source_ids: Tensor, mask: Tensor) -> Tensor:
        """The slot of each token (batch, time), or -1 where it can be neither generated nor copied."""
        count = self.config.writable_size
        everything = torch.full((self.config.vocabulary_size,), -1, device=tokens.device)
        generated = everything.scatter(0, self.writable, torch.arange(count, device=tokens.device))[tokens]
        if self.copy_gate is None:
            return generated
        matches = (tokens[:, :, None] == source_ids[:, None]).float() * mask[:, None]
        copied = torch.where(matches.sum(-1) > 0, count + matches.argmax(-1), -1)
        return torch.where(generated >= 0, generated, copied)

    def styled(self, tokens: Tensor, style: Tensor) -> Tensor:
        """The decoder's inputs (batch, time, embedding): tokens (batch, time), with the style wanted."""
        return self.dropout(self.embeddings(tokens) + self.styles(style)[:, None])

    def advance(self, token: Tensor, vector: Tensor, state: State, source: Source) -> tuple[Tensor, State]:
        """Take the last token generated (batch) and its styled vector; give features (batch, feature)."""
        hidden, weights, pointer = state
        if self.attention is None:
            context = source.memory[:, 0].expand(vector.shape[0], -1)
        else:
            if self.copy_gate is not None:
                # The pointer moves as far as the token was the one attended to, and else stays.
                copied = weights * (source.ids == token[:, None]).float()
                copied = copied / (copied.sum(-1, keepdim=True) + 0.02)
                pointer = copied + (1 - copied.sum(-1, keepdim=True)) * pointer
            query = torch.cat([hidden[:, : self.decoder_size], vector], -1)
            weights = self.attention(query, source.keys, source.mask, pointer)
            context = (weights[:, None] @ source.memory)[:, 0]
        inputs = torch.cat([vector, context], -1)
        if isinstance(self.cell, nn.LSTMCell):
            hidden = torch.cat(
                self.cell(inputs, (hidden[:, : self.decoder_size], hidden[:, self.decoder_size :])), -1
            )
        else:
            hidden = self.cell(inputs, hidden)
        return torch.cat([inputs, hidden[:, : self.decoder_size]], -1), State(hidden, weights, pointer)

    def distribution(self, features: Tensor, weights: Tensor, source: Source) -> Tensor:
        """(batch, time, feature), (batch, time, source) -> probabilities (batch, time, slots)."""
        features = self.dropout(features)
        generated = torch.cat([self._logits(features).softmax(-1), torch.zeros_like(weights).float()], -1)
        if self.copy_gate is None:
            return generated
        gate = self.copy_gate(features).float().sigmoid()
        return ((1 - gate) * generated).scatter_add(
            -1, source.slots[:, None].expand_as(weights), gate * weights
        )

    def _logits(self, features: Tensor) -> Tensor:
        # The output layer is the embedding table, so a word seen only as input can still be generated.
        table = self.embeddings(self.writable)
        return linear(self.readout(features).tanh() / 2, table, self.output_bias).float()

    def teacher_forced(
        self, target: Tensor, style: Tensor, state: State, source: Source
    ) -> tuple[Tensor, Tensor]:
        """For each token of `target` (batch, time), given those before it: probabilities, and attention."""
        features, attention = self._features(target, style, state, source)
        return self.distribution(features, attention, source), attention

    def _features(self, target: Tensor, style: Tensor, state: State, source: Source) -> tuple[Tensor, Tensor]:
        before = torch.cat([torch.full_like(target[:, :1], self.config.start_id), target[:, :-1]], 1)
        features, weights = [], []
        # Embedded all at once, since each lookup costs a gradient the size of the whole table.
        for token, vector in zip(before.unbind(1), self.styled(before, style).unbind(1), strict=True):
            feature, state = self.advance(token, vector, state, source)
            features.append(feature)
            weights.append(state.weights)
        return torch.stack(features, 1), torch.stack(weights, 1)

    def step(self, token: Tensor, style: Tensor, state: State, source: Source) -> tuple[Tensor, State]:
        """Probabilities (batch, slots) of the next token."""
        features, state = self.advance(token, self.styled(token[:, None], style)[:, 0], state, source)
        return self.distribution(features[:, None], state.weights[:, None], source)[:, 0], state

    @torch.no_grad()
    def greedy(self, style: Tensor, state: State, source: Source) -> tuple[Tensor, Tensor]:
        """A whole batch's likeliest tokens, each row closed by the end token: ids and mask (batch, time)."""
        token = torch.full_like(source.ids[:, 0], self.config.start_id)
        is_open = torch.ones_like(token, dtype=torch.bool)
        tokens: list[Tensor] = []
        mask = []
        for steps_left in reversed(range(source.ids.shape[1] + 4)):
            probabilities, state = self.step(token, style, state, source)
            if not tokens:  # an empty sentence would leave a classifier nothing to read
                probabilities = probabilities * (source.slot_ids != self.config.end_id)
            token = source.slot_ids.gather(1, probabilities.argmax(-1, keepdim=True))[:, 0]
            token = torch.where(is_open & (steps_left > 0), token, self.config.end_id)
            tokens.append(token)
            mask.append(is_open)
            is_open = is_open & (token != self.config.end_id)
            if not is_open.any():
                break
        return torch.stack(tokens, 1), torch.stack(mask, 1).long()

    def reconstruction_loss(
        self, target: Tensor, mask: Tensor, style: Tensor, state: State, source: Source
    ) -> Tensor:
        """Mean negative log-likelihood of the tokens of `target` that have a slot.

        It equals picking from `distribution`, but skips the padding and the slots that are not picked.
        """
        features, attention = self._features(target, style, state, source)
        slots = self.slots_of(target, source.ids, source.mask)
        counted = (mask > 0) & (slots >= 0)
        copied = (attention * (source.slots[:, None] == slots[..., None])).sum(-1)[counted]
        features, slots, count = self.dropout(features[counted]), slots[counted], self.config.writable_size
        negative_log_likelihood = cross_entropy(
            self._logits(features), slots.clamp(max=count - 1), reduction="none"
        )
        chosen = (-negative_log_likelihood).exp() * (slots < count)
        if self.copy_gate is not None:
            gate = self.copy_gate(features)[:, 0].float().sigmoid()
            chosen = (1 - gate) * chosen + gate * copied
        return -(chosen + 1e-9).log().mean()

    def start_graph(self, ids: Tensor, style: Tensor) -> tuple[Tensor, ...]:
        """`encode` with flat arguments, for ONNX."""
        source, state = self.encode(ids, torch.ones_like(ids), style)
        return (*source[1:], *state)

    def step_graph(self, token: Tensor, style: Tensor, *tensors: Tensor) -> tuple[Tensor, ...]:
        """`step` with flat arguments, for ONNX. One source serves all the beams."""
        probabilities, state = self.step(token, style, State(*tensors[:3]), Source(*tensors[3:]))
        return (probabilities, *state)
