"""Models that were trained beforehand, as rows of a benchmark."""

from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Generic, TypeVar

import regex

from tameez.runtime.classifier import Classifier
from tameez.runtime.normalizer import Normalizer
from tameez.runtime.seq2seq import Seq2Seq
from tameez.training.seen import count_seen

Model = TypeVar("Model", Classifier, Normalizer | Seq2Seq)
_MARKUP = regex.compile(r"[^\w .+-]")  # what a Markdown table or a plot's label might obey


@dataclass(frozen=True)
class Given(Generic[Model]):
    model: Model
    seen_posts: int | None  # as `count_seen` gives it


def row_name(name: str) -> str:
    return _MARKUP.sub("_", name)[:60]


def given_models(
    paths: Sequence[Path], load: Callable[[Path], Model], test_texts: Collection[str]
) -> dict[str, Given[Model]]:
    """By row. A digest in its name tells it from a baseline so called, and from the folder's last model."""
    rows = {}
    for path in paths:
        model = load(path)
        name = f"{row_name(model.folder.name)} ({model.folder.digest[:8]})"
        rows[name] = Given(model, count_seen(path, test_texts))
    return rows


def with_seen_posts(rows: Sequence[dict], given: dict[str, Given[Model]]) -> list[dict]:
    return [
        row | {"seen_posts": given[row["model"]].seen_posts} if row["model"] in given else row for row in rows
    ]
