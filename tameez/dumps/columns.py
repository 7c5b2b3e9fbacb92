"""Which column of a table holds the posts, and which their ids."""

import re
from collections.abc import Iterable, Mapping, Sequence
from typing import Any

from tameez.errors import TameezError

# All names are compared as `plain_name` spells them.
# Where a collector writes one of these beside `text`, it is the same post uncut.
_UNCUT_NAMES = ("fulltext", "rawcontent")
_USUAL_NAMES = ("text", "tweet", "tweettext", "content", "commenttext", "body", "posttext", "tweetcontent")
_LIKELY_NAMES = ("tweets", "texts", "post", "posts", "comment", "comments", "message", "sentence", "caption")
_TEXT_TIERS = (_UNCUT_NAMES, _USUAL_NAMES, _LIKELY_NAMES)
SURE_TEXT_NAMES = _UNCUT_NAMES + _USUAL_NAMES
TEXT_NAMES = SURE_TEXT_NAMES + _LIKELY_NAMES
# Best first: beside `tweet_id`, a bare `id` is usually a row number.
ID_NAMES = (
    *("tameezid", "idstr", "tweetid", "statusid", "id"),
    *("postid", "restid", "commentid", "textid", "messageid"),
)
# A table of our results has the whole post here, where the input's own column may hold a cut retweet.
_OUR_TEXT = "tameez_text"
# A flattened table keeps a retweet's or a long post's whole text in these, which are blank for other posts.
_FULLER_COLUMNS = [
    *("retweeted_status.extended_tweet.full_text", "retweeted_status.full_text", "retweeted_status.text"),
    *("note_tweet.text", "note_post.text", "extended_tweet.full_text"),
]

_NOT_A_POST_ID = re.compile("user|author|account|conversation|thread|reply|parent|retweet|quote|media|time")
_ID_ENDING = re.compile(r"(?:[\s_.-](?i:id)|[a-z]I[dD])$")
_NAME_SEPARATORS = re.compile(r"[\s_\-\ufeff]")
_UNNAMED = re.compile(r"column_\d+")
_DATE_WORDS = (
    "(?:mon|tues?|wed(?:nes)?|thu(?:rs)?|fri|sat(?:ur)?|sun)(?:day)?|jan(?:uary)?|feb(?:ruary)?|mar(?:ch)?|"
    "apr(?:il)?|may|june?|july?|aug(?:ust)?|sep(?:tember)?|oct(?:ober)?|(?:nov|dec)(?:ember)?|[ap]m|utc|gmt"
)
_DATE = re.compile(rf"(?=.*\d)(?:[\d\s:/.,+·-]|(?i:{_DATE_WORDS})\b|[A-Z][SD]T\b|(?<=\d)[TZEe])+")
_MARKUP = re.compile(r"""https?://\S+$|<a href|\[?\{["']|\[["']""")
_WORD = re.compile(r"[^\W\d_]")
_LISTED_NAMES = 30


def find_columns(
    names: Sequence[Any],
    sample_rows: Iterable[Sequence[Any] | Mapping[Any, Any]],
    *,
    text_column: str | None = None,
    id_column: str | None = None,
) -> tuple[Any, Any | None]:
    """Return the names of the text column and of the id column (None if there is none), as in `names`.

    Each sample row is a mapping by name, or a sequence in the order of `names`; a hundred rows are plenty.
    Where the text column is in doubt, a TameezError lists the candidates.
    """
    rows = [row if isinstance(row, Mapping) else dict(zip(names, row, strict=False)) for row in sample_rows]
    columns = {name: [cell for row in rows if (cell := _cell_text(row.get(name)))] for name in names}
    text = _text_column(columns) if text_column is None else asked_for(text_column, names, "--text-column")
    if id_column is not None:
        return text, asked_for(id_column, names, "--id-column")
    return text, _id_column({name: cells for name, cells in columns.items() if name != text})


def asked_for(wanted: str, names: Sequence[Any], option: str) -> Any:
    """A column by its name in any letter case, or by its position from 1. `option` is what asked for it."""
    if wanted in names:
        return wanted
    alike = [name for name in names if plain_name(name) == plain_name(wanted)]
    if len(alike) == 1:
        return alike[0]
    if not alike and str(wanted).isdecimal() and 1 <= int(wanted) <= len(names):
        return names[int(wanted) - 1]
    raise TameezError(f"There is no column {wanted!r}. Give {option} one of: {listed(alike or names)}.")


def text_columns(found: Any, names: Sequence[Any]) -> list[Any]:
    """Where to look for a row's post, best first, once `find_columns` has found a column unasked."""
    if plain_name(found) not in TEXT_NAMES:
        return [found]
    cut_copies = ["text", "content"] if plain_name(found) in _UNCUT_NAMES else []
    return [name for name in [*_FULLER_COLUMNS, found, *cut_copies] if name in names]


def first_text(cells: Iterable[Any]) -> str | None:
    """The first of a row's `text_columns` that is filled. R writes NA where a column is blank."""
    return next((cell for cell in cells if isinstance(cell, str) and cell.strip() and cell != "NA"), None)


def plain_name(name: object) -> str:
    """One spelling for `Tweet Text`, `tweet_text` and `tweetText`."""
    return _NAME_SEPARATORS.sub("", str(name)).casefold()


def unnamed_column(position: int) -> str:
    """The name of a column that has no header, by its position from 1."""
    return f"column_{position}"


def quoted(name: object) -> str:
    """A user's name or cell, as a message shows it."""
    return repr(str(name)[:60])


def listed(names: Iterable[object]) -> str:
    shown = list(map(quoted, names))
    more = len(shown) - _LISTED_NAMES
    return ", ".join(shown[:_LISTED_NAMES]) + (f" and {more} more" if more > 0 else "")


def is_prose(cell: str) -> bool:
    """Whether a cell holds running words, and no date, link, list or single token."""
    words = cell[:200].split()
    return len(words) > 1 and bool(_WORD.search(cell)) and not is_figure(cell) and not _MARKUP.match(cell)


def is_figure(cell: str) -> bool:
    """Whether a cell holds a number or a date."""
    return len(cell) < 40 and _DATE.fullmatch(cell) is not None


def _cell_text(cell: object) -> str:
    if isinstance(cell, str):
        return cell.strip()
    if isinstance(cell, bool) or not (isinstance(cell, int | float) or hasattr(cell, "__index__")):
        return ""
    return "" if cell != cell else str(cell)


def _text_column(columns: dict[Any, list[str]]) -> Any:
    if _OUR_TEXT in columns:
        return _OUR_TEXT
    named = [[name for name in columns if plain_name(name) in tier] for tier in _TEXT_TIERS]
    # A name alone is not enough: `tweet` may hold links, and `comments` a count.
    for tier in named:
        if worded := [name for name in tier if any(map(_has_words, columns[name]))]:
            return _the_one([name for name in worded if any(map(is_prose, columns[name]))] or worded, columns)
    by_name = named[1] + named[0]
    if blank := [name for name in by_name if not columns[name] or plain_name(name) == "text"]:
        return blank[0]
    if prose := _prose_columns(columns):
        return _the_one(prose, columns)
    if by_name or len(columns) == 1:
        return (by_name or list(columns))[0]
    raise TameezError(
        f"No column looks like the text of posts. Give --text-column one of: {listed(columns)}."
    )


def _has_words(cell: str) -> bool:
    return not is_figure(cell) and not _MARKUP.match(cell)


def _prose_columns(columns: dict[Any, list[str]]) -> list[Any]:
    """The columns with at least half as many running words as the wordiest. Repeats count once."""
    words = {
        name: sum(len(cell.split()) for cell in set(cells) if is_prose(cell))
        for name, cells in columns.items()
        if 3 * sum(map(is_prose, cells)) >= len(cells)
    }
    most = max(words.values(), default=0)
    return [name for name, count in words.items() if count and 2 * count >= most]


def _the_one(candidates: list[Any], columns: dict[Any, list[str]]) -> Any:
    if all(columns[name] == columns[candidates[0]] for name in candidates):
        return candidates[0]
    raise TameezError(
        f"More than one column could hold the posts. Give --text-column one of: {listed(candidates)}."
    )


def _id_column(columns: dict[Any, list[str]]) -> Any | None:
    by_plain_name = {plain_name(name): name for name in reversed(columns)}
    if named := [by_plain_name[name] for name in ID_NAMES if name in by_plain_name]:
        return next((name for name in named if columns[name]), named[0])
    candidates = [name for name, cells in columns.items() if _holds_ids(str(name), cells)]
    return candidates[0] if len(candidates) == 1 else None


def _holds_ids(name: str, cells: list[str]) -> bool:
    if not cells or len(set(cells)) < 0.9 * len(cells) or _NOT_A_POST_ID.search(name.casefold()):
        return False
    if name == unnamed_column(1):
        # Single digits may as well be labels.
        return max(map(len, cells)) > 1 and all(re.fullmatch(r"[A-Za-z_-]{0,40}\d+", cell) for cell in cells)
    if _ID_ENDING.search(name):
        return True
    shortest = 8 if _UNNAMED.fullmatch(name) else 15
    return all(cell.isdecimal() and shortest <= len(cell) <= 20 for cell in cells)
