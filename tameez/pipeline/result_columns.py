"""A result as the cells of a row."""

from collections.abc import Sequence
from typing import Any

from tameez.dumps.writers.table import Column
from tameez.pipeline.result import Result


class ResultColumns:
    """Our columns in a table or a DataFrame. Each label's score gets its own, to be sorted by."""

    def __init__(self, labels: Sequence[str], rewrites: bool) -> None:
        self._labels = labels
        self._rewrites = rewrites
        self.columns = [
            Column("tameez_id"),
            Column("tameez_source"),
            Column("tameez_text", is_post=True),
            Column("tameez_script"),
            Column("tameez_status"),
            *[Column("tameez_output", is_post=True)] * rewrites,
            *(Column(f"tameez_score_{label}", "float") for label in labels),
            Column("tameez_flags", "texts"),
            *[Column("tameez_edits", "edits")] * rewrites,
            Column("tameez_reason"),
            Column("tameez_spans", "spans"),
        ]

    def values(self, result: Result) -> list[Any]:
        scores = result.scores or {}
        edits = [{"start": e.start, "end": e.end, "replacement": e.replacement} for e in result.edits]
        return [
            result.id,
            result.source,
            result.text,
            result.script,
            result.status,
            *[result.output] * self._rewrites,
            *(scores.get(label) for label in self._labels),
            result.flags,
            *[edits] * self._rewrites,
            result.reason,
            [{"start": span.start, "end": span.end, "label": span.label} for span in result.spans],
        ]
