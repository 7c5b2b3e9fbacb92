"""Cutting a post's words into sentences short enough to rewrite."""

from collections.abc import Iterator

import regex

from tameez.text.entities import LINE_BREAK
from tameez.text.pieces import SENTENCE_ENDS, is_wordlike
from tameez.text.view import Word

LONGEST_SENTENCE = 30  # words and marks
_LINE_BREAK = regex.compile(rf"\n|{LINE_BREAK}", regex.IGNORECASE)
PAUSES = frozenset([",", ";", ":", "-", "–", "—"])


def sentences(text: str, words: list[Word]) -> list[list[Word]]:
    """As `whole_sentences`, with the long ones cut at their pauses."""
    return [part for sentence in whole_sentences(text, words) for part in _shortened(sentence)]


def whole_sentences(text: str, words: list[Word]) -> list[list[Word]]:
    """Every word once, in order. A sentence keeps the marks and emoji that close it."""
    found: list[list[Word]] = []
    has_ended = True
    for at, word in enumerate(words):
        gap = text[words[at - 1].end : word.start] if at else ""
        if (gap != " " and _LINE_BREAK.search(gap)) or (
            has_ended and (is_wordlike(word.text) or word.is_tag or not found or (word.text == '"' and gap))
        ):
            found.append([])
            has_ended = False
        found[-1].append(word)
        # A full stop inside "3.5" or "U.S" ends nothing.
        is_inside_word = (
            word.text == "." and word.end - word.start == 1 and text[word.end : word.end + 1].isalnum()
        )
        has_ended = has_ended or (word.text in SENTENCE_ENDS and not is_inside_word)
    return found


def _shortened(words: list[Word]) -> Iterator[list[Word]]:
    start = 0
    while len(words) - start > LONGEST_SENTENCE:
        ends = range(start + LONGEST_SENTENCE // 3, min(start + LONGEST_SENTENCE, len(words) - 4))
        end = max((at for at in ends if words[at - 1].text in PAUSES), default=ends[-1] - 4)
        yield words[start:end]
        start = end
    yield words[start:]
