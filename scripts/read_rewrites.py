"""Draw rewrites of real test tweets for a reader to judge, and then print the model card's table of them.

    python scripts/read_rewrites.py sheet.csv

The first run writes the sheet. Fill its last three columns with 1 or 0, and run the same command again.
"""

import argparse
from collections.abc import Iterator
from pathlib import Path

import pandas as pd

from scripts.markdown_tables import print_table
from tameez import Detoxifier
from tameez.corpora.splits import PublicCorpora

SOURCES = {"English": ("uli-en", "olid"), "Hinglish and Hindi": ("bullyexplain", "uli-hi")}
QUESTIONS = ["civil", "faithful", "grammatical"]
REWRITES = 100  # for each language
MOST_WORDS_OF_A_SHORT_POST = 20


def flagged_posts(names: tuple[str, ...], corpora: PublicCorpora) -> Iterator[dict]:
    """In a seeded order, until there are enough rewrites. The withheld ones on the way are kept too."""
    posts = pd.concat(corpora.rows(name, "test").assign(corpus=name) for name in names)
    detoxifier, rewrites = Detoxifier(), 0
    for post in posts[["corpus", "row", "text"]].sample(frac=1, random_state=0).to_dict("records"):
        result = detoxifier.detox(post["text"])
        if result.flags:
            yield post | {
                "text": f" {post['text']}",  # the space keeps a spreadsheet from reading a formula
                "script": "Latin" if result.script == "latin" else "Devanagari or mixed",
                "length": "short" if len(post["text"].split()) <= MOST_WORDS_OF_A_SHORT_POST else "long",
                "output": result.output and f" {result.output}",
            }
        if (rewrites := rewrites + (result.status == "rewritten")) == REWRITES:
            return


def row(title: str, posts: pd.DataFrame) -> list[object]:
    answers = posts.dropna(subset="output")[QUESTIONS].fillna(0)  # a blank is no pass
    shares = [posts["output"].isna().mean(), *answers.mean(), answers.min(axis=1).mean()]
    return [title, len(posts), len(answers), *(f"{100 * share:.0f}" for share in shares)]


def table_rows(sheet: pd.DataFrame) -> Iterator[list[object]]:
    for language, posts in sheet.groupby("language"):
        yield row(str(language), posts)
        for column in ("length", "script"):
            for value, part in posts.groupby(column):
                if 10 <= len(part) <= len(posts) - 10:
                    yield row(f"{language}, {value}", part)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("sheet", type=Path)
    sheet = parser.parse_args().sheet
    if not sheet.exists():
        corpora = PublicCorpora()
        rows = [
            {"language": language} | post
            for language, names in SOURCES.items()
            for post in flagged_posts(names, corpora)
        ]
        blank = pd.DataFrame(rows).assign(**dict.fromkeys(QUESTIONS))
        blank.to_csv(sheet, index=False, encoding="utf-8-sig")  # without the mark, Excel garbles Hindi
        return
    shares = [f"% {name}" for name in ("withheld", *QUESTIONS, "all three")]
    print_table(["posts", "flagged", "rewritten", *shares], table_rows(pd.read_csv(sheet)))


if __name__ == "__main__":
    main()
