"""A Hugging Face BART or T5 with its tokenizer, made ready to fine-tune."""

from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Any, NamedTuple

import torch
import transformers
from tokenizers import Tokenizer, pre_tokenizers
from torch import Tensor, nn

from tameez.classify.encoders import from_hub
from tameez.errors import TameezError
from tameez.normalize.pretrained.vocabulary import trimmed_tokenizer
from tameez.runtime.folder import TOKENIZER
from tameez.runtime.seq2seq import is_seq2seq
from tameez.runtime.subwords import Subwords
from tameez.training.batching import padded

FLOAT_COPY = "float"  # a Hugging Face folder within the run's
_SPECIAL_IDS = ("bos_token_id", "eos_token_id", "pad_token_id", "decoder_start_token_id")
_MASKS = ("<mask>", "<extra_id_0>")  # BART's and T5's
_UNMARKED_SHARE = 0.1  # of training sentences, so that the model can do without the classifier too


class Example(NamedTuple):
    """Token ids, without special ones."""

    source: list[int]
    target: list[int]
    abuse: Sequence[float] = ()  # how strongly each token of the source is marked


class _BartOrT5:
    """Refuses any other model before its weights are downloaded."""

    @staticmethod
    def from_pretrained(pretrained_model_name_or_path: str, revision: str, **options: Any) -> Any:
        name = pretrained_model_name_or_path
        kind = transformers.AutoConfig.from_pretrained(name, revision=revision).model_type
        if kind not in ("bart", "t5"):
            raise TameezError(f"{name} is a {kind} model. Choose a BART or a T5, such as facebook/bart-base.")
        return transformers.AutoModelForSeq2SeqLM.from_pretrained(name, revision=revision, **options)


class Pretrained(nn.Module):
    def __init__(self, name: str) -> None:
        """`name` is a folder or a Hugging Face name, which `NAME@REVISION` pins."""
        super().__init__()
        if is_seq2seq(Path(name)):
            raise TameezError(f"{name} is exported for running. Give --pretrained {Path(name, FLOAT_COPY)}.")
        wrapped, self.network = from_hub(name, "pretrained model", _BartOrT5)
        self.config: Any = self.network.config
        self.is_bart = self.config.model_type == "bart"
        tokenizer: Tokenizer = wrapped.backend_tokenizer
        if len(tokenizer.get_vocab().keys() - wrapped.all_special_tokens) < 2:  # transformers made one up
            raise TameezError(f"{name} has no tokenizer. Save the model's tokenizer in the same folder.")
        tokenizer.no_padding()
        tokenizer.no_truncation()
        self._is_byte_level = isinstance(tokenizer.pre_tokenizer, pre_tokenizers.ByteLevel)
        if self._is_byte_level:  # so that a word is the same token when it comes to open the sentence
            tokenizer.pre_tokenizer = pre_tokenizers.ByteLevel(add_prefix_space=True)
        self.subwords = Subwords(tokenizer)

    @property
    def opening_ids(self) -> list[int]:
        return [self.config.bos_token_id] if self.is_bart else []

    @property
    def start_ids(self) -> list[int]:
        start = getattr(self.config, "decoder_start_token_id", None)
        return [self.config.pad_token_id if start is None else start, *self.opening_ids]

    @property
    def mask_id(self) -> int:
        """Pretraining taught it to write something in this token's place."""
        for token in _MASKS:
            if (found := self.subwords.tokenizer.token_to_id(token)) is not None:
                return found
        raise TameezError("The tokenizer has no mask token. Leave out marks_abuse.")

    @property
    def tables(self) -> list[Tensor]:
        """The token table, and the output layer where that is not the same tensor."""
        layers = self.network.get_input_embeddings(), self.network.get_output_embeddings()
        return list({id(layer.weight): layer.weight for layer in layers}.values())

    def trim(self, texts: Iterable[str], size: int) -> None:
        if not self._is_byte_level:
            raise TameezError(
                "Only a byte-level vocabulary, as BART has, can be trimmed. Leave out vocabulary_size."
            )
        tokenizer, kept = trimmed_tokenizer(self.subwords.tokenizer, texts, size)
        self.subwords = Subwords(tokenizer)
        for table in [*self.tables, *([self.network.final_logits_bias[0]] if self.is_bart else [])]:
            table.data[: len(kept)] = table.data[kept]
        self.network.resize_token_embeddings(len(kept))
        for name in _SPECIAL_IDS:
            if (old := getattr(self.config, name, None)) is not None:
                setattr(self.config, name, kept.index(old))

    def freeze(self, encoder_layers: int) -> None:
        """The token table and the encoder's lowest layers, through which nothing is then propagated back."""
        encoder = self.network.get_encoder()
        layers = encoder.layers if self.is_bart else encoder.block
        if encoder_layers > len(layers):
            raise TameezError(f"The encoder has {len(layers)} layers. Lower frozen_layers.")
        frozen = [*self.tables, *layers[:encoder_layers], encoder.embed_tokens]
        frozen.append(self.network.get_decoder().embed_tokens)
        if self.is_bart and encoder_layers:
            frozen += [encoder.embed_positions, encoder.layernorm_embedding]
        for each in frozen:
            each.requires_grad_(False)

    def set_dropout(self, share: float) -> None:
        for module in self.network.modules():
            for name in ("p", "dropout", "activation_dropout"):
                if isinstance(getattr(module, name, None), float):
                    setattr(module, name, share)

    def forward(self, examples: Sequence[Example]) -> tuple[Tensor, Tensor]:
        """By teacher forcing: the logits for each token of each rewrite and its end, and those tokens."""
        device, end, start = self.network.device, self.config.eos_token_id, self.start_ids
        ids, mask = padded([[*self.opening_ids, *each.source, end] for each in examples], device)
        targets, is_real = padded([[*start, *each.target, end] for each in examples], device)
        embeddings = self._embedded(ids, examples)
        logits = self.network(
            inputs_embeds=embeddings, attention_mask=mask, decoder_input_ids=targets[:, :-1], use_cache=False
        ).logits
        is_real[:, : len(start)] = 0
        is_scored = is_real[:, 1:].bool()
        return logits[is_scored], targets[:, 1:][is_scored]

    def _embedded(self, ids: Tensor, examples: Sequence[Example]) -> Tensor:
        """The mask's embedding is added to each abusive token's, as BERT adds a segment's."""
        table = self.network.get_encoder().embed_tokens
        if not any(each.abuse for each in examples):
            return table(ids)
        abuse, first = torch.zeros(ids.shape), len(self.opening_ids)
        for row, each in zip(abuse, examples, strict=True):
            if not (self.training and torch.rand(()) < _UNMARKED_SHARE):
                row[first : first + len(each.abuse)] = torch.tensor(each.abuse)
        return table(ids) + abuse[..., None].to(ids.device) * table(ids.new_tensor(self.mask_id))

    def loss(self, examples: Sequence[Example]) -> Tensor:
        logits, targets = self(examples)
        return torch.nn.functional.cross_entropy(logits.float(), targets)

    def save(self, folder: Path) -> None:
        """As a Hugging Face folder, which can be exported again or fine-tuned further."""
        self.network.generation_config = transformers.GenerationConfig(
            **{name: getattr(self.config, name, None) for name in _SPECIAL_IDS}
        )
        self.network.save_pretrained(folder)
        self.subwords.tokenizer.save(str(folder / TOKENIZER))
