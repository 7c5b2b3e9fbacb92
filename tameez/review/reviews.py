"""Reading what reviewers typed on their sheets."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import lru_cache, partial
from pathlib import Path
from typing import Literal, get_args

from tameez.dumps.columns import plain_name, quoted
from tameez.dumps.post import Post
from tameez.dumps.reading import Dump
from tameez.dumps.writers.delimited import without_guard
from tameez.errors import TameezError
from tameez.review.keys import RowKey, parse_key, post_digest
from tameez.text.escapes import unescaped

# From the least safe to the safest.
Decision = Literal["keep", "rewrite", "mask", "withhold"]
DECISIONS: tuple[Decision, ...] = get_args(Decision)

_SPELLINGS: dict[str, Decision] = {
    **{decision: decision for decision in DECISIONS},
    **dict(zip(("kept", "rewritten", "masked", "withheld"), DECISIONS, strict=True)),
}
_ANSWERS = dict.fromkeys("1 1.0 1,0 १ yes y true t".split(), True) | dict.fromkeys(
    "0 0.0 0,0 ० no n false f".split(), False
)
_BLANKS = ("", "-", "na", "n/a", "#n/a", "nan", "null")
# A sheet names its labels in its columns of scores, but a reviewer may have deleted those.
_BUNDLED_LABELS = ("offensive", "hate", "sexist", "threat", "sexual")
_FORMULA_ERROR = re.compile(r"#(?:NAME\?|VALUE!|REF!|DIV/0!|NUM!|NULL!|ERROR!|SPILL!)|Err:\d+")
_SIGNS_OF_A_POST = ("tameez_key", "tameez_status", "decision", "rewrite")
_PROBLEMS_SHOWN = 10


@dataclass(frozen=True, slots=True, kw_only=True)
class Review:
    """One row of a sheet. `labels`, `decision` and `rewrite` are the reviewer's, and the rest is ours."""

    sheet: Path
    place: str
    key: RowKey
    id: str
    text: str
    status: str
    output: str
    masked: str
    labels: dict[str, bool]
    decision: Decision | None
    rewrite: str | None

    @property
    def is_filled(self) -> bool:
        return bool(self.labels or self.decision)


def read_reviews(sheets: Sequence[Path]) -> list[Review]:
    """Every row, filled in or not. Rows may be sorted or deleted, and columns moved or added."""
    reviews, problems = [], []
    for sheet in {path.resolve(): path for path in sheets}.values():
        for post in _rows(sheet):
            try:
                reviews.append(_review(sheet, post))
            except ValueError as error:
                problems.append(f"{post.source}: {error}")
    refuse(problems)
    return reviews


def refuse(problems: Sequence[str]) -> None:
    """Name the cells to correct all at once, since each means a trip to the reviewer."""
    if problems:
        more = [f"and {len(problems) - _PROBLEMS_SHOWN:,} more."] * (len(problems) > _PROBLEMS_SHOWN)
        raise TameezError(
            "\n  ".join(["Correct these rows, and try again:", *problems[:_PROBLEMS_SHOWN], *more])
        )


def is_formula_error(cell: str) -> bool:
    return _FORMULA_ERROR.fullmatch(cell) is not None


def _rows(sheet: Path) -> Iterator[Post]:
    not_a_sheet = TameezError(
        f"{sheet} is not a review sheet. Give one that `tameez report` wrote, with its text column."
    )
    found = False
    try:
        for post in Dump(sheet, text_column="text", warn=lambda message: None):
            if post.problem:
                yield post
            # A reviewer may have added a worksheet of their own, or a row of totals.
            elif any(_cell(post, name) for name in _SIGNS_OF_A_POST):
                found = True
                yield post
    except TameezError as error:
        raise not_a_sheet if "There is no column" in str(error) else error from None
    if not found:
        raise not_a_sheet


@lru_cache
def _names(columns: tuple[str, ...]) -> dict[str, str]:
    return {plain_name(column): column for column in reversed(columns)}


@lru_cache
def _namesakes(columns: tuple[str, ...]) -> list[str]:
    """Columns that a reviewer renamed or added, such as `Decision (Asha)`."""
    return [column for column in columns if re.search("decision|rewrite", column, re.IGNORECASE)]


def _review(sheet: Path, post: Post) -> Review:
    if post.problem:
        raise ValueError(f"{post.problem}.")
    cell = partial(_cell, post)

    def typed(name: str) -> str:
        return "" if cell(name).casefold() in _BLANKS else cell(name)

    scored = [name.removeprefix("tameez_score_") for name in post.fields if name.startswith("tameez_score_")]
    answers = {label: typed(label) for label in (*scored, *_BUNDLED_LABELS)}
    text, rewrite = cell("text"), typed("rewrite") or None
    if not (typed("decision") or rewrite) and (others := list(filter(typed, _namesakes(tuple(post.fields))))):
        raise ValueError(f"{quoted(others[0])} is filled in, but only decision and rewrite are applied.")
    key = parse_key(cell("tameez_key")) or RowKey(post_digest(text), None)
    if rewrite and is_formula_error(rewrite):
        raise ValueError("the spreadsheet took the rewrite for a formula. Type it again after an apostrophe.")
    if rewrite and _is_garbled(rewrite, text, key):
        raise ValueError("the rewrite is garbled. Type it again, and save the sheet as .xlsx or CSV UTF-8.")
    return Review(
        sheet=sheet,
        place=post.source,
        key=key,
        id=cell("tameez_id"),
        text=text,
        status=cell("tameez_status"),
        output=cell("tameez_output"),
        masked=cell("tameez_masked"),
        labels={label: _answer(label, answer) for label, answer in answers.items() if answer},
        decision=_decision(typed("decision"), rewrite),
        rewrite=rewrite,
    )


def _cell(post: Post, column: str) -> str:
    name = column if column in post.fields else _names(tuple(post.fields)).get(plain_name(column), "")
    cell = post.fields.get(name)
    # A CSV's apostrophes stay in its cells when it is saved as a workbook.
    return "" if cell is None else without_guard(str(cell)).replace("\r\n", "\n").strip()


def _is_garbled(rewrite: str, text: str, key: RowKey) -> bool:
    """Whether the sheet was opened in the wrong encoding, or saved in one that has `?` for Hindi letters."""
    if unescaped(rewrite) != rewrite:
        return True
    has_lost_text = "??" in text and post_digest(text) != key.post
    return "??" in rewrite and (has_lost_text or 2 * rewrite.count("?") > len(rewrite))


def _answer(label: str, cell: str) -> bool:
    answer = _ANSWERS.get(cell.casefold().removeprefix("'"))
    if answer is None:
        raise ValueError(f"{label} is {quoted(cell)}. Type 1 or 0, or leave it blank.")
    return answer


def _decision(cell: str, rewrite: str | None) -> Decision | None:
    if not cell:
        return "rewrite" if rewrite else None
    decision = _SPELLINGS.get(cell.casefold().strip("'."))
    if decision is None:
        raise ValueError(f"the decision is {quoted(cell)}. Choose {', '.join(DECISIONS)}, or leave it blank.")
    if decision == "keep" and rewrite:
        raise ValueError("keep publishes the original, but a rewrite is typed. Clear one of the two.")
    return decision
