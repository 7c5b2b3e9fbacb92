"""Where X's formats, and the tools that collect from X, keep a post's whole text."""

import re
from typing import Any

Json = dict[str, Any]

# Fields that only a post of X's has. Other JSON is taken as it stands, with no unescaping.
TWEET_FIELDS = {
    *("id_str", "retweeted_status", "extended_tweet", "display_text_range", "in_reply_to_status_id"),
    *("edit_history_tweet_ids", "edit_history_post_ids", "public_metrics", "reply_settings", "__twarc"),
    *("referenced_tweets", "referenced_posts", "note_tweet", "note_post", "retweetedTweet", "rawContent"),
}
TEXT_FIELDS = ("full_text", "rawContent", "text", "content")
ID_FIELDS = ("id_str", "rest_id", "id")

_LONG_TEXTS = [
    ("note_tweet", "text"),
    ("note_post", "text"),
    ("note_tweet", "note_tweet_results", "result", "text"),
    ("extended_tweet", "full_text"),
    ("legacy", "full_text"),
]
_ORIGINALS = [
    ("retweeted_status",),
    ("retweetedTweet",),
    ("legacy", "retweeted_status_result", "result", "tweet"),
    ("legacy", "retweeted_status_result", "result"),
]
_ENTITY = re.compile("&(amp|lt|gt);")
_CHARACTERS = {"amp": "&", "lt": "<", "gt": ">"}


def is_tweet(record: Json) -> bool:
    if isinstance(record.get("legacy"), dict):
        return "full_text" in record["legacy"]
    is_snscrape = str(record.get("_type", "")).startswith("snscrape.")
    is_v2 = "author_id" in record and "id" in record and "text" in record
    has_own_fields = not record.keys().isdisjoint(TWEET_FIELDS)
    return (is_snscrape or is_v2 or has_own_fields) and _own_text(record) is not None


def whole_text(tweet: Json, page: dict[str, Json] | None = None) -> str | None:
    """The uncut text. A retweet gives its original's, without "RT @name:"; `page` has originals by id."""
    original = _original(tweet, page or {})
    text = (original and _own_text(original)) or _own_text(tweet)
    return None if text is None else unescape(text)


def unescape(text: str) -> str:
    """Undo X's escaping, once. html.unescape would also turn a link's `&copy=1` into `©=1`."""
    return _ENTITY.sub(lambda match: _CHARACTERS[match[1]], text) if "&" in text else text


def posts_by_id(page: Json) -> dict[str, Json]:
    """The posts that a v2 page refers to. One that is among the results is not always repeated."""
    lists = page.get("data"), dig(page, "includes", "tweets"), dig(page, "includes", "posts")
    posts = (post for posts in lists if isinstance(posts, list) for post in posts)
    return {str(post.get("id")): post for post in posts if isinstance(post, dict)}


def with_authors(posts: list[Any], page: Json) -> list[Any]:
    """The posts of a v2 page, each with its author's names from `includes`, as in twarc2's flattened form."""
    users = dig(page, "includes", "users")
    authors = {
        str(user.get("id")): {"author": {key: user.get(key) for key in ("id", "username", "name")}}
        for user in (users if isinstance(users, list) else ())
        if isinstance(user, dict)
    }
    return [
        post | authors.get(str(post["author_id"]), {}) | post if dig(post, "author_id") else post
        for post in posts
    ]


def dig(value: Any, *keys: str) -> Any:
    """The value under a path of keys, or None where the path breaks off."""
    for key in keys:
        if not isinstance(value, dict):
            return None
        value = value.get(key)
    return value


def _original(tweet: Json, page: dict[str, Json]) -> Json | None:
    for path in _ORIGINALS:
        if path[0] in tweet and isinstance(original := dig(tweet, *path), dict):
            return original
    references = tweet.get("referenced_tweets") or tweet.get("referenced_posts")
    for reference in references if isinstance(references, list) else ():
        if dig(reference, "type") in ("retweeted", "reposted"):
            return page.get(str(reference.get("id")), reference)
    return None


def _own_text(tweet: Json) -> str | None:
    for path in _LONG_TEXTS:
        if path[0] in tweet and isinstance(text := dig(tweet, *path), str) and text:
            return text
    texts = [text for name in TEXT_FIELDS if isinstance(text := tweet.get(name), str)]
    return next(filter(None, texts), "") if texts else None
