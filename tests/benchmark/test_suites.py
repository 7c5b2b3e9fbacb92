import json
import shutil

import numpy as np
import pytest

from tameez import load_pairs
from tameez.benchmark import search
from tameez.benchmark.budget import Budget, repeating
from tameez.benchmark.normalizers import OURS_UNPAIRED, unpaired_posts
from tameez.benchmark.runs import Job, RunFolder
from tameez.benchmark.tables import markdown_table
from tameez.errors import TameezError
from tameez.runtime.folder import CONFIG, copy_model
from tameez.training.folders import CHECKPOINT
from tameez.training.recipes import checked


@pytest.fixture
def benchmark(tameez, tiny_bert, tmp_path, monkeypatch):
    """Run a benchmark on a tiny budget, and give its messages and rows."""
    monkeypatch.setattr("tameez.metrics.intervals.RESAMPLES", 20)
    recipe = tmp_path / "budget.toml"
    recipe.write_text(
        """
        cycled_posts = 64
        classifier = {head_size = 8, schedule = {epochs = 2, learning_rate = 1e-2, precision = "float32"}}
        [normalizer]
        architecture = {embedding_size = 16, hidden_size = 8}
        schedule = {epochs = 2, precision = "float32"}
        [unpaired]
        architecture = {embedding_size = 16, hidden_size = 8}
        schedule = {epochs = 2, precision = "float32"}
        [cycle]
        architecture = {embedding_size = 16, hidden_size = 8}
        cycle_from_epoch = 2
        schedule = {epochs = 2, precision = "float32"}
        """,
        encoding="utf-8",
    )
    output = tmp_path / "results"

    def run(*arguments):
        options = ("--recipe", recipe, "--encoder", tiny_bert, "--similarity-judge", tiny_bert, "-o", output)
        result = tameez("benchmark", *arguments, *options)
        if result.exit_code:
            return result.stderr, None
        assert (output / "results.png").stat().st_size
        assert (output / "results.md").read_text(encoding="utf-8").strip() == result.stdout.strip()
        rows = json.loads((output / "results.json").read_bytes())
        return result.stderr, {row["model"]: row for row in rows}

    return run


def test_classifiers_stand_beside_the_reference_rows_and_finished_runs_are_skipped(benchmark, toy_files):
    _, rows = benchmark("classifiers", toy_files[0], "--seeds", 1)
    assert list(rows) == [
        "majority class",
        "TF-IDF + logistic regression",
        "Bi-LSTM on corpus-trained vectors",
        *("BERT", "BERT + CNN", "BERT + LSTM", "BERT + GRU", "BERT-Capsule"),
    ]
    assert rows["majority class"]["accuracy"] == 50 < rows["TF-IDF + logistic regression"]["accuracy"]

    messages, rows = benchmark(
        "classifiers", toy_files[0], "--seeds", 2, "--model", "bert-capsule", "--coupled"
    )
    started = [line for line in messages.splitlines() if line.startswith("Running")]
    assert started == [
        "Running BERT-Capsule, seed 2",
        *("Running copy the input, seed 1", "Running delete listed words, seed 1"),
        "Running coupled to BERT-Capsule, seed 1",
    ]
    assert "macro_f1" in rows["BERT-Capsule"]["spread"] and "self_bleu" in rows["BERT-Capsule"]["coupled"]


def test_a_search_adds_a_row_only_for_a_setting_that_wins_on_dev(benchmark, toy_files, monkeypatch):
    arguments = ("classifiers", toy_files[0], "--seeds", 1, "--model", "bert-capsule", "--search")
    _, rows = benchmark(*arguments)
    found = rows["BERT-Capsule"]["search"]
    assert {"default", "margin loss", "1 routing round"} < set(found["dev_auc"])
    assert len(rows) == 3 + (found["chosen"] != "default")

    monkeypatch.setattr(search, "choose", lambda *_: search.Search({}, "margin loss"))
    _, rows = benchmark(*arguments)
    assert rows["BERT-Capsule, margin loss"]["paired_test"]["against"] == "BERT-Capsule"


def test_a_lead_within_one_standard_error_keeps_the_default():
    random = np.random.default_rng(0)
    gold = np.arange(400) % 2 == 1
    default, noise = gold + random.normal(size=400), random.normal(size=400)
    near = search.choose({"default": default, "near": default + 0.08 * gold + 0.3 * noise}, gold)
    assert near.dev_auc["near"] > near.dev_auc["default"] and near.chosen == "default"
    assert search.choose({"default": default, "far": default + gold}, gold).chosen == "far"


def test_normalizers_stand_beside_the_reference_rows(benchmark, toy_files):
    _, rows = benchmark("normalizers", toy_files[1], "--seeds", 1, "--ablation")
    assert len(rows) == 2 + 7 + 2
    assert rows["copy the input"]["self_bleu"] == pytest.approx(100)
    assert rows["delete listed words"]["bleu"] == pytest.approx(100)
    assert rows["RNN"]["paired_test"]["against"] == "Bi-GRU + attention + copy"


def test_labelled_posts_are_rewritten_by_cycle_losses_and_judged_by_a_separate_model(benchmark, toy_files):
    _, rows = benchmark("normalizers", toy_files[0], "--seeds", 1, "--model", "Bi-GRU + attention")
    row = rows["Bi-GRU + attention"]
    assert {"self_bleu", "sta", "sim", "copied"} <= row.keys() and "bleu" not in row
    assert row["judges"]["sta_dev_accuracy"] > 50


def test_pairs_can_be_learnt_as_labelled_posts_and_still_be_scored_as_pairs(benchmark, toy_files, tmp_path):
    arguments = ("--unpaired", "--ablation", "--seeds", 1, "--model", OURS_UNPAIRED)
    _, rows = benchmark("normalizers", toy_files[1], *arguments)
    _, _, ours, alone = rows.values()
    assert alone["paired_test"]["against"] == ours["model"] == OURS_UNPAIRED and "j" in ours
    (config,) = (tmp_path / "results/models").glob(f"*cycle-losses-seed1/{CONFIG}")
    assert list(json.loads(config.read_bytes())["made_from"]["rows"]) == ["posts"]


def test_no_unpaired_post_has_its_rewrite_beside_it(toy_pairs):
    posts = unpaired_posts(toy_pairs).table
    texts = set(posts["text"])
    assert not any({text, civil} <= texts for text, civil in toy_pairs.table[["text", "civil"]].to_numpy())
    assert 0.4 < posts["offensive"].mean() < 0.6 and len(posts) == len(toy_pairs.table)


def test_a_trained_normalizer_is_one_more_row(benchmark, toy_files, tiny_normalizer, tmp_path):
    copy_model(tiny_normalizer, tmp_path / "RNN $_$")  # a copy has no record of its posts
    given = ("--normalizer", tiny_normalizer, "--normalizer", tmp_path / "RNN $_$")
    messages, rows = benchmark("normalizers", toy_files[1], "--seeds", 1, "--model", "RNN", *given)
    _, _, mine, copy, baseline = rows.values()
    assert (mine["seen_posts"], copy["seen_posts"]) == (0, None) and "seen_posts" not in baseline
    assert mine["bleu"] == copy["bleu"] > 70 and copy["model"].startswith("RNN ___ (")
    assert "First training BERT-Capsule" in messages and "First training RNN" not in messages
    table = (tmp_path / "results/results.md").read_text(encoding="utf-8")
    assert "It saw none of the test posts" in table and "It may have seen the test posts" in table

    renamed = (tmp_path / "RNN $_$").rename(tmp_path / "rnn")
    _, rows = benchmark("normalizers", toy_files[1], "--seeds", 1, "--model", "RNN", "--normalizer", renamed)
    assert [row["model"][:5] for row in rows.values() if "seen_posts" in row] == ["rnn ("]


def test_a_trained_classifier_that_saw_test_posts_is_marked(benchmark, toy_posts, tiny_classifier, tmp_path):
    table = tmp_path / "split-anew.csv"
    splits = toy_posts.table["split"].replace({"dev": "test", "test": "dev"})
    toy_posts.table.assign(split=splits).drop(columns="corpus").to_csv(table, index=False)
    arguments = ("classifiers", table, "--seeds", 1, "--model", "BERT-Capsule", "--coupled")
    _, rows = benchmark(*arguments, "--classifier", tiny_classifier)
    _, _, mine, ours = rows.values()
    assert (mine["seen_posts"], mine["macro_f1"]) == (40, 100) and "paired_test" in mine
    assert "coupled" not in mine and ours["coupled"]["model"] == "coupled to BERT-Capsule"
    assert "It saw 40 of the test posts" in (tmp_path / "results/results.md").read_text(encoding="utf-8")


def test_a_given_model_that_cannot_be_scored_is_refused_before_any_training(
    benchmark, toy_files, tiny_classifier, tiny_normalizer
):
    for options, cause in (
        (("--normalizer", tiny_classifier), "holds a classifier"),
        (("--normalizer", tiny_normalizer, "--sta-judge", tiny_classifier), "made to pass"),
    ):
        messages, _ = benchmark("normalizers", toy_files[1], *options)
        assert cause in messages and "Epoch" not in messages


def test_a_model_is_not_reused_under_other_settings(tmp_path):
    def train(folder):
        folder.mkdir()
        for name in (CONFIG, CHECKPOINT):
            (folder / name).touch()

    runs = RunFolder(tmp_path, print)
    assert runs.model("RNN", 1, {"epochs": 1}, train) == runs.model("RNN", 1, {"epochs": 1}, pytest.fail)
    with pytest.raises(TameezError, match="other data or settings"):
        runs.model("RNN", 1, {"epochs": 2}, pytest.fail)


def test_a_small_table_is_repeated_within_each_epoch_and_a_large_one_is_not(toy_files):
    pairs, recipe = load_pairs(toy_files[1]), Budget().normalizer
    schedule = repeating(recipe, pairs).schedule
    assert (schedule.epochs, *schedule.rows_per_epoch.values()) == (8, 25 * schedule.batch_size)
    one_a_step = checked(recipe, {"schedule": {"batch_size": 1}})
    assert repeating(one_a_step, pairs) == one_a_step


def test_a_mistaken_request_is_refused_before_any_training(benchmark, toy_files):
    assert "Choose from: RNN" in benchmark("normalizers", toy_files[1], "--model", "transformer")[0]
    assert "no --unpaired" in benchmark("normalizers", toy_files[1], "--unpaired", "--pretrained", "t5")[0]


def test_the_classifier_that_a_row_is_trained_against_cannot_judge_it(benchmark, toy_files, tmp_path):
    arguments = ("normalizers", toy_files[1], "--seeds", 1, "--model", "RNN")
    benchmark(*arguments)
    teacher = shutil.copytree(tmp_path / "results/models/bert-capsule-seed1", tmp_path / "teacher")
    for name in ("runs", "models/rnn-seed1"):
        shutil.rmtree(tmp_path / "results" / name)
    assert "made to pass" in benchmark(*arguments, "--sta-judge", teacher)[0]


def test_runs_with_other_settings_are_never_mixed_but_a_newer_setting_is_no_obstacle(tmp_path):
    def complete(settings, figure):
        job = Job("model", 1, settings, lambda: ({"j": figure}, []))
        return RunFolder(tmp_path, print).complete([job])[0].figures["j"]

    assert complete({"epochs": 1}, 0.5) == 0.5
    assert complete({"epochs": 1, "added_later": True}, 0.9) == 0.5
    with pytest.raises(TameezError, match="other data or settings"):
        complete({"epochs": 2}, 0.9)


def test_a_table_reports_each_kind_of_collapse():
    rows = [
        {"model": model, "posts": 10, "copied": copied, "stock_phrase": stock}
        for model, copied, stock in (("copy the input", 1, 0), ("A", 0.9, 0), ("B", 0, 0.5), ("C", 0.1, 0))
    ]
    rows.append({"model": "D", "posts": 10, "copied": 0, "stock_phrase": 0, "answered": 0})
    assert [line for line in markdown_table(rows).splitlines() if "collapsed" in line] == [
        "A collapsed into copying (90% of posts).",
        "B collapsed into one stock phrase (50% of posts).",
        "D collapsed into writing nothing (100% of posts).",
    ]
