"""The edits that turn a part of a post into a new wording."""

from difflib import SequenceMatcher
from itertools import pairwise, takewhile

import regex

from tameez.text.detokenise import deletion
from tameez.text.edits import Edit
from tameez.text.entities import BARE_LINK, EMAIL, HANDLE, LINK_ALONE, MARKUP, PLACEHOLDER

# What no edit may touch.
PROTECTED = regex.compile(
    "|".join([LINK_ALONE, MARKUP, EMAIL, BARE_LINK, HANDLE, PLACEHOLDER]), regex.IGNORECASE
)
_TOKEN = regex.compile(rf"{PROTECTED.pattern}|&#?\w{{2,7}};|\w+|\X(?<!\s)", regex.IGNORECASE)


def edits_between(post: str, start: int, end: int, wording: str) -> list[Edit]:
    """In order, each of whole words, links or tags. Together they put `wording` for `post[start:end]`."""
    if not wording:
        return [deletion(post, start, end, opens_sentence=True)]
    old, new = list(_TOKEN.finditer(post, start, end)), list(_TOKEN.finditer(wording))
    matcher = SequenceMatcher(None, [each[0] for each in old], [each[0] for each in new], autojunk=False)
    kept = [
        (old[first + at].span(), new[second + at].span())
        for first, second, size in matcher.get_matching_blocks()
        for at in range(size)
    ]
    anchors = [((start, start), (0, 0)), *kept, ((end, end), (len(wording), len(wording)))]
    gaps = [
        Edit(old_left[1], old_right[0], wording[new_left[1] : new_right[0]])
        for (old_left, new_left), (old_right, new_right) in pairwise(anchors)
    ]
    return [_trimmed(post, gap) for gap in gaps if post[gap.start : gap.end] != gap.replacement]


def _trimmed(post: str, edit: Edit) -> Edit:
    """Without the spaces that it would only put back."""
    old, new = post[edit.start : edit.end], edit.replacement
    right = _shared_spaces(old[::-1], new[::-1])
    old, new = old[: len(old) - right], new[: len(new) - right]
    left = _shared_spaces(old, new)
    return Edit(edit.start + left, edit.end - right, new[left:])


def _shared_spaces(first: str, second: str) -> int:
    pairs = zip(first, second, strict=False)
    return len(list(takewhile(lambda pair: pair[0] == pair[1] and pair[0].isspace(), pairs)))
