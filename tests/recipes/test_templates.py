import re

import pandas as pd
import pytest

from recipes.edited import edited_posts, edited_sentences
from recipes.generators.templates import filled, filled_pairs
from recipes.tables import WRITTEN_TABLES, TrainingCorpora, written_table
from tameez.text.fingerprint import fingerprint

FILLERS = pd.DataFrame(
    [
        ["thing", "one", "मच्छर", "machhar"],
        ["thing", "one", "बंदर", "bandar"],
        ["thing", "oblique", "मच्छरों", "machharon"],
        ["thing", "oblique", "बंदरों", "bandaron"],
    ],
    columns=["kind", "form", "text", "variants"],
)


def test_a_hindi_template_is_filled_in_both_scripts_with_one_filler_throughout():
    template = pd.DataFrame({"text": ["[ये|वो] {thing.one} {thing.oblique} में"], "labels": ["x"]})
    texts = filled(template, FILLERS, 20, in_hindi=True)["text"]
    assert {"ये मच्छर मच्छरों में", "वो बंदर बंदरों में"} <= set(texts)
    assert texts.map(str.isascii).sum() >= 5
    assert not (texts.str.contains("मच्छर|machhar") & texts.str.contains("बंदर|bandar")).any()


@pytest.mark.parametrize("language", ["en", "hi"])
def test_the_packages_templates_fill_whole(language):
    table = WRITTEN_TABLES[f"written-templates-{language}"]()
    assert not table["text"].str.contains(r"[][{}|]").any()
    assert set(re.findall(r"\w+", " ".join(table["labels"].unique()))) == {
        "offensive",
        "hate",
        "sexist",
        "threat",
    }


def test_the_behaviour_suite_is_kept_out_of_training(monkeypatch):
    names = ("behaviours", "written-contrasts")
    monkeypatch.setattr("recipes.tables.TABLES", {})
    monkeypatch.setattr("recipes.tables.WRITTEN_TABLES", {name: WRITTEN_TABLES[name] for name in names})
    case = written_table("behaviours.tsv").query("split == 'test'")["text"].iloc[0]
    corpora = TrainingCorpora()
    contrasts = corpora._table("written-contrasts")
    contrasts.loc[0, ["text", "fingerprint"]] = case, fingerprint(case)
    assert case not in set(corpora.rows("written-contrasts", "train")["text"])


def test_edits_are_applied_to_their_corpuss_rows(monkeypatch):
    edits = [
        ["olid", 7, "rewrite", "4-10=bad|15-21="],
        ["olid", 8, "threat", ""],
        ["olid", 9, "rewrite", "0-1="],
    ]
    columns = ["corpus", "row", "verdict", "edits"]
    monkeypatch.setattr("recipes.edited.written_table", lambda *_: pd.DataFrame(edits, columns=columns))

    class TwoRows:
        def rows(self, name, split):
            return pd.DataFrame(
                {"row": [8, 7], "text": ["run", "the stupid plan idiot"], "fingerprint": ["x", "y"]}
            )

    table = edited_posts("written-edits-en", TwoRows())
    assert table["verdict"].tolist() == ["rewrite", "threat"]
    assert table["civil"].dropna().tolist() == ["the bad plan"]


def test_only_the_sentences_that_changed_become_pairs(monkeypatch):
    text = "Fine. A stupid plan. Idiot! So dumb. Right? Yes."
    edit = {"corpus": "olid", "row": 0, "verdict": "rewrite", "edits": "8-14=bad|21-28=|31-42=wrong, no"}
    monkeypatch.setattr("recipes.edited.written_table", lambda *_: pd.DataFrame([edit]))

    class OneRow:
        def rows(self, name, split):
            return pd.DataFrame([{"row": 0, "text": text, "fingerprint": "x"}])

    assert edited_sentences("written-edits-en", OneRow())[["text", "civil"]].to_numpy().tolist() == [
        ["A stupid plan.", "A bad plan."],
        ["So dumb. Right?", "So wrong, no?"],
    ]


def test_both_sides_of_a_pair_get_the_same_choices():
    pairs = filled_pairs(pd.DataFrame({"text": ["<[damn|bloody]=>> [rain|snow] <sucks=>is bad>"]}), 40)
    assert len(pairs) == 4
    assert set(pairs["civil"]) == {"rain is bad", "snow is bad"}
    assert (pairs["text"].str.split().str[1] == pairs["civil"].str.split().str[0]).all()


def test_the_packages_pair_templates_fill_whole():
    pairs = WRITTEN_TABLES["written-rewrite-templates"]()
    assert len(pairs) > 5000
    assert not (pairs["text"] + pairs["civil"]).str.contains(r"[][<>|]").any()
