"""Which words of a sentence a normalizer's output really changes."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from difflib import SequenceMatcher
from itertools import accumulate, pairwise

import emoji
import regex

from tameez.text.pieces import SENTENCE_ENDS, all_pieces, is_wordlike, pieces_of, with_ending_of
from tameez.text.view import Word

RUDE_EMOJI = frozenset("🖕")
_PROSE_MARKS = frozenset([*SENTENCE_ENDS, ",", ";", ":", "-", "'", "*"])
_BULLETS = frozenset("-–—*•>")
_PAIRS = frozenset(["()", "[]", "{}", '""'])
_TAKES_AN = regex.compile(r"(?!uni(?!n|m|d)|use|usu|eu|one|once)[aeiou]|hon(?:est|ou?r)|hour")


@dataclass(frozen=True)
class Change:
    """Put the pieces `added` in place of the words `start:end` of a sentence."""

    start: int
    end: int
    added: list[str]


def changes(words: list[Word], output: list[str]) -> list[Change]:
    """What makes `words` say `output`, leaving tags, emoji and brackets where they stand."""
    source = all_pieces(words)
    opens_with_a_bullet = len(words) > 1 and source[0] in _BULLETS and words[0].end < words[1].start
    if opens_with_a_bullet and output[:1] != source[:1]:
        output = [source[0], *output]
    output = _tidied(source, with_ending_of(source, output))
    return _changes(words, _differences(words, output))


def removal(words: list[Word]) -> list[Change]:
    """What takes a whole sentence out, save its tags, emoji and brackets."""
    return _changes(words, [(0, len(words), [])])


def deletions(words: list[Word], gone: set[int]) -> list[Change]:
    """What takes out the words at these places, tags and emoji too, and mends the commas and articles."""
    kept = all_pieces(word for at, word in enumerate(words) if at not in gone)
    found = changes(words, kept) if gone else []
    missed = gone - {at for change in found for at in range(change.start, change.end)}
    return _merged(sorted([*found, *(Change(at, at + 1, []) for at in missed)], key=lambda each: each.start))


def _changes(words: list[Word], differences: Iterable[tuple[int, int, list[str]]]) -> list[Change]:
    found = []
    for start, end, added in differences:
        added = [piece for piece in added if is_wordlike(piece) or piece in _PROSE_MARKS]
        if not any(map(is_wordlike, [*added, *all_pieces(words[start:end])])):
            continue  # punctuation alone is the writer's business
        run_start = start
        for at in range(start, end + 1):
            if at == end or _must_stay(words[at]):
                if at > run_start or (added and at == end):
                    found.append(Change(run_start, at, added))
                    added = []
                run_start = at + 1
    touched = {at for change in found for at in range(change.start, change.end)}
    found += [
        Change(at, at + 1, [])
        for at, word in enumerate(words)
        if word.text in RUDE_EMOJI and at not in touched
    ]
    found = _merged(sorted(found, key=lambda change: (change.start, change.end)))
    return _merged([_with_emptied_pair(words, change) for change in found])


def _with_emptied_pair(words: list[Word], change: Change) -> Change:
    """Brackets or quotes go with the last of their words."""
    start, end = change.start, change.end
    if change.added or not 0 < start < end < len(words):
        return change
    opening, closing = words[start - 1], words[end]
    hugs = opening.end == words[start].start and words[end - 1].end == closing.start
    return Change(start - 1, end + 1, []) if hugs and opening.text + closing.text in _PAIRS else change


def _tidied(source: list[str], output: list[str]) -> list[str]:
    """Mend what a change leaves behind: a comma with nothing to separate, and "a" for "an"."""
    bounded = ["", *source, ""]
    neighbours = set(pairwise(bounded))
    tidied: list[str] = []
    for piece, following in zip(output, [*output[1:], ""], strict=False):
        before = tidied[-1] if tidied else ""
        if piece in (",", ";", ":", "-"):
            opens = not (before and is_wordlike(before)) and (before, piece) not in neighbours
            closes = following in ("", ",", *SENTENCE_ENDS) and (piece, following) not in neighbours
            if opens or closes:
                continue
        if (
            piece in ("a", "an")
            and following.isascii()
            and following.isalpha()
            and (piece, following) not in neighbours
        ):
            piece = "an" if _TAKES_AN.match(following) else "a"
        tidied.append(piece)
    return tidied


def _differences(words: list[Word], output: list[str]) -> Iterator[tuple[int, int, list[str]]]:
    """Runs of whole words that are not in `output` as they stand, each with the pieces in its place."""
    blocks = SequenceMatcher(None, all_pieces(words), output, autojunk=False).get_matching_blocks()
    bounds = list(accumulate((len(pieces_of(word)) for word in words), initial=0))
    word_start = output_start = 0
    for at in range(len(words)):
        for block in blocks:
            if block.a <= bounds[at] and bounds[at + 1] <= block.a + block.size:
                yield word_start, at, output[output_start : block.b + bounds[at] - block.a]
                word_start, output_start = at + 1, block.b + bounds[at + 1] - block.a
                break
    yield word_start, len(words), output[output_start:]


def _must_stay(word: Word) -> bool:
    first = pieces_of(word)[0]
    return not is_wordlike(first) and (word.is_tag or first in '"()[]{}' or emoji.is_emoji(first))


def _merged(found: list[Change]) -> list[Change]:
    merged: list[Change] = []
    for change in found:
        if merged and merged[-1].end >= change.start:
            before = merged.pop()
            change = Change(before.start, change.end, before.added + change.added)
        merged.append(change)
    return merged
