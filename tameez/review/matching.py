"""Checking that a sheet was made from the results that it is applied to."""

from collections.abc import Sequence
from itertools import groupby

from tameez.batch.stored import StoredResult
from tameez.errors import TameezError
from tameez.pipeline.result import Result
from tameez.review.excerpts import excerpt
from tameez.review.keys import RowKey, post_digest, result_digest
from tameez.review.reviews import Review, is_formula_error, refuse
from tameez.review.sheet import masked_text
from tameez.review.triage import LONGEST_ON_A_SHEET
from tameez.text.escapes import unescaped


class Matcher:
    """Finds the result that each row of the sheets shows."""

    def __init__(self, reviews: Sequence[Review]) -> None:
        # A sheet without keys has only its texts, which a spreadsheet may have changed.
        self._reviews = [each for each in reviews if each.key.result or each.is_filled]
        self._keys = {each.key for each in self._reviews}
        self._posts = {key.post for key in self._keys}
        self._found: dict[RowKey, Result] = {}
        # A person has changed these results since the sheet was written, so only their posts can match.
        self._corrected: set[str] = set()

    def add(self, stored: StoredResult) -> str | None:
        """Returns the result's `post_digest`, if its post is on a sheet."""
        result = stored.result
        if not (self._posts and result.text and result.scores):
            return None
        post = post_digest(result.text)
        if post not in self._posts:
            return None
        if stored.reviewed or stored.is_edited:
            self._corrected.add(post)
        for key in (RowKey(post, result_digest(excerpt(result, LONGEST_ON_A_SHEET))), RowKey(post, None)):
            if key in self._keys:
                self._found.setdefault(key, result)
        return post

    def shown(self, review: Review) -> tuple[str, str | None]:
        """The text and the rewrite that a row showed. Its cells may be cut, or garbled by a spreadsheet."""
        if result := self._found.get(review.key):
            return result.text or "", result.output if result.status in ("rewritten", "masked") else None
        return review.text, review.output or None

    def check(self, results_name: str) -> None:
        """Call this once every result has been added."""
        for sheet, group in groupby(self._reviews, lambda review: review.sheet):
            rows = list(group)
            if lost := [r for r in rows if r.key not in self._found and r.key.post not in self._corrected]:
                raise TameezError(
                    f"{sheet} is from another run: {len(lost):,} of its {len(rows):,} rows do not match "
                    f"{results_name}, the first at {lost[0].place}. Give the results that it was made from."
                )
        refuse(
            [
                f"{review.place}: {column} was changed, but only decision and rewrite are applied. "
                "Put the change there."
                for review in self._reviews
                if review.key.result and (result := self._found.get(review.key))
                if (column := _overtyped(review, excerpt(result, LONGEST_ON_A_SHEET)))
            ]
        )


def _overtyped(review: Review, shown: Result) -> str | None:
    """A column of ours with a correction in it, which would be lost while the post was published."""
    if review.rewrite or review.decision == "withhold":
        return None
    if _differs(review.text, shown.text):
        return "text"
    if _differs(review.output, shown.output):
        return "tameez_output"
    if _differs(review.masked, masked_text(shown)):
        return "tameez_masked"
    return "tameez_status" if not review.decision and review.status not in ("", shown.status) else None


def _differs(cell: str, written: str | None) -> bool:
    """Whether someone typed in a cell. Spreadsheets garble letters, and turn text into numbers."""
    written = written or ""
    is_garbled = cell.count("?") > written.count("?") + 1 or is_formula_error(cell) or unescaped(cell) != cell
    return (
        _letters(cell) not in ("", _letters(written))
        and not is_garbled
        and post_digest(cell) != post_digest(written)
    )


def _letters(text: str) -> str:
    return "".join(filter(str.isalpha, text)).casefold()
