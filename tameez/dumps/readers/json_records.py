"""The records inside JSON values: pages are opened, and notices are counted."""

import re
from collections.abc import Iterable, Iterator, Sequence
from typing import Any

from tameez.dumps.columns import ID_NAMES, SURE_TEXT_NAMES, TEXT_NAMES, plain_name, unnamed_column
from tameez.dumps.post import Post
from tameez.dumps.readers.context import Context, Record
from tameez.dumps.readers.json_values import COMMENT, Value, json_values
from tameez.dumps.readers.picking import pick_posts
from tameez.dumps.readers.source import Source
from tameez.dumps.readers.tweets import Json, dig, is_tweet, posts_by_id, with_authors

JSON_SUFFIXES = (".json", ".jsonl", ".ndjson")
_STRING = r'"(?:[^"\\\n]|\\.)*+"'
_OBJECT = rf"\{{\s*(?:{_STRING}\s*:|\}}\s*(?:[,\]{{]|$))"
# `[deleted]`, `{sigh}` and `["quote"] said he` are posts.
_JSON_START = re.compile(
    rf"\s*(?:{_OBJECT}|\[[\s\[]*(?:null\s*,\s*)*(?:{_OBJECT}|\]\s*$|{_STRING}\s*(?:,\s*[\"\dn]|\]\s*$))"
    r"|\[\s*\[\s*[\d\"])"
)
_JSON_LINE = re.compile(rf"\s*{_OBJECT}")
_LIST_KEYS = ("data", "statuses", "tweets", "posts", "results", "items", "records", "rows", "messages")
_CONVERSATION_IDS = ("conversationid", "chatid", "threadid", "sessionid", "dialogueid", "id", "threadpath")
_NOTICE_KEYS = {
    *("delete", "limit", "scrub_geo", "status_withheld", "user_withheld", "disconnect", "warning", "friends"),
    *("errors", "error", "meta", "includes", "search_metadata", "matching_rules", "__twarc", "data"),
}
# Sets of keys that mark a compliance event, an error reply, a count and an account.
_NOTICE_SHAPES = [
    {"id", "action", "created_at"},
    {"title", "detail", "type"},
    {"title", "detail", "status"},
    {"start", "end", "tweet_count"},
    {"start", "end", "post_count"},
]
_ACCOUNT_SHAPES = [{"id", "name", "username"}, {"id_str", "screen_name"}]
# An object of numbered strings with more keys than this lists posts. A smaller one may be a row of cells.
_MAX_NUMBERED_CELLS = 50


def is_json(source: Source) -> bool:
    head = re.sub(rf"\A(?:\s+|{COMMENT})*+", "", source.head)
    lines = [line for line in re.split("[\r\n]+", head) if line.strip()]
    objects = sum(1 for line in lines if _JSON_LINE.match(line))
    if source.context.suffix in JSON_SUFFIXES and (objects or re.match(r'\s*(?:"|\{|\[(?![A-Za-z]))', head)):
        return True
    if _JSON_START.match(head):
        # One post that happens to be JSON does not make the lines below it broken.
        unlike = sum(1 for line in lines if not re.match(r'\s|[\[\]{}",]', line))
        return unlike <= max(1, len(lines) / 2)
    # The first line may be broken, as it is in the second half of a file that was split.
    return objects > len(lines) / 2


def json_posts(source: Source) -> Iterator[Post]:
    return pick_posts(json_records(json_values(source.pieces()), source.context), source.context)


def json_records(values: Iterable[Value], context: Context) -> Iterator[Record | Post]:
    for line, value, problem, is_part in values:
        if problem:
            yield context.broken(line, problem)
        elif not is_part or _chats(value) or _page_elements(value, context):
            yield from _records(value, line, context)


def _records(value: Any, line: int, context: Context, page: dict[str, Json] | None = None) -> Iterator[Any]:
    if isinstance(value, dict):
        yield from _object_records(value, line, context, page)
    elif isinstance(value, list) and all(isinstance(element, dict) for element in value):
        for element in value:
            yield from _object_records(element, line, context, page)
    elif isinstance(value, list):
        yield Record(line, {unnamed_column(position): cell for position, cell in enumerate(value, 1)})
    elif value is None or isinstance(value, str):
        yield Post(value, context.source(line))
    else:
        yield context.broken(line, "a JSON object was expected here")


def _object_records(value: Json, line: int, context: Context, page: dict[str, Json] | None) -> Iterator[Any]:
    if is_tweet(value) or (page is not None and "id" in value and isinstance(value.get("text"), str)):
        yield Record(line, value, value, page)
    elif _is_post(value, context):
        yield _outer_record(value, line, context)
    elif chats := _chats(value):
        for chat in chats:
            yield from _turns(chat, line, context)
    elif (tweet := _wrapped_tweet(value)) is not None:
        yield Record(line, tweet if value.keys() == {"tweet"} else value, tweet)
    elif (rows := _dataframe_rows(value, context)) is not None:
        yield from (Record(line, row) for row in rows)
    elif (elements := _page_elements(value, context)) is not None:
        page = posts_by_id(value) if "data" in value else None
        errors = value.get("errors")
        # Beside posts, `errors` are about expansions that are gone. Alone, each is a post that is missing.
        context.tally.notices += 0 if elements else max(1, len(errors) if isinstance(errors, list) else 0)
        for element in with_authors(elements, value):
            yield from _records(element, line, context, page)
    elif _is_notice(value, context):
        context.tally.notices += 1
    else:
        yield _outer_record(value, line, context)


def _outer_record(value: Json, line: int, context: Context) -> Record:
    # Facebook and YouTube wrap a post's replies in an object.
    wrapped = [key for key in ("comments", "replies") if _lists_records(value.get(key))]
    if inner := _lists_of_posts(value, context) or wrapped:
        context.warn(f"the posts listed inside a post, under {inner[0]!r}, were not read.", line)
    return Record(line, value)


def _lists_records(value: Any) -> bool:
    if isinstance(value, dict):
        return any(map(_lists_records, value.values()))
    return isinstance(value, list) and any(isinstance(first, dict) for first in value[:1])


def _chats(value: Json) -> list[Json]:
    """The object, if it has a `messages` list; or the chats in Telegram's export of a whole account."""
    lists = (dig(value, key, "list") for key in ("chats", "left_chats"))
    chats = [value, *(chat for chats in lists if isinstance(chats, list) for chat in chats)]
    return [chat for chat in chats if isinstance(dig(chat, "messages"), list)]


def _turns(chat: Json, line: int, context: Context) -> Iterator[Record | Post]:
    """A chat's messages, each with the id of its conversation."""
    keys = {plain_name(key): key for key in chat}
    id_key = next((keys[name] for name in _CONVERSATION_IDS if name in keys), None)
    about = {} if id_key is None else {"conversation_id": chat[id_key]}
    context.tally.notices += not chat["messages"]
    for turn in chat["messages"]:
        if isinstance(turn, str) and about:
            yield Record(line, {**about, "text": turn}, conversation=about["conversation_id"])
        elif not isinstance(turn, dict) or is_tweet(turn):
            yield from _records(turn, line, context)
        elif turn.get("type") == "service" and not turn.get("text"):  # Telegram's "Asha pinned a message"
            context.tally.notices += 1
        else:
            # Meta leaves `content` out of a message that is only a picture.
            blank = {"content": None} if "sender_name" in turn and not _has_text(turn, context) else {}
            yield Record(line, turn | blank | about | turn, conversation=about.get("conversation_id"))


def _is_text_key(key: str, context: Context, names: Sequence[str] = TEXT_NAMES) -> bool:
    if context.text_column is not None and plain_name(key) == plain_name(context.text_column):
        return True
    return plain_name(key) in names


def _has_text(value: Json, context: Context) -> bool:
    return isinstance(value.get("text"), str) or any(
        isinstance(field, str) and _is_text_key(key, context) for key, field in value.items()
    )


def _is_post(value: Json, context: Context) -> bool:
    """A post may have a null for its text, and a reply that lists posts may have a `message` of its own."""
    if isinstance(value.get("text"), str) or any(
        not isinstance(field, dict | list) and _is_text_key(key, context, SURE_TEXT_NAMES)
        for key, field in value.items()
    ):
        return True
    if not _has_text(value, context):
        return False
    return _has_id(value) or not any(key in _LIST_KEYS for key in _lists_of_posts(value, context))


def _lists_of_posts(value: Json, context: Context) -> list[str]:
    return [
        key
        for key, field in value.items()
        if isinstance(field, list)
        and (key == "data" or key not in _NOTICE_KEYS)
        and any(isinstance(first, dict) and _holds_post(first, context) for first in field[:1])
    ]


def _holds_post(element: Json, context: Context) -> bool:
    is_blank_post = any(_is_text_key(key, context, SURE_TEXT_NAMES) for key in element)
    return is_blank_post or _has_text(element, context) or is_tweet(element) or bool(_wrapped_tweet(element))


def _wrapped_tweet(value: Json) -> Json | None:
    """The post in an entry of an account archive, or in a line of Zeeschuimer's."""
    for scraped in (dig(value, "data", "tweet"), value.get("data")):
        if isinstance(scraped, dict) and dig(scraped, "legacy", "full_text") is not None:
            return scraped
    tweet = value.get("tweet")
    return tweet if isinstance(tweet, dict) and (is_tweet(tweet) or "full_text" in tweet) else None


def _dataframe_rows(value: Json, context: Context) -> list[Json] | None:
    """The rows of what pandas writes by default, or with orient "split" or "index"; or of plain columns."""
    names, data = value.get("columns"), value.get("data")
    if isinstance(names, list) and isinstance(data, list) and all(isinstance(row, list) for row in data):
        return [dict(zip(map(str, names), row, strict=False)) for row in data]
    parts = list(value.values())
    if _lists_posts_by_number(value):
        return [{"id": key, "text": text} for key, text in value.items()]
    if not parts or not all(type(part) is type(parts[0]) and isinstance(part, dict | list) for part in parts):
        return None
    columns = {key: part if isinstance(part, dict) else dict(enumerate(part)) for key, part in value.items()}
    for key, column in columns.items():
        is_indexed = all(str(index).isdecimal() for index in column)
        if _is_text_key(key, context) and is_indexed and any(isinstance(c, str) for c in column.values()):
            return [{name: cells.get(index) for name, cells in columns.items()} for index in column]
    is_keyed = all(any(map(str.isdecimal, key)) for key in value)
    if is_keyed and all(isinstance(part, dict) for part in parts):
        return [part if _has_id(part) else {"id": key, **part} for key, part in value.items()]
    return None


def _lists_posts_by_number(value: Json) -> bool:
    """Whether this is texts by their ids, or a pandas Series."""
    if not value or not all(key.isdecimal() and isinstance(text, str | None) for key, text in value.items()):
        return False
    return len(value) > _MAX_NUMBERED_CELLS or all(len(key) > 7 for key in value)


def _page_elements(value: Json, context: Context) -> list[Any] | None:
    """What every list of posts in the object holds, or None if the object is no page."""
    keys = _lists_of_posts(value, context)
    if _has_id(value):
        # A record has lists of its own, such as its tags.
        keys = keys if any(key in _LIST_KEYS for key in keys) else []
    elif isinstance(data := value.get("data"), dict):
        return [data]
    else:
        keys += [key for key in _LIST_KEYS if isinstance(value.get(key), list)][:1]
    return [element for key in value if key in keys for element in value[key]] if keys else None


def _has_id(value: Json) -> bool:
    return any(plain_name(key) in ID_NAMES for key in value)


def _is_notice(value: Json, context: Context) -> bool:
    keys = value.keys()
    if keys <= _NOTICE_KEYS or any(keys >= shape for shape in _NOTICE_SHAPES):
        return True
    return context.text_column is None and any(keys >= shape for shape in _ACCOUNT_SHAPES)
