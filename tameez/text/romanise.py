"""Devanagari written the way that people type Hinglish: "क्या बात है" becomes "kya baat hai".

Scholarly schemes spell the letters; typists spell the sounds. So a word is cut into syllables, the
unspoken schwas are dropped, and each sound gets its commonest typed spelling.
"""

import re
import unicodedata
from dataclasses import dataclass
from functools import lru_cache


def _table(pairs: str) -> dict[str, str]:
    """Read "क=k ख=kh". NFC writes nukta letters as a word will have them."""
    return dict(pair.split("=") for pair in unicodedata.normalize("NFC", pairs).split())


CONSONANTS = _table("""
    क=k ख=kh ग=g घ=gh ङ=n च=ch छ=chh ज=j झ=jh ञ=n ट=t ठ=th ड=d ढ=dh ण=n त=t थ=th द=d ध=dh न=n
    प=p फ=f ब=b भ=bh म=m य=y र=r ल=l ळ=l व=v श=sh ष=sh स=s ह=h ज़=z ऩ=n ऱ=r ऴ=zh
""")
# Long vowels are doubled here, and shortened where typists do not bother.
VOWELS = _table("""
    अ=a आ=aa इ=i ई=ee उ=u ऊ=oo ऋ=ri ॠ=ri ऌ=li ए=e ऐ=ai ओ=o औ=au ऑ=o ऍ=e ॲ=a ऎ=e ऒ=o
    ा=aa ि=i ी=ee ु=u ू=oo ृ=ri ॄ=ri े=e ै=ai ो=o ौ=au ॉ=o ॅ=e ॆ=e ॊ=o
""")
SHORTENED = {"aa": "a", "ee": "i", "oo": "u"}
SCHWA = "a"
BEFORE_W = ("s", "sh", "d", "j", "kh")
# Everyday words whose typed form is a habit that no rule gives.
HABITS = _table("""
    में=mein मे=me मैं=main नहीं=nahi नही=nahi हूँ=hoon हूं=hoon हाँ=haan हां=haan माँ=maa मां=maa न=na
    यह=yeh वह=woh वो=wo व=va क्यों=kyun क्यूँ=kyun क्यूं=kyun क्योंकि=kyunki कुछ=kuch फिर=phir
    पहले=pehle पहला=pehla पहली=pehli बहन=behen हुए=hue हुये=hue हुआ=hua हुई=hui ॐ=om सिंह=singh
""")
SIGNS = str.maketrans("।॥॰०१२३४५६७८९", "...0123456789")

# Joiners belong to a word only after one of its letters: elsewhere they hold an emoji together.
WORD = re.compile(r"[\u0900-\u0963\u0971-\u097f][\u0900-\u0963\u0971-\u097f\u200c\u200d]*")
SYLLABLE = re.compile(
    r"(?:(?P<consonant>[\u0915-\u0939]\u093c?)(?:(?P<virama>\u094d)|(?P<sign>[\u093e-\u094c]))?"
    r"|(?P<vowel>[\u0904-\u0914\u0960\u0972\u093e-\u094c]))"
    r"[\u093c\u093e-\u094d]*"  # a slip of the finger often adds a second sign
    r"(?P<nasal>[\u0900-\u0902]*)(?P<visarga>\u0903?)"
)


@dataclass(slots=True)
class _Syllable:
    consonant: str  # empty for a vowel that stands alone
    vowel: str  # empty inside a cluster, or once the schwa is dropped
    nasal: bool
    visarga: bool

    @property
    def has_bare_schwa(self) -> bool:
        return bool(self.consonant) and self.vowel == SCHWA and not (self.nasal or self.visarga)


def romanise(text: str) -> str:
    """Write the Devanagari in `text` as typed Hinglish, and leave everything else as it is."""
    return WORD.sub(lambda word: _romanise_word(word[0]), text).translate(SIGNS)


@lru_cache(maxsize=100_000)
def _romanise_word(word: str) -> str:
    word = unicodedata.normalize("NFC", word.replace("\u200c", "").replace("\u200d", ""))
    if word in HABITS:
        return HABITS[word]
    syllables = _syllables(word.replace("ज्ञ", "ग्य").replace("च्छ", "च्च"))
    _drop_schwas(syllables)
    return "".join(
        _consonant(syllables, at) + _vowel(syllables, at) + _coda(syllables, at)
        for at in range(len(syllables))
    )


def _syllables(word: str) -> list[_Syllable]:
    syllables = []
    for found in SYLLABLE.finditer(word):
        letter = found["consonant"] or ""
        consonant = CONSONANTS.get(letter) or CONSONANTS.get(letter[:1], "")
        vowel = "" if found["virama"] else VOWELS.get(found["sign"] or found["vowel"], SCHWA)
        syllables.append(_Syllable(consonant, vowel, bool(found["nasal"]), bool(found["visarga"])))
    return syllables


def _drop_schwas(syllables: list[_Syllable]) -> None:
    """Drop the last schwa, then, from the right, each one in vowel-consonant-schwa-consonant-vowel."""
    if len(syllables) < 2:
        return
    before, last = syllables[-2:]
    ends_in_glide = not before.vowel and last.consonant in ("r", "y", "v")  # mitra, satya
    if last.has_bare_schwa and not ends_in_glide:
        last.vowel = ""
    for at in range(len(syllables) - 2, 0, -1):
        before, this, after = syllables[at - 1 : at + 2]
        if this.has_bare_schwa and this.consonant != "y" and before.vowel and after.consonant and after.vowel:
            this.vowel = ""


def _consonant(syllables: list[_Syllable], at: int) -> str:
    this = syllables[at]
    before = syllables[at - 1] if at else None
    following = _consonant_after(syllables, at)
    if not this.consonant and this.vowel == "e" and before and not this.nasal:
        return "y"  # liye, gaye
    if this.consonant == "v" and this.vowel == "aa" and following == "l":
        return "w"  # wala, sawal
    if this.consonant == "v" and before and not before.vowel and before.consonant in BEFORE_W:
        return "w"  # swami, dwara
    if this.consonant == following == "ch" and not this.vowel:
        return "c"  # accha
    return this.consonant


def _vowel(syllables: list[_Syllable], at: int) -> str:
    this = syllables[at]
    is_only_vowel = sum(bool(syllable.vowel) for syllable in syllables) == 1
    if at == 0 and not this.consonant and this.vowel == "aa":
        return this.vowel  # aadmi
    if is_only_vowel and at + 2 == len(syllables):
        return this.vowel  # baat, jeet, door
    return SHORTENED.get(this.vowel, this.vowel)


def _coda(syllables: list[_Syllable], at: int) -> str:
    this = syllables[at]
    following = _consonant_after(syllables, at)
    if this.nasal:
        return "m" if following in ("p", "b", "bh") else "n"
    return "h" if this.visarga and not following else ""


def _consonant_after(syllables: list[_Syllable], at: int) -> str:
    return syllables[at + 1].consonant if at + 1 < len(syllables) else ""
