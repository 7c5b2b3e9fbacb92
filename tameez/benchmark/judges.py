"""Who says whether a rewrite is civil, and whether it means the same. J's judges train and rank nothing."""

import json
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import get_args

import numpy as np

from tameez.benchmark.bag_of_ngrams import fitted_bag_of_ngrams
from tameez.benchmark.fit import FitJudge
from tameez.benchmark.similarity import SentenceSimilarity
from tameez.benchmark.toxicity import ToxicityClassifier
from tameez.corpora.datasets import Labelled
from tameez.errors import TameezError
from tameez.metrics.rewriting import (
    Civility,
    Formula,
    Rewrite,
    RewritingScores,
    j_signature,
    rewriting_scores,
)
from tameez.runtime.classifier import Classifier
from tameez.runtime.folder import CONFIG
from tameez.text.romanise import romanise
from tameez.text.view import normalised

ENGLISH_SIMILARITY = "sentence-transformers/all-mpnet-base-v2"
MULTILINGUAL_SIMILARITY = "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2"
# As in clef24/text-detoxification/evaluate.py of pan-webis-de/pan-code, at 88037f46.
TEXTDETOX_TOXICITY = "textdetox/xlmr-large-toxicity-classifier"
TEXTDETOX_SIMILARITY = "sentence-transformers/LaBSE"
_HINDI_MARKERS = frozenset("hai hain nahi nhi kya ka ke ki ko se mein bhi aur tha raha yeh ye toh".split())


@dataclass(frozen=True)
class JudgeChoice:
    """The user's own judges, in place of those that suit the formula and the data."""

    classifier: Path | str | None = None
    similarity: str | None = None
    formula: Formula = "tameez"
    corpora: Path | None = None  # to train a judge on

    def __post_init__(self) -> None:
        if self.formula not in get_args(Formula):
            raise TameezError(
                f"There is no formula {self.formula!r}. Choose from: {', '.join(get_args(Formula))}."
            )

    @property
    def is_textdetox(self) -> bool:
        return self.formula == "textdetox-2024"

    def settings(self) -> list[object]:
        """Stored runs have no entry for the default formula."""
        classifier = Path(self.classifier).as_posix() if self.classifier else "None"
        return [classifier, self.similarity, *([self.formula] if self.is_textdetox else [])]


class Judges:
    """By our formula, English with references gets published judges; the rest, one trained on `posts()`."""

    def __init__(
        self, texts: list[str], has_references: bool, posts: Callable[[], Labelled], choice: JudgeChoice
    ) -> None:
        self._choice = choice
        is_standard = has_references and not mostly_hindi(texts)
        classifier = choice.classifier
        if choice.is_textdetox:
            classifier, similarity = classifier or TEXTDETOX_TOXICITY, TEXTDETOX_SIMILARITY
        else:
            similarity = ENGLISH_SIMILARITY if is_standard else MULTILINGUAL_SIMILARITY
        similarity = str(choice.similarity or similarity)
        self.description: dict = {"sim": similarity, "formula": choice.formula}
        self._digest: str | None = None
        if classifier:
            self._civility = (self._hub_judge if _is_hub_model(classifier) else self._own_judge)(classifier)
        elif is_standard:
            self._civility = self._profanity_check()
        else:
            self._civility = self._trained_judge(posts().merged())
        self._similarity = SentenceSimilarity(similarity, as_published=choice.is_textdetox)
        self._fit = FitJudge()
        self.description["fit"] = self._fit.digest

    def scores(self, rewrites: list[Rewrite]) -> RewritingScores:
        fit = self._fit(rewrites)
        scores = rewriting_scores(rewrites, self._civility, self._similarity, self._choice.formula, fit)
        scores.figures["judges"] = self.description
        if "j" in scores.figures:
            scores.figures["signatures"]["j"] = j_signature(self.description)
        return scores

    def refuse_own_work(self, *classifier_digests: str | None) -> None:
        if self._digest and self._digest in classifier_digests:
            raise TameezError(
                "The judge is the classifier that these rewrites were made to pass. Name another."
            )

    def _profanity_check(self) -> Civility:
        from profanity_check import predict_prob

        self.description["sta"] = "alt-profanity-check"
        return lambda outputs: predict_prob(outputs) < 0.5

    def _hub_judge(self, name: Path | str) -> Civility:
        judge = ToxicityClassifier(str(name))
        self.description["sta"] = str(name)
        return judge if self._choice.is_textdetox else lambda outputs: judge(outputs) > 0.5

    def _own_judge(self, folder: Path | str) -> Civility:
        judge = Classifier(folder)
        self._digest = judge.folder.digest
        self.description |= {"sta": judge.folder.name, "sta_digest": self._digest[:8]}

        def civility(text: str) -> float:
            scores = judge.scores(normalised(text))
            return 1 - max(scores.values()) if self._choice.is_textdetox else not judge.flags(scores)

        return lambda outputs: np.array([*map(civility, outputs)])

    def _trained_judge(self, posts: Labelled) -> Civility:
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


def _is_hub_model(name: Path | str) -> bool:
    """A Hugging Face name or folder. Anything else goes to our own loader, which says what is wrong."""
    if not Path(name).exists():
        return not Path(name).is_absolute() and str(name) != "bundled"
    try:
        return "model_type" in json.loads((Path(name) / CONFIG).read_bytes())
    except (OSError, ValueError, TypeError):
        return False
