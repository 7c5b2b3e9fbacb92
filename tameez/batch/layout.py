"""How rows are set out: as records for JSON Lines, or as a table."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from typing import Any

from tameez.batch.row import Row
from tameez.dumps.post import Post
from tameez.dumps.writers.table import Column, InputColumns, Table, names_beside
from tameez.pipeline.result_columns import ResultColumns

_DETOX_ONLY = ("output", "edits")


class FullLayout:
    """Every post, with everything that the input said about it."""

    def __init__(self, labels: Sequence[str], rewrites: bool) -> None:
        self._rewrites = rewrites
        self._ours = ResultColumns(labels, rewrites)
        self._theirs = InputColumns()
        self._has_several_texts = False

    def records(self, rows: Iterable[Row]) -> Iterator[dict[str, Any]]:
        for row in rows:
            record = row.result.to_dict()
            if not self._rewrites:
                for name in _DETOX_ONLY:
                    del record[name]
            if row.post.texts:
                record["column"] = row.post.column
            record["meta"] = _other_fields(row.post)
            yield record

    def note_columns(self, row: Row) -> None:
        """Call this for every row before `table`, whose header must name all the columns."""
        self.note_post(row.post)

    def note_post(self, post: Post) -> None:
        self._theirs.add(post.fields, post.text_field, post.types)
        self._has_several_texts |= bool(post.texts)

    def table(self, rows: Iterable[Row]) -> Table:
        theirs, several = self._theirs.columns(), self._has_several_texts
        return Table(
            columns_beside(theirs, [*self._ours.columns, *[Column("tameez_column")] * several]),
            (
                [
                    *(row.post.fields.get(column.name) for column in theirs),
                    *self._ours.values(row.result),
                    *[row.post.column] * several,
                ]
                for row in rows
            ),
        )


def columns_beside(theirs: Sequence[Column], ours: Sequence[Column]) -> list[Column]:
    names = names_beside([column.name for column in theirs], (column.name for column in ours))
    return [*(replace(column, name=name) for column, name in zip(theirs, names, strict=True)), *ours]


def _other_fields(post: Post) -> dict[str, Any]:
    shown = (post.text is not None and post.text_field, post.id is not None and post.id_field)
    return {name: value for name, value in post.fields.items() if name not in shown}
