"""What the ranker knows of a candidate."""

from collections.abc import Iterator, Sequence
from difflib import SequenceMatcher
from itertools import pairwise
from math import exp, log, log1p
from typing import NamedTuple
from zlib import crc32

from tameez.pipeline.sentence import OWN_PROPOSERS, SEQ2SEQ, Candidate, Sentence
from tameez.runtime.normalizer import Normalizer
from tameez.runtime.ranker import BUCKETS, Features
from tameez.text import lexicon
from tameez.text.pieces import all_pieces, is_wordlike, pieces_of


class _Change(NamedTuple):
    """The pieces `before[start:end]` become `after[first:last]`."""

    start: int
    end: int
    first: int
    last: int


def features_of(
    sentence: Sentence, candidates: Sequence[Candidate], normalizer: Normalizer, fluency: Normalizer
) -> list[Features]:
    """For the candidates of one sentence. `fluency` is a normalizer that can find breaks."""
    before = all_pieces(sentence.words)
    scores = [
        score for word, score in zip(sentence.words, sentence.scores, strict=True) for _ in pieces_of(word)
    ]
    breaks_before = fluency.breaks(before)
    likelihoods = normalizer.log_likelihoods(before, [candidate.pieces for candidate in candidates])
    found = []
    for candidate, likelihood in zip(candidates, likelihoods, strict=True):
        after = candidate.pieces
        opcodes = SequenceMatcher(None, before, after, autojunk=False).get_opcodes()
        changes = [_Change(*where) for kind, *where in opcodes if kind != "equal"]
        dense = {
            **_shape(before, after, changes),
            **_abuse(before, after, changes, scores),
            **_fluency(breaks_before, fluency.breaks(after), changes),
            **_proposer(candidate),
            "negative_log_likelihood": log1p(-sum(likelihood)),
            "least_likely_token": log1p(-min(likelihood)),
            "likelihood": 2 ** sum(likelihood),
            "unlikely_tokens": log1p(sum(each < -3 for each in likelihood)),
            "unknown_words": log1p(sum(map(is_wordlike, set(after).difference(before) - normalizer.words))),
        }
        ngrams = dict.fromkeys(_ngrams(before, after, changes))
        found.append(Features(dense, [crc32(each.encode(errors="replace")) % BUCKETS for each in ngrams]))
    return found


def residue(score: float, word_scores: Sequence[float]) -> list[float]:
    """The abuse that the classifier still finds in a candidate. Each figure is 0 where it finds none."""
    worst = max(word_scores, default=0.0)
    return [score, log1p(100 * score) / log(101), worst, log1p(100 * worst) / log(101)]


def _proposer(candidate: Candidate) -> dict[str, float]:
    """The Bi-GRU finds any rephrasing unlikely, which says little if a stronger writer proposed it."""
    is_seq2seq = candidate.proposer == SEQ2SEQ
    log_likelihood = min(candidate.log_likelihood, 0) * is_seq2seq
    return {
        "by_outsider": candidate.proposer not in OWN_PROPOSERS,
        "by_seq2seq": is_seq2seq,
        "seq2seq_negative_log_likelihood": log1p(-log_likelihood),
        "seq2seq_likelihood": exp(log_likelihood) * is_seq2seq,
    }


def _shape(before: list[str], after: list[str], changes: list[_Change]) -> dict[str, float]:
    had, has = _count(before), _count(after)
    removed = sum(_count(before[each.start : each.end]) for each in changes)
    added = sum(_count(after[each.first : each.last]) for each in changes)
    new = set(after).difference(before)
    opens = [not _count(before[max(each.start - 1, 0) : each.start]) for each in changes]
    closes = [not _count(before[each.end : each.end + 1]) for each in changes]
    inside = [not (left or right) for left, right in zip(opens, closes, strict=True)]
    return {
        "words": log1p(had),
        "words_left": log1p(has),
        "is_dropped": not has,
        "removed": log1p(removed),
        "added": log1p(added),
        "new_words": log1p(_count(list(new))),
        "share_removed": removed / max(had, 1),
        "share_added": added / max(has, 1),
        "changes": log1p(len(changes)),
        "deletions": log1p(sum(each.first == each.last for each in changes)),
        "opens_clause": _mean(opens),
        "closes_clause": _mean(closes),
        "inside_clause": log1p(sum(inside)),
        "doubled_words": max(_doubled(after) - _doubled(before), 0),
        "devanagari": _mean(["ऀ" <= piece[0] <= "ॿ" for piece in before if is_wordlike(piece)]),
    }


def _abuse(
    before: list[str], after: list[str], changes: list[_Change], scores: list[float]
) -> dict[str, float]:
    words = {at for at, piece in enumerate(before) if is_wordlike(piece)}
    gone = words.intersection(at for each in changes for at in range(each.start, each.end))
    removed, kept = ([scores[at] for at in sorted(part)] for part in (gone, words - gone))
    listed = lexicon.terms()
    return {
        "worst_removed": max(removed, default=0),
        "mildest_removed": min(removed, default=0),
        "abuse_removed": log1p(sum(removed)),
        "harmless_removed": log1p(len(removed) - sum(removed)),
        "mildest_change": min((max(scores[each.start : each.end], default=0) for each in changes), default=0),
        "worst_kept": max(kept, default=0),
        "log_worst_kept": log(max(kept, default=0) + 0.01),
        "abuse_kept": log1p(sum(kept)),
        "listed_removed": log1p(sum(before[at] in listed for at in gone)),
        "unlisted_removed": log1p(sum(before[at] not in listed for at in gone)),
        "listed_left": log1p(sum(piece in listed for piece in after)),
        "rude_left": any(map(lexicon.is_rude, after)),
    }


def _fluency(before: list[float], after: list[float], changes: list[_Change]) -> dict[str, float]:
    """From the probability of a break at each join: those that the changes made, and those they replaced."""
    new = [after[at] for each in changes for at in range(each.first, each.last + 1)] or [0.0]
    old = [before[at] for each in changes for at in (each.start, each.end)] or [0.0]
    near = [
        after[at] for each in changes for at in (max(each.first - 1, 0), min(each.last + 1, len(after) - 1))
    ]
    return {
        "worst_join": max(new),
        "log_worst_join": log(max(new) + 0.001),
        "all_joins": log1p(sum(new)),
        "worst_join_nearby": log(max(near, default=0) + 0.001),
        "worst_join_before": log(max(old) + 0.001),
        "breaks_gained": max(-3, min(sum(after) - sum(before), 3)),
        "breaks_before": _mean(before),
    }


def _ngrams(before: list[str], after: list[str], changes: list[_Change]) -> Iterator[str]:
    yield from (f"kept {piece}" for piece in after)
    padded = ["^", "^", *after, "$", "$"]
    for start, end, first, last in changes:
        gone, come = before[start:end], after[first:last]
        kind = "swap" if come else "cut"
        far_left, left, right, far_right = *padded[first : first + 2], *padded[last + 2 : last + 4]
        yield from (f"{kind} gone {piece}" for piece in gone)
        yield from (f"come {piece}" for piece in come)
        yield from (f"join {one} {other}" for one, other in pairwise([left, *come, right]))
        yield f"for {' '.join(gone)} put {' '.join(come)}"
        yield f"{kind} left {left}"
        yield f"{kind} right {right}"
        yield f"{kind} left two {far_left} {left}"
        yield f"{kind} right two {right} {far_right}"
        yield f"{kind} left ending {left[-2:]}"
        yield f"{kind} right ending {right[-2:]}"
        yield f"{kind} left {left} then {is_wordlike(right)}"
        yield f"{kind} right {right} after {is_wordlike(left)}"
        if gone:
            yield f"{kind} endings {gone[-1][-2:]} {''.join(come[-1:])[-2:]}"
            yield f"{kind} first gone {gone[0]} after {is_wordlike(left)}"
            yield f"{kind} last gone {gone[-1]} then {is_wordlike(right)}"


def _count(pieces: list[str]) -> int:
    return sum(map(is_wordlike, pieces))


def _doubled(pieces: list[str]) -> int:
    return sum(first == second and is_wordlike(first) for first, second in pairwise(pieces))


def _mean(values: Sequence[float]) -> float:
    return sum(values) / max(len(values), 1)
