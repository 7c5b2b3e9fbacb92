"""The layout of a file that is fit to share."""

from collections.abc import Iterable, Iterator, Sequence
from typing import Any

from tameez.dumps.writers.table import Column, InputColumns, Table
from tameez.errors import TameezError
from tameez.pipeline.batch.layout import columns_beside
from tameez.pipeline.batch.masking import mask_contacts
from tameez.pipeline.batch.row import Row

PUBLISHED_STATUSES = ("clean", "rewritten")
_OUR_COLUMNS = [Column("tameez_id"), Column("tameez_status"), Column("tameez_output", is_post=True)]
# JSON records may lack a field now and then. One that this many lack was misspelt.
_POSTS_TO_FIND_A_COLUMN_IN = 1000


class PublishLayout:
    """Clean and rewritten posts alone, masked, under new ids, with only the columns in `keep`."""

    def __init__(self, keep: Sequence[str]) -> None:
        self._keep = list(dict.fromkeys(keep))
        self._kept_columns = InputColumns()
        self._names_seen: dict[str, None] = {}
        self._posts_checked = 0

    def records(self, rows: Iterable[Row]) -> Iterator[dict[str, Any]]:
        for number, row in enumerate(self._published(rows), 1):
            record: dict[str, Any] = {
                "id": str(number),
                "status": row.result.status,
                "output": mask_contacts(row.result.output or ""),
            }
            if self._keep:
                record["meta"] = {name: _shareable(row.post.fields.get(name), row) for name in self._keep}
            yield record

    def note_columns(self, row: Row) -> None:
        """Call this for every row before `table`. It refuses a wrong `keep` early, too."""
        self._check(row)
        self._kept_columns.add({name: row.post.fields.get(name) for name in self._keep}, None)

    def table(self, rows: Iterable[Row]) -> Table:
        return Table(
            columns_beside(self._kept_columns.columns(), _OUR_COLUMNS),
            (
                [*record.get("meta", {}).values(), record["id"], record["status"], record["output"]]
                for record in self.records(rows)
            ),
        )

    def _published(self, rows: Iterable[Row]) -> Iterator[Row]:
        for row in rows:
            self._check(row)
            if row.result.status in PUBLISHED_STATUSES:
                yield row
        self._require_columns()

    def _check(self, row: Row) -> None:
        post = row.post
        if post.text_field in self._keep:
            raise TameezError(f"--keep {post.text_field} would publish the original text. Leave it out.")
        if self._keep and not post.problem and self._posts_checked < _POSTS_TO_FIND_A_COLUMN_IN:
            self._names_seen.update(dict.fromkeys(post.fields))
            self._posts_checked += 1
            if self._posts_checked == _POSTS_TO_FIND_A_COLUMN_IN:
                self._require_columns()

    def _require_columns(self) -> None:
        for name in self._keep:
            if name not in self._names_seen:
                choices = ", ".join(list(self._names_seen)[:50]) or "none"
                raise TameezError(f"--keep names '{name}', which the input lacks. Its columns: {choices}.")


def _shareable(value: Any, row: Row) -> Any:
    """A kept value with its text masked, and without any copy of a post that had to be rewritten."""
    if isinstance(value, dict):
        return {key: _shareable(item, row) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return [_shareable(item, row) for item in value]
    if not isinstance(value, str) or _is_number(value):
        return value
    if row.result.status == "rewritten" and (row.result.text or "").strip() in value:
        return ""
    return mask_contacts(value)


def _is_number(text: str) -> bool:
    """A CSV's counts and scores are text too, and long ones would pass for phone numbers."""
    return text.removeprefix("-").replace(".", "", 1).isdecimal()
