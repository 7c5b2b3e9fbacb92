"""Our scores, as answers to Perspective's questions."""

import re
from collections.abc import Iterator
from typing import Any

from tameez.dumps.post import LONGEST_POST
from tameez.dumps.writers.excel import excel_length as utf16_length
from tameez.pipeline.detoxifier import Detoxifier
from tameez.serve.comments import (
    AnalyzeCommentRequest,
    AnalyzeCommentResponse,
    AttributeScores,
    Score,
    SpanScore,
)
from tameez.serve.errors import Refusal
from tameez.text.sentences import sentences
from tameez.text.view import view

LABELS = {"TOXICITY": "offensive", "IDENTITY_ATTACK": "hate", "THREAT": "threat"}
# We tell scripts apart, not languages. "und" is the code for an undetermined one.
_LANGUAGES = {"latin": ["en"], "devanagari": ["hi"], "mixed": ["hi", "en"], "other": ["und"]}
_SUPPORTED = re.compile(r"(?:en|hi)(?:[-_]\w+)*", re.IGNORECASE)
_MOST_SPANS = 500

Span = tuple[int, int, dict[str, float]]


def analyze(detoxifier: Detoxifier, request: AnalyzeCommentRequest, text: str) -> AnalyzeCommentResponse:
    labels = _requested_labels(request, detoxifier.labels)
    result = detoxifier.classify(text)
    if result.reason == "empty":
        raise Refusal(400, "Comment must be non-empty.", _detail("COMMENT_EMPTY"))
    if result.reason == "too_long":
        raise Refusal(400, f"Comment text too long: the limit is {LONGEST_POST:,} characters.")

    detected = _LANGUAGES[result.script]
    unsupported = [code for code in request.languages if not _SUPPORTED.fullmatch(code)]
    scores = {} if unsupported else result.scores or {}
    if not scores and not request.drop_unsupported_attributes:
        raise _unsupported_language(next(iter(labels)), unsupported or detected, detected, request.languages)

    spans = [(0, utf16_length(text), scores)]
    if request.span_annotations and scores and labels:
        spans = list(_sentence_spans(detoxifier, text)) or spans
    attributes = {}
    for name, label in labels.items() if scores else ():
        least = request.requested_attributes[name].score_threshold
        summary = Score(value=scores[label]) if scores[label] >= least else None
        parts = [
            SpanScore(begin=begin, end=end, score=Score(value=part[label]))
            for begin, end, part in spans
            if part[label] >= least
        ]
        if summary or parts:
            attributes[name] = AttributeScores(span_scores=parts or None, summary_score=summary)
    return AnalyzeCommentResponse(
        attribute_scores=attributes,
        languages=request.languages or detected[:1],
        detected_languages=detected,
        client_token=request.client_token or None,
    )


def _requested_labels(request: AnalyzeCommentRequest, known: list[str]) -> dict[str, str]:
    available = {name: label for name, label in LABELS.items() if label in known}
    if not request.requested_attributes:
        raise Refusal(400, "Missing requested_attributes. Ask for at least one.")
    for name in request.requested_attributes:
        # Not the error for a language: clients take that one to be about the comment, and let it through.
        if name not in available and not request.drop_unsupported_attributes:
            raise Refusal(
                400,
                f"Unknown requested attribute: {name[:60]!r}. This server has models for: "
                f"{', '.join(available) or 'none'}. Leave it out, or set dropUnsupportedAttributes.",
            )
    return {name: available[name] for name in request.requested_attributes if name in available}


def _sentence_spans(detoxifier: Detoxifier, text: str) -> Iterator[Span]:
    """A sentence that the models cannot read gets no span. Nor does any, past a limit on the work."""
    parts = sentences(text, view(text))
    for words in parts if len(parts) <= _MOST_SPANS else ():
        start, end = words[0].start, words[-1].end
        if scores := detoxifier.classify(text[start:end]).scores:
            yield utf16_length(text[:start]), utf16_length(text[:end]), scores


def _unsupported_language(name: str, refused: list[str], detected: list[str], asked: list[str]) -> Refusal:
    about = {"detectedLanguages": detected, "attribute": name} | (
        {"requestedLanguages": asked} if asked else {}
    )
    return Refusal(
        400,
        f"Attribute {name} does not support request languages: {ascii(', '.join(refused)[:60])[1:-1]}",
        _detail("LANGUAGE_NOT_SUPPORTED_BY_ATTRIBUTE") | {"languageNotSupportedByAttributeError": about},
    )


def _detail(kind: str) -> dict[str, Any]:
    return {"@type": "type.googleapis.com/google.commentanalyzer.v1alpha1.Error", "errorType": kind}
