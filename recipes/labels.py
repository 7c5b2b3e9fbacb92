"""What each public corpus says about our five labels.

Corpora disagree, and each gives only some labels. A rule is two pandas expressions, for the positive and
the negative rows. A row that meets neither is masked: it teaches nothing about that label. Besides a
corpus's own columns, rules see what the lexicon finds in the text: `rude`, `slur` and `gendered`, and
`on_violence` for a text that speaks of rape or harassment.
"""

import pandas as pd

from tameez.corpora.rules import Rule, apply_rules
from tameez.errors import TameezError
from tameez.text import lexicon
from tameez.text.view import normalised

LABELS = ("offensive", "hate", "sexist", "threat", "sexual")
ON_VIOLENCE = r"(?i)\brap(?:e|ed|es|ist|ists)\b|assault|harass|molest|balatkar|बलात्कार|रेप|उत्पीड़न|छेड़"


def _harmless(rows: str, **positive: str) -> dict[str, Rule]:
    """`rows` are negative for every label, unless a rude word contradicts that."""
    return {label: Rule(positive.get(label), f"({rows}) and not rude") for label in LABELS}


_EVERYDAY = _harmless("not rude")
_ULI = _harmless("l1 == 0 and l2 == 0 and l3 == 0") | {
    "hate": Rule(),  # its annotators were not asked about religion or caste, and passed much hate of them
    "offensive": Rule("l3 == 1 and (rude or not on_violence)", "l3 == 0 and not rude"),
    "sexist": Rule("l1 == 1 and (rude or not on_violence)", "l1 == 0"),
}
# A sentence that people could reword civilly is rude in its wording alone.
_REWRITABLE = {
    "offensive": Rule("is_rude_side", "not is_rude_side and not rude"),
    "hate": Rule(negative="not slur"),
    "sexist": Rule(negative="not gendered"),
    "threat": Rule(negative="not is_rude_side or rude"),
    "sexual": Rule(negative="not gendered"),
}
_AS_WRITTEN = {
    **{
        label: Rule(f"labels.str.contains('{label}')", f"not labels.str.contains('{label}')")
        for label in LABELS
    },
    # The public corpora disagree on whether politely worded hate is offensive.
    "offensive": Rule("labels.str.contains('offensive')", "labels == ''"),
    "sexual": Rule(
        negative="not gendered and not on_violence and labels != 'offensive,sexist' or labels == ''"
    ),
}
# A post's own corpus says whether it is offensive or sexist. The verdict adds what that corpus lacks.
_AS_JUDGED = {
    "offensive": Rule(
        "verdict in ['threat', 'sexual', 'abuse', 'rewrite']", "verdict == 'rewritten' and not rude"
    ),
    "hate": Rule("verdict == 'hate'", "verdict in ['rewrite', 'rewritten', 'civil'] and not slur"),
    "sexist": Rule(negative="verdict == 'rewritten' and not gendered"),
    "threat": Rule("verdict == 'threat'", "verdict not in ['threat', 'sexual']"),
    "sexual": Rule("verdict == 'sexual'", "verdict not in ['threat', 'sexual']"),
}

RULES: dict[str, dict[str, Rule]] = {
    "uli-en": _ULI,
    "uli-hi": _ULI,
    "olid": _harmless("label == 0", offensive="label == 1"),
    "edos": {
        "offensive": Rule("vector in ['2.2', '3.1']"),
        "hate": Rule("vector in ['2.1', '2.3']"),
        "sexist": Rule("label_sexist == 'sexist'", "label_sexist == 'not sexist'"),
        "threat": Rule("vector in ['1.1', '1.2']", "vector not in ['1.1', '1.2']"),
        "sexual": Rule(negative="label_sexist == 'not sexist' and not gendered"),
    },
    "davidson": _harmless("label == 2", offensive="label < 2", hate="label == 0 and hate_speech > 2"),
    "macd-hi": _harmless("label == 1", offensive="label == 0"),
    # Victims' own accounts, which may quote what was said to them.
    "microaggressions": {label: Rule(negative="text == text") for label in LABELS}
    | {"offensive": _EVERYDAY["offensive"]},
    "tatoeba-hi": _EVERYDAY,
    "hatexplain": {
        "offensive": Rule("label != 'normal'"),
        "hate": Rule("label == 'hatespeech'", "label != 'hatespeech'"),
    },
    "dynahate": {
        "hate": Rule("label == 1", "label == 0"),
        "sexist": Rule("label == 1 and target == 'wom'", "label == 0 and not gendered"),
        "threat": Rule("type == 'threatening'", "label == 0 or type in ['derogation', 'animosity']"),
    },
    "measuring-hate": {"hate": Rule("label == 1", "label == 0")},
    "hatemoji-build": {
        "hate": Rule("label_gold == 1", "label_gold == 0"),
        "threat": Rule("label_gold == 1 and type == 'threateninglanguage'", "type == 'derogation'"),
    },
    "guest-misogyny": {"sexist": Rule("level_1 == 'Misogynistic'", "level_1 == 'Nonmisogynistic'")},
    "thar": {"hate": Rule("label == 'AntiReligion'", "label == 'Non-AntiReligion'")},
    # Overt aggression is broader than our `offensive`, so it counts only with a rude word.
    "trac1-en": _harmless("label == 'NAG'", offensive="label == 'OAG' and rude"),
    "trac1-hi": _harmless("label == 'NAG'", offensive="label != 'NAG' and rude"),
    "bullyexplain": _harmless("label == 'Non_bully'", offensive="label == 'Bully'"),
    "toxic-spans": {"offensive": Rule("spans.str.len() > 0")},
    "phinc": _EVERYDAY,
    "hinglish-top": _EVERYDAY,
    "goemotions": _EVERYDAY,
    "everyday-tweets": _EVERYDAY,
    "paradetox": _REWRITABLE,
    **dict.fromkeys(("written-rewrites", "written-rewrite-templates"), _REWRITABLE),
    **dict.fromkeys(("written-contrasts", "written-templates-en", "written-templates-hi"), _AS_WRITTEN),
    "written-statements-hi": _AS_WRITTEN,
    **dict.fromkeys(("written-edits-en", "written-edits-hi"), _AS_JUDGED),
}


def labelled(name: str, rows: pd.DataFrame) -> pd.DataFrame:
    """`text`, `spans`, and for each label 1, 0 or NaN (masked). Wholly masked rows are dropped."""
    if name not in RULES:
        raise TameezError(f"{name!r} has no labels to train on. Choose from: {', '.join(RULES)}.")
    if "civil" in rows:
        sides = [rows[["text"]].assign(is_rude_side=True), pd.DataFrame({"text": rows["civil"]})]
        rows = pd.concat(sides).drop_duplicates("text").reset_index(drop=True)
        rows["is_rude_side"] = rows["is_rude_side"].notna()
    kinds = [rude_kinds(text) for text in rows["text"]]
    rows = rows.assign(
        rude=[bool(found) for found in kinds],
        on_violence=rows["text"].str.contains(ON_VIOLENCE),
        slur=["slur" in found for found in kinds],
        gendered=[bool(found & {"sexist", "sexual", "explicit"}) for found in kinds],
    )
    table = apply_rules(dict.fromkeys(LABELS, Rule()) | RULES[name], rows)
    spans = dict(zip(rows["text"], rows["spans"], strict=True)) if "spans" in rows else {}
    return table.assign(spans=pd.Series([spans.get(text) for text in table["text"]], table.index, object))


def is_harmless(rows: pd.DataFrame) -> pd.Series:
    """Known not to be offensive, and with no other label either."""
    return (rows["offensive"] == 0) & (rows[list(LABELS)].max(axis=1) == 0)


def rude_kinds(text: str) -> set[str]:
    return {lexicon.terms()[word].kind for word in normalised(text).split() if lexicon.is_rude(word)}
