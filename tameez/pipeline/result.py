"""The record that every post gets."""

from dataclasses import asdict, dataclass, field
from typing import Any, Literal

from tameez.text.edits import Edit
from tameez.text.spans import Span

Status = Literal["clean", "flagged", "rewritten", "masked", "withheld", "skipped"]
WithheldReason = Literal["threat", "identity_attack", "sexual", "nothing_left", "no_safe_rewrite", "reviewer"]
SkippedReason = Literal["empty", "too_long", "unsupported_script", "unsupported_language", "unreadable"]
# Each reason as a person is told it.
REASONS = {
    "threat": "it is a threat",
    "identity_attack": "it attacks people for who they are",
    "sexual": "it is sexual abuse",
    "nothing_left": "nothing is left without the abuse",
    "no_safe_rewrite": "no rewrite passed the checks",
    "reviewer": "a reviewer withheld it",
    "empty": "it has no text",
    "too_long": "it is too long",
    "unsupported_script": "the models cannot read its script",
    "unsupported_language": "it is neither English nor Hindi",
    "unreadable": "the record is broken",
}


@dataclass(frozen=True, slots=True, kw_only=True)
class Result:
    """What became of one post. docs/results.md explains each field."""

    id: str
    source: str | None = None
    text: str | None
    script: str
    status: Status
    output: str | None = None
    scores: dict[str, float] | None = None
    flags: list[str] = field(default_factory=list)
    spans: list[Span] = field(default_factory=list)
    edits: list[Edit] = field(default_factory=list)
    reason: WithheldReason | SkippedReason | None = None

    def to_dict(self) -> dict[str, Any]:
        """The record as plain JSON values."""
        # Not asdict, whose deep copy would cost more than reading and writing the post.
        record = {name: getattr(self, name) for name in self.__dataclass_fields__}
        edits = [asdict(edit) for edit in self.edits]
        return record | {
            "scores": self.scores and dict(self.scores),
            "flags": list(self.flags),
            "spans": [asdict(span) for span in self.spans],
            "edits": edits,
        }
