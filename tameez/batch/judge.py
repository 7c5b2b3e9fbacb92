"""What a run asks of the models, and how another process gets its own copy of them."""

import pickle
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Any, Protocol, Self

from tameez.batch.row import Row
from tameez.dumps.post import Post
from tameez.errors import TameezError
from tameez.pipeline.result import Result

JudgeMany = Callable[[Iterable[Any]], Iterator[Result]]


class Judge(Protocol):
    """What a run needs of a `Detoxifier`."""

    @property
    def labels(self) -> Sequence[str]: ...
    def describe(self) -> dict[str, Any]: ...
    def detox_many(self, texts: Iterable[Any], /) -> Iterator[Result]: ...
    def classify_many(self, texts: Iterable[Any], /) -> Iterator[Result]: ...


def method_of(judge: Judge, rewrites: bool) -> JudgeMany:
    return judge.detox_many if rewrites else judge.classify_many


def uses_gpu(judge: Judge) -> bool:
    return judge.describe().get("device") == "cuda"


def text_to_judge(post: Post) -> Any:
    return None if post.problem else post.subject


def row_of(position: int, post: Post, result: Result) -> Row:
    """The models saw only the text. This adds where it came from."""
    result = replace(result, id=str(position) if post.id is None else post.id, source=post.source)
    return Row(post, replace(result, text=post.text, reason="unreadable") if post.problem else result)


@dataclass(frozen=True)
class PackedJudge:
    """A judge on its way to another process, where no model loads until `load` is called."""

    pickled: bytes
    description: dict[str, Any]
    rewrites: bool

    @classmethod
    def of(cls, judge: Judge, rewrites: bool) -> Self:
        try:
            return cls(pickle.dumps(judge), judge.describe(), rewrites)
        except (pickle.PicklingError, AttributeError, TypeError) as error:
            raise TameezError(f"The models cannot be sent to another process ({error}).") from error

    def load(self) -> JudgeMany:
        try:
            judge = pickle.loads(self.pickled)
        except (ImportError, AttributeError) as error:
            raise TameezError(f"Define the models' class in an importable module ({error}).") from error
        except TypeError as error:
            raise TameezError(f"Let the models' class take the arguments of Detoxifier ({error}).") from error
        if judge.describe() != self.description:
            raise TameezError("It found other models than the run began with. Put the same files back.")
        return method_of(judge, self.rewrites)
