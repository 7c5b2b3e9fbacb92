"""The sheet on which people score posts.

Scores come back by key, and the texts from the dump. So nothing that a spreadsheet does to the texts,
such as saving Hindi as question marks, can reach the corpus.
"""

import hashlib
import re
from collections.abc import Callable, Sequence
from pathlib import Path
from tempfile import TemporaryDirectory

from tameez.corpora.prepare.cells import score_in
from tameez.corpora.prepare.rows import Row, kept
from tameez.dumps.columns import plain_name, unnamed_column
from tameez.dumps.post import Post
from tameez.dumps.reading import Dump
from tameez.dumps.writers.formats import format_of, write_table
from tameez.dumps.writers.table import Column, Table
from tameez.errors import TameezError

FORMAT_VERSION = 1

# The text comes last, where a long one can run on across the screen.
_COLUMNS = (Column("key"), Column("score", "int"), Column("text", is_post=True))
# Only the key is sure to survive editing, so it carries the version. No spreadsheet takes it for a number.
_KEY = re.compile(r"k(\d{1,3})-[0-9a-f]{16}")


def key_of(original: str) -> str:
    digest = hashlib.sha256(original.encode("utf-8", "replace")).hexdigest()
    return f"k{FORMAT_VERSION}-{digest[:16]}"


def check_sheet_path(path: Path, inputs: Sequence[Path], force: bool) -> None:
    if path.suffix.lower() not in (".xlsx", ".csv", ".tsv") or path.is_dir():
        raise TameezError(f"{path} cannot be a sheet. End its name in .xlsx, .csv or .tsv.")
    if path.exists() and any(map(path.samefile, inputs)):
        raise TameezError(f"{path} is an input. Give the sheet another name.")
    if path.exists() and not force:
        raise TameezError(f"{path} already exists, and may hold scores. Give another name, or add --force.")


def write_sheet(path: Path, rows: Sequence[Row], warn: Callable[[str], None]) -> None:
    table = Table(_COLUMNS, ([key_of(row.original), None, row.cleaned] for row in kept(rows)))
    path.parent.mkdir(parents=True, exist_ok=True)
    with TemporaryDirectory(dir=path.parent, prefix=".tameez-") as scratch:
        draft = Path(scratch, f"sheet.{format_of(path)}")
        write_table(draft, table, raw_csv=False, warn=warn)
        draft.replace(path)


def read_scores(sheets: Sequence[Path]) -> dict[str, str]:
    """The scores by key. Rows may be sorted, deleted or shared between sheets, and columns moved or added."""
    scores: dict[str, str] = {}
    sources: dict[str, str] = {}
    # The texts are not used, so any column can stand for them, and warnings about them do not matter.
    for post in Dump(sheets, text_column="1", warn=lambda message: None):
        if post.problem:
            raise TameezError(f"{post.source} cannot be read ({post.problem}). Mend it, or save as .xlsx.")
        score = score_in(_score_cell(post), post.source)
        if score is None:
            continue
        key = _key_in(post)
        if scores.setdefault(key, score) != score:
            raise TameezError(
                f"One post is scored {scores[key]} at {sources[key]} and {score} at {post.source}. "
                "Settle on one score."
            )
        sources[key] = post.source
    if not scores:
        names = ", ".join(map(str, sheets))
        raise TameezError(f"No row of {names} has a score. Fill in the score column, and save the file.")
    return scores


def _score_cell(post: Post) -> object:
    for name, cell in post.fields.items():
        if plain_name(name) == "score":
            return cell
    if unnamed_column(2) in post.fields and unnamed_column(1) in post.fields:
        return post.fields[unnamed_column(2)]  # the header row was deleted
    raise TameezError(f"{post.source} has no column called 'score'. Give the sheet that --sheet wrote.")


def _key_in(post: Post) -> str:
    for cell in post.fields.values():
        if found := _KEY.fullmatch(str(cell).strip().lower()):
            if int(found[1]) > FORMAT_VERSION:
                raise TameezError(f"{post.source} is from a newer tameez. Upgrade tameez to read it.")
            return found[0]
    raise TameezError(f"{post.source} has a score but no key. Restore its key cell, or delete the row.")
