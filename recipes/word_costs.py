"""Count the words of the training posts, for the view's unigram model.

python -m recipes.word_costs
"""

import math
from collections import Counter, defaultdict

import regex
from tokenizers import Tokenizer

from recipes.tables import TrainingCorpora
from tameez.corpora.tables import TABLES
from tameez.text.entities import HANDLE, HASHTAG, LINK
from tameez.text.folding import fold
from tameez.text.spelling import WORD_COSTS

FEWEST_POSTS = 2
ENGLISH = "sentence-transformers/all-MiniLM-L6-v2@1110a243fdf4706b3f48f1d95db1a4f5529b4d41"
_NOT_PROSE = regex.compile(f"{LINK}|{HANDLE}|{HASHTAG}")
_WORD = regex.compile(
    r"(?<![\w*@'’])[[\p{Latin}\p{Devanagari}]--[\p{N}\p{P}]]{1,15}(?![\w*@])", regex.VERSION1
)
# Its writers split and joined words on purpose.
_ADVERSARIAL = ("dynahate",)


def main() -> None:
    corpora = TrainingCorpora()
    counts: Counter[str] = Counter()
    for name in (name for name in TABLES if name not in _ADVERSARIAL):
        for text in corpora.rows(name, "train")["text"].drop_duplicates():
            counts.update(set(_WORD.findall(fold(_NOT_PROSE.sub(" ", text)))))
    # Rare English words, which few posts hold, must not be taken for several run together.
    for word in Tokenizer.from_pretrained(*ENGLISH.split("@")).get_vocab():
        if word.isascii() and word.isalpha():
            counts[word] = max(counts[word], FEWEST_POSTS)
    total, by_cost = counts.total(), defaultdict(list)
    for word, count in sorted(counts.items()):
        if count >= FEWEST_POSTS:
            by_cost[round(-math.log(count / total), 1)].append(word)
    lines = [f"{cost}\t{' '.join(words)}\n" for cost, words in sorted(by_cost.items())]
    WORD_COSTS.write_text("".join(lines), encoding="utf-8", newline="\n")


if __name__ == "__main__":
    main()
