"""A caller's posts to batches of texts, and the cache of results for posts that repeat."""

import sys
import threading
from collections import OrderedDict
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import replace
from itertools import islice
from numbers import Number
from operator import length_hint

from tameez.errors import TameezError
from tameez.pipeline.result import Result
from tameez.text.escapes import unescaped

BATCH_SIZE = 256
_CACHED_POSTS = 20_000
_LONGEST_CACHED = 600  # characters

Batch = Sequence[str | None]


class ResultCache:
    """The least recently used result goes first. Dumps are mostly retweets."""

    def __init__(self) -> None:
        self._results: OrderedDict[str | None, Result] = OrderedDict()
        self._lock = threading.Lock()

    def results(self, texts: Batch, compute: Callable[[Batch], list[Result]]) -> list[Result]:
        with self._lock:
            found = {text: self._results[text] for text in texts if text in self._results}
        if missing := [text for text in dict.fromkeys(texts) if text not in found]:
            found.update(zip(missing, compute(missing), strict=True))
        with self._lock:
            for text, result in found.items():
                if text and len(text) <= _LONGEST_CACHED:
                    self._results[text] = result
                    self._results.move_to_end(text)
            while len(self._results) > _CACHED_POSTS:
                self._results.popitem(last=False)
        return [found[text] for text in texts]


def stream(
    values: Iterable[object], compute: Callable[[Batch], list[Result]], cache: ResultCache
) -> Iterator[Result]:
    """Results lazily and in order, each with its position as its id."""
    if isinstance(values, str | bytes):
        raise TameezError(
            "This takes many posts, and was given one. Use detox or classify, or put it in a list."
        )
    if hasattr(values, "columns"):
        raise TameezError("This takes posts, and was given a table. Use detox_frame or classify_frame.")
    results = (result for batch in _batches(values) for result in cache.results(batch, compute))
    return (_own_copy(result, str(at)) for at, result in enumerate(results))


def text_of(value: object) -> str | None:
    """A post as a column of pandas may hold it: missing in several ways, or read as a number."""
    if isinstance(value, str):
        return unescaped(value)
    pandas = sys.modules.get("pandas")
    if value is None or (pandas and (value is pandas.NA or value is pandas.NaT)):
        return None
    if isinstance(value, Number):
        return str(value) if value == value else None
    raise TameezError(
        f"A post must be text, and this one is {type(value).__name__}. Convert it to str first."
    )


def _batches(values: Iterable[object]) -> Iterator[Batch]:
    """Only a source of known length is read ahead. Another may block, and would hold up finished posts."""
    size = BATCH_SIZE if length_hint(values) else 1
    texts = map(text_of, values)
    while batch := list(islice(texts, size)):
        yield batch


def _own_copy(result: Result, post_id: str) -> Result:
    """So that a caller who changes one result changes no other."""
    return replace(
        result,
        id=post_id,
        scores=result.scores and dict(result.scores),
        flags=list(result.flags),
        spans=list(result.spans),
        edits=list(result.edits),
    )
