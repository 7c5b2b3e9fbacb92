"""Which column of a table holds the posts, and which their ids."""

import re
from collections.abc import Iterable, Mapping, Sequence
from typing import Any, NamedTuple

from tameez.dumps.cells import has_words, holds_no_posts, is_prose, may_hold_no_posts, words_a_phrase
from tameez.errors import TameezError

# All names are compared as `plain_name` spells them.
# Where a collector writes one of these beside `text`, it is the same post uncut.
_UNCUT_NAMES = ("fulltext", "rawcontent")
_USUAL_NAMES = (
    *("text", "tweet", "tweettext", "content", "commenttext"),
    *("body", "posttext", "tweetcontent", "selftext"),
)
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

_TITLE = re.compile("(?:post|submission|thread|review|article)?(?:title|headline|heading|subject)")
# These may be someone else's posts, or a model's answers, so the user is to choose.
_OTHER_TURN = re.compile(
    "(?:reply|response|answer|question|prompt|quoted?|parent)(?:text|body|tweet|comment)?"
)
# Under such a name, short phrases are no posts.
_ABOUT_A_POST = re.compile("label|class|categor|user|author|name|sender|keyword|phrase|tag|topic|location")
_NOT_A_POST_ID = re.compile("user|author|account|conversation|thread|reply|parent|retweet|quote|media|time")
_ID_ENDING = re.compile(r"(?:[\s_.-](?i:id)|[a-z]I[dD])$")
_NAME_SEPARATORS = re.compile(r"[\s_\-\ufeff]")
_UNNAMED = re.compile(r"column_\d+")
_LISTED_NAMES = 30


class Found(NamedTuple):
    """Columns, named as the table names them."""

    text: Any
    id: Any | None
    # Every text column, where there is more than one.
    several: Sequence[Any]
    # What to tell the user, where the choice rests on a guess.
    doubt: str | None


def find_columns(
    names: Sequence[Any],
    sample_rows: Iterable[Sequence[Any] | Mapping[Any, Any]],
    *,
    text_column: str | Sequence[str] | None = None,
    id_column: str | None = None,
) -> Found:
    """Each sample row is a mapping by name, or a sequence in the order of `names`; a hundred are plenty.

    Where no column holds posts, or it is not clear which, a TameezError lists the candidates.
    """
    rows = [row if isinstance(row, Mapping) else dict(zip(names, row, strict=False)) for row in sample_rows]
    columns = {name: [cell for row in rows if (cell := _cell_text(row.get(name)))] for name in names}
    texts = list(dict.fromkeys(asked_for(n, names, "--text-column") for n in columns_asked_for(text_column)))
    text, doubt = texts[0] if texts else _text_column(columns), None
    if not texts:
        texts = [name for name in columns if name == text or _is_further_text(name, text, columns)]
        if plain_name(text) not in TEXT_NAMES and len(names) > 1:
            doubt = f"the posts were taken from column {text!r}."
        elif len(columns[text]) > 4 and len(names) > 1 and may_hold_no_posts(columns[text]):
            doubt = f"the posts were taken from column {text!r}, though it holds no running text."
        elif text != _OUR_TEXT and (unread := [n for n in columns if _is_other_turn(n, columns[n])]):
            doubt = f"the posts were taken from column {text!r}, and {listed(unread)} went unread."
    others = {name: cells for name, cells in columns.items() if name not in texts}
    post_id = _id_column(others) if id_column is None else asked_for(id_column, names, "--id-column")
    return Found(text, post_id, texts if len(texts) > 1 else (), doubt)


def columns_asked_for(text_column: str | Sequence[str] | None) -> tuple[str, ...]:
    if isinstance(text_column, list | tuple):
        return tuple(dict.fromkeys(text_column))
    return () if text_column is None else (text_column,)  # type: ignore[return-value]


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


def fuller_first(found: Any, names: Sequence[Any]) -> list[Any]:
    """Where to look for a row's post, best first, once `find_columns` has found a column unasked."""
    if plain_name(found) not in TEXT_NAMES:
        return [found]
    cut_copies = ["text", "content"] if plain_name(found) in _UNCUT_NAMES else []
    return [name for name in [*_FULLER_COLUMNS, found, *cut_copies] if name in names]


def first_text(cells: Iterable[Any]) -> str | None:
    """The first of the cells in `fuller_first` that is filled. R writes NA where a column is blank."""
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


def _cell_text(cell: object) -> str:
    if isinstance(cell, str):
        return cell.strip()
    if isinstance(cell, bool) or not (isinstance(cell, int | float) or hasattr(cell, "__index__")):
        return ""
    return "" if cell != cell else str(cell)


def _text_column(columns: dict[Any, list[str]]) -> Any:
    if _OUR_TEXT in columns:
        return _OUR_TEXT
    # A name alone is not enough: `tweet` may hold links, `content` a label and `comments` a count.
    usable = {name: cells for name, cells in columns.items() if not holds_no_posts(cells)}
    named = [[name for name in usable if plain_name(name) in tier] for tier in _TEXT_TIERS]
    prose = _prose_columns({name: cells for name, cells in usable.items() if not _is_title(name)})
    worded = ([name for name in tier if any(map(has_words, columns[name]))] for tier in named)
    by_name = named[1] + named[0]
    blank = [name for name in by_name if not columns[name] or plain_name(name) == "text"]
    if best := next(filter(None, worded), blank[:1]):
        name = _the_one([name for name in best if any(map(is_prose, columns[name]))] or best, columns)
        rivals = [other for other in prose if other != name] if may_hold_no_posts(columns[name]) else []
        return _the_one([name, *rivals], columns)
    if prose := prose or _prose_columns(usable):
        return _the_one(prose, columns)
    if by_name or len(usable) == len(columns) == 1:
        return (by_name or list(columns))[0]
    raise TameezError(
        "No column looks like the text of posts: none holds running text. "
        f"Give a file that has the posts, or give --text-column one of: {listed(columns)}."
    )


def _is_further_text(name: Any, text: Any, columns: dict[Any, list[str]]) -> bool:
    """Whether a column holds posts beside those in `text`: their titles, or under another name for posts."""
    cells, posts = columns[name], columns[text]
    if text == _OUR_TEXT or cells == posts or not cells or holds_no_posts(cells):
        return False
    is_title = _is_title(name) and str(name).rpartition(".")[0] == str(text).rpartition(".")[0]
    stem = plain_name(re.sub(r"\.\d+$", "", str(name)))  # A repeated name is numbered: `text.1`.
    is_cut_copy = plain_name(text) in _UNCUT_NAMES and stem in SURE_TEXT_NAMES
    # A video's title comes again beside each of its comments.
    is_repeated = 3 * len(set(cells)) * len(posts) <= len(set(posts)) * len(cells) and len(posts) > 0
    if is_cut_copy or is_repeated:
        return False
    if is_title and 2 * len(set(cells)) > len(cells):  # A title may be a single word.
        return any(map(has_words, cells))
    return (is_title or stem in TEXT_NAMES) and _is_running_text(name, cells)


def _is_other_turn(name: Any, cells: list[str]) -> bool:
    return bool(cells and _OTHER_TURN.fullmatch(plain_name(name))) and _is_running_text(name, cells)


def _is_title(name: Any) -> bool:
    return bool(_TITLE.fullmatch(plain_name(name).rpartition(".")[2]))


def _is_running_text(name: Any, cells: list[str]) -> bool:
    if 3 * sum(map(is_prose, cells)) < len(cells) or may_hold_no_posts(cells):
        return False
    if _ABOUT_A_POST.search(plain_name(name).replace("unnamed", "")):
        return words_a_phrase([phrase for cell in cells for phrase in cell.split(",")]) > 3
    return len(cells) < 5 or words_a_phrase(cells) > 2.2


def _prose_columns(columns: dict[Any, list[str]]) -> list[Any]:
    """The columns with at least half as many running words as the wordiest. Repeats count once."""
    words = {
        name: sum(len(cell.split()) for cell in set(cells) if is_prose(cell))
        for name, cells in columns.items()
        if _is_running_text(name, cells)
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
