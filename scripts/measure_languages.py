"""Measure how many posts are taken for another language: real ones of ours, and model-written foreign ones.

python -m scripts.measure_languages [--split dev] [--posts 1000] [--corpora DIR] [--show]
"""

import argparse
import time
from pathlib import Path

from tameez.corpora.splits import PublicCorpora
from tameez.text.unread import unread

CORPORA = {
    "English": ["olid", "edos", "hatexplain", "davidson", "uli-en", "everyday-tweets"],
    "Hinglish": ["bullyexplain", "trac1-hi", "thar", "comma-hi", "misogyny-hinglish", "phinc"],
    "Hindi": ["uli-hi", "hasoc-hi", "macd-hi"],
}
# A language and its sentences on each line. Nothing was tuned on them.
FOREIGN = Path(__file__).with_name("foreign_sentences.tsv")


def reasons(posts: list[str]) -> list[str | None]:
    return [found.reason if (found := unread(post)) else None for post in posts]


def measure_ours(arguments: argparse.Namespace) -> None:
    corpora = PublicCorpora(arguments.corpora)
    print("| posts | number | another language, % | another script, % | first pass, µs | second, µs |")
    print("|---|--:|--:|--:|--:|--:|")
    for language, names in CORPORA.items():
        posts: list[str] = []
        for name in names:
            texts = corpora.read(name).query(f"split == '{arguments.split}'")["text"]
            posts += list(texts.sample(min(arguments.posts, len(texts)), random_state=0))
        times = []
        for _ in range(2):  # what is known of a word is cached
            start = time.process_time()
            found = reasons(posts)
            times.append(f"{1e6 * (time.process_time() - start) / len(posts):.0f}")
        shares = [
            f"{100 * found.count(f'unsupported_{kind}') / len(posts):.2f}" for kind in ("language", "script")
        ]
        print("|", " | ".join([language, f"{len(posts):,}", *shares, *times]), "|")
        for post, reason in zip(posts, found, strict=True):
            if reason and arguments.show:
                print(f"    {reason}: {post[:120]!r}")


def measure_foreign() -> None:
    print("\n| language | found | missed |\n|---|--:|---|")
    for line in FOREIGN.read_text(encoding="utf-8").splitlines():
        language, *posts = line.split("\t")
        missed = [post for post in posts if not unread(post)]
        print(f"| {language} | {len(posts) - len(missed)} of {len(posts)} | {'; '.join(missed)} |")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--split", choices=["train", "dev", "test"], default="test")
    parser.add_argument("--posts", type=int, default=1000, help="the most from each corpus")
    parser.add_argument("--corpora", type=Path, help="a local folder of corpora, in place of a download")
    parser.add_argument("--show", action="store_true", help="print the real posts that would be skipped")
    measure_ours(parser.parse_args())
    measure_foreign()


if __name__ == "__main__":
    main()
