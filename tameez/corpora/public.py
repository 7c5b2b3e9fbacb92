"""One public corpus at a time, with its publisher's own labels: what figures are measured on."""

from collections.abc import Sequence

import pandas as pd

from tameez.corpora.datasets import Labelled, Pairs
from tameez.corpora.rules import Rule, apply_rules
from tameez.corpora.split_names import SPLITS, Split
from tameez.corpora.splits import PublicCorpora

PAIR_CORPORA = ("paradetox", "paradetox-pilot", "mukherjee-hi")

_ULI = {"offensive": Rule("l3 == 1", "l3 == 0"), "sexist": Rule("l1 == 1", "l1 == 0")}
_HATE_CASES = {"hate": Rule("label == 'hateful'", "label != 'hateful'")}
_UNLABELLED = {"abusive": Rule(negative="text == text")}
_AGGRESSION = {"aggressive": Rule("label != 'NAG'", "label == 'NAG'")}
_HATE_OR_OFFENSIVE = {"abusive": Rule("label == 'HOF'", "label == 'NOT'")}

# These mask nothing that the publisher labelled.
GOLD: dict[str, dict[str, Rule]] = {
    "uli-en": _ULI,
    "uli-hi": _ULI,
    "olid": {"offensive": Rule("label == 1", "label == 0")},
    "davidson": {"offensive": Rule("label < 2", "label == 2")},
    "bullyexplain": {"bullying": Rule("label == 'Bully'", "label == 'Non_bully'")},
    "trac1-en": _AGGRESSION,
    "trac1-hi": _AGGRESSION,
    "hatecheck": _HATE_CASES,
    "hatecheck-hin": _HATE_CASES,
    "everyday-tweets": _UNLABELLED,
    "phinc": _UNLABELLED,
    "edos": {"sexist": Rule("label_sexist == 'sexist'", "label_sexist == 'not sexist'")},
    "guest-misogyny": {"sexist": Rule("level_1 == 'Misogynistic'", "level_1 == 'Nonmisogynistic'")},
    "hatexplain": {"hate": Rule("label == 'hatespeech'", "label != 'hatespeech'")},
    "dynahate": {"hate": Rule("label == 1", "label == 0")},
    "measuring-hate": {"hate": Rule("label == 1", "label == 0")},
    "hatemoji-build": {"hate": Rule("label_gold == 1", "label_gold == 0")},
    "thar": {"hate": Rule("label == 'AntiReligion'", "label == 'Non-AntiReligion'")},
    "macd-hi": {"abusive": Rule("label == 0", "label == 1")},
    "hasoc-hi": _HATE_OR_OFFENSIVE,
    "hasoc-en": _HATE_OR_OFFENSIVE,
    "misogyny-hinglish": {"offensive": Rule("label == 'Offensive'", "label != 'Offensive'")},
    "cm-politics": {"offensive": Rule("offense == 1", "offense == 0")},
    "microaggressions": _UNLABELLED,
    "comma-hi": _AGGRESSION | {"threat": Rule("intensity == 'PTH'", "intensity not in ['PTH', 'STH']")},
}


def public_labelled(name: str, corpora: PublicCorpora, splits: Sequence[Split] = SPLITS) -> Labelled:
    """`name` is a key of GOLD. Asking for the test split alone needs no other corpus's files."""
    parts = [apply_rules(GOLD[name], corpora.rows(name, split)).assign(split=split) for split in splits]
    return Labelled(pd.concat(parts, ignore_index=True).assign(corpus=name), tuple(GOLD[name]))


def public_pairs(name: str, corpora: PublicCorpora, splits: Sequence[Split] = SPLITS) -> Pairs:
    """`name` is one of PAIR_CORPORA. ParaDetox's test split is paradetox-pilot."""
    parts = []
    for split in splits:
        rows = corpora.rows("paradetox-pilot" if (name, split) == ("paradetox", "test") else name, split)
        rows = rows.dropna(subset="civil")
        parts.append(rows[~corpora.is_held_out(rows["civil"])] if split == "train" and len(rows) else rows)
    return Pairs(
        pd.concat(parts, ignore_index=True).assign(corpus=name)[["corpus", "split", "text", "civil"]]
    )


def judge_posts(corpora: PublicCorpora, *, in_hindi: bool) -> Labelled:
    """Abusive and harmless posts to train a judge on, where the data to be judged has no training split."""
    names = ("uli-hi", "bullyexplain") if in_hindi else ("uli-en", "olid")
    tables = [public_labelled(name, corpora, ("train", "dev")).merged().table for name in names]
    return Labelled(pd.concat(tables, ignore_index=True), ("abusive",))
