"""The way of a post: read, classify, and rewrite or withhold."""

import sys
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import replace
from functools import lru_cache, partial
from numbers import Number
from pathlib import Path
from typing import TYPE_CHECKING, Any

import regex

from tameez.dumps.post import LONGEST_POST
from tameez.errors import TameezError
from tameez.pipeline.detect import detect
from tameez.pipeline.result import Result, SkippedReason
from tameez.pipeline.rewriting import Rewriter
from tameez.pipeline.terms import Terms
from tameez.runtime.classifier import Classifier
from tameez.runtime.normalizer import Normalizer
from tameez.text.edits import apply_edits
from tameez.text.scripts import script_of

if TYPE_CHECKING:
    import pandas as pd

_POSTS_REMEMBERED = 20_000
_LONGEST_REMEMBERED = 600  # characters
_BLANK = regex.compile(r"[\s\p{DI}\p{Cc}]*")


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
        self._terms = Terms(terms)
        self._rewriter = Rewriter(self._classifier, self._normalizer, self._terms)
        self._device = device
        self._given_thresholds = {label: self._classifier.thresholds[label] for label in thresholds or ()}
        self._remembered = lru_cache(maxsize=_POSTS_REMEMBERED)(self._judged)  # dumps are mostly retweets
        self._folders = tuple(
            None if path is None else Path(path).resolve() for path in (classifier, normalizer)
        )

    def __reduce__(self) -> tuple[Any, ...]:
        """A copy, such as a worker process gets, loads the same folders: sessions cannot be pickled."""
        settings: dict[str, Any] = {"first_stage": self._classifier.has_first_stage, "device": self._device}
        remake = partial(type(self), thresholds=self._given_thresholds, **settings)
        return remake, self._folders, {"terms": self._terms}

    def __setstate__(self, state: dict[str, Any]) -> None:
        self._terms = state["terms"]
        self._rewriter = Rewriter(self._classifier, self._normalizer, self._terms)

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
        """Scores and flags alone: the status is `clean`, `flagged` or `skipped`."""
        return self._result(text, "0", rewrites=False)

    def detox(self, text: str | None) -> Result:
        """The status is `clean`, `rewritten`, `withheld` or `skipped`."""
        return self._result(text, "0", rewrites=True)

    def classify_many(self, texts: Iterable[str | None]) -> Iterator[Result]:
        """Lazily and in order. Each result's id is its position."""
        return (self._result(text, str(at), rewrites=False) for at, text in enumerate(_posts(texts)))

    def detox_many(self, texts: Iterable[str | None]) -> Iterator[Result]:
        """Lazily and in order. Each result's id is its position."""
        return (self._result(text, str(at), rewrites=True) for at, text in enumerate(_posts(texts)))

    def classify_frame(self, frame: "pd.DataFrame", text_column: str | None = None) -> "pd.DataFrame":
        """A copy of `frame` with the `tameez_*` columns added."""
        from tameez.pipeline.frames import with_results

        return with_results(frame, self.classify_many, self.labels, text_column, rewrites=False)

    def detox_frame(self, frame: "pd.DataFrame", text_column: str | None = None) -> "pd.DataFrame":
        """A copy of `frame` with the `tameez_*` columns added."""
        from tameez.pipeline.frames import with_results

        return with_results(frame, self.detox_many, self.labels, text_column, rewrites=True)

    def _result(self, value: object, post_id: str, rewrites: bool) -> Result:
        text = _text_of(value)
        judge = self._remembered if text and len(text) <= _LONGEST_REMEMBERED else self._judged
        found = judge(text, rewrites)
        # A copy, so that a caller who changes one result changes no other.
        scores = found.scores and dict(found.scores)
        return replace(found, id=post_id, scores=scores, flags=list(found.flags), edits=list(found.edits))

    def _judged(self, text: str | None, rewrites: bool) -> Result:
        script = script_of(text[:LONGEST_POST]) if text else "latin"
        result = partial(Result, id="", text=text, script=script)
        reason = _reason_to_skip(text, script)
        if reason or text is None:
            return result(status="skipped", reason=reason)
        words = self._terms.view(text)
        scores, _, spans, _ = detect(self._classifier, [(text, words)])[0]
        result = partial(result, spans=spans)
        if self._terms.barred(words):
            scores["offensive" if "offensive" in scores else self.labels[0]] = 1.0
        if not (flags := self._classifier.flags(scores)):
            return result(status="clean", scores=scores, output=text if rewrites else None)
        if not rewrites:
            return result(status="flagged", scores=scores, flags=flags)
        outcome = self._rewriter.rewrite(text, words, flags)
        if isinstance(outcome, str):
            return result(status="withheld", scores=scores, flags=flags, reason=outcome)
        output = apply_edits(text, outcome)
        return result(status="rewritten", scores=scores, flags=flags, output=output, edits=outcome)


def _posts(texts: Iterable[str | None]) -> Iterable[str | None]:
    """Refuse what would iterate without complaint, but not over posts."""
    if isinstance(texts, str | bytes):
        raise TameezError(
            "This takes many posts, and was given one. Use detox or classify, or put it in a list."
        )
    if hasattr(texts, "columns"):
        raise TameezError("This takes posts, and was given a table. Use detox_frame or classify_frame.")
    return texts


def _text_of(value: object) -> str | None:
    """A post as a column of pandas may hold it: missing in several ways, or read as a number."""
    if value is None or isinstance(value, str):
        return value
    pandas = sys.modules.get("pandas")
    if pandas and (value is pandas.NA or value is pandas.NaT):
        return None
    if isinstance(value, Number):
        return str(value) if value == value else None
    raise TameezError(
        f"A post must be text, and this one is {type(value).__name__}. Convert it to str first."
    )


def _reason_to_skip(text: str | None, script: str) -> SkippedReason | None:
    if text is None or _BLANK.fullmatch(text):
        return "empty"
    if len(text) > LONGEST_POST:
        return "too_long"
    return "unsupported_script" if script == "other" else None
