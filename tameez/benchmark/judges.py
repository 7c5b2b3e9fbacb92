"""Who says whether a rewrite is civil, and whether it means the same. No judge trains or ranks anything."""

from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import torch

from tameez.benchmark.bag_of_ngrams import fitted_bag_of_ngrams
from tameez.classify.encoders import from_hub
from tameez.corpora.datasets import Labelled
from tameez.errors import TameezError
from tameez.metrics.rewriting import IsCivil, Rewrite, RewritingScores, rewriting_scores
from tameez.runtime.classifier import Classifier
from tameez.text.romanise import romanise
from tameez.text.view import normalised
from tameez.training.batching import sorted_batches

ENGLISH_SIMILARITY = "sentence-transformers/all-mpnet-base-v2"
MULTILINGUAL_SIMILARITY = "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2"
_HINDI_MARKERS = frozenset("hai hain nahi nhi kya ka ke ki ko se mein bhi aur tha raha yeh ye toh".split())


@dataclass(frozen=True)
class JudgeChoice:
    """The user's own judges, in place of those that suit the data."""

    classifier: Path | str | None = None
    similarity: str | None = None


class SentenceSimilarity:
    """The cosine of mean-pooled token vectors. Each text is embedded once."""

    def __init__(self, name: str) -> None:
        self._tokenizer, self._model = from_hub(name, "similarity judge")
        self._vectors: dict[str, np.ndarray] = {}

    @torch.no_grad()
    def __call__(self, texts: list[str], others: list[str]) -> np.ndarray:
        new = sorted({*texts, *others} - self._vectors.keys())
        longest = min(self._tokenizer.model_max_length, self._model.config.max_position_embeddings)
        for rows in sorted_batches([len(text) for text in new]):
            chunk = [new[row] for row in rows]
            batch = self._tokenizer(
                chunk, padding=True, truncation=True, max_length=longest, return_tensors="pt"
            )
            pooled = (self._model(**batch)[0] * batch["attention_mask"][..., None]).sum(1)
            self._vectors.update(zip(chunk, torch.nn.functional.normalize(pooled).numpy(), strict=True))
        return np.array([self._vectors[a] @ self._vectors[b] for a, b in zip(texts, others, strict=True)])


class Judges:
    """English with references gets the published judges. Anything else gets one trained on `posts()`."""

    def __init__(
        self, texts: list[str], has_references: bool, posts: Callable[[], Labelled], choice: JudgeChoice
    ) -> None:
        is_standard = has_references and not mostly_hindi(texts)
        similarity = choice.similarity or (ENGLISH_SIMILARITY if is_standard else MULTILINGUAL_SIMILARITY)
        self.description: dict = {"sim": similarity}
        self._digest: str | None = None
        if choice.classifier:
            self._is_civil = self._named_judge(choice.classifier)
        elif is_standard:
            self._is_civil = self._profanity_check()
        else:
            self._is_civil = self._trained_judge(posts().merged())
        self._similarity = SentenceSimilarity(similarity)

    def scores(self, rewrites: list[Rewrite]) -> RewritingScores:
        scores = rewriting_scores(rewrites, self._is_civil, self._similarity)
        scores.figures["judges"] = self.description
        return scores

    def refuse_own_work(self, *classifier_digests: str | None) -> None:
        if self._digest and self._digest in classifier_digests:
            raise TameezError(
                "The judge is the classifier that these rewrites were made to pass. Name another."
            )

    def _profanity_check(self) -> IsCivil:
        from profanity_check import predict_prob

        self.description["sta"] = "alt-profanity-check"
        return lambda outputs: predict_prob(outputs) < 0.5

    def _named_judge(self, folder: Path | str) -> IsCivil:
        judge = Classifier(folder)
        self._digest = judge.folder.digest
        self.description["sta"] = judge.folder.name
        return lambda outputs: np.array([not judge.flags(judge.scores(normalised(text))) for text in outputs])

    def _trained_judge(self, posts: Labelled) -> IsCivil:
        train, dev = posts.split("train"), posts.split("dev")
        if train["abusive"].nunique() < 2 or dev.empty:
            raise TameezError(
                "These posts have no training split to train a judge on. Name one with --sta-judge."
            )
        judge = fitted_bag_of_ngrams(train)
        self.description["sta"] = (
            f"TF-IDF + logistic regression, trained on {', '.join(posts.training_rows())}"
        )
        self.description["sta_dev_accuracy"] = round(
            100 * judge.score(dev["text"].tolist(), dev["abusive"] == 1), 1
        )
        return lambda outputs: ~judge.predict(outputs)


def mostly_hindi(texts: list[str]) -> bool:
    """Whether enough posts are Hindi, in either script, to leave an English judge blind."""
    hindi = sum(not _HINDI_MARKERS.isdisjoint(romanise(text).lower().split()) for text in texts)
    return hindi > 0.2 * len(texts)
