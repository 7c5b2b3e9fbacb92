"""From several reviews of a post to one verdict, and how far the reviewers agree."""

from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path

from tameez.pipeline.result import WithheldReason
from tameez.review.excerpts import CUT_MARK
from tameez.review.keys import post_digest
from tameez.review.reviews import DECISIONS, Decision, Review, read_reviews

# No rewrite mends these.
WITHHOLDING_LABELS: dict[str, WithheldReason] = {
    "threat": "threat",
    "sexual": "sexual",
    "hate": "identity_attack",
}


@dataclass(frozen=True, slots=True)
class Verdict:
    """What the reviews of one post come to. `review` is the one whose decision stands."""

    decision: Decision | None
    labels: dict[str, bool]
    review: Review


@dataclass(frozen=True, slots=True)
class Conflict:
    """`answers` has each row's answer by its place, such as `report.review-1.xlsx:7`."""

    id: str
    column: str
    answers: dict[str, str]
    outcome: str


@dataclass(frozen=True, slots=True)
class Agreement:
    """Of the `posts` that have two answers or more, `agreed` have only one value.

    `alpha` is Krippendorff's, for nominal data. It is None where all answers are the same.
    """

    posts: int
    agreed: int
    alpha: float | None


@dataclass(frozen=True, slots=True, kw_only=True)
class ReviewedPost:
    """`labels` has only those that were typed, and on which the reviewers agree. `rewrite` is the reviewer's
    own wording, or the model's where the decision accepts it. `status` is the model's.
    """

    text: str
    status: str
    labels: dict[str, bool]
    decision: Decision | None
    rewrite: str | None


def reviewed_posts(sheets: Sequence[Path]) -> list[ReviewedPost]:
    """One for each post that someone reviewed, to train on. Of two decisions, the safer is given."""
    posts = []
    for reviews in by_post(read_reviews(sheets)).values():
        # A spreadsheet can garble a text, and the key then no longer fits it.
        intact = [each.text for each in reviews if _is_intact(each)]
        if not intact:
            continue
        verdict = verdict_of(reviews)
        review = verdict.review
        labels = {
            label: value for label, value in verdict.labels.items() if len(_answers(reviews, label)) == 1
        }
        rewrite = review.rewrite or review.output or None if verdict.decision == "rewrite" else None
        posts.append(
            ReviewedPost(
                text=intact[0],
                status=review.status,
                labels=labels,
                decision=verdict.decision,
                rewrite=rewrite,
            )
        )
    return posts


def by_post(reviews: Iterable[Review]) -> dict[str, list[Review]]:
    """The rows that are filled in, by their post's digest."""
    groups: dict[str, list[Review]] = {}
    for review in reviews:
        if review.is_filled:
            groups.setdefault(review.key.post, []).append(review)
    return groups


def verdict_of(reviews: Sequence[Review]) -> Verdict:
    """The safest decision stands, a 1 beats a 0, and the first wording beats later ones and the model's."""
    review = max(reviews, key=lambda each: (safety(_decision(each)), bool(each.rewrite)))
    labels = {label: True in _answers(reviews, label) for each in reviews for label in each.labels}
    return Verdict(_decision(review), labels, review)


def safety(decision: str | None) -> int:
    return DECISIONS.index(decision) if decision in DECISIONS else -1


def conflicts_in(reviews: Sequence[Review]) -> list[Conflict]:
    verdict = verdict_of(reviews)
    post_id = verdict.review.id
    decisions = {each.place: decision for each in reviews if (decision := _decision(each))}
    found = []
    if len(set(decisions.values())) > 1:
        found.append(Conflict(post_id, "decision", dict(decisions), str(verdict.decision)))
    elif verdict.decision != "withhold":
        wordings = {each.place: each.rewrite or each.output for each in reviews if each.decision}
        if verdict.review.rewrite and len(set(wordings.values())) > 1:
            found.append(Conflict(post_id, "rewrite", wordings, verdict.review.rewrite))
    for label in verdict.labels:
        if len(_answers(reviews, label)) > 1:
            answers = {each.place: str(int(each.labels[label])) for each in reviews if label in each.labels}
            found.append(Conflict(post_id, label, answers, "1"))
    return found


def agreement(groups: Iterable[Sequence[Review]]) -> dict[str, Agreement]:
    """For `decision` and each label that two reviewers answered for the same post."""
    units: dict[str, list[Counter[object]]] = {}
    for reviews in groups:
        answers = {"decision": [each.decision for each in reviews if each.decision]} | {
            label: [each.labels[label] for each in reviews if label in each.labels]
            for review in reviews
            for label in review.labels
        }
        for column, values in answers.items():
            if len(values) > 1:
                units.setdefault(column, []).append(Counter(values))
    return {
        column: Agreement(len(counts), sum(len(unit) == 1 for unit in counts), krippendorff_alpha(counts))
        for column, counts in units.items()
    }


def krippendorff_alpha(units: Sequence[Counter[object]]) -> float | None:
    """Each unit counts the values that one post was given, of which there are at least two."""

    def disagreement(counts: Counter[object]) -> float:
        total = counts.total()
        return (total**2 - sum(count**2 for count in counts.values())) / (total - 1)

    expected = disagreement(sum(units, Counter()))
    return 1 - sum(map(disagreement, units)) / expected if expected else None


def _decision(review: Review) -> Decision | None:
    """A label without a decision withholds a post that would otherwise go out with that abuse in it."""
    raised = {label for label, applies in review.labels.items() if applies}
    is_exposed = not raised.isdisjoint(WITHHOLDING_LABELS) or (raised and review.status == "clean")
    return review.decision or ("withhold" if is_exposed else None)


def _answers(reviews: Sequence[Review], label: str) -> set[bool]:
    return {each.labels[label] for each in reviews if label in each.labels}


def _is_intact(review: Review) -> bool:
    return bool(review.text) and (
        review.text.endswith(CUT_MARK) or post_digest(review.text) == review.key.post
    )
