"""From records to posts: each record's text and id, by the columns that a sample of them shows."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import chain
from typing import Any

from tameez.dumps.columns import (
    ID_NAMES,
    TEXT_NAMES,
    asked_for,
    find_columns,
    first_text,
    fuller_first,
    plain_name,
)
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
    # Every text column, where there is more than one.
    several: Sequence[str] = ()


def pick_posts(records: Iterable[Record | Post], context: Context) -> Iterator[Post]:
    """The posts of JSON records, whose fields may differ from one record to the next."""
    records = iter(records)
    sample = take_sample(records)
    known = [record for record in sample if isinstance(record, Record)]
    columns = titled = _json_columns(known, context)
    # Reddit's submissions may follow any number of comments, which have no title.
    if not context.text_columns and not any(record.fields.get("title") for record in known):
        titled = replace(columns, several=[*(columns.several or [columns.text]), "title"])
    for record in chain(sample, records):
        if isinstance(record, Post):
            yield record
        else:
            yield pick_post(record, titled if record.fields.get("title") else columns, context)


def _json_columns(sample: list[Record], context: Context) -> Columns:
    text = context.text_column or "text"
    usual = Columns(text, context.id_column or "id", [text], () if context.text_column else TEXT_NAMES)
    is_known = context.text_column is None and any(record.tweet for record in sample)
    if not sample or (is_known and context.id_column is None):
        return replace(usual, several=context.text_columns if len(context.text_columns) > 1 else ())
    rows = [
        {
            name: _joined(cell) if name in TEXT_NAMES else cell
            for name, cell in _flattened(record.fields).items()
        }
        for record in sample
    ]
    names = list(dict.fromkeys(chain(*rows)))
    if is_known:
        return replace(usual, id=asked_for(context.id_column or "", names, "--id-column"))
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
    text, post_id, several, doubt = find_columns(
        names, rows, text_column=context.text_columns, id_column=context.id_column
    )
    if doubt:
        context.warn(f"{doubt} If that is wrong, give --text-column.")
    by_name = context.text_column is None and plain_name(text) in TEXT_NAMES
    texts, other_names = (fuller_first(text, names), TEXT_NAMES) if by_name else ([text], ())
    is_twarc_csv = not _TWARC_COLUMNS.isdisjoint(names) and not text.startswith("tameez_")
    return Columns(text, post_id, texts, other_names, is_twarc_csv, several)


def pick_post(record: Record, columns: Columns, context: Context) -> Post:
    text_field, text, problem = _text_in(record, columns)
    id_field, post_id = _id_of(record, columns, context)
    if post_id is None:
        post_id = id_text(record.conversation)
    texts = {}
    for name in columns.several:
        alone = Columns(name, None, [name], (), columns.is_twarc_csv)
        texts[name] = text if name == columns.text else _text_in(record, alone)[1]
    if text_field is None and any(texts.values()):  # A link on Reddit has a title and no body.
        problem = None
    source = context.source(record.line)
    return Post(
        text, source, post_id, record.fields, problem, text_field, id_field, texts={} if problem else texts
    )


def _text_in(record: Record, columns: Columns) -> tuple[str | None, str | None, str | None]:
    """The key that holds the text, the text, and the problem if it has none."""
    fields = record.fields
    if record.tweet is not None and columns.text in tweets.TEXT_FIELDS:
        key = next((name for name in tweets.TEXT_FIELDS if fields.get(name) is not None), None)
        return key, tweets.whole_text(record.tweet, record.page), None
    whole = first_text(map(fields.get, columns.texts)) if len(columns.texts) > 1 else None
    key, text = (columns.text, whole) if whole else _find(fields, columns.text, columns.other_names)
    text = _joined(text)
    if text is _MISSING:
        return key, None, f"the record has no field {columns.text!r}"
    if isinstance(text, dict | list):
        return key, None, "the record's text is a list or an object"
    if columns.is_twarc_csv and isinstance(text, str):
        text = tweets.unescape(text.replace("\\n", "\n"))
    return key, None if text is None or text != text else str(text), None


def _joined(value: Any) -> Any:
    """Text in parts: Telegram's runs of formatting, or a chat API's blocks of text and pictures."""
    if not isinstance(value, list) or not any(isinstance(part, dict) and "type" in part for part in value):
        return value
    parts = [part.get("text") if isinstance(part, dict) else part for part in value]
    are_blocks = any(tweets.dig(part, "type") in ("text", "input_text", "output_text") for part in value)
    return ("\n" if are_blocks else "").join(part for part in parts if isinstance(part, str))


def id_text(value: Any) -> str | None:
    """An id as a string. A float too large to be exact keeps its exponent, and so shows that it is."""
    if isinstance(value, dict):  # MongoDB writes {"$numberLong": "..."}.
        value = next(iter(value.values())) if len(value) == 1 else None
    if isinstance(value, float):
        if value != value:
            return None
        value = int(value) if value.is_integer() and abs(value) < 2**53 else f"{value:.16g}"
    return None if value is None else str(value).strip() or None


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
