"""The three splits that every corpus has."""

from collections.abc import Sequence
from typing import Literal

from tameez.errors import TameezError

Split = Literal["train", "dev", "test"]
SPLITS: tuple[Split, ...] = ("train", "dev", "test")


def check_splits(splits: Sequence[Split]) -> None:
    if not splits or not set(splits) <= set(SPLITS):
        raise TameezError(f"The splits are {', '.join(SPLITS)}, not {splits!r}. Give a list of those.")
