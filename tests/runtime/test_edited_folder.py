"""Copies of the bundled models, edited by hand."""

import hashlib
import json
import pickle

import pytest

from tameez import Detoxifier, TameezError
from tameez.runtime.folder import BUNDLED, copy_model


def edited(folder, kind, encoding="utf-8", **changes):
    copy_model(BUNDLED / kind, folder)
    config = json.loads((folder / "config.json").read_bytes()) | changes
    (folder / "config.json").write_text(json.dumps(config), encoding=encoding)
    return {kind: folder}


@pytest.mark.parametrize(
    ("kind", "changes", "message"),
    [
        ("classifier", {"labels": [{"name": "rude"}]}, "1 labels for 5 outputs"),
        ("classifier", {"labels": [{"name": "rude"}] * 4}, "same name"),
        ("classifier", {"labels": [{"name": "rude", "threshold": 50}]}, "threshold"),
        ("classifier", {"labels": [{"name": "rude", "treshold": 0.9}]}, "treshold"),
        ("classifier", {"window": 0}, "window"),
        ("classifier", {"opening_id": 10**7}, "does not fit"),
        ("normalizer", {"vocabulary_size": 5}, "does not fit"),
        ("normalizer", {"start_id": 10**7}, "does not fit"),
    ],
)
def test_a_config_that_cannot_work_is_refused_on_loading(tmp_path, capfd, kind, changes, message):
    with pytest.raises(TameezError, match=f"is damaged: config.json .*{message}"):
        Detoxifier(**edited(tmp_path, kind, **changes))
    assert not capfd.readouterr().err


@pytest.mark.parametrize("name", ["tokenizer.json", "weights.safetensors", "step.onnx", "words.txt"])
def test_a_bad_file_is_named_even_with_a_checksum_to_match(tmp_path, name):
    checksums = json.loads((BUNDLED / "normalizer/config.json").read_bytes())["checksums"]
    edited(tmp_path, "normalizer", checksums=checksums | {name: hashlib.sha256(b"\xff").hexdigest()})
    (tmp_path / name).write_bytes(b"\xff")
    with pytest.raises(TameezError, match=f"is damaged: {name}"):
        Detoxifier(normalizer=tmp_path)


def test_other_labels_saved_as_utf_16_run_and_survive_pickling(tmp_path):
    labels = [{"name": name} for name in ("rude", "b", "c", "d", "e")]
    detoxifier = Detoxifier(**edited(tmp_path, "classifier", "utf-16", labels=labels))
    result = pickle.loads(pickle.dumps(detoxifier)).detox("the fucking bus is late")
    assert (result.flags, result.output) == (["rude"], "the bus is late")


@pytest.mark.parametrize("threshold", ["0.5", None, float("nan")])
def test_a_threshold_that_is_no_number_is_refused(threshold):
    with pytest.raises(TameezError, match="from 0 to 1"):
        Detoxifier(thresholds={"hate": threshold})
