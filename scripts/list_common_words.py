"""Write tameez/batch/common_words.txt, by which `--publish` tells a missed space from a bare link.

The words are counted in the training splits of GoEmotions and Hinglish-TOP (both Apache-2.0).
"""

import re
from collections import Counter
from pathlib import Path

from tameez.corpora.sources import fetch
from tameez.text.lexicon import is_rude

TEXT_COLUMNS = {"goemotions": 0, "hinglish-top": 1}
MIN_COUNT = 8


def main() -> None:
    counts: Counter[str] = Counter()
    for corpus, column in TEXT_COLUMNS.items():
        for line in (fetch(corpus) / "train.tsv").read_text(encoding="utf-8").splitlines():
            counts.update(re.findall(r"(?<= )[A-Za-z]{2,}(?![\w'’])", line.split("\t")[column]))
    # A word that is mostly capitalised within a sentence is a name.
    words = [w for w, count in counts.items() if w.islower() and count >= max(MIN_COUNT, counts[w.title()])]
    path = Path(__file__).parents[1] / "tameez/batch/common_words.txt"
    path.write_text("".join(f"{w}\n" for w in sorted(words) if not is_rude(w)), encoding="utf-8")


if __name__ == "__main__":
    main()
