"""How a classifier is built and trained."""

from typing import Annotated, Literal

import msgspec

from tameez.runtime.config import ROUTING_ROUNDS, Head
from tameez.training.recipes import Count, Schedule, Settings, Share, Weight

Loss = Literal["cross-entropy", "margin"]


class ClassifierRecipe(Settings, frozen=True, kw_only=True):
    encoder: str = "sentence-transformers/all-MiniLM-L6-v2"
    word_vectors: str = ""  # in place of the encoder: a GloVe text file, or "corpus" to train vectors
    head: Head = "capsule"
    head_size: Count = 64
    routing_rounds: Count = ROUTING_ROUNDS  # of a capsule head
    loss: Loss = "cross-entropy"
    window: Annotated[int, msgspec.Meta(ge=8, le=510)] = 96
    extra_words: Annotated[int, msgspec.Meta(ge=0)] = 0  # words of the corpus to add to the vocabulary
    extra_words_guide: str = "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2"
    glossed_below: Annotated[int, msgspec.Meta(ge=0)] = 0  # a Hindi word in fewer posts is read in English
    encoder_rate: Weight = 0.1  # the encoder learns at this share of the schedule's rate
    embedding_rate: Weight = 0.3  # and its table of tokens at this one
    start_share: Share = 0.0  # of each final weight, from the model that training started from
    ngram_share: Share = 0.0  # of each logit, from a linear model of words and runs of letters
    thresholds: dict[str, Share] = msgspec.field(default_factory=dict)  # by label, in place of dev's best
    quantise: bool = False
    schedule: Schedule = Schedule()

    def __post_init__(self) -> None:
        if self.word_vectors and self.head == "pooled":
            raise ValueError("word vectors have no [CLS] to pool, so choose another head")
