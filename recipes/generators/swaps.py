"""Putting a rude word where a harmless post needs a word, so that undoing it teaches replacing."""

import random
from typing import NamedTuple

from tameez.text.pieces import is_wordlike


class Swap(NamedTuple):
    found: str  # any of these words in a harmless post
    rude: str  # gives way to one of these, with "_" for a space
    civil: str  # and comes back as this; "=" keeps the word found


_SWAPS = [
    Swap(
        "people folks guys fans",
        "idiots morons assholes bastards fuckers losers scumbags fools clowns dumbasses jerks imbeciles "
        "bitches cunts wankers dickheads fucking_idiots stupid_people dumb_fucks",
        "people",
    ),
    Swap(
        "guy dude person fellow",
        "idiot moron asshole bastard fucker loser scumbag fool dumbass jerk prick dickhead clown cunt "
        "motherfucker piece_of_shit son_of_a_bitch",
        "person",
    ),
    Swap("woman lady", "bitch cunt hag stupid_bitch bimbo", "woman"),
    Swap("stuff", "shit crap", "stuff"),
    Swap("nonsense lies", "bullshit horseshit bs", "nonsense"),
    Swap("bad awful terrible horrible", "shitty crappy", "bad"),
    Swap("wrong mistaken silly foolish", "stupid dumb idiotic moronic retarded fucking_stupid", "wrong"),
    Swap("ruined messed", "fucked", "="),
    Swap("annoyed upset angry", "pissed pissed_off", "upset"),
    Swap("complaining", "bitching", "complaining"),
    Swap("what why how who where", "=_the_fuck =_the_hell =_tf", "="),
    Swap("so too the this that my your", "=_fucking =_damn =_goddamn =_fuckin", "="),
    Swap(
        "log",
        "chutiye harami kamine bhadwe gandu kutte madarchod haramkhor bewakoof jahil gadhe suar dalle",
        "log",
    ),
    Swap(
        "logon logo",
        "chutiyo chutiyon haramiyo kamino bhadwo kutto gadho madarchodo haramkhoro jahilo murkho dallo",
        "logon",
    ),
    Swap("aadmi admi insaan insan banda vyakti", "chutiya gandu harami kamina bhadwa kutta gadha", "insaan"),
    Swap("aurat mahila", "randi kutiya kamini chudail raand chinal", "aurat"),
    Swap("galat", "ghatiya chutiya", "galat"),
    Swap("galti", "chutiyapanti", "galti"),
    Swap("लोग", "चूतिये हरामी कमीने भडवे कुत्ते हरामखोर मूर्ख जाहिल गधे सुअर दल्ले", "लोग"),
    Swap("लोगों लोगो", "चूतियों हरामियों कमीनों भडवों कुत्तों हरामखोरों मूर्खों जाहिलों गधों दल्लों", "लोगों"),
    Swap("आदमी इंसान व्यक्ति शख्स", "चूतिया गांडू हरामी कमीना भडवा कुत्ता गधा मूर्ख", "इंसान"),
    Swap("औरत महिला", "रंडी कुतिया कमीनी चुडैल छिनाल", "औरत"),
    Swap("गलत खराब", "घटिया", "खराब"),
]
_ARTICLES = ("a", "an")
_MOST_OF_A_SWAP = 700
_REACH = 12  # words kept on each side


def swapped_pairs(posts: list[list[str]], rng: random.Random) -> list[tuple[str, str]]:
    """Rude and civil sides made from harmless `posts`, each a list of words."""
    pairs = []
    for swap in _SWAPS:
        found = set(swap.found.split())
        places = [
            (words, at)
            for words in posts
            if not found.isdisjoint(words)
            for at, word in enumerate(words)
            # "You are an idiot" needs more than "a person", and "Idiot, listen" needs nothing.
            if word in found and at and is_wordlike(words[at - 1]) and words[at - 1] not in _ARTICLES
        ]
        for words, at in rng.sample(places, min(len(places), _MOST_OF_A_SWAP)):
            before, after = words[max(0, at - _REACH) : at], words[at + 1 : at + _REACH]
            rude, civil = (
                " ".join([*before, side.replace("_", " ").replace("=", words[at]), *after])
                for side in (rng.choice(swap.rude.split()), swap.civil)
            )
            pairs.append((rude, civil))
    return pairs
