"""Fine-tuning and running BART and T5, on tiny random models."""

import json
import pickle
import shutil

import numpy as np
import pandas as pd
import pytest
import torch
import transformers
from tokenizers import Tokenizer, models, pre_tokenizers, trainers
from typer.testing import CliRunner

from tameez import (
    Detoxifier,
    NormalizerRecipe,
    TameezError,
    benchmark_normalizers,
    evaluate_normalizer,
    train_normalizer,
)
from tameez.cli.main import app
from tameez.corpora.datasets import Pairs
from tameez.normalize.pretrained.export import export
from tameez.normalize.pretrained.model import Example, Pretrained
from tameez.normalize.pretrained.quantising import quantised
from tameez.normalize.pretrained.task import FineTuningTask
from tameez.pipeline.propose import Seq2SeqRewriter
from tameez.pipeline.sentence import Sentence
from tameez.runtime import seq2seq
from tameez.runtime.folder import copy_model
from tameez.runtime.ranker import Ranker
from tameez.runtime.seq2seq import Seq2Seq
from tameez.runtime.subwords import character_scores
from tameez.text.view import view
from tameez.training.recipes import checked

SPECIAL = ["<s>", "<pad>", "</s>", "<unk>", "<mask>"]


def _bart(texts, init_std):
    learner = Tokenizer(models.BPE())
    learner.pre_tokenizer = pre_tokenizers.ByteLevel(add_prefix_space=True)
    alphabet = pre_tokenizers.ByteLevel.alphabet()
    learner.train_from_iterator(texts, trainers.BpeTrainer(special_tokens=SPECIAL, initial_alphabet=alphabet))
    learnt = json.loads(learner.to_str())["model"]
    tokenizer = transformers.BartTokenizer(vocab=learnt["vocab"], merges=list(map(tuple, learnt["merges"])))
    sizes = {"layers": 2, "attention_heads": 4, "ffn_dim": 64}
    shape = {f"{side}_{name}": size for side in ("encoder", "decoder") for name, size in sizes.items()}
    return tokenizer, transformers.BartConfig(
        vocab_size=len(tokenizer), d_model=64, init_std=init_std, **shape
    )


def _t5(texts, **shape):
    words = sorted({f"▁{word}" for text in texts for word in text.split()})
    pieces = ["<pad>", "</s>", "<unk>", "▁", *words, *"abcdefghijklmnopqrstuvwxyz@.,"]
    tokenizer = transformers.T5Tokenizer(vocab=[(piece, -1.0) for piece in pieces], extra_ids=0)
    shape |= {
        "d_model": 32,
        "d_kv": 16,
        "d_ff": 64,
        "num_layers": 2,
        "num_heads": 3,
        "initializer_factor": 2.0,
    }
    return tokenizer, transformers.T5Config(vocab_size=len(tokenizer), decoder_start_token_id=0, **shape)


@pytest.fixture(scope="module")
def hub(tmp_path_factory, toy_pairs):
    """Folders by name. All but `learner` start with large weights, so that their outputs vary."""
    texts, folder = list(toy_pairs.table["text"]), tmp_path_factory.mktemp("hub")
    flan = _t5(texts, feed_forward_proj="gated-gelu", tie_word_embeddings=False)
    kinds = {"bart": _bart(texts, 0.3), "learner": _bart(texts, 0.05), "t5": _t5(texts), "flan": flan}
    for name, (tokenizer, config) in kinds.items():
        torch.manual_seed(0)
        network = transformers.AutoModelForSeq2SeqLM.from_config(config)
        if name == "flan":
            network.lm_head.weight = torch.nn.Parameter(torch.randn_like(network.lm_head.weight))
        if name == "learner":  # the table is frozen, and a small one keeps every probability low
            for name_in_model, weight in network.named_parameters():
                weight.data *= 4 if "shared" in name_in_model or "positions" in name_in_model else 1
        network.save_pretrained(folder / name)
        tokenizer.save_pretrained(folder / name)
    return {name: str(folder / name) for name in kinds}


def _recipe(name, epochs=2, **changes):
    schedule = {"epochs": epochs, "batch_size": 16, "precision": "float32", "learning_rate": 4e-4}
    return checked(checked(NormalizerRecipe(pretrained=name), {"schedule": schedule}), changes)


@pytest.fixture(scope="module")
def tuned(tmp_path_factory, hub, toy_pairs):
    """A 4-bit BART that has learnt its training pairs."""
    folder = tmp_path_factory.mktemp("tuned")
    schedule = {"learning_rate": 4e-3, "rows_per_epoch": {"toy": 2400}}
    few = Pairs(toy_pairs.table.head(32))
    recipe = _recipe(hub["learner"], 1, quantise=True, schedule=schedule, fine_tuning={"dropout": 0})
    with pytest.warns(UserWarning, match="undo the pretraining"):
        train_normalizer(folder, recipe, pairs=few)
    return folder


def _generated(model, ids):
    config = model.config
    settings = transformers.GenerationConfig(
        max_new_tokens=len(ids) + 13, eos_token_id=config.eos_token_id, pad_token_id=config.pad_token_id
    )
    model.network.generation_config = settings
    source, start = [*model.opening_ids, *ids, config.eos_token_id], model.start_ids
    settings.decoder_start_token_id = start[0]
    output = model.network.generate(torch.tensor([source]), decoder_input_ids=torch.tensor([start]))
    return output[0, len(start) :].tolist()


@pytest.mark.parametrize(("name", "mark"), [("bart", 0), ("bart", 0.5), ("t5", 0), ("flan", 0)])
def test_the_graphs_give_the_probabilities_that_transformers_does(hub, name, mark, tmp_path, monkeypatch):
    model = Pretrained(hub[name])
    export(model, tmp_path, 48, None, mask_id=model.mask_id if mark else None)
    source, target = map(model.subwords.ids, ("the bus is stupid late", "your train was early again today"))
    abuse = [*[0] * (len(source) - 1), mark] if mark else []
    expected = model([Example(source, target, abuse)])[0].log_softmax(1).detach().numpy()

    def in_two_steps(search, cache, most):
        first, cache = search._step([*model.start_ids, *target[:2]], cache)
        return np.concatenate([first[-3:], search._step(target[2:], cache)[0]])

    monkeypatch.setattr(seq2seq.DraftedSearch, "outputs", in_two_steps)
    found = Seq2Seq(tmp_path)._loaded().outputs(source, abuse, 1, (), -np.inf)
    np.testing.assert_allclose(found, expected, atol=5e-3)


@pytest.mark.parametrize("name", ["bart", "t5", "flan", "tuned"])
def test_drafted_decoding_gives_the_greedy_output_of_transformers(hub, tuned, toy_pairs, name, tmp_path):
    model = Pretrained(hub.get(name, str(tuned / "float"))).eval()
    ids = [model.subwords.ids(text) for text in toy_pairs.split("test")["text"][:6]]
    if name != "tuned":  # a random model never ends, so let a token that it does write be its end
        model.config.eos_token_id = _likely_end(model, ids)
    export(model, tmp_path, 48, None)
    network, expected = Seq2Seq(tmp_path)._loaded(), [_generated(model, each) for each in ids]
    ended = [[each[:-1]] if each[-1] == model.config.eos_token_id else [] for each in expected]
    assert any(ended)
    found = [network.outputs(each, None, 1, (), -np.inf) for each in ids]
    assert [[tokens for tokens, _ in each] for each in found] == ended


def _likely_end(model, ids):
    for token in dict.fromkeys(token for each in ids for token in _generated(model, each)[::-1]):
        model.config.eos_token_id = token
        if any(_generated(model, each)[-1] == token for each in ids):
            return token
    raise AssertionError


def test_a_tuned_model_rewrites_and_keeps_links_and_emoji(tuned, toy_pairs):
    model, rows = Seq2Seq(tuned), toy_pairs.split("train").head(20)
    right = [
        (text, civil) for text, civil in rows[["text", "civil"]].to_numpy() if model.greedy(text) == civil
    ]
    assert len(right) >= 15
    text, civil = right[0]
    assert model.greedy(f"<b>{text}</b> 😩 https://t.co/a") == f"<b>{civil}</b> 😩 https://t.co/a"
    kept = civil.split()[0]
    assert all(kept not in each.split() for each in model.wordings(text, 3, [kept]))
    assert model.wordings(text, least=1) == model.wordings("bus " * 100) == model.wordings("😩") == {}


def test_devanagari_is_left_alone_by_a_model_that_never_saw_it(tuned):
    words = view(text := "तुम stupid हो")
    assert Seq2SeqRewriter(Seq2Seq(tuned)).propose(
        [Sentence(text, words, [0, 1, 0], [False, True, False])]
    ) == [{}]


def test_marks_fall_on_the_tokens_of_the_abusive_word(hub):
    subwords, words = Pretrained(hub["bart"]).subwords, view(text := "😩 ये  गधा bus")
    plain = subwords.plain(text)
    abuse = subwords.abuse(plain, character_scores(text, words, [0.1 * (w.text == "गधा") for w in words]))
    marked = [token for token, mark in zip(subwords.ids(plain.text), abuse, strict=True) if mark]
    assert subwords.text(marked) == "gadha"
    assert max(abuse) == pytest.approx(0.5)


def test_a_model_tuned_on_hindi_with_marks_writes_devanagari(hub, tmp_path):
    rows = [("ये गधे आए", "ये लोग आए", split) for split in ["train"] * 16 + ["dev"]]
    pairs = Pairs(pd.DataFrame(rows, columns=["text", "civil", "split"]).assign(corpus="toy"))
    schedule = {"learning_rate": 4e-3, "batch_size": 1, "rows_per_epoch": {"toy": 150}}
    recipe = _recipe(hub["learner"], 1, schedule=schedule, fine_tuning={"dropout": 0, "marks_abuse": True})
    with pytest.warns(UserWarning, match="undo the pretraining"):
        train_normalizer(tmp_path, recipe, pairs=pairs)
    model, scores = Seq2Seq(tmp_path), np.array([0, 0, 0, 1, 1, 1, 0, 0, 0])
    marked, unmarked = (model.wordings("ये गधे आए", scores=each) for each in (scores, None))
    assert list(marked) == ["ये लोग आए"]
    assert marked != unmarked


def test_a_named_model_is_the_only_proposer_and_survives_pickling(
    tuned, tiny_classifier, toy_pairs, monkeypatch
):
    detoxifier, texts = Detoxifier(tiny_classifier, tuned), list(toy_pairs.split("train")["text"][:20])
    assert [[each.name for each in stage.rewriters] for stage in detoxifier._cascade._stages] == [["seq2seq"]]
    monkeypatch.setattr(Ranker, "marks", lambda *_: np.ones(3))  # it knows English, not the toy language
    outputs = [result.output for result in detoxifier.detox_many(texts)]
    assert any(outputs)
    copy = pickle.loads(pickle.dumps(detoxifier))
    assert [copy.detox(text).output for text in texts[::-1]] == outputs[::-1]


def test_the_bundled_rewriter_is_the_second_stage_unless_fast():
    usual, fast = Detoxifier(), pickle.loads(pickle.dumps(Detoxifier(fast=True)))
    assert [each.name for each in usual._cascade._stages[1].rewriters] == ["seq2seq"]
    assert "rewriter" in usual.describe() and usual._seq2seq._network is None
    assert "rewriter" not in fast.describe() and len(fast._cascade._stages) == 1


def test_a_stopped_run_resumes_to_the_same_weights(hub, toy_pairs, tmp_path, monkeypatch):
    recipe = _recipe(hub["learner"], fine_tuning={"vocabulary_size": 330, "frozen_layers": 1})
    train_normalizer(tmp_path / "whole", recipe, pairs=toy_pairs)
    batches = FineTuningTask.batches

    def stopping(task, epoch):
        if epoch:
            raise KeyboardInterrupt
        return batches(task, epoch)

    with monkeypatch.context() as patched, pytest.raises(KeyboardInterrupt):
        patched.setattr(FineTuningTask, "batches", stopping)
        train_normalizer(tmp_path / "parts", recipe, pairs=toy_pairs)
    train_normalizer(tmp_path / "parts", recipe, pairs=toy_pairs)
    assert Seq2Seq(tmp_path / "parts").folder.digest == Seq2Seq(tmp_path / "whole").folder.digest

    again = Pretrained(str(tmp_path / "whole" / "float"))
    export(again, tmp_path / "again", 48, None)
    first, second = (Seq2Seq(tmp_path / name) for name in ("whole", "again"))
    assert first.folder.weights().keys() == second.folder.weights().keys()
    assert (
        first.folder.config.checksums["weights.safetensors"]
        == second.folder.config.checksums["weights.safetensors"]
    )
    assert first._loaded().subwords.ids("the zebra") == again.subwords.ids("the zebra")


def test_a_trimmed_vocabulary_keeps_its_vectors_and_spells_any_word(hub):
    whole, trimmed = Pretrained(hub["bart"]), Pretrained(hub["bart"])
    trimmed.trim(["the river"], 290)
    assert len(trimmed.tables[0]) == trimmed.subwords.tokenizer.get_vocab_size() < 300
    assert torch.equal(*(each.tables[0][each.subwords.ids("the river")] for each in (whole, trimmed)))
    assert trimmed.subwords.text(trimmed.subwords.ids("stupid Żółw नमक </s>")) == "stupid Żółw नमक </s>"


@pytest.mark.parametrize("name", ["t5", "flan"])
def test_the_command_trains_a_t5_that_detox_runs(hub, toy_pairs, name, tmp_path):
    toy_pairs.table[["text", "civil", "split"]].to_csv(pairs := tmp_path / "pairs.csv", index=False)
    (recipe := tmp_path / "recipe.toml").write_text("quantise = true")
    folder, runner = str(tmp_path / "model"), CliRunner()
    options = ["--pretrained", hub[name], "--epochs", "1", "--recipe", str(recipe)]
    result = runner.invoke(
        app, ["train", "normalizer", str(pairs), "-o", folder, *options], catch_exceptions=False
    )
    assert result.exit_code == 0 and "chrF" in result.output
    assert len(Pretrained(f"{folder}/float").tables) == (2 if name == "flan" else 1)
    result = runner.invoke(app, ["detox", "--normalizer", folder, "--text", "the stupid bus is late"])
    assert result.exit_code == 0


def test_a_benchmark_has_rows_for_a_given_model_and_for_one_that_it_tunes(
    hub, tuned, toy_pairs, tiny_bert, tmp_path, monkeypatch
):
    monkeypatch.setattr("tameez.metrics.intervals.RESAMPLES", 20)
    schedule = 'schedule = {epochs = 1, batch_size = 4, precision = "float32"}'
    tables = "".join(f"[{name}]\n{schedule}\n" for name in ("classifier", "normalizer", "pretrained"))
    (recipe := tmp_path / "budget.toml").write_text(tables)
    options = {"recipe": recipe, "seeds": 1, "encoder": tiny_bert, "similarity_judge": tiny_bert}
    pairs = Pairs(toy_pairs.table.head(64))
    rows = benchmark_normalizers(
        pairs, tmp_path / "out", models=["RNN"], normalizers=[tuned], pretrained=[hub["learner"]], **options
    )
    assert [row["model"][:5] for row in rows[2:]] == ["tuned", "RNN", "learn"]
    for raw in (True, False):
        assert evaluate_normalizer(pairs, Detoxifier(normalizer=tuned), raw=raw, similarity_judge=tiny_bert)


def test_calibration_keeps_a_layer_s_output_closer():
    torch.manual_seed(0)
    weight, inputs = torch.randn(48, 128), torch.randn(512, 128) @ torch.randn(128, 128) * torch.rand(128)

    def error(codes, scales):
        values = np.stack([codes & 15, codes >> 4], -1).reshape(len(scales), -1) - 8.0
        found = torch.tensor(values * scales[:, None]).reshape(weight.shape).float()
        return float((inputs @ (found - weight).T).norm() / (inputs @ weight.T).norm())

    assert error(*quantised(weight, 64, inputs.T @ inputs)) < 0.8 * error(*quantised(weight, 64)) < 0.08


def test_bad_choices_are_explained(hub, tiny_bert, tuned, toy_pairs, toy_posts, tmp_path):
    def refused(message, recipe, **options):
        with pytest.raises(TameezError, match=message):
            train_normalizer(tmp_path / "model", recipe, pairs=toy_pairs, **options)

    shutil.copytree(hub["bart"], tmp_path / "bare", ignore=shutil.ignore_patterns("tokenizer*"))
    refused("Cannot load the pretrained model", _recipe(str(tmp_path / "no" / "such")))
    refused("BART or a T5", _recipe(tiny_bert))
    refused("tokenizer", _recipe(str(tmp_path / "bare")))
    refused("byte-level", _recipe(hub["t5"], fine_tuning={"vocabulary_size": 50}))
    refused("has 2 layers", _recipe(hub["t5"], fine_tuning={"frozen_layers": 3}))
    refused("No usable rows", _recipe(hub["t5"], longest_input=1))
    refused("pairs alone", _recipe(hub["t5"]), posts=toy_posts)
    refused("only one", _recipe(hub["t5"]), start_from="bundled")
    refused("--pretrained .*float", NormalizerRecipe(), start_from=tuned)
    refused("--pretrained .*float", _recipe(str(tuned)))


def test_a_damaged_file_is_named(tuned, tmp_path):
    copy_model(tuned, tmp_path)
    (tmp_path / "encoder.safetensors").write_bytes(b"0")
    with pytest.raises(TameezError, match=r"encoder\.safetensors does not match"):
        Detoxifier(normalizer=tmp_path)
