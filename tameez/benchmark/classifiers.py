"""The paper's six classifiers and two reference rows, on the same splits and budget."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path

import numpy as np
from msgspec.structs import replace

from tameez.benchmark.bag_of_ngrams import fitted_bag_of_ngrams
from tameez.benchmark.runs import Job, Outcome, RunFolder
from tameez.classify.recipe import ClassifierRecipe
from tameez.classify.training import train_classifier
from tameez.classify.word_vectors import FROM_CORPUS
from tameez.corpora.datasets import Labelled
from tameez.metrics.classification import classification_figures
from tameez.runtime.classifier import Classifier
from tameez.runtime.config import Head
from tameez.text.view import normalised

BERT_HEADS: dict[str, Head] = {
    "BERT": "pooled",
    "BERT + CNN": "cnn",
    "BERT + LSTM": "lstm",
    "BERT + GRU": "gru",
    "BERT-Capsule": "capsule",
}
OURS = "BERT-Capsule"


@dataclass(frozen=True)
class ClassifierBench:
    """`posts` has the one label `abusive`. Every row trained here starts from `recipe` alone."""

    folder: RunFolder
    posts: Labelled
    recipe: ClassifierRecipe
    searched: Mapping[str, ClassifierRecipe] = field(default_factory=dict)  # rows that a search added

    def recipes(self) -> dict[str, ClassifierRecipe]:
        vectors = self.recipe.word_vectors or FROM_CORPUS
        name = "Bi-LSTM on corpus-trained vectors" if vectors == FROM_CORPUS else "Bi-LSTM on GloVe"
        # It has no pretrained layers to protect, and much more to learn in the same number of steps.
        lstm = replace(self.recipe, word_vectors=vectors, head="lstm", head_size=256, embedding_rate=10)
        berts = {
            model: replace(self.recipe, word_vectors="", head=head) for model, head in BERT_HEADS.items()
        }
        return {name: lstm} | berts | dict(self.searched)

    def reference_jobs(self) -> list[Job]:
        rows = {"majority class": self._majority, "TF-IDF + logistic regression": self._bag_of_ngrams}
        return [Job(model, 1, self.posts.digest(), do) for model, do in rows.items()]

    def job(self, model: str, seed: int) -> Job:
        return Job(
            model, seed, [self.recipes()[model], self.posts.digest()], partial(self._network, model, seed)
        )

    def given_job(self, model: str, classifier: Classifier) -> Job:
        settings = [classifier.folder.digest, self.posts.digest()]
        return Job(model, 1, settings, partial(self._flags, classifier))

    def trained(self, model: str, seed: int) -> Path:
        recipe = self.recipes()[model]
        recipe = replace(recipe, schedule=replace(recipe.schedule, seed=seed))
        train = partial(train_classifier, recipe=recipe, posts=self.posts)
        return self.folder.model(model, seed, [recipe, self.posts.digest()], train)

    def gold(self) -> np.ndarray:
        return self.posts.split("test")["abusive"].to_numpy() == 1

    def _network(self, model: str, seed: int) -> Outcome:
        return self._flags(Classifier(self.trained(model, seed)))

    def _flags(self, classifier: Classifier) -> Outcome:
        texts = self.posts.split("test")["text"]
        return self._outcome(
            np.array([bool(classifier.flags(classifier.scores(normalised(text)))) for text in texts])
        )

    def _majority(self) -> Outcome:
        return self._outcome(np.full(len(self.gold()), self.posts.split("train")["abusive"].mean() > 0.5))

    def _bag_of_ngrams(self) -> Outcome:
        model = fitted_bag_of_ngrams(self.posts.split("train"))
        return self._outcome(model.predict(self.posts.split("test")["text"].tolist()))

    def _outcome(self, predicted: np.ndarray) -> Outcome:
        return classification_figures(self.gold(), predicted), predicted.astype(int).tolist()
