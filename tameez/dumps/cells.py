"""What a cell, or a column of cells, holds: running text, or ids, labels and names."""

import re
from collections.abc import Sequence

_DATE_WORDS = (
    "(?:mon|tues?|wed(?:nes)?|thu(?:rs)?|fri|sat(?:ur)?|sun)(?:day)?|jan(?:uary)?|feb(?:ruary)?|mar(?:ch)?|"
    "apr(?:il)?|may|june?|july?|aug(?:ust)?|sep(?:tember)?|oct(?:ober)?|(?:nov|dec)(?:ember)?|[ap]m|utc|gmt"
)
_DATE = re.compile(rf"(?=.*\d)(?:[\d\s:/.,+·-]|(?i:{_DATE_WORDS})\b|[A-Z][SD]T\b|(?<=\d)[TZEe])+")
_MARKUP = re.compile(r"""https?://\S+$|<a href|\[?\{["']|\[["']""")
_WORD = re.compile(r"[^\W\d_]")
_POST_ID = re.compile(r'"?(?:https?://\S+/)?\d{15,20}"?|\d\.\d+E\+1\d')
_LINK_OR_HANDLE = re.compile(r"https?://\S+|@\w+")
_LABEL = re.compile(
    r"(?:no[nt]?[ _-]?)?(?:hate(?:ful)?|offensive|abusive|toxic|sexis[tm]|racis[tm]|normal|aggressive|spam)"
    r"(?:[ _]?(?:speech|language))?|neither|none|neutral|positive|negative|ham|not|off|hof|[nco]ag|-1|[0-2]"
    r"|true|false|photo|image|video|audio|text|link|status",
    re.IGNORECASE,
)
_LIST_MARK = re.compile(r"(?<=\w)[;|](?=\w)")
_FEWEST_TO_TELL_BY = 3


def is_prose(cell: str) -> bool:
    """Whether a cell holds running words, and no date, link, list or single token."""
    words = cell[:200].split()
    return len(words) > 1 and bool(_WORD.search(cell)) and not is_figure(cell) and not _MARKUP.match(cell)


def is_figure(cell: str) -> bool:
    """Whether a cell holds a number or a date."""
    return len(cell) < 40 and _DATE.fullmatch(cell) is not None


def has_words(cell: str) -> bool:
    return not is_figure(cell) and not _MARKUP.match(cell)


def mostly_post_ids(cells: Sequence[str]) -> bool:
    return len(cells) > 1 and _mostly(_POST_ID, cells)


def holds_no_posts(cells: Sequence[str]) -> bool:
    """Whether a column surely holds ids, links, handles or labels, whatever it is called."""
    if len(cells) < _FEWEST_TO_TELL_BY:
        return mostly_post_ids(cells)
    return any(_mostly(pattern, cells) for pattern in (_POST_ID, _LINK_OR_HANDLE, _LABEL))


def may_hold_no_posts(cells: Sequence[str]) -> bool:
    """Whether a column looks like single words, a few recurring values, people's names or key phrases."""
    if len(cells) < _FEWEST_TO_TELL_BY or words_a_phrase(cells) > 3:
        return False
    return (
        not any(map(is_prose, cells))
        or 2 * len(set(cells)) <= len(cells)
        or sum(map(str.istitle, cells)) >= 0.9 * len(cells)
        or 3 * sum(1 for cell in cells if _LIST_MARK.search(cell)) >= len(cells)
    )


def words_a_phrase(cells: Sequence[str]) -> float:
    """The mean length of the cells, or of their items where they are lists like `bus route;ticket price`."""
    phrases = [phrase for cell in cells for phrase in _LIST_MARK.split(cell[:1000])]
    return sum(len(phrase.split()) for phrase in phrases) / max(1, len(phrases))


def _mostly(pattern: re.Pattern[str], cells: Sequence[str]) -> bool:
    return sum(1 for cell in cells if pattern.fullmatch(cell)) >= 0.9 * len(cells)
