"""What a model folder's config.json holds. docs/models.md describes the format."""

from typing import Annotated, Any, Literal

import msgspec

FORMAT_VERSION = 1
ROUTING_ROUNDS = 3

Head = Literal["capsule", "pooled", "cnn", "lstm", "gru"]
Cell = Literal["gru", "lstm", "rnn"]
TokenId = Annotated[int, msgspec.Meta(ge=0)]


class Label(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
    """A label's probability is sigmoid(scale * logit + shift). It is flagged from `threshold` up."""

    name: str
    threshold: Annotated[float, msgspec.Meta(ge=0, le=1)] = 0.5
    scale: float = 1.0
    shift: float = 0.0
    doubt: Annotated[float, msgspec.Meta(ge=0, le=1)] | None = None  # from here up, no post is rewritten


class FirstStage(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
    size: int
    threshold: float = msgspec.field(name="bar")  # a post is cleared where the logit for "any flag" is lower


class ModelConfig(msgspec.Struct, kw_only=True, tag_field="kind"):
    format_version: int = FORMAT_VERSION
    made_from: dict[str, Any] = {}  # the recipe, its seed, and the rows of each corpus
    checksums: dict[str, str] = {}  # SHA-256 of each other file


class ClassifierConfig(ModelConfig, tag="classifier", kw_only=True):
    labels: list[Label]
    head: Head
    head_size: int
    encoder: dict[str, Any]  # a Hugging Face config, or the shape of a table of word vectors
    window: Annotated[int, msgspec.Meta(ge=1, le=510)]  # tokens read at a time
    opening_id: TokenId
    closing_id: TokenId
    routing_rounds: Annotated[int, msgspec.Meta(ge=1)] = ROUTING_ROUNDS  # of a capsule head
    ngram_share: Annotated[float, msgspec.Meta(ge=0, le=1)] = 0.0  # of each logit, from the n-gram model
    first_stage: FirstStage | None = None
    span_threshold: Annotated[float, msgspec.Meta(ge=0, le=1)] | None = None  # set if there is a token head
    attributes: list[str] = []  # further outputs, which raise no flag
    batch_invariant: bool = False  # whether a row's logits are the same in any batch of equal lengths

    def __post_init__(self) -> None:
        if len({label.name for label in self.labels}) < len(self.labels):
            raise ValueError("two labels have the same name")


class Architecture(msgspec.Struct, frozen=True, kw_only=True, forbid_unknown_fields=True):
    """A normalizer's shape. The defaults are ours; the paper's baselines turn things off."""

    cell: Cell = "gru"
    bidirectional: bool = True
    attention: bool = True
    copy: bool = True
    embedding_size: Annotated[int, msgspec.Meta(ge=1)] = 128
    # For each direction of the encoder. The decoder has twice as many.
    hidden_size: Annotated[int, msgspec.Meta(ge=1)] = 128
    dropout: Annotated[float, msgspec.Meta(ge=0, lt=1)] = 0.25

    def __post_init__(self) -> None:
        if self.copy and not self.attention:
            raise ValueError("copying points with attention, so set attention = true or copy = false")


class NormalizerConfig(ModelConfig, tag="normalizer", kw_only=True):
    architecture: Architecture
    vocabulary_size: int
    writable_size: int  # tokens that can be written without being copied
    start_id: TokenId
    end_id: TokenId
    judges_fluency: bool = False


class Seq2SeqConfig(ModelConfig, tag="seq2seq", kw_only=True):
    """A fine-tuned BART or T5. Its layers are described by the graphs alone."""

    opening_ids: list[TokenId]  # before the source
    start_ids: Annotated[list[TokenId], msgspec.Meta(min_length=1)]  # before the output
    end_id: TokenId
    longest_input: Annotated[int, msgspec.Meta(ge=1)]  # tokens
    reads_devanagari: bool  # whether its pairs had any
    mask_id: TokenId | None = None  # whose embedding marks the abusive tokens, if it was trained so
