"""The columns of an output table, and the type that each can be given."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from datetime import date, datetime, time
from typing import Any

from tameez.errors import TameezError

# Excel holds 16,384 columns; this leaves room for ours. Wider tables come only from JSON with ever new keys.
MAX_INPUT_COLUMNS = 16_000

_KINDS = {str: "text", bool: "bool", float: "float", date: "date", time: "time", bytes: "bytes"}


@dataclass(frozen=True, slots=True)
class Column:
    """`kind` is one of `kind_of`'s answers, `edits` or `spans`. `is_post` marks a column of posts."""

    name: str
    kind: str = "text"
    is_post: bool = False
    # The type that the column had in a Parquet input.
    arrow_type: Any = None


@dataclass(frozen=True, slots=True)
class Table:
    """Columns, and rows that can be read once."""

    columns: Sequence[Column]
    rows: Iterable[Sequence[Any]]


class InputColumns:
    """Gathers the input's columns in order of first sight, since JSON records need not share their keys."""

    def __init__(self) -> None:
        self._kinds: dict[str, set[str]] = {}
        self._post_columns: set[str | None] = set()
        self._schemas: list[Mapping[str, Any]] = []
        self._untyped: set[str] = set()

    def add(
        self, fields: Mapping[str, Any], text_field: str | None, types: Mapping[str, Any] | None = None
    ) -> None:
        self._post_columns.add(text_field)
        if types and not (self._schemas and self._schemas[-1] == types):
            self._schemas.append(types)
        self._untyped.update(fields.keys() - (types or {}).keys())
        for name, value in fields.items():
            kinds = self._kinds.setdefault(name, set())
            if value is not None:
                kinds.add(kind_of(value))
        if len(self._kinds) > MAX_INPUT_COLUMNS:
            raise TameezError(
                f"The input has more than {MAX_INPUT_COLUMNS:,} different fields, too many for a table. "
                "Write to a .jsonl file instead."
            )

    def columns(self) -> list[Column]:
        return [
            Column(name, _common_kind(kinds), name in self._post_columns, self._arrow_type(name))
            for name, kinds in self._kinds.items()
        ]

    def _arrow_type(self, name: str) -> Any:
        """The type on which all inputs with the column agree."""
        types = {schema[name] for schema in self._schemas if name in schema}
        return types.pop() if len(types) == 1 and name not in self._untyped else None


def kind_of(value: Any) -> str:
    """The narrowest type that holds the value exactly. Whatever has none is `text`."""
    if type(value) is int:
        return "int" if abs(value) <= 2**53 else "long" if abs(value) < 2**63 else "text"
    if isinstance(value, datetime):
        return "datetime" if value.tzinfo is None else "instant"
    if isinstance(value, list):
        if all(isinstance(item, str) for item in value):
            return "texts" if value else "empty list"
        return "text"
    return _KINDS.get(type(value), "text")


def _common_kind(kinds: set[str]) -> str:
    if kinds == {"int", "float"}:
        return "float"
    if kinds == {"int", "long"}:
        return "long"
    if kinds and kinds <= {"texts", "empty list"}:
        return "texts"
    return next(iter(kinds)) if len(kinds) == 1 else "text"


def names_beside(theirs: Sequence[Any], ours: Iterable[str]) -> list[Any]:
    """The input's column names, with `input_` before any that ours would hide, as on a second run."""
    reserved = set(ours)
    taken = reserved | set(theirs)
    names = []
    for name in theirs:
        if name in reserved:
            while name in taken:
                name = f"input_{name}"
            taken.add(name)
        names.append(name)
    return names
