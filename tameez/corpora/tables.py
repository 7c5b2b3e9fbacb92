"""Each public corpus's files as one table: `text`, `split` and the publisher's own columns.

`split` is the publisher's where there is one. splits.py carves the missing ones.
"""

import csv
import json
import re
from collections.abc import Callable
from functools import partial
from pathlib import Path

import pandas as pd

from tameez.corpora.sources import source
from tameez.text.spans import Span


def _joined(read: Callable[[str], pd.DataFrame], **split_by_name: str) -> pd.DataFrame:
    return pd.concat([read(name).assign(split=split) for name, split in split_by_name.items()])


def _lines(path: Path) -> list[str]:
    return path.read_bytes().decode("utf-8").rstrip("\n").split("\n")


def _every_fifth_is_test(table: pd.DataFrame) -> pd.DataFrame:
    return table.assign(split=["train" if position % 5 else "test" for position in range(len(table))])


def _uli(language: str, folder: Path) -> pd.DataFrame:
    def majority(split: str, question: str) -> pd.Series:
        votes = pd.read_csv(folder / f"{split}ing/{split}_{language}_{question}.csv", lineterminator="\n")
        annotators = votes.filter(regex=rf"^{language}_a\d").apply(pd.to_numeric, errors="coerce")
        share = annotators.mean(axis=1)
        # A few texts stand twice, so the nth copy in one file is matched with the nth in the next.
        key = [votes["text"], votes.groupby("text").cumcount().rename("copy")]
        return (share >= 0.5).astype(float).where(share.notna()).set_axis(key).rename(question)

    def read(split: str) -> pd.DataFrame:
        return pd.concat([majority(split, question) for question in ("l1", "l2", "l3")], axis=1).reset_index()

    return _joined(read, train="train", test="test")


def _olid(folder: Path) -> pd.DataFrame:
    def read(name: str) -> pd.DataFrame:
        labels = [int(label) for label in _lines(folder / f"{name}_labels.txt")]
        return pd.DataFrame({"text": _lines(folder / f"{name}_text.txt"), "label": labels})

    return _joined(read, train="train", val="dev", test="test")


def _edos(folder: Path) -> pd.DataFrame:
    table = pd.read_csv(folder / "edos_labelled_aggregated.csv")
    return table.assign(vector=table["label_vector"].str.split().str[0])


def _davidson(folder: Path) -> pd.DataFrame:
    return pd.read_csv(folder / "labeled_data.csv").rename(columns={"tweet": "text", "class": "label"})


def _hatexplain(folder: Path) -> pd.DataFrame:
    def read(name: str) -> pd.DataFrame:
        return pd.DataFrame(json.loads((folder / f"{name}.json").read_bytes()), columns=["text", "label"])

    return _joined(read, train="train", val="dev", test="test")


def _dynahate(folder: Path) -> pd.DataFrame:
    typed = pd.concat([pd.read_csv(folder / name) for name in ("db_dev.csv", "db_test.csv")])
    typed["label"] = (typed["label"] == "hate").astype(int)
    samples = [pd.read_csv(folder / f"train_20000_rs{seed}.csv") for seed in range(1, 5)]
    return pd.concat([typed, *samples]).drop_duplicates("text")[["text", "label", "type", "target"]]


def _measuring_hate(folder: Path) -> pd.DataFrame:
    return _joined(
        lambda name: pd.read_csv(folder / f"{name}.csv"), train_20692="train", dev_500="dev", test_2000="test"
    )


def _hatemoji(folder: Path) -> pd.DataFrame:
    return _joined(
        lambda name: pd.read_csv(folder / f"HatemojiBuild/{name}.csv"),
        train="train",
        validation="dev",
        test="test",
    )


def _guest(folder: Path) -> pd.DataFrame:
    table = pd.read_csv(folder / "final_labels.csv").rename(columns={"body": "text"})
    return table.sort_values("level_1", kind="stable").drop_duplicates("entry_id").sort_index()


def _thar(folder: Path) -> pd.DataFrame:
    return pd.read_csv(folder / "THAR-Dataset.csv").rename(columns={"Comment": "text", "SubTask1": "label"})


def _trac(language: str, folder: Path) -> pd.DataFrame:
    return _joined(
        lambda name: pd.read_csv(folder / f"agr_{language}_{name}.csv", names=["id", "text", "label"]),
        train="train",
        dev="dev",
    )


def _bullyexplain(folder: Path) -> pd.DataFrame:
    table = pd.read_excel(folder / "BullyExplain.xlsx").rename(
        columns={"tweet": "text", "Bully_Label": "label"}
    )
    return _every_fifth_is_test(table).dropna(subset="label")


def _phinc(folder: Path) -> pd.DataFrame:
    return _every_fifth_is_test(
        pd.read_csv(folder / "hinglish_phinc.csv").rename(columns={"Sentence": "text"})
    )


def _hinglish_top(folder: Path) -> pd.DataFrame:
    def read(name: str) -> pd.DataFrame:
        return pd.read_csv(folder / f"{name}.tsv", sep="\t").rename(columns={"cs_query": "text"})

    return _joined(read, train="train", validation="dev", test="test")


def _goemotions(folder: Path) -> pd.DataFrame:
    def read(name: str) -> pd.DataFrame:
        return pd.read_csv(folder / f"{name}.tsv", sep="\t", names=["text", "emotions", "id"])

    return _joined(read, train="train", dev="dev", test="test")


def _everyday_tweets(folder: Path) -> pd.DataFrame:
    return _joined(
        lambda name: pd.DataFrame({"text": _lines(folder / f"{name}_text.txt")}), train="train", test="test"
    )


def _toxic_spans(folder: Path) -> pd.DataFrame:
    def runs(cell: str) -> list[Span]:
        """The publisher lists every toxic character."""
        marked = set(json.loads(cell))
        starts, ends = (sorted(at for at in marked if at + step not in marked) for step in (-1, 1))
        return [Span(start, end + 1, "offensive") for start, end in zip(starts, ends, strict=True)]

    table = _joined(
        lambda name: pd.read_csv(folder / f"tsd_{name}.csv"), train="train", trial="dev", test="test"
    )
    return table.assign(spans=table["spans"].map(runs))


def _hatecheck(folder: Path) -> pd.DataFrame:
    table = pd.read_csv(folder / "test_suite_cases.csv")
    return table.rename(columns={"test_case": "text", "label_gold": "label"})


def _hatecheck_hindi(folder: Path) -> pd.DataFrame:
    files = [pd.read_csv(folder / f"{name}lingual_functionalities.csv") for name in ("mono", "multi")]
    return pd.concat(files).rename(columns={"test_case": "text"})


def _macd(folder: Path) -> pd.DataFrame:
    return _joined(
        lambda name: pd.read_csv(folder / f"hindi_{name}.csv"), train="train", val="dev", test="test"
    )


def _hasoc_hindi(folder: Path) -> pd.DataFrame:
    first = pd.read_excel(folder / "hasoc_2020_hi_train.xlsx").rename(columns={"task1": "label"})
    second = pd.read_csv(folder / "hi_Hasoc2021_train.csv").rename(columns={"task_1": "label"})
    return pd.concat([first, second])[["text", "label"]]


def _hasoc_english(folder: Path) -> pd.DataFrame:
    return pd.read_csv(folder / "english_dataset.tsv", sep="\t").rename(columns={"task_1": "label"})


def _misogyny_hinglish(folder: Path) -> pd.DataFrame:
    table = pd.read_csv(folder / "Misogynistic_Attitude_Detection_DataSet.csv")
    table["split"] = ["test" if number % 2 else "train" for number in table["Identifier"]]
    return table.rename(columns={"Comments": "text", "SubTask2": "label"})


def _cm_politics(folder: Path) -> pd.DataFrame:
    table = _joined(lambda name: pd.read_csv(folder / f"{name}.csv"), train="train", val="dev", test="test")
    return table.rename(columns={"tweet_text": "text"})


def _sentimix(folder: Path) -> pd.DataFrame:
    """One token a line. Handles, hashtags and links were cut into tokens, and are joined again."""
    texts = []
    for name in ("train_conll.txt", "Hindi_test_unalbelled_conll_updated.txt"):
        for tweet in "\n".join(_lines(folder / name)).split("\n\n"):
            text = " ".join(line.split("\t")[0] for line in tweet.strip().split("\n")[1:])
            text = re.sub(r"https? ?:? ?// ?t ?\. ?co ?/ ?", "https://t.co/", text)
            texts.append(re.sub(r"(?<=[@#]) | (?=_)|(?<=_) (?=\w)", "", text))
    return pd.DataFrame({"text": texts})


def _microaggressions(folder: Path) -> pd.DataFrame:
    table = pd.read_csv(folder / "microagressions.csv").rename(columns={"caption": "text"})
    return table.assign(split=["test" if position % 2 else "train" for position in range(len(table))])


def _comma(folder: Path) -> pd.DataFrame:
    """The publisher's `train` folder is our test split."""
    names = [file.name for file in source("comma-hi").files]
    table = _joined(
        lambda name: pd.read_csv(folder / name, sep="\t", quoting=csv.QUOTE_NONE, usecols=range(4)),
        **{name: "dev" if name.startswith("dev/") else "test" for name in names},
    )
    return table.rename(columns={"Text": "text", "Aggression": "label", "Aggression Intensity": "intensity"})


def _tatoeba(folder: Path) -> pd.DataFrame:
    columns = ["english", "text", "credit"]
    return pd.read_csv(folder / "hin.txt", sep="\t", names=columns, quoting=csv.QUOTE_NONE)


def _paradetox(folder: Path) -> pd.DataFrame:
    table = pd.read_csv(folder / "paradetox.tsv", sep="\t").rename(columns={"toxic": "text"})
    pairs = table.set_index("text").stack().dropna().reset_index().rename(columns={0: "civil"})
    return pairs[["text", "civil"]]


def _rewrites(file: str, separator: str, folder: Path) -> pd.DataFrame:
    table = pd.read_csv(folder / file, sep=separator)
    return table.rename(columns={"toxic_comment": "text", "civil_comment": "civil"})


Tables = dict[str, tuple[str, Callable[[Path], pd.DataFrame]]]  # name: (the corpus with its files, reader)

# Their dev and test texts are held out of every table. One more here would change every train split.
CORE_TABLES: Tables = {
    "uli-en": ("uli", partial(_uli, "en")),
    "uli-hi": ("uli", partial(_uli, "hi")),
    "olid": ("olid", _olid),
    "edos": ("edos", _edos),
    "davidson": ("davidson", _davidson),
    "hatexplain": ("hatexplain", _hatexplain),
    "dynahate": ("dynahate", _dynahate),
    "measuring-hate": ("measuring-hate", _measuring_hate),
    "hatemoji-build": ("hatemoji-build", _hatemoji),
    "guest-misogyny": ("guest-misogyny", _guest),
    "thar": ("thar", _thar),
    "trac1-en": ("trac1", partial(_trac, "en")),
    "trac1-hi": ("trac1", partial(_trac, "hi")),
    "bullyexplain": ("bullyexplain", _bullyexplain),
    "phinc": ("phinc", _phinc),
    "hinglish-top": ("hinglish-top", _hinglish_top),
    "goemotions": ("goemotions", _goemotions),
    "everyday-tweets": ("everyday-tweets", _everyday_tweets),
    "toxic-spans": ("toxic-spans", _toxic_spans),
    "hatecheck": ("hatecheck", _hatecheck),
    "hatecheck-hin": ("hatecheck-hin", _hatecheck_hindi),
    "paradetox": ("paradetox", _paradetox),
    "paradetox-pilot": (
        "paradetox-pilot",
        partial(_rewrites, "parallel_detoxification_dataset_small.tsv", "\t"),
    ),
    "mukherjee-hi": ("mukherjee-hi", partial(_rewrites, "hi_parallel_detoxification.test.csv", ",")),
}
TABLES: Tables = CORE_TABLES | {
    "macd-hi": ("macd-hi", _macd),
    "hasoc-hi": ("hasoc-hi", _hasoc_hindi),
    "hasoc-en": ("hasoc-en", _hasoc_english),
    "misogyny-hinglish": ("misogyny-hinglish", _misogyny_hinglish),
    "cm-politics": ("cm-politics", _cm_politics),
    "sentimix": ("sentimix", _sentimix),
    "microaggressions": ("microaggressions", _microaggressions),
    "comma-hi": ("comma-hi", _comma),
    "tatoeba-hi": ("tatoeba-hi", _tatoeba),
}
