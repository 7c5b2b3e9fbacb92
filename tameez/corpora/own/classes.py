"""From a column of classes to labels: one class is harmless, and each of the others is a label."""

import warnings
from collections import Counter
from collections.abc import Iterable, Sequence
from difflib import SequenceMatcher
from math import nan
from typing import NamedTuple

import regex

from tameez.corpora.datasets import FEWEST_OF_A_CLASS
from tameez.corpora.prepare.cells import MAX_CLASSES, label_in
from tameez.dumps.columns import listed, plain_name, quoted
from tameez.errors import TameezError
from tameez.text import lexicon
from tameez.text.view import normalised

# Names are matched as `plain_name` spells them.
GENERIC_NAME = regex.compile(
    r"(gold|true|final)?(labels?|class|category|target|annotation|score|y)(gold)?|gold|column\d+"
)
ABUSE = regex.compile(
    "hate|offens|toxic|abus|sexis|misogyn|racis|threat|insult|obscen|profan|aggress|bully|rude|harass"
)
_HARMLESS = regex.compile(
    "(is)?(normal|neutral|neither|none|clean|ok|okay|harmless|benign|civil|polite|safe|acceptable|inoffensive"
    f"|nag|not|non|(not|non|no)({ABUSE.pattern}).*)"
)
_NEGATED = regex.compile(r"(?i)(not|non|no)[\s_-]")
YES_OR_NO = dict.fromkeys(["1", "yes", "y", "true", "t"], "1") | dict.fromkeys(
    ["0", "no", "n", "false", "f"], "0"
)
_RESERVED = ("text", "corpus", "split", "civil")
_POSTS_SAMPLED = 500


class Classes(NamedTuple):
    """A column's name and, for each post, its class (None where blank), its text and where it stands."""

    column: str
    values: Sequence[str | None]
    texts: Sequence[str]
    sources: Sequence[str]


def labels_of(
    columns: Sequence[Classes], harmless: str | None, *, for_training: bool
) -> dict[str, list[float]]:
    """For each label, a 1, a 0 or NaN (masked) for each post."""
    labels: dict[str, list[float]] = {}
    named = None if harmless is None else label_in(harmless, "--harmless")
    for classes in columns:
        for name, targets in _labels_in(classes, named, for_training, is_alone=len(columns) == 1):
            while name in (*_RESERVED, *labels):
                name += "_label"
            labels[name] = targets
    return labels


def is_harmless_name(name: str) -> bool:
    return bool(_HARMLESS.fullmatch(plain_name(name)) or _NEGATED.match(name))


def is_yes_or_no(values: Iterable[str | None]) -> bool:
    return set(values) <= {*YES_OR_NO, None}


def _labels_in(
    classes: Classes, named: str | None, for_training: bool, is_alone: bool
) -> list[tuple[str, list[float]]]:
    if is_yes_or_no(classes.values):
        values = [YES_OR_NO.get(value or "") for value in classes.values]
        if named and named not in YES_OR_NO and is_alone:
            raise TameezError(f"No row of the column {classes.column!r} is {named!r}. Leave --harmless out.")
        named = YES_OR_NO.get(named or "")
        is_inverted = named == "1" or (not named and is_harmless_name(classes.column))
        name = "abusive" if is_inverted else _label_name(classes.column)
        return [(name, _targets(values, "0" if is_inverted else "1"))]

    counts = Counter(filter(None, classes.values))
    _check_classes(classes, counts, named, for_training)
    harmless = _harmless_class(classes, counts, named, for_training)
    others = sorted(counts.keys() - harmless)
    if not others:
        return [("abusive", _targets(classes.values, ""))]

    def name_of(value: str) -> str:
        if any(map(str.isalpha, value)):
            return _slug(value)
        stem = _label_name(classes.column)
        return stem if len(others) == 1 else f"{'class' if stem == 'abusive' else stem}_{_slug(value)}"

    return [(name_of(value), _targets(classes.values, value)) for value in others]


def _check_classes(classes: Classes, counts: Counter[str], named: str | None, for_training: bool) -> None:
    if len(counts) > MAX_CLASSES:
        raise TameezError(
            f"The column {classes.column!r} has {len(counts):,} different values, and a model has "
            f"{MAX_CLASSES} classes at most. Choose another --label-column."
        )
    mostly_yes_or_no = 2 * sum(counts[value] for value in YES_OR_NO) > counts.total()
    for value, count in counts.items():
        is_stray = mostly_yes_or_no and value not in YES_OR_NO and not value.isdecimal() and named is None
        is_mistyped = any(5 * count <= counts[other] and _are_alike(value, other) for other in counts)
        is_rare = for_training and count < FEWEST_OF_A_CLASS and len(counts) > 2
        if is_stray or is_mistyped or is_rare:
            others = listed(other for other, _ in counts.most_common() if other != value)
            raise TameezError(
                f"{classes.sources[classes.values.index(value)]}: unknown label {quoted(value)}, which "
                f"{count:,} row(s) have; the others have {others}. Correct it, or leave it blank."
            )


def _are_alike(rare: str, common: str) -> bool:
    """Whether one name is a slip for the other, as "not sexist" and "type 2" are not."""
    rare, common = plain_name(rare), plain_name(common)
    if rare == common or any(map(str.isdigit, rare + common)) or abs(len(rare) - len(common)) > 1:
        return False
    return SequenceMatcher(None, rare, common).ratio() >= 0.75


def _harmless_class(
    classes: Classes, counts: Counter[str], named: str | None, for_training: bool
) -> set[str]:
    """Several only where they are spellings of one, as "not hate" and "not-hate" are."""
    choices = f"Give --harmless one of: {listed(sorted(counts))}."
    if named is not None:
        found = {value for value in counts if plain_name(value) == plain_name(named) and value[0] == named[0]}
        if not found and for_training:
            raise TameezError(f"No row of the column {classes.column!r} is {named!r}. {choices}")
        return found
    found = {value for value in counts if is_harmless_name(value) or YES_OR_NO.get(value) == "0"}
    if len(counts) == 1:
        return found
    if len(set(map(plain_name, found))) != 1 or (found == {"0"} and _is_ruder_than_another(classes, "0")):
        raise TameezError(
            f"It is not clear which class of the column {classes.column!r} is harmless. {choices}"
        )
    if found == {"0"}:
        warnings.warn(
            f"Taking class 0 of the column {classes.column!r} as harmless. If it is not, give --harmless.",
            stacklevel=2,
        )
    return found


def _is_ruder_than_another(classes: Classes, candidate: str) -> bool:
    """Some corpora number hate 0 and the harmless class 2."""
    texts: dict[str | None, list[str]] = {}
    for value, text in zip(classes.values, classes.texts, strict=True):
        texts.setdefault(value, []).append(text)
    shares = {value: rude_share(posts) for value, posts in texts.items() if value is not None}
    return shares[candidate] > min(shares.values()) + 0.2


def rude_share(texts: Sequence[str]) -> float:
    sample = texts[:_POSTS_SAMPLED]
    rude = sum(any(map(lexicon.is_rude, normalised(text[:1000]).split())) for text in sample)
    return rude / max(len(sample), 1)


def _targets(values: Sequence[str | None], positive: str) -> list[float]:
    return [nan if value is None else float(value == positive) for value in values]


def _label_name(column: str) -> str:
    return "abusive" if GENERIC_NAME.fullmatch(plain_name(column)) else _slug(column)


def _slug(name: str) -> str:
    """A name that can be typed after --threshold and used in a column's name."""
    return regex.sub(r"\W+", "_", name.casefold()).strip("_") or "abusive"
