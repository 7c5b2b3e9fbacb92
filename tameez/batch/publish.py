"""The layout of a file that is fit to share."""

import html
from collections.abc import Collection, Iterable, Iterator, Sequence
from typing import Any

import regex

from tameez.batch.layout import columns_beside
from tameez.batch.masking import is_mobile_number, mask_contacts
from tameez.batch.row import Row
from tameez.dumps.columns import plain_name
from tameez.dumps.writers.table import Column, InputColumns, Table
from tameez.errors import TameezError

PUBLISHED_STATUSES = ("clean", "rewritten")
_OUR_COLUMNS = [Column("tameez_id"), Column("tameez_status"), Column("tameez_output", is_post=True)]
# JSON records may lack a field now and then. One that this many lack was misspelt.
_POSTS_TO_FIND_A_COLUMN_IN = 1000
_NUMBER = regex.compile(r"-?(\d+)(?:\.\d*)?")
_PHONE_COLUMN = regex.compile(
    r"phone|mobile|whatsapp|contact|(?<![a-z])(?:tel|mob|cell)(?![a-z])", regex.IGNORECASE
)
_WORD = regex.compile(r"\w+")
_WORDS_IN_A_COPY = 4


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
                record["meta"] = self._kept(row)
            yield record

    def note_columns(self, row: Row) -> None:
        """Call this for every row before `table`. It refuses a wrong `keep` early, too."""
        self._check(row)
        self._kept_columns.add(self._kept(row), None)

    def table(self, rows: Iterable[Row]) -> Table:
        return Table(
            columns_beside(self._kept_columns.columns(), _OUR_COLUMNS),
            (
                [*record.get("meta", {}).values(), record["id"], record["status"], record["output"]]
                for record in self.records(rows)
            ),
        )

    def _kept(self, row: Row) -> dict[str, Any]:
        fields = row.post.fields
        original = row.result.text if row.result.status == "rewritten" else None
        return {
            name: _shareable(name, fields.get(_key_for(name, fields) or name), original)
            for name in self._keep
        }

    def _published(self, rows: Iterable[Row]) -> Iterator[Row]:
        for row in rows:
            self._check(row)
            if row.result.status in PUBLISHED_STATUSES:
                yield row
        self._require_columns()

    def _check(self, row: Row) -> None:
        post = row.post
        if post.text_field and any(_key_for(name, post.fields) == post.text_field for name in self._keep):
            raise TameezError(f"--keep {post.text_field} would publish the original text. Leave it out.")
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


def _shareable(name: str, value: Any, original: str | None) -> Any:
    """A kept value, masked, and without any copy of the `original` of a post that had to be rewritten."""
    if isinstance(value, dict):
        return {key: _shareable(str(key), item, original) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return [_shareable(name, item, original) for item in value]
    # Long counts, times and scores would pass for phone numbers. In a CSV they are text too.
    if isinstance(value, str | int | float) and (number := _NUMBER.fullmatch(str(value))):
        is_phone = is_mobile_number(number[1]) or (len(number[1]) > 6 and _PHONE_COLUMN.search(name))
        return "[phone]" if is_phone else value
    if not isinstance(value, str):
        return value
    return "" if original and _repeats(value, original) else mask_contacts(value)


def _repeats(value: str, original: str) -> bool:
    """Copies are often cut, escaped or lower-cased, so a run of the same words is enough."""
    if original.strip() in value:
        return True
    theirs, words = (_WORD.findall(html.unescape(text).casefold()) for text in (value, original))
    spaced = f" {' '.join(theirs)} "
    starts = range(max(1, len(words) - _WORDS_IN_A_COPY + 1) if words else 0)
    return any(f" {' '.join(words[at : at + _WORDS_IN_A_COPY])} " in spaced for at in starts)
