"""The many ways in which people spell one Hinglish word."""

import random
import re
from functools import lru_cache

_SHORT_FORMS = {
    word: forms.split("/")
    for word, forms in (
        pair.split("=")
        for pair in """
        hai=h/he/hain hain=h/hai/he mein=me/m/mai main=mai/me/mein nahi=nhi/nahin/nai ke=k ki=k/ke
        kar=kr karo=kro karna=krna karte=krte raha=rha rahe=rhe rahi=rhi aur=or par=pr/pe bhi=b
        hoon=hu/hun yeh=ye woh=vo/wo kyun=kyu/kyo kuch=kuchh bahut=bohot/bht/bahot sab=sb hum=ham
        chahiye=chahie/chaiye tum=tm mujhe=muje tujhe=tuje
        """.split()
    )
}
_HABITS = [
    (re.compile(pattern), spelling)
    for pattern, spelling in [
        ("aa", "a"),
        ("ee", "i"),
        ("oo", "u"),
        ("i$", "ee"),
        (r"(?<=[^aeiou])u(?=[^aeiou])", "oo"),
        (r"(?<=[^aeiou])a(?=[^aeiou])", "aa"),
        (r"(?<=..[^aeiou])a(?=[^aeiou])", ""),
        ("v", "w"),
        ("w", "v"),
        ("z", "j"),
        ("f", "ph"),
        ("on$", "o"),
        ("ein$|en$", "e"),
        ("chh", "ch"),
    ]
]
_WORD = re.compile("[a-z]+")
_SAME_SOUNDS = [
    (re.compile(pattern), spelling)
    for pattern, spelling in [
        ("ee", "i"),
        ("oo", "u"),
        ("ph", "f"),
        ("w", "v"),
        ("z", "j"),
        ("q", "k"),
        (r"(.)\1+", r"\1"),
        ("(?<=[aeiou])y(?=[ei])|(?<=e)y$", ""),
        ("ein$|en$", "e"),
        ("on$", "o"),
        (r"(?<=..[^aeiou])a(?=[^aeiou]+[aeiou])", ""),
    ]
]


@lru_cache(maxsize=20_000)
def skeleton(word: str) -> str:
    """What the usual spellings of a word have in common: "naphrat" and "nafarat" give the same."""
    for pattern, spelling in _SAME_SOUNDS:
        word = pattern.sub(spelling, word)
    return word


def respelt(text: str, rng: random.Random, share: float = 0.3) -> str:
    """`text` with about `share` of its words typed another way."""

    def respell(match: re.Match[str]) -> str:
        word = match[0]
        if rng.random() >= share:
            return word
        forms = _SHORT_FORMS.get(word) or [
            pattern.sub(spelling, word, 1) for pattern, spelling in _HABITS if pattern.search(word)
        ]
        return rng.choice(forms or [word])

    return _WORD.sub(respell, text)
