"""Detokenising: changed words as edits of the original post, in its own spacing and letter case."""

from collections.abc import Iterator

import regex

from tameez.text.changes import Change
from tameez.text.edits import Edit, without_overlaps
from tameez.text.pieces import is_wordlike
from tameez.text.view import Word

_NO_SPACE_BEFORE = regex.compile(r" (?=[,;:.!?।॥])| ?(['-]) ?")


def edits_for(text: str, words: list[Word], found: list[Change]) -> list[Edit]:
    """Changes to a sentence as edits of the whole `text`, in order and not overlapping."""
    edits = [edit for change in found for edit in _edits(text, words, change)]
    return without_overlaps(edits)


def _edits(text: str, words: list[Word], change: Change) -> Iterator[Edit]:
    opens_sentence = not any(is_wordlike(word.text) for word in words[: change.start])
    following = words[change.end] if change.end < len(words) else None
    wording = _wording(text, words, change, opens_sentence)
    if change.start == change.end:
        if change.start:
            at = words[change.start - 1].end
            yield Edit(at, at, (" " if is_wordlike(wording) else "") + wording)
        else:
            yield Edit(words[0].start, words[0].start, wording + " ")
        return

    # A link between two of the words is not in the view, and must not go with them.
    spans = [[words[change.start].start, words[change.start].end]]
    for word in words[change.start + 1 : change.end]:
        if text[spans[-1][1] : word.start].strip(" \t\xa0…"):
            spans.append([word.start, word.end])
        spans[-1][1] = word.end
    for start, end in spans:
        edit = (
            _replacement(text, start, end, wording) if wording else deletion(text, start, end, opens_sentence)
        )
        yield edit
        wording = ""
    was_capital = text[spans[0][0] : spans[0][1]].lstrip('"“([{')[:1].isupper()
    if opens_sentence and was_capital and not change.added and following and following.start == edit.end:
        first = text[following.start : following.end]
        if first.islower() and first[0].isalpha():
            yield Edit(following.start, following.start + 1, first[0].upper())


def _wording(text: str, words: list[Word], change: Change, opens_sentence: bool) -> str:
    """The added pieces, spaced and cased like the sentence that they join."""
    originals = [text[word.start : word.end] for word in words if is_wordlike(word.text)]
    removed = "".join(text[word.start : word.end] for word in words[change.start : change.end])
    has_capitals = not all(original == original.lower() for original in originals)
    spellings = {original.lower(): original for original in originals[1:]} | (
        {"i": "I"} if has_capitals else {}
    )
    wording = _NO_SPACE_BEFORE.sub(r"\1", " ".join(spellings.get(piece, piece) for piece in change.added))
    shouted = [original.isupper() for original in originals if len(original) > 1]
    if sum(shouted) > 0.6 * len(shouted) and (removed.isupper() or not removed) and len(shouted) > 1:
        return wording.upper()
    if opens_sentence and originals and originals[0][0].isupper():
        return wording[:1].upper() + wording[1:]
    return wording


def _replacement(text: str, start: int, end: int, wording: str) -> Edit:
    if not is_wordlike(wording):
        start = _before_spaces(text, start)
    elif _joins_words(text[start - 1 : start]):
        wording = " " + wording
    return Edit(start, end, wording + (" " if _joins_words(text[end : end + 1]) else ""))


def deletion(text: str, start: int, end: int, opens_sentence: bool) -> Edit:
    """Take one of the spaces beside the words too, and never let their neighbours run together."""
    left, right = _before_spaces(text, start), _after_spaces(text, end)
    if _joins_words(text[start - 1 : start]) and _joins_words(text[end : end + 1]):
        return Edit(start, end, " ")
    is_last = right == len(text) or text[right] in "\r\n"
    takes_following_space = (opens_sentence or left == start) and not _joins_words(text[start - 1 : start])
    if (takes_following_space and not is_last) or _joins_words(text[end : end + 1]):
        return Edit(start, right, "")
    return Edit(left, end, "")


def _joins_words(character: str) -> bool:
    return bool(regex.match(r"[\p{L}\p{M}\p{N}@#]", character))


def _before_spaces(text: str, at: int) -> int:
    while at and text[at - 1] in " \t\xa0":
        at -= 1
    return at


def _after_spaces(text: str, at: int) -> int:
    while at < len(text) and text[at] in " \t\xa0":
        at += 1
    return at
