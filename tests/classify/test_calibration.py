import numpy as np
import pandas as pd
import pytest
from scipy.special import expit

from tameez.classify.calibration import calibrated
from tameez.runtime.config import Label

LOGITS = np.linspace(-8, 12, 3000)
GOLD = (np.random.default_rng(0).random(3000) < expit(0.5 * LOGITS - 1)).astype(float)


def dev(gold, corpus="one"):
    return pd.DataFrame({"corpus": corpus, "hate": gold})


def test_overconfident_logits_become_true_probabilities():
    label = calibrated("hate", LOGITS, dev(GOLD))
    assert (label.scale, label.shift, label.threshold) == pytest.approx((0.5, -1, 0.5), abs=0.12)


def test_masked_rows_play_no_part():
    with_masked = calibrated("hate", np.r_[LOGITS, np.full(500, 9.0)], dev(np.r_[GOLD, np.full(500, np.nan)]))
    assert with_masked == calibrated("hate", LOGITS, dev(GOLD))


def test_false_alarms_on_a_harmless_corpus_raise_the_threshold():
    logits, gold = np.r_[LOGITS, np.linspace(0, 4, 50)], np.r_[GOLD, np.zeros(50)]
    apart = calibrated("hate", logits, dev(gold, ["one"] * 3000 + ["everyday"] * 50))
    assert apart.threshold > calibrated("hate", logits, dev(gold)).threshold + 0.1


@pytest.mark.parametrize("gold", [1 - GOLD, np.zeros(3000), np.full(3000, np.nan)])
def test_a_dev_split_that_says_nothing_leaves_the_model_as_it_is(gold):
    assert calibrated("hate", LOGITS, dev(gold)) == Label("hate")
