from collections import Counter

import pytest

from tameez.review.consensus import krippendorff_alpha


def test_alpha_is_as_in_krippendorff_s_own_example():
    """Four observers with missing values, from "Computing Krippendorff's Alpha-Reliability" (2011)."""
    units = ["111", "2232", "3333", "3333", "2222", "1234", "4444", "1121", "2222", "555", "11"]
    assert krippendorff_alpha(list(map(Counter, units))) == pytest.approx(0.743, abs=0.0005)
    assert krippendorff_alpha([Counter("11")]) is None
