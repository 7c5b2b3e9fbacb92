import numpy as np

from tameez.classify.ngram_fitting import fitted_ngrams
from tameez.runtime.ngrams import NGramModel


def test_it_knows_a_new_spelling_ignores_masked_rows_and_survives_storing():
    readings = ["tu bewakoof hai", "ye bewakoof log", "tu accha hai", "ye acche log", "bewakoof"] * 10
    targets = np.array([[1, 0], [1, 0], [0, 0], [0, 1], [np.nan, np.nan]] * 10, np.float32)
    model = fitted_ngrams(readings, targets, np.ones(len(readings)))
    assert model.logits("bewakuf")[0] > 0 > model.logits("acchha")[0]
    assert model.logits("ye acche log")[1] > 0 > model.logits("tu accha hai")[1]
    stored = NGramModel.from_bytes(model.to_bytes())
    assert stored.logits("tu bewakoof").tolist() == model.logits("tu bewakoof").tolist()
    assert np.isfinite(stored.logits("")).all()
