"""The way of a post: detect, then apply the policy, then rewrite or withhold."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any

from tameez.dumps.post import LONGEST_POST
from tameez.pipeline.posts import Detector, Post
from tameez.pipeline.result import Result
from tameez.pipeline.rewriting import Rewriter
from tameez.pipeline.skipping import reason_to_skip
from tameez.pipeline.streaming import Batch, ResultCache, stream
from tameez.pipeline.terms import Terms
from tameez.runtime.classifier import Classifier
from tameez.runtime.normalizer import Normalizer
from tameez.text.edits import apply_edits
from tameez.text.escapes import unescaped
from tameez.text.scripts import script_of
from tameez.text.view import reading

if TYPE_CHECKING:
    import pandas as pd


class Detoxifier:
    """Classifies and rewrites posts with the bundled models, or with the model folders named.

    `thresholds` replaces the model's own threshold for the labels that it names. `terms` is a file of words
    to allow, block or replace. `first_stage` lets a small model clear the plainly harmless posts.
    """

    def __init__(
        self,
        classifier: Path | str | None = None,
        normalizer: Path | str | None = None,
        *,
        thresholds: Mapping[str, float] | None = None,
        terms: Path | str | None = None,
        first_stage: bool = True,
        device: str = "cpu",
    ) -> None:
        self._classifier = Classifier(classifier, thresholds, device, first_stage)
        self._normalizer = Normalizer(normalizer)
        self._device = device
        self._given_thresholds = {label: self._classifier.thresholds[label] for label in thresholds or ()}
        self._folders = tuple(
            None if path is None else Path(path).resolve() for path in (classifier, normalizer)
        )
        self.__setstate__({"terms": Terms(terms)})

    def __reduce__(self) -> tuple[Any, ...]:
        """A copy, such as a worker process gets, loads the same folders: sessions cannot be pickled."""
        settings: dict[str, Any] = {"first_stage": self._classifier.has_first_stage, "device": self._device}
        remake = partial(type(self), thresholds=self._given_thresholds, **settings)
        return remake, self._folders, {"terms": self._terms}

    def __setstate__(self, state: dict[str, Any]) -> None:
        self._terms = state["terms"]
        self._detector = Detector(self._classifier, self._terms)
        self._rewriter = Rewriter(self._classifier, self._normalizer, self._terms)
        self._classify_cache, self._detox_cache = ResultCache(), ResultCache()

    @property
    def labels(self) -> list[str]:
        return list(self._classifier.thresholds)

    def describe(self) -> dict[str, Any]:
        """Everything that decides a result: each model, with a digest of its content, and the settings."""
        folders: dict[str, Any] = {
            "classifier": self._classifier.folder,
            "normalizer": self._normalizer.folder,
        }
        models = {kind: {"name": folder.name, "digest": folder.digest} for kind, folder in folders.items()}
        return models | {
            "thresholds": dict(self._classifier.thresholds),
            "given_thresholds": dict(self._given_thresholds),
            "terms": self._terms.digest,
            "first_stage": self._classifier.has_first_stage,
            "device": self._device,
        }

    def classify(self, text: str | None) -> Result:
        """Scores, flags and spans alone: the status is `clean`, `flagged` or `skipped`."""
        return next(stream([text], self._classify, self._classify_cache))

    def detox(self, text: str | None) -> Result:
        """The status is `clean`, `rewritten`, `withheld` or `skipped`."""
        return next(stream([text], self._detox, self._detox_cache))

    def classify_many(self, texts: Iterable[str | None]) -> Iterator[Result]:
        """Lazily and in order. Each result's id is its position."""
        return stream(texts, self._classify, self._classify_cache)

    def detox_many(self, texts: Iterable[str | None]) -> Iterator[Result]:
        """Lazily and in order. Each result's id is its position."""
        return stream(texts, self._detox, self._detox_cache)

    def classify_frame(
        self, frame: "pd.DataFrame", text_column: str | Sequence[str] | None = None
    ) -> "pd.DataFrame":
        """A copy of `frame` with the `tameez_*` columns added."""
        from tameez.pipeline.frames import with_results

        return with_results(frame, self.classify_many, self.labels, text_column, rewrites=False)

    def detox_frame(
        self, frame: "pd.DataFrame", text_column: str | Sequence[str] | None = None
    ) -> "pd.DataFrame":
        """A copy of `frame` with the `tameez_*` columns added."""
        from tameez.pipeline.frames import with_results

        return with_results(frame, self.detox_many, self.labels, text_column, rewrites=True)

    def _attributes(self, text: str) -> dict[str, float]:
        """The classifier's outputs that raise no flag, for the service's Perspective route."""
        return self._classifier.attributes(reading(self._terms.view(unescaped(text))))

    def _classify(self, texts: Batch) -> list[Result]:
        return [result for result, _ in self._detect(texts)]

    def _detox(self, texts: Batch) -> list[Result]:
        results = []
        for result, post in self._detect(texts):
            if result.status == "clean":
                result = replace(result, output=result.text)
            elif post and isinstance(
                outcome := self._rewriter.rewrite(post.text, post.words, post.flags), str
            ):
                result = replace(result, status="withheld", reason=outcome)
            elif post:
                result = replace(
                    result, status="rewritten", output=apply_edits(post.text, outcome), edits=outcome
                )
            results.append(result)
        return results

    def _detect(self, texts: Batch) -> Iterator[tuple[Result, Post | None]]:
        """What `classify` gives for each text, with the post unless it is skipped."""
        scripts = [script_of((text or "")[:LONGEST_POST]) for text in texts]
        reasons = list(map(reason_to_skip, texts, scripts))
        posts = iter(
            self._detector.posts(
                text for text, reason in zip(texts, reasons, strict=True) if text and not reason
            )
        )
        for text, script, reason in zip(texts, scripts, reasons, strict=True):
            record = partial(Result, id="", text=text, script=script)
            if reason:
                yield record(status="skipped", reason=reason), None
            else:
                post = next(posts)
                record = partial(record, scores=post.scores, flags=post.flags, spans=post.spans)
                yield record(status="flagged" if post.flags else "clean"), post
