"""Adding abuse to a harmless post as an aside, which can be taken out again without mending the grammar."""

import random

from tameez.text.pieces import is_wordlike
from tameez.text.respelling import respelt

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


def with_abuse(words: list[str], language: str, rng: random.Random, respelt_share: float = 0) -> str:
    if any("\u0900" <= word[0] <= "\u097f" for word in words):
        language = "devanagari"
    rude = list(words)
    for _ in range(rng.choice((1, 1, 1, 2))):
        aside = rng.choice(_LEAD_INS[language]) + rng.choice(_ASIDES[language])
        aside = respelt(aside, rng, respelt_share) if language == "hi" else aside
        last_word = max((at for at, word in enumerate(rude) if is_wordlike(word)), default=0)
        pauses = [at + 1 for at, word in enumerate(rude) if word in (",", "hai", "h", "ho", "है", "हो")]
        at = rng.choice([0, last_word + 1, *pauses[:2]])
        if at in (0, last_word + 1) and rng.random() < 0.25:
            aside = f", {aside}" if at else f"{aside} ,"
        rude.insert(at, aside)
    return " ".join(rude)
