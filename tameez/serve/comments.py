"""Perspective's AnalyzeComment request and response."""

from typing import Annotated, Any, Literal

from pydantic import BaseModel, BeforeValidator, ConfigDict, Field, model_validator
from pydantic.alias_generators import to_camel


class _Message(BaseModel):
    """As Google reads JSON: names in camelCase or snake_case, and null for a field's default.

    Other fields, such as `context` and `doNotStore`, are accepted and change nothing.
    """

    model_config = ConfigDict(alias_generator=to_camel, populate_by_name=True)

    @model_validator(mode="before")
    @classmethod
    def _without_nulls(cls, fields: Any) -> Any:
        if isinstance(fields, dict):
            return {name: value for name, value in fields.items() if value is not None}
        return fields


def _as_list(value: Any) -> Any:
    return [value] if isinstance(value, str) else value


class TextEntry(_Message):
    text: str = ""
    type: Literal["TEXT_TYPE_UNSPECIFIED", "PLAIN_TEXT"] = "PLAIN_TEXT"


class AttributeParameters(_Message):
    score_type: Literal["SCORE_TYPE_UNSPECIFIED", "PROBABILITY"] = "PROBABILITY"
    score_threshold: float = Field(0, allow_inf_nan=False)


class AnalyzeCommentRequest(_Message):
    comment: TextEntry = TextEntry()
    requested_attributes: dict[str, AttributeParameters] = {}
    languages: Annotated[list[str], Field(fail_fast=True), BeforeValidator(_as_list)] = []
    span_annotations: bool = False
    drop_unsupported_attributes: bool = False
    client_token: str = ""


class Score(_Message):
    value: float
    type: Literal["PROBABILITY"] = "PROBABILITY"


class SpanScore(_Message):
    """`begin` and `end` count UTF-16 units."""

    begin: int
    end: int
    score: Score


class AttributeScores(_Message):
    span_scores: list[SpanScore] | None = None
    summary_score: Score | None = None


class AnalyzeCommentResponse(_Message):
    attribute_scores: dict[str, AttributeScores]
    languages: list[str]
    detected_languages: list[str]
    client_token: str | None = None
