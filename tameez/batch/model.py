"""What a run needs of its models, and how another process gets its own copy of them."""

import pickle
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from functools import cached_property
from typing import Any, Protocol

from tameez.batch.feed import Numbered
from tameez.batch.row import Row
from tameez.errors import TameezError
from tameez.pipeline.result import Result


class Model(Protocol):
    """A `Detoxifier`, or anything with this much of its interface."""

    @property
    def labels(self) -> Sequence[str]: ...
    def describe(self) -> dict[str, Any]: ...
    def detox_many(self, texts: Iterable[Any], /) -> Iterator[Result]: ...
    def classify_many(self, texts: Iterable[Any], /) -> Iterator[Result]: ...


def predict(model: Model, rewrites: bool, inputs: list[Any]) -> list[Result]:
    return list(model.detox_many(inputs) if rewrites else model.classify_many(inputs))


def uses_gpu(model: Model) -> bool:
    return model.describe().get("device") == "cuda"


def inputs_of(posts: Iterable[Numbered]) -> list[Any]:
    return [None if post.problem else post.subject for _, post in posts]


def rows_of(posts: Iterable[Numbered], results: Iterable[Result]) -> Iterator[Row]:
    """The models saw only the text. This adds where it came from."""
    for (position, post), result in zip(posts, results, strict=True):
        result = replace(result, id=str(position) if post.id is None else post.id, source=post.source)
        yield Row(post, replace(result, text=post.text, reason="unreadable") if post.problem else result)


class PickledModel:
    """A model for another process, which loads it at the first call, so that a failure can be reported."""

    def __init__(self, model: Model, rewrites: bool) -> None:
        import cloudpickle  # It also pickles a subclass that a script or a notebook defines.

        self._description, self._rewrites = model.describe(), rewrites
        try:
            self._pickled = cloudpickle.dumps(model)
        except (pickle.PicklingError, AttributeError, TypeError) as error:
            raise TameezError(f"The models cannot be sent to another process ({error}).") from error

    def predict(self, inputs: list[Any]) -> list[Result]:
        return predict(self._model, self._rewrites, inputs)

    @cached_property
    def _model(self) -> Model:
        try:
            model = pickle.loads(self._pickled)
        except (ImportError, AttributeError) as error:
            raise TameezError(f"Define the models' class in an importable module ({error}).") from error
        except TypeError as error:
            raise TameezError(f"Let the models' class take the arguments of Detoxifier ({error}).") from error
        if model.describe() != self._description:
            raise TameezError("A worker found other models than the run began with. Put the same files back.")
        return model
