"""Choosing which Hindi words a classifier reads in English."""

from collections import Counter
from collections.abc import Iterable

from tokenizers import Tokenizer

from tameez.classify.glossary import hindi_glossary
from tameez.runtime.glosses import Glosses
from tameez.text import lexicon
from tameez.text.respelling import skeleton

_FEWEST_HINDI_USES = 4
# These tell the company that a word keeps, in either script. Changing them changes the glosses built.
_ENGLISH_CONTEXT = frozenset("the is are was and of you it that with for have this my they".split())
_HINDI_CONTEXT = frozenset("hai h ka ke ki ko se bhi aur nahi nhi kya ye mein ho है का के की को से में".split())


def chosen_glosses(readings: Iterable[str], tokenizer: Tokenizer, fewest_posts: int) -> Glosses:
    """Glosses for the words that under `fewest_posts` posts hold: too few to learn their meaning from."""
    in_english: Counter[str] = Counter()
    in_others: Counter[str] = Counter()
    in_hindi: Counter[str] = Counter()
    for words in map(set, map(str.split, readings)):
        is_hindi = not words.isdisjoint(_HINDI_CONTEXT)
        (in_others if is_hindi or len(words & _ENGLISH_CONTEXT) < 2 else in_english).update(words)
        in_hindi.update(words if is_hindi else ())

    def has_another_meaning(word: str) -> bool:
        """Romanised, "मेन" and "ट्रम्प" are English words. And a gloss would make "छक्का" always a slur."""
        is_known = word.isascii() and tokenizer.token_to_id(word) is not None
        return (
            in_english[word] >= max(2, in_others[word] / 4)
            or (is_known and in_hindi[word] < _FEWEST_HINDI_USES)
            or (word in lexicon.terms() and not lexicon.is_rude(word))
        )

    glossary = {word: english for word, english in hindi_glossary().items() if not has_another_meaning(word)}
    by_word = {word: english for word, english in glossary.items() if in_others[word] < fewest_posts}
    likeliest_last = sorted(filter(str.isascii, glossary), key=in_others.__getitem__)
    by_skeleton = {skeleton(word): by_word.get(word, word) for word in likeliest_last}
    # English words that the tokenizer splits must not be taken for Hindi ones.
    english = [word for word, count in in_english.items() if count > 1 and word not in glossary]
    return Glosses(by_word | {word: word for word in english if skeleton(word) in by_skeleton}, by_skeleton)
