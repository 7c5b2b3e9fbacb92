"""Finding rude words among words that were run together, as in "#shutupidiot"."""

import re
from functools import lru_cache

from tameez.text import lexicon

# Only these may stand beside a rude word, or "Shital" and "Charlotte" would come apart too.
_PLAIN = frozenset(
    """
    a an i u ur you your youre ya yall he she it its we they them this that these those the my me his her
    our their is are am was be being get got go going do dont does have has can cant will not no yes so such
    what who why of off on out up in to for with and or all just shut stop die eat suck kill kiss big little
    old fat real total complete bloody dirty bad full piece son mother head face hole bag boy boys girl
    girls woman women man men people wife life day time like love hate away here there now again ever never
    every everything everyone give look looks talk talking always only more most too very holy tu tum tera
    teri tere tumhara aap ye yeh wo woh iska iski uski hai hain ho h hu hoon ka ke ki ko se mein maa baap
    behen chal ja jaa abe abey oye sab ek bada badi bade pakka pura poora number kya mat chup kar bhi toh
    nahi log sarkar media neta aurat ladki rona giri panti band karo bhag nikal तू तुम तेरा तेरी तेरे ये वो
    है हैं हो का के की को चल जा अबे सब एक बडा बडी पक्का चुप कर लोग सरकार मीडिया नेता औरत रोना
    """.split()
)
# No harmless word holds one of these, so in a hashtag they are found beside any other.
_UNMISTAKABLE = re.compile(
    "(motherfuckers?|fuck(?:ing|ers?|ed)?|bitch(?:es)?|assholes?|bullshit|bastards?|faggots?"
    "|chutiy[aeo]|madarchod|behenchod|bhenchod|bhosdike|haramkhor|मादरचोद|बहनचोद|चूतिया|हरामखोर)"
)
_LONGEST = 40


@lru_cache(maxsize=50_000)
def taken_apart(word: str, in_hashtag: bool = False) -> str:
    """A folded word with spaces put in, if it is rude words run together with others. Else as it is."""
    if not 6 <= len(word) <= _LONGEST or word in lexicon.terms():
        return word
    parts = _fewest_parts(word)
    # A short last part is likelier the ending of a harmless word, as in "Morongo".
    ends_well = bool(parts) and (len(parts[-1]) > 2 or (in_hashtag and len(parts) > 2))
    if ends_well and any(len(part) > 3 and lexicon.is_rude(part) for part in parts):
        return " ".join(parts)
    return " ".join(filter(None, _UNMISTAKABLE.split(word))) if in_hashtag else word


def _fewest_parts(word: str) -> list[str]:
    terms = lexicon.terms()
    best: dict[int, list[str]] = {0: []}
    for start in range(len(word)):
        for end in range(start + 1, len(word) + 1) if start in best else ():
            part = word[start:end]
            # A lone letter after a rude word is likelier part of a harmless one, as in "shitake".
            is_stub = len(part) == 1 and (best[start][-1] in terms if start else part not in "iu")
            is_word = not is_stub and (part in _PLAIN or (len(part) > 2 and part in terms))
            if is_word and (end not in best or len(best[start]) + 1 < len(best[end])):
                best[end] = [*best[start], part]
    return best.get(len(word), [])
