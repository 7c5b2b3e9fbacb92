"""Measure the romaniser against the spellings that native speakers typed in Dakshina's Hindi lexicon.

python -m scripts.measure_romaniser [--split dev] [--corpora DIR]
"""

import argparse
import math
import statistics
from collections import Counter, defaultdict
from collections.abc import Callable
from pathlib import Path

from indic_transliteration import sanscript

from tameez.corpora.sources import fetch
from tameez.text.romanise import romanise


def itrans(word: str) -> str:
    return sanscript.transliterate(word, sanscript.DEVANAGARI, sanscript.ITRANS)


def tidied_itrans(word: str) -> str:
    """ITRANS with the quick repairs that anyone would make: n for a nasal, no marks, no final schwa."""
    spelling = itrans(word).replace("M", "n").removesuffix("a")
    return "".join(filter(str.isalpha, spelling)).lower()


SYSTEMS: dict[str, Callable[[str], str]] = {
    "tameez": romanise,
    "ITRANS, lower-cased": lambda word: itrans(word).lower(),
    "ITRANS, tidied": tidied_itrans,
}


def read_spellings(path: Path) -> dict[str, Counter[str]]:
    """For each word, how many people typed each spelling."""
    spellings: dict[str, Counter[str]] = defaultdict(Counter)
    for line in path.read_text(encoding="utf-8").splitlines():
        word, spelling, typists = line.split("\t")
        spellings[word][spelling] += int(typists)
    return spellings


def edit_distance(first: str, second: str) -> int:
    row = list(range(len(second) + 1))
    for letter in first:
        above, row = row, [row[0] + 1]
        for at, other in enumerate(second):
            row.append(min(above[at] + (letter != other), above[at + 1] + 1, row[at] + 1))
    return row[-1]


def percent(values: list[float]) -> str:
    """The mean with half of its 95% interval."""
    margin = 1.96 * statistics.stdev(values) / math.sqrt(len(values))
    return f"{100 * statistics.fmean(values):.1f} ± {100 * margin:.1f}"


def measure(system: Callable[[str], str], spellings: dict[str, Counter[str]]) -> list[str]:
    attested: list[float] = []
    commonest: list[float] = []
    errors: list[float] = []
    for word, typed in spellings.items():
        guess = system(word)
        attested.append(guess in typed)
        commonest.append(typed[guess] == max(typed.values()))
        errors.append(min(edit_distance(guess, right) / max(len(guess), len(right)) for right in typed))
    return [percent(attested), percent(commonest), percent(errors)]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--split", choices=["train", "dev", "test"], default="test")
    parser.add_argument("--corpora", type=Path, help="a local folder of corpora, in place of a download")
    arguments = parser.parse_args()
    folder = fetch("dakshina-hi", arguments.corpora)
    spellings = read_spellings(folder / f"hi.translit.sampled.{arguments.split}.tsv")
    print(f"{len(spellings):,} words of the {arguments.split} split\n")
    print("| system | typed by someone, % | a commonest spelling, % | character errors, % |")
    print("|---|---|---|---|")
    for name, system in SYSTEMS.items():
        print("|", " | ".join([name, *measure(system, spellings)]), "|")


if __name__ == "__main__":
    main()
