"""Training from review sheets."""

import json
import random
import shlex
from pathlib import Path

import pandas as pd
import pytest
from typer.testing import CliRunner

from tameez import Detoxifier
from tameez.classify.corrections import correct_classifier
from tameez.cli.main import app
from tameez.normalize.corrections import reviewed_pairs
from tameez.runtime.classifier import Classifier
from tameez.runtime.folder import BUNDLED
from tameez.training.seen import count_seen

pytestmark = pytest.mark.filterwarnings("default")


@pytest.fixture(autouse=True)
def _in_an_empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def run(command, *more):
    return CliRunner().invoke(app, [*shlex.split(command), *map(str, more)])


def sheet(name, texts, **typed):
    pd.DataFrame({"tameez_priority": "other", "text": texts, "tameez_status": "clean"} | typed).to_csv(
        name, index=False
    )
    return Path(name)


@pytest.fixture
def civil(toy_pairs):
    return toy_pairs.table["civil"].tolist()[:120]


def test_sheets_teach_a_new_insult_and_change_no_other_label(civil):
    texts = [f"{text} gadhaprasad zonkwit" if at % 2 else text for at, text in enumerate(civil)]
    labels = [at % 2 for at in range(len(texts))]
    sheet("a.csv", texts[:60], offensive=labels[:60], threat=[1] + [None] * 59)
    sheet("b.csv", texts[60:], offensive=labels[60:])
    done = run("train classifier a.csv b.csv -o model --start-from bundled")
    assert done.exit_code == 0, done.stderr
    assert "offensive (120 posts)" in done.stderr and "is better on offensive" in done.stderr
    assert "threat: under 16 rows" in done.stderr

    old, new = Classifier(), Classifier("model")
    assert new.thresholds == old.thresholds
    for text in ("you gadhaprasad zonkwit", "i will break your legs"):
        before, after = old.scores(text), new.scores(text)
        assert before | {"offensive": 0} == after | {"offensive": 0}
    assert "offensive" in Detoxifier("model").classify("the zebra is a gadhaprasad zonkwit").flags
    kept = json.loads((BUNDLED / "classifier/config.json").read_bytes())["checksums"]
    assert new.folder.config.checksums["weights.safetensors"] == kept["weights.safetensors"]
    assert count_seen(Path("model"), texts) == 120


def test_labels_at_random_are_said_to_be_no_better(tiny_classifier, toy_posts):
    texts, rng = toy_posts.table["text"].tolist(), random.Random(0)
    sheet("a.csv", texts, offensive=[rng.randrange(2) for _ in texts])
    done = run("train classifier a.csv -o model --start-from", tiny_classifier)
    assert "The new model is no better" in done.stderr


def test_a_model_without_an_ngram_table_keeps_its_scores_on_other_words(tiny_classifier, civil):
    texts = [f"{text} zebra" if at % 2 else text for at, text in enumerate(civil)]
    path = sheet("a.csv", texts, offensive=[at % 2 for at in range(len(texts))])
    correct_classifier("model", path, start_from=tiny_classifier)
    old, new = Classifier(tiny_classifier), Classifier("model")
    assert new.scores("the zebra")["offensive"] > old.scores("the zebra")["offensive"]
    assert new.scores("idiot") == pytest.approx(old.scores("idiot"), abs=0.01)


@pytest.mark.parametrize(
    ("command", "message"),
    [
        ("classifier a.csv -o model --start-from bundled", "A decision alone"),
        ("classifier a.csv a.csv -o model", "--start-from"),
        ("classifier a.csv olid -o model", "olid is not a review sheet"),
        ("normalizer a.csv a.csv -o model", "no rewrite"),
    ],
)
def test_a_mistake_gets_one_message_and_writes_nothing(civil, command, message):
    sheet("a.csv", civil, decision="keep")
    done = run(f"train {command}")
    assert done.exit_code == 1 and message in done.stderr.splitlines()[-1]
    assert not Path("model").exists()


def test_reviewers_rewrites_teach_a_normalizer(tiny_classifier, tiny_normalizer, toy_pairs):
    rude, civil = (toy_pairs.table[column].tolist()[:80] for column in ("text", "civil"))
    sheets = [
        sheet(
            "a.csv",
            [f"Good film. {text}" for text in rude[:40]],
            rewrite=[f"Good film. {t}" for t in civil[:40]],
        ),
        sheet("b.csv", rude[40:], tameez_output=civil[40:], decision=["rewrite"] * 30 + ["withhold"] * 10),
    ]
    assert reviewed_pairs(sheets).table["civil"].tolist() == civil[:70]
    models = "--classifier", tiny_classifier, "--start-from", tiny_normalizer
    done = run("train normalizer a.csv b.csv -o model --epochs 1", *models)
    assert done.exit_code == 0, done.stderr
    assert "rewrites (7 posts): chrF" in done.stderr and "The new model is no better" in done.stderr
    assert Detoxifier(tiny_classifier, "model").detox("the stupid bus was late").output == "the bus was late"
