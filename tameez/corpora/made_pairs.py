"""Rewrite pairs for the bundled normalizer: the human ones, and some made for what those lack.

ParaDetox is English, tidy and short. Pairs made from real harmless posts teach the normalizer to leave
Hinglish, Devanagari, tags and emoji alone, and to find the offence in a longer sentence.
"""

import random
from collections.abc import Iterable
from difflib import SequenceMatcher

import pandas as pd

from tameez.corpora.datasets import Pairs
from tameez.corpora.labels import LABELS, labelled
from tameez.corpora.mixture import in_both_scripts
from tameez.corpora.splits import PublicCorpora
from tameez.text import lexicon
from tameez.text.pieces import is_wordlike, text_pieces

ABUSE_ADDED, LENGTHENED = "abuse-added", "lengthened"
_HARMLESS_SOURCES = {"en": ("everyday-tweets", "uli-en"), "hi": ("phinc", "uli-hi", "trac1-hi")}
_ROWS_FOR_EACH_LANGUAGE = 9000
_LEAST_OVERLAP = 0.5  # a freer paraphrase is more than a small model can learn, and teaches it to drop things
_LEAD_INS = {
    "en": ("", "", "", "you ", "you fucking ", "fucking "),
    "hi": ("", "", "", "", "saale ", "sale ", "abe ", "abey ", "oye "),
    "devanagari": ("", "", "", "साले ", "अबे "),
}
_ASIDES = {
    "en": """
        idiot idiots moron morons asshole assholes bitch dumbass bastard bastards loser jerk scumbag
        fucker fool dickhead dipshit jackass imbecile twat wanker prick motherfucker douchebag cretin
        nitwit
    """.split(),
    "hi": """
        bsdk bkl mkc tmkc bc mc bhosdike bhosadike bhosdk bhosdiwale madarchod madarchood maderchod
        madharchod madrchod behenchod behanchod bahanchod bahenchod bhenchod benchod bhencho banchod
        betichod chutiye chutiya chutiyo chutye chutia chootiye gandu gaandu harami haraami haramkhor
        haramzade haramjade kamine kameene bhadwe bhadve bhadwo lodu lawde lavde laude lode chodu jhatu
        jhaatu bewakoof bewkoof bevkoof bewakuf murkh jahil nalayak nikamme besharam kutte suar gadhe
        dalle dogle saale chirkut ganwar tharki kutiya
    """.split(),
    "devanagari": """
        मादरचोद बहनचोद भेनचोद बेटीचोद भोसड़ीके भोसड़ीवाले चूतिये चुतिये चूतिया चुतिया चूतियों गांडू
        हरामी हरामखोर हरामजादे कमीने भड़वे लौड़े झाटू बेवकूफ मूर्ख जाहिल नालायक निकम्मे बेशर्म कुत्ते
        सुअर गधे दल्ले दोगले साले गंवार कुतिया
    """.split(),
}


def pair_mixture(names: Iterable[str], corpora: PublicCorpora) -> Pairs:
    """The train and dev splits of the tables named. ABUSE_ADDED and LENGTHENED name the made ones."""
    parts = []
    for name in names:
        if name in (ABUSE_ADDED, LENGTHENED):
            parts.append(_made(name, corpora).assign(corpus=name, split="train"))
            continue
        train = in_both_scripts(corpora.rows(name, "train"))
        train = train[~corpora.is_held_out(train["civil"]) & train.apply(_stays_close, axis=1)]
        parts += [rows.assign(corpus=name) for rows in (train, corpora.rows(name, "dev"))]
    return Pairs(pd.concat(parts, ignore_index=True)[["corpus", "split", "text", "civil"]])


def _stays_close(pair: pd.Series) -> bool:
    before, after = (
        [piece for piece in text_pieces(pair[side]) if is_wordlike(piece)] for side in ("text", "civil")
    )
    return len(before) < 7 or SequenceMatcher(None, before, after).ratio() >= _LEAST_OVERLAP


def _made(name: str, corpora: PublicCorpora) -> pd.DataFrame:
    chance = random.Random(0)
    written = list(corpora.rows("written-rewrites", "train")[["text", "civil"]].itertuples(index=False))
    pairs = []
    for language, sources in _HARMLESS_SOURCES.items():
        harmless = [_harmless_posts(source, corpora) for source in sources]
        for _ in range(_ROWS_FOR_EACH_LANGUAGE):
            words = chance.choice(chance.choice(harmless))
            if name == ABUSE_ADDED:
                pairs.append(_with_abuse(words[: chance.randint(8, 26)], language, chance))
            else:
                pairs.append(_lengthened(chance.choice(written), words[: chance.randint(2, 12)], chance))
    return pd.DataFrame(pairs, columns=["text", "civil"])


def _harmless_posts(name: str, corpora: PublicCorpora) -> list[list[str]]:
    rows = in_both_scripts(labelled(name, corpora.rows(name, "train").head(10_000)))
    posts = map(text_pieces, rows.loc[(rows[list(LABELS)] == 0).all(axis=1), "text"])
    return [
        _with_contractions_whole(post)
        for post in posts
        if len(post) > 2 and not lexicon.terms().keys() & post
    ]


def _with_contractions_whole(pieces: list[str]) -> list[str]:
    return " ".join(pieces).replace(" ' ", "'").split()


def _with_abuse(words: list[str], language: str, chance: random.Random) -> tuple[str, str]:
    """Abuse as an aside, which can be taken out again without mending the grammar."""
    if any("\u0900" <= word[0] <= "\u097f" for word in words):
        language = "devanagari"
    rude = list(words)
    for _ in range(chance.choice((1, 1, 1, 2))):
        aside = chance.choice(_LEAD_INS[language]) + chance.choice(_ASIDES[language])
        last_word = max((at for at, word in enumerate(rude) if is_wordlike(word)), default=0)
        pauses = [at + 1 for at, word in enumerate(rude) if word in (",", "hai", "h", "ho", "है", "हो")]
        at = chance.choice([0, last_word + 1, *pauses[:2]])
        if at in (0, last_word + 1) and chance.random() < 0.25:
            aside = f", {aside}" if at else f"{aside} ,"
        rude.insert(at, aside)
    return " ".join(rude), " ".join(words)


def _lengthened(pair: tuple[str, str], words: list[str], chance: random.Random) -> tuple[str, str]:
    company, joint = " ".join(words), chance.choice((" ", " ", " , "))
    before, after = (company + joint, "") if chance.random() < 0.5 else ("", joint + company)
    rude, civil = (side.rstrip(".!?।") if after else side for side in pair)
    return before + rude + after, before + civil + after
