"""Choosing which Hindi words a classifier reads in English."""

from collections import Counter
from collections.abc import Iterable

from tameez.corpora.glossary import hindi_glossary
from tameez.runtime.glosses import Glosses
from tameez.text.respelling import skeleton

_ENGLISH_MARKERS = frozenset("the is are was and of you it that with for have this my they".split())
_HINDI_MARKERS = frozenset("hai h ka ke ki ko se bhi aur nahi nhi kya ye mein ho है का के की को से में".split())


def chosen_glosses(readings: Iterable[str], fewest_posts: int) -> Glosses:
    """Glosses for the words that under `fewest_posts` posts hold: too few to learn their meaning from."""
    in_english: Counter[str] = Counter()
    in_hindi: Counter[str] = Counter()
    for words in map(set, map(str.split, readings)):
        is_english = len(words & _ENGLISH_MARKERS) > 1 and words.isdisjoint(_HINDI_MARKERS)
        (in_english if is_english else in_hindi).update(words)
    # Romanised, "मेन" and "टेन" are English words too.
    glossary = {
        word: english
        for word, english in hindi_glossary().items()
        if in_english[word] < max(2, in_hindi[word] / 4)
    }
    by_word = {word: english for word, english in glossary.items() if in_hindi[word] < fewest_posts}
    likeliest_last = sorted(filter(str.isascii, glossary), key=in_hindi.__getitem__)
    by_skeleton = {skeleton(word): by_word.get(word, word) for word in likeliest_last}
    # English words that the tokenizer splits must not be taken for Hindi ones.
    english = [word for word, count in in_english.items() if count > 1 and word not in glossary]
    return Glosses(by_word | {word: word for word in english if skeleton(word) in by_skeleton}, by_skeleton)
