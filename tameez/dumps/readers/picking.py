"""From records to posts: each record's text and id, by the columns that a sample of them shows."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import chain
from typing import Any

from tameez.dumps.columns import ID_NAMES, TEXT_NAMES, find_columns, first_text, plain_name, text_columns
from tameez.dumps.post import Post
from tameez.dumps.readers import tweets
from tameez.dumps.readers.context import Context, Record

SAMPLE_SIZE = 200
_SAMPLE_CHARACTERS = 1_000_000
_TWARC_COLUMNS = {"referenced_tweets.retweeted.id", "__twarc.url", "__twarc.version", "__twarc.retrieved_at"}
_NESTED_NAME_LEVELS = 4
_MISSING = object()


@dataclass(frozen=True)
class Columns:
    text: str
    id: str | None
    # Where to look for the text, best first.
    texts: Sequence[str]
    # Names to try in a record that lacks the column.
    other_names: Sequence[str]
    is_twarc_csv: bool = False


def pick_posts(records: Iterable[Record | Post], context: Context) -> Iterator[Post]:
    """The posts of JSON records, whose fields may differ from one record to the next."""
    records = iter(records)
    sample = take_sample(records)
    columns = _json_columns([record for record in sample if isinstance(record, Record)], context)
    for record in chain(sample, records):
        yield record if isinstance(record, Post) else pick_post(record, columns, context)


def _json_columns(sample: list[Record], context: Context) -> Columns:
    text = context.text_column or "text"
    usual = Columns(text, context.id_column or "id", [text], () if context.text_column else TEXT_NAMES)
    is_known = context.text_column is None and any(record.tweet for record in sample)
    if not sample or (is_known and context.id_column is None):
        return usual
    rows = [_flattened(record.fields) for record in sample]
    names = list(dict.fromkeys(chain(*rows)))
    if is_known:
        _, post_id = find_columns(names, [], text_column=names[0], id_column=context.id_column)
        return replace(usual, id=post_id)
    if context.text_column is None:
        # `text` in some records and `tweet` in the others is one column, and no cause for doubt.
        named = [name for name in names if plain_name(name) in TEXT_NAMES]
        others = [name for name in named[1:] if not any(name in row and named[0] in row for row in rows)]
        names = [name for name in names if name not in others]
    return choose_columns(names, rows, context)


def take_sample(records: Iterator[Any]) -> list[Any]:
    """The first records: enough to judge by, and fewer where they are large."""
    sample, size = [], 0
    for record in records:
        sample.append(record)
        size += len(str(record.fields if isinstance(record, Record) else record))
        if len(sample) == SAMPLE_SIZE or size > _SAMPLE_CHARACTERS:
            break
    return sample


def choose_columns(names: list[str], rows: list[dict[str, Any]], context: Context) -> Columns:
    text, post_id = find_columns(names, rows, text_column=context.text_column, id_column=context.id_column)
    texts: Sequence[str] = [text]
    other_names: Sequence[str] = ()
    if context.text_column is None and plain_name(text) not in TEXT_NAMES and len(names) > 1:
        context.warn(f"the posts were taken from column {text!r}. If that is wrong, give --text-column.")
    if context.text_column is None and plain_name(text) in TEXT_NAMES:
        texts, other_names = text_columns(text, names), TEXT_NAMES
    is_twarc_csv = not _TWARC_COLUMNS.isdisjoint(names) and not text.startswith("tameez_")
    return Columns(text, post_id, texts, other_names, is_twarc_csv)


def pick_post(record: Record, columns: Columns, context: Context) -> Post:
    fields, source = record.fields, context.source(record.line)
    if record.tweet is not None and columns.text in tweets.TEXT_FIELDS:
        text_field = next((name for name in tweets.TEXT_FIELDS if fields.get(name) is not None), None)
        text = tweets.whole_text(record.tweet, record.page)
    else:
        text_field, text = _text_of(fields, columns)
    id_field, post_id = _id_of(record, columns, context)
    problem = None
    if text is _MISSING:
        text, problem = None, f"the record has no field {columns.text!r}"
    elif isinstance(text, dict | list):
        text, problem = None, "the record's text is a list or an object"
    elif text is not None and not isinstance(text, str):
        text = None if text != text else str(text)
    return Post(text, source, post_id, fields, problem, text_field, id_field)


def id_text(value: Any) -> str | None:
    """An id as a string. A float too large to be exact keeps its exponent, and so shows that it is."""
    if isinstance(value, dict):  # MongoDB writes {"$numberLong": "..."}.
        value = next(iter(value.values())) if len(value) == 1 else None
    if isinstance(value, float):
        if value != value:
            return None
        value = int(value) if value.is_integer() and abs(value) < 2**53 else f"{value:.16g}"
    return None if value is None else str(value).strip() or None


def _text_of(fields: dict[str, Any], columns: Columns) -> tuple[str | None, Any]:
    whole = first_text(map(fields.get, columns.texts)) if len(columns.texts) > 1 else None
    name, text = (columns.text, whole) if whole else _find(fields, columns.text, columns.other_names)
    if columns.is_twarc_csv and isinstance(text, str):
        text = tweets.unescape(text.replace("\\n", "\n"))
    return name, text


def _id_of(record: Record, columns: Columns, context: Context) -> tuple[str | None, str | None]:
    if record.tweet is not None and context.id_column is None:
        name = next((name for name in tweets.ID_FIELDS if record.tweet.get(name) is not None), None)
        if name is not None:
            return (name if record.tweet is record.fields else None), id_text(record.tweet[name])
    if columns.id is None:
        return None, None
    name, value = _find(record.fields, columns.id, ID_NAMES if context.id_column is None else ())
    return (None, None) if value is _MISSING else (name, id_text(value))


def _find(fields: dict[str, Any], name: str, others: Iterable[str]) -> tuple[str | None, Any]:
    """The key and value of a field: by its name, by a dotted path, in another spelling, or as `others`."""
    if name in fields:
        return name, fields[name]
    if "." in name and name in (nested := _flattened(fields)):
        return None, nested[name]
    keys = {plain_name(key): key for key in fields}
    for spelling in (plain_name(name), *others):
        if spelling in keys:
            return keys[spelling], fields[keys[spelling]]
    return None, _MISSING


def _flattened(fields: dict[str, Any], levels: int = _NESTED_NAME_LEVELS) -> dict[str, Any]:
    flat: dict[str, Any] = {}
    for key, value in fields.items():
        if isinstance(value, dict) and levels and not any(inner.startswith("$") for inner in value):
            flat |= {f"{key}.{inner}": cell for inner, cell in _flattened(value, levels - 1).items()}
        else:
            flat[key] = value
    return flat
