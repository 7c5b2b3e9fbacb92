"""`tameez collect`: posts from X, as the raw pages that `detox` reads."""

from collections.abc import Callable
from datetime import datetime
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from tameez.cli.terminal import as_typed, say, warn
from tameez.errors import TameezError, needs_extra

if TYPE_CHECKING:
    from tameez.collect.collection import Collection

app = typer.Typer(
    help="Collect posts from X, which charges for each. The token is read from X_BEARER_TOKEN.",
    no_args_is_help=True,
)

_TIMES = ["%Y-%m-%d", "%Y-%m-%dT%H:%M", "%Y-%m-%dT%H:%M:%S", "%Y-%m-%dT%H:%M%z", "%Y-%m-%dT%H:%M:%S%z"]

Output = Annotated[Path, typer.Option("--output", "-o", metavar="FILE", help="The .jsonl file to write.")]
MaxPosts = Annotated[int, typer.Option(min=1, metavar="N", help="Stop once the file holds this many posts.")]
Hashtags = Annotated[
    list[str] | None, typer.Option(metavar="TAG", help="Posts with this hashtag. Repeatable.")
]
Keywords = Annotated[
    list[str] | None, typer.Option(metavar="TEXT", help="Posts with this word or phrase. Repeatable.")
]
Accounts = Annotated[
    list[str] | None, typer.Option(metavar="NAME", help="Posts by this account. Repeatable.")
]
Languages = Annotated[
    list[str] | None, typer.Option(metavar="CODE", help="Only this language, such as hi. Repeatable.")
]
Retweets = Annotated[
    bool, typer.Option("--retweets", help="Keep retweets. X's search returns none for keywords or hashtags.")
]
Query = Annotated[str | None, typer.Option(metavar="TEXT", help="A query in X's own syntax, sent as it is.")]
Resume = Annotated[bool, typer.Option("--resume", help="Go on with an existing file.")]


@app.command()
def search(
    output: Output,
    max_posts: MaxPosts,
    hashtag: Hashtags = None,
    keyword: Keywords = None,
    account: Accounts = None,
    language: Languages = None,
    retweets: Retweets = False,
    query: Query = None,
    since: Annotated[
        datetime | None, typer.Option(formats=_TIMES, metavar="TIME", help="As 2026-03-01[T18:30], in UTC.")
    ] = None,
    until: Annotated[
        datetime | None, typer.Option(formats=_TIMES, metavar="TIME", help="Only posts before this time.")
    ] = None,
    resume: Resume = False,
) -> None:
    """Collect posts of the last seven days, newest first."""
    with needs_extra("collect"):
        from tameez.collect.search import search

    query = _query(query, hashtag, keyword, account, language, retweets)
    if retweets and (hashtag or keyword):
        warn("X's search returns no retweets for a keyword or hashtag. `tameez collect stream` gets them.")
    _collect(partial(search, since=since, until=until, resume=resume), query, output, max_posts)


@app.command()
def stream(
    output: Output,
    max_posts: MaxPosts,
    hashtag: Hashtags = None,
    keyword: Keywords = None,
    account: Accounts = None,
    language: Languages = None,
    retweets: Retweets = False,
    query: Query = None,
    replace_rules: Annotated[
        bool, typer.Option("--replace-rules", help="Delete the other stream rules that the app has on X.")
    ] = False,
    resume: Resume = False,
) -> None:
    """Collect posts as they are written."""
    with needs_extra("collect"):
        from tameez.collect.stream import stream

    query = _query(query, hashtag, keyword, account, language, retweets)
    _collect(partial(stream, replace_rules=replace_rules, resume=resume), query, output, max_posts)


def _query(
    raw: str | None,
    hashtags: Hashtags,
    keywords: Keywords,
    accounts: Accounts,
    languages: Languages,
    retweets: bool,
) -> str:
    from tameez.collect.queries import build_query

    if raw is None:
        return build_query(
            hashtags=[*map(as_typed, hashtags or ())],
            keywords=[*map(as_typed, keywords or ())],
            accounts=accounts or (),
            languages=languages or (),
            retweets=retweets,
        )
    if hashtags or keywords or accounts or languages or retweets:
        raise TameezError("--query is sent as it is. Write the other terms into it, or leave it out.")
    return as_typed(raw)


def _collect(collector: Callable[..., "Collection"], query: str, output: Path, max_posts: int) -> None:
    from tameez.cli.progress import ProgressReport
    from tameez.collect.queries import may_match_retweets

    say(f"Query: {query}")
    if may_match_retweets(query):
        say("Retweets need their originals. X may charge for those too, and --max-posts does not count them.")
    bar = ProgressReport()
    saved = 0

    def progress(posts: int) -> None:
        nonlocal saved
        saved = posts
        bar("Collecting", posts, min(posts / max_posts, 1))

    try:
        with bar:
            collection = collector(query, output, max_posts=max_posts, report=say, progress=progress)
    except (TameezError, KeyboardInterrupt) as error:
        if saved:
            error.add_note(f"{saved:,} posts are safe in {output}; add --resume to go on.")
        raise
    referenced = f", and {collection.referenced:,} that they refer to" if collection.referenced else ""
    ending = " X has no more for this query." if collection.exhausted else ""
    say(f"{output} holds {collection.posts:,} posts{referenced}.{ending}")
