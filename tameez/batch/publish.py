"""The layout of a file that is fit to share."""

from collections.abc import Collection, Iterable, Iterator, Sequence
from typing import Any

from tameez.batch.kept_values import ClassifyMany, KeptValues
from tameez.batch.layout import columns_beside
from tameez.batch.masking import mask_identifiers
from tameez.batch.row import Row
from tameez.dumps.columns import plain_name
from tameez.dumps.writers.table import Column, InputColumns, Table
from tameez.errors import TameezError
from tameez.pipeline.result import Result

PUBLISHED_STATUSES = ("clean", "rewritten", "masked")
COLUMNS = [Column("tameez_id"), Column("tameez_status"), Column("tameez_output", is_post=True)]
# JSON records may lack a field now and then. One that this many lack was misspelt.
_POSTS_TO_FIND_A_COLUMN_IN = 1000


def published_record(number: int, result: Result) -> dict[str, Any]:
    """All that is shared of a result whose status is in `PUBLISHED_STATUSES`. Its values fill `COLUMNS`."""
    return {"id": str(number), "status": result.status, "output": mask_identifiers(result.output or "")}


class PublishLayout:
    """Published records, with the input columns in `keep`, whose text `classify_many` checks for abuse."""

    def __init__(self, keep: Sequence[str], classify_many: ClassifyMany) -> None:
        self._keep = list(dict.fromkeys(keep))
        self._values = KeptValues(classify_many)
        self._kept_columns = InputColumns()
        self._kept_columns.add(dict.fromkeys(self._keep), None)
        self._names_seen: dict[str, None] = {}
        self._posts_checked = 0

    def records(self, rows: Iterable[Row]) -> Iterator[dict[str, Any]]:
        for number, row in enumerate(self._published(rows), 1):
            yield published_record(number, row.result) | ({"meta": self._kept(row)} if self._keep else {})

    def note_columns(self, row: Row) -> None:
        """Call this for every row before `table`. It refuses a wrong `keep` early, too."""
        self._check(row)
        if self._keep and row.result.status in PUBLISHED_STATUSES:
            self._kept_columns.add(self._kept(row), None)

    def table(self, rows: Iterable[Row]) -> Table:
        return Table(
            columns_beside(self._kept_columns.columns(), COLUMNS),
            ([*record.pop("meta", {}).values(), *record.values()] for record in self.records(rows)),
        )

    def _kept(self, row: Row) -> dict[str, Any]:
        fields = row.post.fields
        return self._values.of(row, {name: fields.get(_key_for(name, fields) or name) for name in self._keep})

    def _published(self, rows: Iterable[Row]) -> Iterator[Row]:
        for row in rows:
            self._check(row)
            if row.result.status in PUBLISHED_STATUSES:
                yield row
        self._require_columns()

    def _check(self, row: Row) -> None:
        post = row.post
        for key in (_key_for(name, post.fields) for name in self._keep):
            if key is not None and key in (post.text_field, *post.text_fields):
                raise TameezError(f"--keep {key} would publish the original text. Leave it out.")
        if self._keep and not post.problem and self._posts_checked < _POSTS_TO_FIND_A_COLUMN_IN:
            self._names_seen.update(dict.fromkeys(post.fields))
            self._posts_checked += 1
            if self._posts_checked == _POSTS_TO_FIND_A_COLUMN_IN:
                self._require_columns()

    def _require_columns(self) -> None:
        for name in self._keep:
            if _key_for(name, self._names_seen) is None:
                choices = ", ".join(list(self._names_seen)[:50]) or "none"
                raise TameezError(f"--keep names '{name}', which the input lacks. Its columns: {choices}.")


def _key_for(name: str, fields: Collection[str]) -> str | None:
    """A column is asked for in any letter case."""
    if name in fields:
        return name
    return next((key for key in fields if plain_name(key) == plain_name(name)), None)
