"""Our scores, as answers to Perspective's questions."""

import re
from collections.abc import Collection, Iterator
from typing import Any

from tameez.dumps.post import LONGEST_POST
from tameez.dumps.writers.excel import excel_length as utf16_length
from tameez.pipeline.detoxifier import Detoxifier
from tameez.pipeline.result import Result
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

# The classifier's output for each attribute: one of its labels, or else one that raises no flag.
OUTPUTS = {
    "TOXICITY": "offensive",
    "SEVERE_TOXICITY": "severe_toxicity",
    "IDENTITY_ATTACK": "hate",
    "INSULT": "insult",
    "PROFANITY": "profanity",
    "THREAT": "threat",
    "SEXUALLY_EXPLICIT": "sexual",
}
_LANGUAGES = {"latin": ["en"], "devanagari": ["hi"], "mixed": ["hi", "en"]}
_UNDETERMINED = ["und"]
_SUPPORTED = re.compile(r"(?:en|hi)(?:[-_]\w+)*", re.IGNORECASE)
_MAX_SPANS = 500

ScoredSpan = tuple[int, int, dict[str, float]]


class Analyzer:
    def __init__(self, detoxifier: Detoxifier) -> None:
        self._detoxifier = detoxifier
        known = {*detoxifier.labels, *detoxifier._attributes("")}
        self._outputs = {name: output for name, output in OUTPUTS.items() if output in known}

    def analyze(self, request: AnalyzeCommentRequest, text: str) -> AnalyzeCommentResponse:
        outputs = self._requested(request)
        result = self._detoxifier.classify(text)
        if result.reason == "empty":
            raise Refusal(400, "Comment must be non-empty.", _detail("COMMENT_EMPTY"))
        if result.reason == "too_long":
            raise Refusal(400, f"Comment text too long: the limit is {LONGEST_POST:,} characters.")

        detected = _LANGUAGES.get(result.script, _UNDETERMINED) if result.scores else _UNDETERMINED
        unsupported = [code for code in request.languages if not _SUPPORTED.fullmatch(code)]
        scores = {} if unsupported else self._scores(result, outputs.values())
        if not scores and not request.drop_unsupported_attributes:
            name = next(iter(outputs))
            raise _unsupported_language(name, unsupported or detected, detected, request.languages)

        spans = [(0, utf16_length(text), scores)]
        if request.span_annotations and scores and outputs:
            spans = list(self._sentence_spans(text, outputs.values())) or spans
        attributes = {}
        for name, output in outputs.items() if scores else ():
            threshold = request.requested_attributes[name].score_threshold
            summary = Score(value=scores[output]) if scores[output] >= threshold else None
            parts = [
                SpanScore(begin=begin, end=end, score=Score(value=part[output]))
                for begin, end, part in spans
                if part[output] >= threshold
            ]
            if summary or parts:
                attributes[name] = AttributeScores(span_scores=parts or None, summary_score=summary)
        return AnalyzeCommentResponse(
            attribute_scores=attributes,
            languages=request.languages or detected[:1],
            detected_languages=detected,
            client_token=request.client_token or None,
        )

    def _requested(self, request: AnalyzeCommentRequest) -> dict[str, str]:
        if not request.requested_attributes:
            raise Refusal(400, "Missing requested_attributes. Ask for at least one.")
        for name in request.requested_attributes:
            # Not the error for a language: clients take that to be about the comment, and let it through.
            if name not in self._outputs and not request.drop_unsupported_attributes:
                raise Refusal(
                    400,
                    f"Unknown requested attribute: {name[:60]!r}. This server has models for: "
                    f"{', '.join(self._outputs) or 'none'}. Leave it out, or set dropUnsupportedAttributes.",
                )
        return {name: self._outputs[name] for name in request.requested_attributes if name in self._outputs}

    def _scores(self, result: Result, wanted: Collection[str]) -> dict[str, float]:
        """Empty for a skipped text. Outputs other than labels take another run of the model."""
        scores = result.scores or {}
        if scores and result.text and any(output not in scores for output in wanted):
            return self._detoxifier._attributes(result.text) | scores
        return scores

    def _sentence_spans(self, text: str, wanted: Collection[str]) -> Iterator[ScoredSpan]:
        """A sentence that the models cannot read gets no span. Nor does any, past a limit on the work."""
        bounds = [(words[0].start, words[-1].end) for words in sentences(text, view(text))]
        if len(bounds) > _MAX_SPANS:
            return
        results = self._detoxifier.classify_many(text[start:end] for start, end in bounds)
        for (start, end), result in zip(bounds, results, strict=True):
            if scores := self._scores(result, wanted):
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
