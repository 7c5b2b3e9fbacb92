"""The five steps put together: detect, policy, propose, verify and rank."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any

from tameez.dumps.post import LONGEST_POST
from tameez.errors import TameezError
from tameez.pipeline.cascade import SURE, Cascade, Stage
from tameez.pipeline.posts import Detector, Post
from tameez.pipeline.propose import DeletingRewriter, NormalizerRewriter, Rewriter, Seq2SeqRewriter
from tameez.pipeline.rank import Ranking, Scorer
from tameez.pipeline.result import Result
from tameez.pipeline.skipping import readable
from tameez.pipeline.streaming import Batch, ResultCache, stream
from tameez.pipeline.terms import Terms
from tameez.runtime.classifier import Classifier
from tameez.runtime.normalizer import Normalizer
from tameez.runtime.ranker import Ranker
from tameez.runtime.seq2seq import Seq2Seq, load_normalizer
from tameez.text.edits import apply_edits
from tameez.text.escapes import unescaped
from tameez.text.scripts import script_of
from tameez.text.view import reading

if TYPE_CHECKING:
    import pandas as pd


class Detoxifier:
    """Classifies and rewrites posts with the bundled models, or with the model folders named.

    `thresholds` replaces the model's own threshold for the labels that it names. `terms` is a file of words
    to allow, block or replace. `first_stage` lets a small model clear the plainly harmless posts. `rewriters`
    are asked in turn about the posts that the bundled models could not rewrite. With `mask`, a rude post that
    has no fit rewrite comes out with its spans blanked. `fast` does without the bundled BART rewriter.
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
        rewriters: Sequence[Rewriter] = (),
        mask: bool = False,
        fast: bool = False,
    ) -> None:
        if not isinstance(rewriters, Sequence) or not all(
            isinstance(each, Rewriter) and not isinstance(each, type) for each in rewriters
        ):
            raise TameezError("Give rewriters as a list of objects that have a name and a propose method.")
        self._classifier = Classifier(classifier, thresholds, device, first_stage)
        self._normalizer = load_normalizer(normalizer)
        self._fast = bool(fast)
        self._seq2seq = Seq2Seq() if normalizer is None and not fast else None
        self._ranker = Ranker()
        self._device = device
        self._given_thresholds = {label: self._classifier.thresholds[label] for label in thresholds or ()}
        self._folders = tuple(
            None if path is None else Path(path).resolve() for path in (classifier, normalizer)
        )
        self.__setstate__({"terms": Terms(terms), "rewriters": tuple(rewriters), "mask": bool(mask)})

    def __reduce__(self) -> tuple[Any, ...]:
        """A copy, such as a worker process gets, loads the same folders: sessions cannot be pickled."""
        settings: dict[str, Any] = {"first_stage": self._classifier.has_first_stage, "device": self._device}
        remake = partial(type(self), thresholds=self._given_thresholds, fast=self._fast, **settings)
        return remake, self._folders, {"terms": self._terms, "rewriters": self._rewriters, "mask": self._mask}

    def __setstate__(self, state: dict[str, Any]) -> None:
        self._terms, self._rewriters, self._mask = state["terms"], state["rewriters"], state["mask"]
        self._detector = Detector(self._classifier, self._terms)
        # A user's normalizer has its own style: no other bundled rewriter competes, and its order stands.
        is_users = self._folders[1] is not None
        first: list[Rewriter]
        if isinstance(self._normalizer, Seq2Seq):
            first, scoring = [Seq2SeqRewriter(self._normalizer)], Normalizer()
        else:
            scoring = self._normalizer
            first = [NormalizerRewriter(scoring), *([] if is_users else [DeletingRewriter()])]
        ranking = Ranking(self._ranker, Scorer(scoring, self._detector), keeps_order=is_users)
        later = [*([Seq2SeqRewriter(self._seq2seq)] if self._seq2seq else []), *self._rewriters]
        stages = [Stage(first, SURE if self._seq2seq else 0), *(Stage([rewriter]) for rewriter in later)]
        self._cascade = Cascade(self._detector, stages, ranking, self._mask)
        self._classify_cache, self._detox_cache = ResultCache(), ResultCache()

    @property
    def labels(self) -> list[str]:
        return list(self._classifier.thresholds)

    def describe(self) -> dict[str, Any]:
        """Everything that decides a result: each model, with a digest of its content, and the settings."""
        folders: dict[str, Any] = {
            "classifier": self._classifier.folder,
            "normalizer": self._normalizer.folder,
            "ranker": self._ranker.folder,
        }
        if self._seq2seq:
            folders["rewriter"] = self._seq2seq.folder
        models = {kind: {"name": folder.name, "digest": folder.digest} for kind, folder in folders.items()}
        return models | {
            "thresholds": dict(self._classifier.thresholds),
            "given_thresholds": dict(self._given_thresholds),
            "terms": self._terms.digest,
            "first_stage": self._classifier.has_first_stage,
            "device": self._device,
            "rewriters": [rewriter.name for rewriter in self._rewriters],
            "mask": self._mask,
            "fast": self._fast,
        }

    def classify(self, text: str | None) -> Result:
        """Scores, flags and spans alone: the status is `clean`, `flagged` or `skipped`."""
        return next(stream([text], self._classify, self._classify_cache))

    def detox(self, text: str | None) -> Result:
        """The status is `clean`, `rewritten`, `masked`, `withheld` or `skipped`."""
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
        results: list[Result] = []
        rude: dict[int, Post] = {}
        for at, (result, post) in enumerate(self._detect(texts)):
            if post is not None:
                status, reason = post.decision
                if status == "flagged" and post.text != result.text:  # an edit would publish the unread part
                    status, reason = "withheld", "no_safe_rewrite"
                result = replace(
                    result, status=status, reason=reason, output=None if post.flags else post.text
                )
                if status == "flagged":
                    rude[at] = post
            results.append(result)
        for (at, post), outcome in zip(rude.items(), self._cascade.outcomes([*rude.values()]), strict=True):
            output = None if outcome.reason else apply_edits(post.text, outcome.edits)
            results[at] = replace(results[at], output=output, **outcome._asdict())
        return results

    def _detect(self, texts: Batch) -> Iterator[tuple[Result, Post | None]]:
        """What `classify` gives for each text, with the readable part of the post unless it is skipped."""
        parts = [readable(text, self._detector) for text in texts]
        posts = iter(self._detector.posts(part.text for part in parts if part.text is not None))
        for text, part in zip(texts, parts, strict=True):
            record = partial(Result, id="", text=text, script=script_of((text or "")[:LONGEST_POST]))
            post = None if part.text is None else next(posts)
            if post is None or (part.reason and not post.flags):
                yield record(status="skipped", reason=part.reason), None
            else:
                record = partial(record, scores=post.scores, flags=post.flags, spans=post.spans)
                yield record(status="flagged" if post.flags else "clean"), post
