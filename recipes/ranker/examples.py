"""Candidates as the pipeline would see them, with a given classifier and normalizer."""

from pathlib import Path

import pandas as pd

from recipes.ranker.verdicts import RELEASED
from tameez.pipeline import verify
from tameez.pipeline.posts import Detector, Post
from tameez.pipeline.rank import Scorer
from tameez.pipeline.sentence import NORMALIZER, Candidate, Sentence
from tameez.pipeline.terms import Terms
from tameez.runtime.classifier import Classifier
from tameez.runtime.normalizer import Normalizer
from tameez.text.pieces import is_wordlike


def examples(table: pd.DataFrame, classifier: Path | None, normalizer: Path | None) -> pd.DataFrame:
    """Adds to rows of `post`, `start`, `end`, `wording`, `proposer` and `log_likelihood`:

    `features` and `residue`, for the ranker; `is_verified` and `is_dropped`; and, of the post, whether it
    `reaches_rewriter`, `is_suspect` of harm, or `says_more` than this sentence, and where its sentences
    `found` start.
    """
    detector = Detector(Classifier(classifier), Terms())
    scorer = Scorer(Normalizer(normalizer), detector)
    posts = {post.text: post for post in detector.posts(table["post"].unique(), quick=False)}
    parts = []
    for _, rows in table.groupby(["post", "start", "end"], sort=False):
        text, start, end = rows[["post", "start", "end"]].to_numpy()[0]
        post = posts[text]
        sentence = _sentence(detector, post, start, end)
        if not sentence.words:
            continue
        candidates = [
            Candidate.of(sentence, wording, detector.terms, NORMALIZER if by == RELEASED else by, likelihood)
            for wording, by, likelihood in rows[["wording", "proposer", "log_likelihood"]].to_numpy()
        ]
        parts.append(
            rows.assign(
                candidate=pd.Series(candidates, rows.index),
                features=pd.Series(scorer.features(sentence, candidates), rows.index),
                is_dropped=[not any(map(is_wordlike, each.pieces)) for each in candidates],
                reaches_rewriter=post.decision.status == "flagged",
                is_suspect=detector.classifier.suspects_harm(post.scores),
                says_more=any(
                    is_wordlike(word.text) and not start <= word.start < end for word in post.words
                ),
                found=pd.Series(
                    [{each.start for each in detector.abusive_sentences(post)}] * len(rows), rows.index
                ),
            )
        )
    found = pd.concat(parts)
    candidates = found.pop("candidate").tolist()
    flagged, residues = zip(*scorer.residues(candidates), strict=True)
    is_verified = [not (flag or verify.fault(each)) for flag, each in zip(flagged, candidates, strict=True)]
    return found.assign(residue=residues, is_verified=is_verified)


def _sentence(detector: Detector, post: Post, start: int, end: int) -> Sentence:
    inside = [at for at, word in enumerate(post.words) if start <= word.start and word.end <= end]
    return detector.sentence(post, slice(inside[0], inside[-1] + 1) if inside else slice(0))
