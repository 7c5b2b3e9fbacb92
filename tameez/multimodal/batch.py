"""A MemeJudge behind the interface that a batch run expects."""

from collections.abc import Iterable, Iterator
from typing import Any

from tameez.multimodal.files import Meme
from tameez.multimodal.judge import MemeJudge
from tameez.pipeline.result import Result


class BatchClassifier:
    def __init__(self, judge: MemeJudge) -> None:
        self._judge = judge
        self.labels = judge.labels

    def describe(self) -> dict[str, Any]:
        return self._judge.describe()

    def classify_many(self, memes: Iterable[Meme | None]) -> Iterator[Result]:
        """None stands for a record that could not be read."""
        for meme in memes:
            if meme is None:
                yield Result(id="", text=None, script="latin", status="skipped")
            else:
                yield self._judge.classify(meme.image, text=meme.text, caption=meme.caption)

    detox_many = classify_many  # a picture is never rewritten
