"""A pandas DataFrame in, and the same with our columns out."""

import warnings
from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import Any

import pandas as pd

from tameez.dumps.columns import Found, find_columns, first_text, fuller_first
from tameez.dumps.writers.table import names_beside
from tameez.dumps.writers.values import whole_characters
from tameez.errors import TameezError
from tameez.pipeline.result import Result
from tameez.pipeline.result_columns import ResultColumns

_ROWS_TO_GUESS_FROM = 200
# The frame's own index and text column already say these.
_NOT_NEEDED = ("tameez_id", "tameez_source", "tameez_text")


def with_results(
    frame: pd.DataFrame,
    judge_many: Callable[[Iterable[Any]], Iterator[Result]],
    labels: Sequence[str],
    text_column: str | Sequence[str] | None,
    rewrites: bool,
) -> pd.DataFrame:
    """A new frame with the same index and columns, and `tameez_*` columns after them.

    A further text column, such as a title, gets its own: `tameez_title_status` and so on.
    """
    if not isinstance(frame, pd.DataFrame):
        raise TameezError(
            f"Expected a pandas DataFrame, not {type(frame).__name__}. "
            "For a Series or a list, use detox_many or classify_many."
        )
    ours = ResultColumns(labels, rewrites)
    found = _text_columns(frame, text_column)
    if found.doubt:
        warnings.warn(f"T{found.doubt[1:]} If that is wrong, give text_column.", stacklevel=3)
    added: dict[str, pd.Series] = {}
    for name in dict.fromkeys([found.text, *found.several]):
        prefix = "tameez_" if name == found.text else f"tameez_{name}_"
        sources = (
            fuller_first(name, list(frame.columns)) if text_column is None and name == found.text else []
        )
        rows = [ours.values(result) for result in judge_many(_texts(frame, name, sources))]
        added |= {
            prefix + column.name.removeprefix("tameez_"): _series([row[index] for row in rows], column.kind)
            for index, column in enumerate(ours.columns)
            if column.name not in _NOT_NEEDED
        }
    names = names_beside(list(frame.columns), added)
    renamed = {old: new for old, new in zip(frame.columns, names, strict=True) if old in added}
    # Arrays, not Series: an index with repeated values cannot be aligned on.
    return frame.rename(columns=renamed).assign(**{name: series.array for name, series in added.items()})


def _texts(frame: pd.DataFrame, name: Any, sources: Sequence[Any]) -> list[str | None]:
    """Each row's post, as it would be read from the frame saved as a table."""
    columns = [frame.iloc[:, list(frame.columns).index(wanted)] for wanted in (name, *sources)]
    return [first_text(fuller) or _as_post(own) for own, *fuller in zip(*columns, strict=True)]


def _text_columns(frame: pd.DataFrame, text_column: str | Sequence[str] | None) -> Found:
    names = list(frame.columns)
    if not names:
        raise TameezError("The frame has no columns. Give one with a column of posts.")
    sample = frame.head(_ROWS_TO_GUESS_FROM).itertuples(index=False, name=None)
    try:
        found = find_columns(names, sample, text_column=text_column)
    except TameezError as error:
        raise TameezError(str(error).replace("--text-column", "text_column")) from None
    for name in (found.text, *found.several):
        if (count := names.count(name)) > 1:
            raise TameezError(f"The frame has {count} columns called '{name}'. Rename all but one.")
    return found


def _as_post(value: Any) -> str | None:
    """pandas has several kinds of missing value, and reads a post like "100" as a number."""
    if isinstance(value, str):
        return value
    if pd.api.types.is_scalar(value) and pd.isna(value):
        return None
    return value.decode("utf-8", "replace") if isinstance(value, bytes) else str(value)


def _series(values: list[Any], kind: str) -> pd.Series:
    if kind == "float":
        return pd.Series(values, dtype="float64")
    if kind == "text":
        return pd.Series([value and whole_characters(value) for value in values])
    return pd.Series(values, dtype=object)
