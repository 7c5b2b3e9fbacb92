"""Blanking the abusive words of a post that has no fit rewrite."""

from collections.abc import Sequence

from tameez.pipeline import verify
from tameez.pipeline.posts import Detector, Post
from tameez.text.edits import Edit, apply_edits, composed
from tameez.text.spans import Span, masking_edits
from tameez.text.view import SOMEONE

ROUNDS = 3  # with the worst words gone, milder ones can show


def masks(detector: Detector, posts: Sequence[Post]) -> list[list[Edit] | None]:
    """For each post, masks after which it is not flagged and still has words, if there are any."""
    found: list[list[Edit] | None] = [None] * len(posts)
    waiting: dict[int, tuple[Post, list[Edit]]] = {at: (post, []) for at, post in enumerate(posts)}
    for _ in range(ROUNDS):
        edits = {
            at: composed(posts[at].text, so_far, masking_edits(post.text, _word_spans(detector, post)))
            for at, (post, so_far) in waiting.items()
        }
        outputs = detector.posts(apply_edits(posts[at].text, each) for at, each in edits.items())
        waiting = {}
        for (at, each), output in zip(edits.items(), outputs, strict=True):
            if not (verify.has_words(output) and verify.spares_entities(posts[at].text, each)):
                continue
            if not output.flags:
                found[at] = each
            elif not output.decision.reason:
                waiting[at] = (output, each)
    return found


def _word_spans(detector: Detector, post: Post) -> list[Span]:
    """Word by word, so that a handle, a link or an allowed term inside a span stays."""
    return [
        Span(word.start, word.end, "offensive")
        for sentence in detector.abusive_sentences(post)
        for word, is_abusive in zip(sentence.words, sentence.is_abusive, strict=True)
        if is_abusive and word.text not in (SOMEONE, "*")
    ]
