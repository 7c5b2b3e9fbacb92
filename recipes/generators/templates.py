"""Model-written templates, filled in to make labelled posts and rewrite pairs.

`{group.many}` takes a filler of that kind and form, and `[a|b]` one of its choices. Since any group can stand
in a hateful or a harmless template, a classifier cannot get by on which group is named. In a pair's template,
`<rude=>civil>` is an edit.
"""

import random
import re
from collections import defaultdict
from collections.abc import Iterator

import pandas as pd

from tameez.text.respelling import respelt
from tameez.text.romanise import romanise

_SLOT = re.compile(r"\{(\w+\.\w+)\}")
_CHOICE = re.compile(r"\[([^][]*)\]")
_EDIT = re.compile("<([^<>]*)=>([^<>]*)>")
_DEVANAGARI = re.compile("[\u0900-\u097f]")
_IN_THE_OTHER_SCRIPT = 0.12  # of fillers, as code-mixed posts have them

Fillers = dict[str, list[list[str]]]  # by slot: each filler's spellings, its own script's first


def filled(templates: pd.DataFrame, fillers: pd.DataFrame, times: int, *, in_hindi: bool) -> pd.DataFrame:
    """Up to `times` posts from each template, and as many in Hinglish from one in Devanagari."""
    by_slot: Fillers = defaultdict(list)
    for kind, form, text, variants in fillers[["kind", "form", "text", "variants"]].to_numpy():
        by_slot[f"{kind}.{form}"].append([text, *filter(None, map(str.strip, variants.split(",")))])
    rng = random.Random(0)
    rows = [
        (post, labels)
        for template, labels in templates[["text", "labels"]].to_numpy()
        for _ in range(times)
        for post in _posts(template, by_slot, in_hindi, rng)
    ]
    return pd.DataFrame(rows, columns=["text", "labels"]).drop_duplicates("text")


def filled_pairs(templates: pd.DataFrame, times: int) -> pd.DataFrame:
    """Up to `times` pairs of `text` and `civil` from each template."""
    rng = random.Random(0)
    texts = [_chosen(template, rng) for template in templates["text"] for _ in range(times)]
    rows = [[" ".join(_EDIT.sub(side, text).split()) for side in (r"\1", r"\2")] for text in texts]
    return pd.DataFrame(rows, columns=["text", "civil"]).drop_duplicates("text")


def _chosen(template: str, rng: random.Random) -> str:
    return _CHOICE.sub(lambda choice: rng.choice(choice[1].split("|")), template)


def _posts(template: str, fillers: Fillers, in_hindi: bool, rng: random.Random) -> Iterator[str]:
    def post(in_devanagari: bool) -> str:
        # One draw for all slots, so that a post names the same people in every form.
        draw = rng.random()

        def filler(slot: re.Match[str]) -> str:
            first, *others = fillers[slot[1]][int(draw * len(fillers[slot[1]]))]
            if not in_hindi:
                return rng.choice([first, first, *others])
            keeps_script = in_devanagari != (rng.random() < _IN_THE_OTHER_SCRIPT)
            return first if keeps_script or not others else rng.choice(others)

        text = _chosen(template, rng)
        if in_hindi and not in_devanagari and _DEVANAGARI.search(text):
            parts = _SLOT.split(text)
            text = "".join(
                f"{{{part}}}" if at % 2 else respelt(romanise(part), rng) for at, part in enumerate(parts)
            )
        return " ".join(_SLOT.sub(filler, text).split())

    if in_hindi and _DEVANAGARI.search(template):
        yield post(in_devanagari=True)
    yield post(in_devanagari=False)
