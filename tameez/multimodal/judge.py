"""Classifying a meme by its words, and by its picture if the model sees one."""

import os
from collections.abc import Mapping
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

import pandas as pd

from tameez.dumps.post import LONGEST_POST
from tameez.errors import TameezError
from tameez.multimodal.images import UnreadableImageError, image_bytes, picture
from tameez.multimodal.ocr.reader import Ocr, Reader, Words
from tameez.multimodal.trained import MemeModel
from tameez.pipeline.detoxifier import Detoxifier
from tameez.pipeline.result import Result, SkippedReason
from tameez.runtime.thresholds import checked_thresholds
from tameez.text.scripts import script_of
from tameez.text.unread import unread

_OF_REWRITING = ("normalizer", "ranker", "rewriter", "rewriters", "mask", "fast")


class MemeJudge:
    """Judges memes by their words with a text classifier, or with `model`, a trained model of memes."""

    def __init__(
        self,
        model: Path | str | None = None,
        *,
        classifier: Path | str | None = None,
        ocr: Ocr | None = None,
        thresholds: Mapping[str, float] | None = None,
    ) -> None:
        if model is not None and classifier is not None:
            raise TameezError("--model takes the place of --classifier. Give only one of the two.")
        if not isinstance(ocr, Ocr | None):
            raise TameezError(f"ocr is {ocr!r}. Give an Ocr, as in ocr=Ocr('tesseract').")
        self._reader = Reader(ocr or Ocr())
        self._folders = [None if path is None else Path(path).resolve() for path in (model, classifier)]
        self._model = Detoxifier(classifier, thresholds=thresholds) if model is None else MemeModel(model)
        self._thresholds = checked_thresholds(thresholds, self.labels)

    def __reduce__(self) -> tuple[Any, ...]:
        model, classifier = self._folders
        remake = partial(type(self), classifier=classifier, ocr=self._reader.ocr, thresholds=self._thresholds)
        return remake, (model,)

    @property
    def labels(self) -> list[str]:
        return self._model.labels if isinstance(self._model, Detoxifier) else self._model.config.classes[1:]

    def describe(self) -> dict[str, Any]:
        """Everything that decides a result."""
        if isinstance(self._model, Detoxifier):
            models = {key: value for key, value in self._model.describe().items() if key not in _OF_REWRITING}
        else:
            folder = self._model.folder
            models = {"memes": {"name": folder.name, "digest": folder.digest}, "thresholds": self._thresholds}
        return models | {"ocr": self._reader.describe()}

    def classify(self, image: Path | str, *, text: str | None = None, caption: str | None = None) -> Result:
        """`text` is the image's words, if they need not be read. `caption` is what was posted with it."""
        if not isinstance(image, str | os.PathLike):
            raise TameezError(f"The image is a {type(image).__name__}. Give the path of its file.")
        name, text, caption = os.fspath(image), _given(text), _given(caption)
        try:
            content = image_bytes(image)
            words = self._reader.read(content) if text is None else Words(text)
            result = self._classified(words.confident_text, caption, content)
            reason = self._reason_to_skip(words, caption) or result.reason
            # A doubtful line may be noise, so it raises no flag. It may be abuse, so it can forbid "clean".
            if words.text != words.confident_text and not (reason or result.flags):
                reason = "unreadable" if self._classified(words.text, caption, content).flags else None
        except UnreadableImageError:
            return Result(id=name, text=text, script="latin", status="skipped", reason="unreadable")
        # A flagged record shows the words that raised the flag, which its spans refer to.
        shown = result.text if result.flags and result.text is not None else words.text
        result = replace(result, id=name, text=shown, script=script_of(shown[:LONGEST_POST]))
        # What was seen may be enough to flag a meme, but all of it must be seen to call it clean.
        if reason and result.status != "flagged":
            return replace(result, status="skipped", scores=None, reason=reason)
        return result

    def _classified(self, text: str, caption: str | None, content: bytes) -> Result:
        if isinstance(self._model, Detoxifier):
            return _by_words(self._model, text, caption)
        return self._by_model(self._model, text, caption, content)

    def _reason_to_skip(self, words: Words, caption: str | None) -> SkippedReason | None:
        config = self._model.config if isinstance(self._model, MemeModel) else None
        if config and not config.text:
            return None
        parts = (unread(part[:LONGEST_POST]) for part in (words.confident_text, caption or ""))
        reasons = [part.reason for part in parts if part]
        if "unsupported_script" in reasons:
            return "unsupported_script"
        has_content = (config and config.image) or any(map(str.isalpha, words.confident_text))
        # Garbled words can look like another language, so illegibility comes first.
        return words.illegibility or next(iter(reasons), None if has_content else "empty")

    def _by_model(self, model: MemeModel, text: str, caption: str | None, content: bytes) -> Result:
        said = "\n".join(filter(None, [text, caption]))
        if not model.config.image and not said.strip():
            return Result(id="", text=text, script="latin", status="skipped", reason="empty")
        probabilities = model.probabilities(said, picture(content))
        scores = {name: round(float(p), 4) for name, p in zip(self.labels, probabilities[1:], strict=True)}
        likeliest = model.config.classes[probabilities.argmax()]
        flags = [
            name
            for name, score in scores.items()
            if (score >= self._thresholds[name] if name in self._thresholds else name == likeliest)
        ]
        status = "flagged" if flags else "clean"
        return Result(id="", text=text, script="latin", status=status, scores=scores, flags=flags)  # type: ignore[arg-type]


def _given(words: Any) -> str | None:
    """A cell of a DataFrame may be missing in several ways, or have been read as a number."""
    return None if pd.isna(words) is True else str(words)


def _by_words(detoxifier: Detoxifier, text: str, caption: str | None) -> Result:
    """Each label takes its highest score, since a harmless caption would dilute the image's words."""
    parts = [text, caption, f"{caption}\n{text}"] if caption else [text]
    results = [detoxifier.classify(part) for part in parts]
    scored = [result.scores for result in results if result.scores]
    flags = [label for label in detoxifier.labels if any(label in result.flags for result in results)]
    if not flags and (skipped := [result for result in results[:2] if result.reason not in (None, "empty")]):
        return skipped[0]
    if not scored:
        return results[0]
    scores = {label: max(each[label] for each in scored) for label in detoxifier.labels}
    return replace(
        results[0], status="flagged" if flags else "clean", scores=scores, flags=flags, reason=None
    )
