"""Labels and splits from a user's columns, however they were typed or saved."""

import re
from collections.abc import Sequence
from typing import Any

from tameez.corpora.split_names import Split
from tameez.dumps.columns import listed, plain_name, quoted
from tameez.dumps.post import Post
from tameez.errors import TameezError

SCORES = ("0", "1", "2")
MAX_CLASSES = 50

# "none" is missing from these since corpora use it for their harmless class.
_BLANKS = ("", "-", "na", "n/a", "#n/a", "nan", "null", "\\n")
_NUMBER = re.compile(r"[+-]?(?:\d{1,15}(?:[.,]\d*)?|[.,]\d+)(?:e[+-]?\d{1,2})?")
_SPLIT_NAMES: dict[str | None, Split] = {
    **dict.fromkeys(["train", "training"], "train"),
    **dict.fromkeys(["dev", "development", "val", "valid", "validation"], "dev"),
    **dict.fromkeys(["test", "testing"], "test"),
}


class NamedColumn:
    """A column that goes by one of `names`. It is looked for in each record, as JSON records may differ."""

    def __init__(self, names: Sequence[str], option: str) -> None:
        self.found: str | None = None
        self._names = names
        self._option = option
        self._plain_names = set(map(plain_name, names))
        self._seen: dict[str, bool] = {}

    def cell(self, post: Post) -> Any:
        for name in post.fields:
            if name not in self._seen:
                self._seen[name] = plain_name(name) in self._plain_names
        matches = [name for name in post.fields if self._seen[name]]
        if len(matches) > 1 and len(self._names) == 1 and self._names[0] in matches:
            matches = list(self._names)
        if len(matches) > 1:
            raise TameezError(f"{post.source}: give {self._option} one of: {listed(matches)}.")
        if not matches and self._names[0].isdecimal():  # a position from 1, as --text-column takes
            matches = list(post.fields)[int(self._names[0]) - 1 : int(self._names[0])]
        if not matches:
            return None
        self.found = matches[0]
        return post.fields[self.found]

    def choices(self) -> str:
        return listed(self._seen)


def label_in(cell: Any, source: str) -> str | None:
    """One spelling for 1, "1.0" and "१", and one for "Hate" and "hate"."""
    label = _spelling(cell)
    is_fraction = label and _NUMBER.fullmatch(label) and not label.removeprefix("-").isdecimal()
    if is_fraction or isinstance(cell, list | dict):
        raise TameezError(
            f"{source}: the label {quoted(cell)} is not one class. Give each row a whole number or a name, "
            "or choose another --label-column."
        )
    return label


def score_in(cell: Any, source: str) -> str | None:
    score = _spelling(cell)
    if score is not None and score not in SCORES:
        raise TameezError(
            f"{source}: the score {quoted(cell)} is not 0, 1 or 2. Correct it, or leave it blank."
        )
    return score


def split_in(cell: Any, source: str) -> Split | None:
    name = _spelling(cell)
    if name is not None and name not in _SPLIT_NAMES:
        raise TameezError(
            f"{source}: the split {quoted(cell)} is not train, dev or test. "
            "Correct it, or leave out --split-column."
        )
    return _SPLIT_NAMES.get(name)


def _spelling(cell: Any) -> str | None:
    # A leading apostrophe is how a spreadsheet is told that a cell is text.
    text = "" if cell is None else " ".join(str(cell).split()).casefold().removeprefix("'")
    if _NUMBER.fullmatch(text) and (number := float(text.replace(",", "."))).is_integer():
        return str(int(number))
    return None if text in _BLANKS else text
