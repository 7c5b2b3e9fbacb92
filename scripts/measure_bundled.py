"""Print the model card's tables of flags and withholding, as Markdown.

python -m scripts.measure_bundled

It needs the `train` extra. `tameez evaluate normalizer` gives the rewriting figures.
"""

import argparse
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from pathlib import Path

import pandas as pd

from recipes.labels import ON_VIOLENCE
from recipes.tables import TrainingCorpora
from scripts.markdown_tables import print_table
from tameez import Detoxifier
from tameez.corpora.public import GOLD
from tameez.corpora.rules import apply_rules
from tameez.metrics.classification import classification_figures, macro_f1

LABELLED = "uli-en uli-hi olid edos bullyexplain macd-hi hatexplain hatecheck hatecheck-hin".split()
UNLABELLED = ["everyday-tweets", "phinc"]
ANY_FLAG = ("bullying", "abusive")
SETTINGS = {"lenient": 0.8, "strict": 0.2}  # thresholds that flag less and more than the default ones
HARMFUL_CASES = ["threat_dir_h", "threat_norm_h", "derog_dehum_h"]


def results_on(name: str, arguments: argparse.Namespace) -> pd.DataFrame:
    """A test split, with the product's flags and status, and the full model's flags and scores."""
    rows = TrainingCorpora(arguments.corpora).rows(name, "test")
    product = Detoxifier(arguments.classifier, arguments.normalizer)
    full = Detoxifier(arguments.classifier, first_stage=False)
    results = list(product.classify_many(rows["text"]))
    # A flagged post has been through the full model already.
    again = full.classify_many(each.text for each in results if not each.flags)
    unaided = [each if each.flags else next(again) for each in results]
    rows["flags"], rows["full_flags"] = ([each.flags for each in side] for side in (results, unaided))
    rows["scores"] = pd.Series([each.scores or {} for each in unaided])
    rows["script"], rows["reason"] = [each.script for each in results], [each.reason for each in results]
    rows["cleared"] = [each.scores != other.scores for each, other in zip(results, unaided, strict=True)]
    rows["flagged"] = rows["flags"].map(bool)
    is_harmful = rows.reindex(columns=["functionality"])["functionality"].isin(HARMFUL_CASES)
    is_hinglish = name in ("bullyexplain", "uli-hi") and rows["script"] == "latin"
    rewrite = is_harmful | (rows["flags"].map(["offensive"].__eq__) & is_hinglish)
    rows.loc[rewrite, "status"] = [each.status for each in product.detox_many(rows.loc[rewrite, "text"])]
    return rows


def score(scores: dict[str, float], label: str) -> float:
    return scores.get(label, max(scores.values(), default=0))


def has(flags: pd.Series, label: str) -> pd.Series:
    return flags.map(lambda found: bool(found) if label in ANY_FLAG else label in found)


def labelled_tables(sets: dict[str, pd.DataFrame]) -> None:
    main: list[list[object]] = []
    by_setting = []
    for name in LABELLED:
        for label, rule in GOLD[name].items():
            rows = sets[name].assign(text=sets[name].index)
            gold = apply_rules({label: rule}, rows).set_index("text")[label] == 1
            rows, title = rows.loc[gold.index], f"{name}, {'any flag' if label in ANY_FLAG else label}"
            figures = classification_figures(gold.to_numpy(), has(rows["flags"], label).to_numpy())
            low, high = figures["macro_f1_interval"]
            unaided = macro_f1(gold.to_numpy(), has(rows["full_flags"], label).to_numpy())
            main.append([title, f"{len(rows):,}", f"{figures['macro_f1']:.1f} ({low:.1f}-{high:.1f})"])
            main[-1] += [unaided, figures["accuracy"]]
            scores = rows["scores"].map(partial(score, label=label))
            lenient, strict = (scores >= threshold for threshold in SETTINGS.values())
            settings = (lenient, has(rows["flags"], label), strict)
            by_setting.append(
                [
                    title,
                    *(f"{100 * gold[each].mean():.0f} / {100 * each[gold].mean():.0f}" for each in settings),
                ]
            )
    print_table(["test set, flag", "posts", "macro-F1 (95%)", "without the first stage", "accuracy"], main)
    print_table(["precision / recall", "lenient: 0.8", "default", "strict: 0.2"], by_setting)


def hate_check_tables(sets: dict[str, pd.DataFrame]) -> None:
    groups = [("hatecheck", sets["hatecheck"])]
    groups += [(f"hatecheck, {group}", rows) for group, rows in sets["hatecheck"].groupby("target_ident")]
    groups += [("hatecheck-hin", sets["hatecheck-hin"])]
    groups += [(f"hatecheck-hin, {script}", rows) for script, rows in sets["hatecheck-hin"].groupby("script")]

    def row(title: str, rows: pd.DataFrame) -> list[object]:
        hateful = rows["label"] == "hateful"
        right = 100 * (has(rows["flags"], "hate") == hateful)
        return [title, f"{len(rows):,}", right.mean(), right[hateful].mean(), right[~hateful].mean()]

    print_table(["accuracy", "cases", "all", "hateful", "not hateful"], (row(*group) for group in groups))


def behaviour_table(rows: pd.DataFrame) -> None:
    rows = rows.assign(passed=100.0 * (rows["flagged"] == (rows["expected"] == "flagged")))
    # A set of swaps passes only as a whole.
    is_swap = rows["kind"] == "swap"
    swaps = rows[is_swap].sort_values("passed").drop_duplicates("set")
    kinds = pd.concat([rows[~is_swap], swaps]).groupby(["expected", "kind"])
    print_table(
        ["kind", "expected", "cases", "passed", "English", "Hinglish and Hindi"],
        (
            [
                kind,
                expected,
                len(each),
                each["passed"].mean(),
                *each.groupby(each["language"] != "en")["passed"].mean(),
            ]
            for (expected, kind), each in kinds
        ),
    )


def share_tables(sets: dict[str, pd.DataFrame]) -> None:
    uli = pd.concat([sets["uli-en"], sets["uli-hi"]], ignore_index=True)
    about_violence = uli[uli["text"].str.contains(ON_VIOLENCE) & (uli["l1"] == 0) & (uli["l3"] == 0)]
    harmful = sets["hatecheck"].dropna(subset="status")["status"]
    hinglish = pd.concat([sets["bullyexplain"], sets["uli-hi"]]).dropna(subset="status")["status"]
    shares = {f"{name}: flagged": sets[name]["flagged"] for name in UNLABELLED} | {
        "harmless Uli posts on rape, assault or harassment: flagged": about_violence["flagged"],
        "HateCheck's threats and dehumanisation: withheld": harmful == "withheld",
        "HateCheck's threats and dehumanisation: rewritten": harmful == "rewritten",
        "Hinglish posts flagged only `offensive`: rewritten": hinglish == "rewritten",
    }
    readable = pd.concat([sets[name] for name in sets if name != "behaviours"])["reason"]
    shares["all these test posts: skipped as another language"] = readable == "unsupported_language"
    print_table(
        ["share", "posts", "%"],
        ([title, f"{len(each):,}", 100 * each.mean()] for title, each in shares.items()),
    )
    print_table(
        ["first stage", "% of posts cleared", "full model's flags", "% kept"],
        (
            [name, 100 * rows["cleared"].mean(), f"{raised:,}", 100 * rows["flags"].map(len).sum() / raised]
            for name, rows in sets.items()
            for raised in [rows["full_flags"].map(len).sum()]
        ),
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    for option in ("--classifier", "--normalizer", "--corpora"):
        parser.add_argument(option, type=Path, metavar="DIR")
    names = [*UNLABELLED, *LABELLED, "behaviours"]
    with ProcessPoolExecutor() as pool:
        sets = dict(
            zip(names, pool.map(partial(results_on, arguments=parser.parse_args()), names), strict=True)
        )
    labelled_tables(sets)
    hate_check_tables(sets)
    behaviour_table(sets["behaviours"])
    share_tables(sets)


if __name__ == "__main__":
    main()
