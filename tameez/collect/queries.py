"""What to ask X for."""

from collections.abc import Iterator, Sequence

import regex

from tameez.errors import TameezError

_NO_RETWEETS = "-is:retweet"
_POST_FIELDS = "author_id,conversation_id,created_at,lang,note_tweet,public_metrics,referenced_tweets"
_QUOTED_OR_BRACKETED = regex.compile(r'"[^"]*"|\((?:[^()"]|(?R))*+\)')


def build_query(
    *,
    hashtags: Sequence[str] = (),
    keywords: Sequence[str] = (),
    accounts: Sequence[str] = (),
    languages: Sequence[str] = (),
    retweets: bool = False,
) -> str:
    """A query for the posts that have any of the hashtags or keywords, or come from any of the accounts."""
    terms = [
        *(f"#{tag}" for tag in _names(hashtags, r"[#＃]?(\w+)", "a hashtag, such as #monsoon")),
        *map(_keyword, keywords),
        *(f"from:{name}" for name in _names(accounts, r"@?([A-Za-z0-9_]{1,20})", "an account, such as @x")),
    ]
    if not terms:
        raise TameezError("Say what to collect with --hashtag, --keyword, --account or --query.")
    codes = [f"lang:{code}" for code in _names(languages, r"([a-z]{2,3}(?:-[A-Z]{2})?)", "a code such as hi")]
    return " ".join(filter(None, [_any_of(terms), _any_of(codes), "" if retweets else _NO_RETWEETS]))


def check_query(query: str, max_length: int) -> None:
    if not query.strip():
        raise TameezError("The query is empty. Say what to collect.")
    if len(query) > max_length:
        raise TameezError(
            f"The query has {len(query):,} characters, and X takes {max_length:,} at most. "
            "Share its terms between several collections."
        )


def may_match_retweets(query: str) -> bool:
    """OR binds more loosely than a space, so `a OR b -is:retweet` still matches retweets of `a`."""
    words = _QUOTED_OR_BRACKETED.sub(" ", query).split()
    return _NO_RETWEETS not in words or "OR" in words


def reply_fields(query: str) -> dict[str, str]:
    """A retweet's text is cut, so it needs its original. X may bill for that, so ask only when needed."""
    originals = {"expansions": "referenced_tweets.id"} if may_match_retweets(query) else {}
    return {"tweet_fields": _POST_FIELDS, **originals}


def _names(values: Sequence[str], pattern: str, wanted: str) -> Iterator[str]:
    for value in values:
        for name in value.replace(",", " ").split() or [value]:
            if not (found := regex.fullmatch(pattern, name)):
                raise TameezError(f"{name!r} cannot go into a query. Give {wanted}.")
            yield found[1]


def _keyword(keyword: str) -> str:
    """Quotes make a phrase of several words, and keep `OR`, `-x` or `is:y` from being operators."""
    words = " ".join(keyword.replace('"', " ").replace("\\", " ").split())
    if not words:
        raise TameezError("A keyword is empty. Give a word or a phrase.")
    return words if regex.fullmatch(r"\w+", words) and words.lower() not in ("or", "and") else f'"{words}"'


def _any_of(terms: list[str]) -> str:
    terms = list(dict.fromkeys(terms))
    return f"({' OR '.join(terms)})" if len(terms) > 1 else "".join(terms)
