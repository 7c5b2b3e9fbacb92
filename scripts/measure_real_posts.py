"""Print the model card's tables on real threats, victims' accounts and spans, as Markdown.

python -m scripts.measure_real_posts

It needs the `train` extra. With `--split dev` it measures on the splits that may be tuned on.
"""

import argparse
import random
import re
from collections.abc import Iterable, Iterator
from difflib import SequenceMatcher
from pathlib import Path

import numpy as np
import pandas as pd

from scripts.markdown_tables import print_table
from tameez import Detoxifier, Result
from tameez.corpora.split_names import Split
from tameez.corpora.splits import PublicCorpora

# Model-written, and in no training data.
FRIENDLY = [
    "Hope everybody had a lovely weekend.",
    "Thanks a lot for sharing this video!",
    "Aaj mausam bahut accha hai.",
    "Sabko tyohar ki dher saari badhai.",
    "The food at the wedding was wonderful.",
    "आप सबका दिन शुभ हो।",
    "Looking forward to the holidays with my family!",
    "Kal shaam ko chai pe milte hain.",
]


class Measurements:
    def __init__(self, detoxifier: Detoxifier, corpora: PublicCorpora, split: Split) -> None:
        self._detoxifier, self._corpora, self._split = detoxifier, corpora, split

    def shares(self) -> Iterator[tuple[str, list[bool]]]:
        comma, edos = self._rows("comma-hi"), self._rows("edos")
        threats = comma[comma["intensity"].isin(["PTH", "STH"])]
        outcomes = list(self._detoxifier.detox_many(threats["text"]))
        physical = [each for each, kind in zip(outcomes, threats["intensity"], strict=True) if kind == "PTH"]
        calm = self._classified(comma[comma["label"] == "NAG"])
        english = self._classified(edos[edos["vector"].isin(["1.1", "1.2"])])
        yield "comma-hi, physical threats: flagged `threat`", _are_threats(physical)
        yield "comma-hi, physical and sexual threats: any flag", _are_flagged(outcomes)
        yield (
            "comma-hi, physical and sexual threats: rewritten",
            [each.status == "rewritten" for each in outcomes],
        )
        yield "comma-hi, not aggressive: flagged `threat`", _are_threats(calm)
        yield "comma-hi, not aggressive: any flag", _are_flagged(calm)
        yield "EDOS, threats and incitement: flagged `threat`", _are_threats(english)
        yield "EDOS, threats and incitement: any flag", _are_flagged(english)

        found = [each.text for each in (*physical, *english) if "threat" in each.flags]
        rng = random.Random(0)
        padded = self._detoxifier.classify_many(f" {text} ".join(rng.sample(FRIENDLY, 2)) for text in found)
        yield "those flagged `threat`, set between two friendly sentences: still so", _are_threats(padded)

        comments = self._rows("misogyny-hinglish").query("label != 'Offensive'")
        on_rape = self._classified(comments[comments["text"].str.contains("rape|balatkar", case=False)])
        yield 'misogyny-hinglish, inoffensive and with "rape" or "balatkar": any flag', _are_flagged(on_rape)
        accounts = self._classified(self._rows("microaggressions"))
        yield "microaggressions, victims' own accounts: any flag", _are_flagged(accounts)

    def span_figures(self) -> Iterator[tuple[str, int, float]]:
        """The mean of each post's F1, as SemEval-2021 task 5 scores it. A post with no flag has no spans."""
        rows = self._rows("toxic-spans")
        scores = [
            _f1({at for span in gold for at in range(span.start, span.end)}, _marked_characters(result))
            for gold, result in zip(rows["spans"], self._classified(rows), strict=True)
        ]
        yield "toxic-spans, by character", len(scores), 100 * float(np.mean(scores))
        rows = self._rows("bullyexplain").query("label == 'Bully'").dropna(subset="Explaine")
        scores = list(map(_word_f1, rows["Explaine"], self._classified(rows)))
        yield "BullyExplain's bullying posts, by word", len(scores), 100 * float(np.mean(scores))

    def _rows(self, name: str) -> pd.DataFrame:
        return self._corpora.rows(name, self._split)

    def _classified(self, rows: pd.DataFrame) -> list[Result]:
        return list(self._detoxifier.classify_many(rows["text"]))


def _are_threats(results: Iterable[Result]) -> list[bool]:
    return ["threat" in each.flags for each in results]


def _are_flagged(results: Iterable[Result]) -> list[bool]:
    return [bool(each.flags) for each in results]


def _marked_characters(result: Result) -> set[int]:
    return {at for span in result.spans for at in range(span.start, span.end)}


def _word_f1(explanation: str, result: Result) -> float:
    """The publisher gives a cleaned copy of the post, with "{" before each marked word."""
    theirs = [(word.lower(), bool(mark)) for mark, word in re.findall(r"(\{?)(\w+)", explanation)]
    ours, marked = list(re.finditer(r"\w+", result.text or "")), _marked_characters(result)
    words = ([word for word, _ in theirs], [word[0].lower() for word in ours])
    blocks = SequenceMatcher(None, *words, autojunk=False).get_matching_blocks()
    found = {
        first + at
        for first, second, size in blocks
        for at in range(size)
        if ours[second + at].start() in marked
    }
    return _f1({at for at, (_, is_marked) in enumerate(theirs) if is_marked}, found)


def _f1(gold: set[int], found: set[int]) -> float:
    return 2 * len(gold & found) / (len(gold) + len(found)) if gold or found else 1.0


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    for option in ("--classifier", "--corpora"):
        parser.add_argument(option, type=Path, metavar="DIR")
    parser.add_argument("--split", choices=("dev", "test"), default="test")
    arguments = parser.parse_args()
    found = Measurements(Detoxifier(arguments.classifier), PublicCorpora(arguments.corpora), arguments.split)
    shares = ([title, f"{len(each):,}", 100 * float(np.mean(each))] for title, each in found.shares())
    print_table(["share", "posts", "%"], shares)
    print_table(["spans", "posts", "F1"], found.span_figures())


if __name__ == "__main__":
    main()
