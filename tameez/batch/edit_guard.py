"""Keeping a run from discarding a person's corrections, where its input is an earlier run's results."""

import hashlib
from collections.abc import Callable, Sequence
from functools import cached_property
from pathlib import Path

from tameez.batch.stored import holds_result, parse_result
from tameez.batch.summary import Summary, summary_path
from tameez.dumps.post import Post
from tameez.errors import TameezError
from tameez.pipeline.result import Result

_SCORE = "tameez_score_"


class EditGuard:
    """Results that match their summary's checksum may be run again. Others are checked record by record."""

    def __init__(self, files: Sequence[Path], warn: Callable[[str], None]) -> None:
        self._files = files
        self._warn = warn
        self._has_warned = False

    def check(self, post: Post, published: Result | None = None) -> None:
        """`published` is the post's new result, where the run is to publish it."""
        if "tameez_priority" in post.fields:
            labels = [name.removeprefix(_SCORE) for name in post.fields if name.startswith(_SCORE)]
            if any(_cell(post, name) for name in ("decision", "rewrite", *labels)):
                raise TameezError(
                    f"{post.source} is a row of a review sheet, and a new run would discard its decision. "
                    "Use `tameez apply RESULTS SHEET -o FILE`."
                )
        if post.problem or not holds_result(post.fields):
            if published and _overrules(published, post):
                raise TameezError(
                    f"{post.source} is part of a result, and a new run would publish something else. "
                    "Make the corrections in the whole results, and run `tameez apply` on those."
                )
            return
        try:
            stored = parse_result(post.fields)
        except ValueError:
            if self._are_intact:
                return
            raise _would_discard(f"{post.source} was edited by hand") from None
        if stored.reviewed:
            raise _would_discard(f"{post.source} was corrected by a reviewer")
        if self._are_intact:
            return
        if stored.is_edited:
            raise _would_discard(f"{post.source} was edited by hand")
        earlier = stored.result
        was_changed = earlier.status in ("withheld", "rewritten", "masked")
        if published and was_changed and published.output not in (None, earlier.output):
            raise _would_discard(f"{post.source} differs from what the models give, and may have been edited")
        if not self._has_warned:
            self._has_warned = True
            self._warn(
                "The input is the results of an earlier run, and its posts are classified afresh. "
                "To keep corrections that were made in it, use `tameez apply` instead."
            )

    @cached_property
    def _are_intact(self) -> bool:
        checksums = {path: _recorded_checksum(path) for path in self._files}
        for path, checksum in checksums.items():
            if checksum:
                with path.open("rb") as file:
                    if hashlib.file_digest(file, "sha256").hexdigest() != checksum:
                        raise _would_discard(f"{path} has changed since tameez wrote it")
        return bool(checksums) and all(checksums.values())


def _overrules(published: Result, post: Post) -> bool:
    """Whether a new result undoes what is left of an old one, some of whose columns were deleted."""
    # A DataFrame's results have a status for each text column.
    prefix = next(
        (each for each in (f"tameez_{post.column}_", "tameez_") if f"{each}status" in post.fields), ""
    )
    if published.output is None or not (prefix or "output" in post.fields):
        return False
    status, output = _cell(post, f"{prefix}status").lower(), _cell(post, f"{prefix}output")
    if status in ("clean", "rewritten", "masked"):
        return output not in ("", published.output.strip(), (post.text or "").strip())
    return status in ("withheld", "withhold")


def _cell(post: Post, name: str) -> str:
    cell = post.fields.get(name)
    return "" if cell is None else str(cell).strip()


def _recorded_checksum(path: Path) -> str | None:
    try:
        output = Summary.load(summary_path(path)).output
    except (OSError, TameezError):
        return None
    return output.get("sha256") if isinstance(output, dict) else None


def _would_discard(cause: str) -> TameezError:
    return TameezError(
        f"{cause}, and a new run would discard the corrections. `tameez apply RESULTS -o FILE --publish` "
        "publishes the results as they stand. To start afresh, run on the original posts."
    )
