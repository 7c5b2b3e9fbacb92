"""TF-IDF with logistic regression: a reference classifier, and a judge unlike our own models."""

import pandas as pd
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.linear_model import LogisticRegression
from sklearn.pipeline import Pipeline, make_pipeline, make_union

from tameez.text.view import normalised


def fitted_bag_of_ngrams(rows: pd.DataFrame) -> Pipeline:
    """Learns the column `abusive` from word and character n-grams of `text`."""
    features = make_union(
        TfidfVectorizer(preprocessor=normalised, token_pattern=r"\S+", ngram_range=(1, 2), sublinear_tf=True),
        TfidfVectorizer(preprocessor=normalised, analyzer="char_wb", ngram_range=(2, 5), sublinear_tf=True),
    )
    model = make_pipeline(
        features, LogisticRegression(C=2, class_weight="balanced", solver="liblinear", random_state=0)
    )
    return model.fit(rows["text"].tolist(), rows["abusive"] == 1)
