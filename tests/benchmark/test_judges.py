import json
import shutil

import pandas as pd
import pytest
import sacrebleu
import torch
import transformers
from safetensors.torch import save_file

from tameez import TameezError, evaluate_outputs
from tameez.benchmark.fit import FitJudge
from tameez.benchmark.toxicity import ToxicityClassifier
from tameez.corpora.datasets import Pairs
from tameez.metrics.rewriting import Rewrite

ROWS = [
    ("The stupid bus is late!", "The bus is late!", "the bus is late again"),
    ("my idiot team", "my very slow team is here today", "My team."),
]


@pytest.fixture
def toxicity_judge(tiny_bert, tmp_path):
    """Save a classifier with these labels, whose logits are `bias` if that is given."""

    def save(*labels, bias=None, **config):
        torch.manual_seed(0)
        model = transformers.AutoModelForSequenceClassification.from_pretrained(
            tiny_bert, id2label=dict(enumerate(labels)), **config
        )
        model.classifier.weight.data *= 0 if bias else 200
        model.classifier.bias.data = torch.tensor(bias or [0.0] * len(labels))
        model.save_pretrained(shutil.copytree(tiny_bert, tmp_path / "toxicity"))
        return str(tmp_path / "toxicity")

    return save


@pytest.fixture
def tiny_labse(tiny_bert, tmp_path):
    """An encoder laid out as LaBSE is, and its dense layer."""
    folder, dense = shutil.copytree(tiny_bert, tmp_path / "labse"), torch.nn.Linear(64, 8)
    model = transformers.AutoModel.from_pretrained(folder)
    for name, weight in model.named_parameters():
        weight.data *= 20 if "attention" in name else 1  # else [CLS] is nearly the same for any text
    model.save_pretrained(folder)
    kinds = {"": "Transformer", "1_Pooling": "Pooling", "2_Dense": "Dense", "3_Normalize": "Normalize"}
    files = {
        "modules.json": [
            {"idx": at, "name": str(at), "path": path, "type": f"sentence_transformers.models.{kind}"}
            for at, (path, kind) in enumerate(kinds.items())
        ],
        "sentence_bert_config.json": {"max_seq_length": 7},
        "1_Pooling/config.json": {
            "word_embedding_dimension": 64,
            "pooling_mode_cls_token": True,
            "pooling_mode_mean_tokens": False,
        },
        "2_Dense/config.json": {
            "in_features": 64,
            "out_features": 8,
            "activation_function": "torch.nn.modules.activation.Tanh",
        },
    }
    for name, content in files.items():
        (folder / name).parent.mkdir(exist_ok=True)
        (folder / name).write_text(json.dumps(content))
    save_file(torch.nn.ModuleDict({"linear": dense}).state_dict(), folder / "2_Dense/model.safetensors")
    return str(folder), dense


def figures(tmp_path, **judges):
    table = pd.DataFrame(ROWS, columns=["text", "output", "civil"]).assign(corpus="toy", split="test")
    table[["text", "output"]].to_json(tmp_path / "mine.jsonl", orient="records", lines=True)
    return evaluate_outputs(Pairs(table), tmp_path / "mine.jsonl", **judges)["mine"].figures


@torch.no_grad()
def test_the_textdetox_j_is_the_product_that_the_task_defines(toxicity_judge, tiny_labse, tmp_path):
    judge, (labse, dense) = toxicity_judge("neutral", "toxic"), tiny_labse
    tokenizer = transformers.AutoTokenizer.from_pretrained(judge)
    classifier = transformers.AutoModelForSequenceClassification.from_pretrained(judge)
    encoder = transformers.AutoModel.from_pretrained(labse)

    def vector(text):
        tokens = tokenizer(text, truncation=True, max_length=7, return_tensors="pt")
        return dense(encoder(**tokens)[0][:, 0]).tanh()

    products = [
        classifier(**tokenizer(output, return_tensors="pt")).logits.softmax(1)[0, 0].item()
        * torch.cosine_similarity(vector(text), vector(output)).item()
        * sacrebleu.sentence_chrf(output, [reference]).score
        / 100
        for text, output, reference in ROWS
    ]
    found = figures(tmp_path, formula="textdetox-2024", sta_judge=judge, similarity_judge=labse)
    assert found["j"] == pytest.approx(sum(products) / 2, abs=1e-5)
    assert found["signatures"]["j"].startswith(f"formula:textdetox-2024|sta:{judge},probability|sim:{labse}|")


def test_our_formula_takes_a_verdict_from_the_same_judge(toxicity_judge, tiny_bert, tmp_path):
    judge = toxicity_judge("neutral", "toxic", bias=[0.5, 0])
    assert figures(tmp_path, sta_judge=judge, similarity_judge=tiny_bert)["sta"] == 1


@pytest.mark.parametrize(
    ("labels", "bias", "config", "civility"),
    [
        (("neutral", "toxic"), [1.0, 0], {}, 0.731),
        (("toxic", "non-toxic"), [1.0, 0], {}, 0.269),
        (("LABEL_0", "LABEL_1"), [1.0, 0], {}, 0.731),
        (("LABEL_0",), [1.0], {}, 0.269),
        (("toxic", "obscene"), [-1.0, 3], {"problem_type": "multi_label_classification"}, 0.731),
    ],
)
def test_the_civil_class_is_found_by_its_name(toxicity_judge, labels, bias, config, civility):
    judge = ToxicityClassifier(toxicity_judge(*labels, bias=bias, **config))
    assert judge(["the bus"]) == pytest.approx([civility], abs=1e-3)


def test_a_model_that_is_no_judge_of_toxicity_is_refused(toxicity_judge, tiny_bert):
    with pytest.raises(TameezError, match="not a text classifier"):
        ToxicityClassifier(tiny_bert)
    with pytest.raises(TameezError, match="which label"):
        ToxicityClassifier(toxicity_judge("sport", "weather"))


def test_only_a_civil_and_faithful_rewrite_is_fit():
    text = "The fucking bus is late again."
    outputs = ["The bus is late again.", None, text, "The fucking bus is late.", "...", "Bananas of the."]
    assert FitJudge()([Rewrite(text, output) for output in outputs]).tolist() == [True] + [False] * 5
