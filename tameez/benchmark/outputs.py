"""Other systems' outputs, read from files and matched to the posts that they rewrite."""

import hashlib
import json
import warnings
from collections import Counter, defaultdict
from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

from tameez.benchmark.given import row_name
from tameez.corpora.datasets import Dataset
from tameez.corpora.own.table import OwnTable, read_table, text_in
from tameez.dumps.columns import ID_NAMES, listed, plain_name, quoted
from tameez.errors import TameezError
from tameez.metrics.rewriting import comparable

_OUTPUT_NAMES = ("output", "tameezoutput")
_TEXT_NAMES = ("tameeztext", "text", "input")


@dataclass(frozen=True)
class Outputs:
    """`by_text` has None for a post that the system withheld, and no entry for one that the file lacks."""

    by_text: dict[str, str | None]

    @property
    def digest(self) -> str:
        return hashlib.sha256(json.dumps(self.by_text, sort_keys=True).encode()).hexdigest()

    def missing(self, texts: Sequence[str]) -> int:
        return sum(text not in self.by_text for text in texts)


def given_outputs(
    files: Sequence[Path | str] | Path | str,
    data: Dataset,
    texts: Sequence[str],
    ids: Mapping[str, str] | None = None,
    taken: Collection[str] = (),
) -> dict[str, Outputs]:
    """By row, for `texts` of `data`. `ids` maps an id to its post; `taken` are the other rows' names."""
    paths = list(dict.fromkeys(map(Path, [files] if isinstance(files, Path | str) else files)))
    stems = Counter(map(_stem, paths))
    rows: dict[str, Outputs] = {}
    for path in paths:
        name = _stem(path)
        if stems[name] > 1 or name in taken:
            name = f"{name} ({row_name(path.resolve().parent.name)})"
        if name in rows:
            raise TameezError(f"Two files of outputs would both be the row {name!r}. Rename one.")
        rows[name] = _read(path, data, texts, {text_in(key): text for key, text in (ids or {}).items()})
    return rows


def post_ids(source: Path | str, data: Dataset, text_column: str | None = None) -> dict[str, str]:
    """Each id in the table that `data` was loaded from, with its post. A public corpus has none."""
    if not Path(source).is_file():
        return {}
    table, texts = read_table(Path(source), text_column), set(data.table["text"])
    column = max(table.columns, key=lambda name: sum(text_in(cell) in texts for cell in table.cells(name)))
    id_column = _named(table, ID_NAMES)
    ids: dict[str, str] = {}
    repeated = set()
    for post in table.posts:
        text = text_in(post.fields.get(column))
        key = text_in(post.fields.get(id_column) if id_column else post.id)
        if ids.setdefault(key, text) != text:
            repeated.add(key)
    return {key: text for key, text in ids.items() if key and key not in repeated}


def _stem(path: Path) -> str:
    compressed = path.suffix.lower() in (".gz", ".bz2", ".xz", ".zst", ".zip")
    return row_name(Path(path.stem).stem if compressed else path.stem)


def _read(path: Path, data: Dataset, texts: Sequence[str], ids: Mapping[str, str]) -> Outputs:
    rows = list(_rows(path, ids))
    wanted, known = set(texts), set(data.table["text"])
    exact = {text for text, _ in rows} & wanted
    # Many systems lower-case or tokenise their input.
    by_folded: dict[str, list[str]] = defaultdict(list)
    for text in sorted(wanted - exact):
        by_folded[comparable(text)].append(text)

    by_text: dict[str, str | None] = {}
    strangers = 0
    for text, output in rows:
        matches = [text] if text in known else by_folded.get(comparable(text), [])
        if len(matches) > 1:
            raise TameezError(f"{path}: {quoted(text)} could be {listed(matches)}. Give the exact text.")
        strangers += not matches
        for match in wanted.intersection(matches):
            if by_text.setdefault(match, output) != output:
                raise TameezError(f"{path} has different outputs for {quoted(match)}. Keep one.")
    if not by_text:
        raise TameezError(
            f"No row of {path} matches any of the {len(texts):,} posts to be scored, such as "
            f"{quoted(texts[0])}. Check that it holds outputs for this data and split."
        )
    outputs = Outputs(by_text)
    if missing := outputs.missing(texts):
        others = f" {strangers:,} of its rows match no post." if strangers else ""
        warnings.warn(
            f"{path} is missing {missing:,} of the {len(texts):,} posts, which count as withheld.{others}",
            stacklevel=2,
        )
    return outputs


def _rows(path: Path, ids: Mapping[str, str]) -> Iterator[tuple[str, str | None]]:
    """Each row's post, or "" for an unknown id, and its output. A table cannot tell empty from withheld."""
    table = read_table(path, None, "output")
    outputs = [column for column in table.columns if plain_name(column) in _OUTPUT_NAMES]
    # Text comes first, since an id may be only a row number in another order.
    text_column = _named(table, _TEXT_NAMES)
    key = text_column or _named(table, ID_NAMES)
    if len(outputs) != 1 or not key:
        raise TameezError(
            f"{path} needs one column called output, and one called text or id. "
            f"It has: {listed(table.columns)}."
        )
    if not text_column and not ids:
        raise TameezError(f"{path} has only ids, and the data has none. Add a text column with each post.")
    if table.posts[0].text_field != key:
        table = read_table(path, key)  # a row with nothing in the guessed column was left out
    for post in table.posts:
        cell, output = text_in(post.fields.get(key)), post.fields.get(outputs[0])
        if isinstance(output, list | dict):
            raise TameezError(f"{post.source}: the output is not a text. Give one rewrite for each post.")
        yield (cell if text_column else ids.get(cell, "")), text_in(output) or None


def _named(table: OwnTable, names: Sequence[str]) -> str | None:
    return next((column for name in names for column in table.columns if plain_name(column) == name), None)
