"""A result as an output file holds it, which someone may have edited since."""

import json
from collections.abc import Mapping
from dataclasses import dataclass, replace
from itertools import dropwhile
from typing import Any, get_args

import msgspec

from tameez.pipeline.result import Result
from tameez.text.edits import apply_edits
from tameez.text.scripts import Script, script_of

_PREFIX, _SCORE = "tameez_", "tameez_score_"
_LISTS = ("flags", "edits", "spans")
_RECORD_KEYS = frozenset({*Result.__dataclass_fields__, "reviewed", "decision", "meta"})
_SCRIPTS = get_args(Script)
# Someone who edits a status by hand may type the review sheet's word for it.
_STATUS_BY_DECISION = {"keep": "clean", "rewrite": "rewritten", "mask": "masked", "withhold": "withheld"}


@dataclass(frozen=True, slots=True)
class StoredResult:
    """`meta` is the input's own fields. `reviewed` and `decision` are what `tameez apply` recorded.

    `has_output` is false for the results of `classify`. `is_edited` says that the fields contradict
    each other, as they do once a status or an output has been changed by hand.
    """

    result: Result
    meta: dict[str, Any]
    has_output: bool
    is_edited: bool
    reviewed: bool
    decision: str | None


def holds_result(fields: Mapping[str, Any]) -> bool:
    """Whether a record of a dump is one of our results, with its post."""
    if "tameez_status" in fields:
        return "tameez_text" in fields and "tameez_script" in fields
    return all(name in fields for name in ("script", "status", "flags", "scores", "text"))


def parse_result(fields: dict[str, Any]) -> StoredResult:
    """From a JSON record or a table's row. Raises ValueError if it is no result."""
    record = _from_row(fields) if f"{_PREFIX}status" in fields else dict(fields)
    status = str(record.get("status")).strip().lower()
    record["status"] = _STATUS_BY_DECISION.get(status, status)
    is_published = "script" not in record and isinstance(record.get("output"), str)
    if is_published:
        record["text"] = record["output"] if record["status"] == "clean" else None
        record["script"] = script_of(record["output"])
    result = msgspec.convert(record, Result, strict=False)
    if result.script not in _SCRIPTS:
        raise ValueError("its script is unknown")
    if not all(0 <= score <= 1 for score in (result.scores or {}).values()):
        raise ValueError("a score is not from 0 to 1")

    has_output = "output" in record
    reviewed = str(record.get("reviewed")).lower() in ("true", "1")
    edits_fit = bool(result.edits) and apply_edits(result.text or "", result.edits) == result.output
    is_edited = not is_published and not _is_consistent(result, has_output, edits_fit, reviewed)
    if result.edits and not edits_fit:
        result = replace(result, edits=[])
    meta = record["meta"] if isinstance(record.get("meta"), dict) else {}
    if added := record.keys() - _RECORD_KEYS:
        meta = meta | {name: value for name, value in record.items() if name in added}
    return StoredResult(result, meta, has_output, is_edited, reviewed, record.get("decision"))


def _is_consistent(result: Result, has_output: bool, edits_fit: bool, reviewed: bool) -> bool:
    is_flagged = bool(result.flags)
    match result.status:
        case "clean":
            is_whole = not has_output or result.output == result.text
            return is_whole and not result.reason and (reviewed or not is_flagged)
        case "flagged":
            return is_flagged and result.output is None
        case "rewritten" | "masked":
            return edits_fit and not result.reason and (reviewed or is_flagged)
        case "withheld":
            return (
                result.output is None
                and not result.edits
                and (reviewed or (is_flagged and bool(result.reason)))
            )
        case "skipped":
            return result.output is None and bool(result.reason)


def _from_row(row: dict[str, Any]) -> dict[str, Any]:
    ours = [name for name in row if name.startswith(_PREFIX)]
    if f"input_{_PREFIX}status" in row:  # A run on an earlier run's table: the old scores are the input's.
        ours = list(dropwhile(lambda name: name != f"{_PREFIX}id", ours))
    record: dict[str, Any] = {"meta": dict(row)}
    scores = {}
    for column in ours:
        name, cell = column.removeprefix(_PREFIX), row[column]
        value = None if cell == "" else cell
        if column.startswith(_SCORE):
            if value is not None:
                # A spreadsheet may have saved it again with a decimal comma.
                scores[column.removeprefix(_SCORE)] = float(str(value).replace(",", "."))
        elif name in _LISTS:
            record[name] = json.loads(value) if isinstance(value, str) else value or []
        elif name in _RECORD_KEYS and name != "meta":
            record[name] = None if value is None else str(value)
        else:
            continue
        del record["meta"][column]
    return record | {"scores": scores or None}
