"""What a person's decision does to one result."""

from dataclasses import replace
from difflib import SequenceMatcher
from itertools import accumulate
from typing import Literal

import regex

from tameez.batch.stored import StoredResult
from tameez.pipeline.result import Result, WithheldReason
from tameez.review.consensus import WITHHOLDING_LABELS, Verdict
from tameez.review.reviews import Decision
from tameez.text.edits import Edit, apply_edits
from tameez.text.entities import HANDLE, LINK
from tameez.text.fingerprint import fingerprint
from tameez.text.spans import masking_edits

_DECISION_BY_STATUS: dict[str, Decision] = {"clean": "keep", "rewritten": "rewrite", "masked": "mask"}
_TOKEN = regex.compile(r"(?:\w+|\X) ?")
_ENTITY = regex.compile(f"{LINK}|{HANDLE}", regex.IGNORECASE)
_PREFIX = regex.compile(rf"\s*(?:RT\b:?\s*)?(?:(?:{_ENTITY.pattern}):?\s+)*", regex.IGNORECASE)
_SUFFIX = regex.compile(rf"(?r)(?:\s+(?:{_ENTITY.pattern}))*\s*", regex.IGNORECASE)


def decision_in(result: Result) -> Decision:
    return _DECISION_BY_STATUS.get(result.status, "withhold")


def as_it_stands(stored: StoredResult) -> Result:
    """The result with its fields made to agree. A hand edit is read in the safer of two ways."""
    result = stored.result
    if not stored.is_edited:
        return replace(result, output=result.text) if result.status == "clean" else result
    if result.status in ("clean", "rewritten", "masked") and result.output and result.output.strip():
        return _reworded(result, result.output, "masked" if result.status == "masked" else "rewritten")
    # A blank output was either deleted, or left as it was when the status was changed to clean.
    return _kept(result, {}) if result.status == "clean" and result.flags else _withheld(result)


def decided(result: Result, verdict: Verdict, text: str, output: str | None) -> Result:
    """`text` and `output` are what the reviewer saw, which may be those of a duplicate.

    `rewrite` with no wording to use, and `mask` with no spans, withhold the post.
    """
    labels = dict.fromkeys(result.scores or (), False) | dict.fromkeys(result.flags, True) | verdict.labels
    flags = [label for label, applies in labels.items() if applies]
    result = replace(result, flags=flags, spans=result.spans if flags or verdict.decision else [])
    wording = verdict.review.rewrite
    match verdict.decision:
        case None if result.status == "flagged" and not flags:
            return _kept(result, {})
        case None if result.status != "clean" or not flags:
            return result
        case "keep":
            return _kept(result, verdict.labels)
        case "rewrite" if not wording and output and fingerprint(output) == fingerprint(result.output or ""):
            return result
        case "rewrite" if wording := wording or output:
            return _reworded(result, _carried_over(wording, text, result.text or ""), "rewritten")
        case "mask" if wording:
            return _reworded(result, _carried_over(wording, text, result.text or ""), "masked")
        case "mask" if edits := masking_edits(result.text or "", result.spans):
            output = apply_edits(result.text or "", edits)
            return replace(result, status="masked", output=output, edits=edits, reason=None)
    reasons = (reason for label, reason in WITHHOLDING_LABELS.items() if verdict.labels.get(label))
    is_refuted = any(
        verdict.labels.get(label) is False and result.reason == reason
        for label, reason in WITHHOLDING_LABELS.items()
    )
    return _withheld(result, next(reasons, "reviewer" if is_refuted else None))


def edits_between(text: str, output: str) -> list[Edit]:
    """Edits of whole words that turn `text` into `output`."""
    old, new = _TOKEN.findall(text), _TOKEN.findall(output)
    starts = list(accumulate(map(len, old), initial=0))
    edits = []
    for kind, old_from, old_to, new_from, new_to in SequenceMatcher(None, old, new).get_opcodes():
        if kind != "equal":
            start, end, replacement = starts[old_from], starts[old_to], "".join(new[new_from:new_to])
            if text.endswith(" ", start, end) and replacement.endswith(" "):
                end, replacement = end - 1, replacement[:-1]
            edits.append(Edit(start, end, replacement))
    return edits


def _kept(result: Result, labels: dict[str, bool]) -> Result:
    flags = [label for label, applies in labels.items() if applies]
    return replace(result, status="clean", output=result.text, flags=flags, spans=[], edits=[], reason=None)


def _withheld(result: Result, reason: WithheldReason | None = None) -> Result:
    return replace(
        result, status="withheld", output=None, edits=[], reason=reason or result.reason or "reviewer"
    )


def _reworded(result: Result, output: str, status: Literal["rewritten", "masked"]) -> Result:
    if output == result.text:
        return _kept(result, {})
    edits = edits_between(result.text or "", output)
    return replace(result, status=status, output=output, edits=edits, reason=None)


def _carried_over(wording: str, text: str, duplicate: str) -> str:
    """A wording of `text`, with the duplicate's handles and links in place of those of `text`."""
    if text == duplicate:
        return wording
    (prefix, body, suffix), (new_prefix, new_body, new_suffix) = _parts(text), _parts(duplicate)
    # What the reviewer took off either end stays off.
    has_prefix, has_suffix = wording.startswith(prefix), wording.endswith(suffix)
    wording = wording.removeprefix(prefix).removesuffix(suffix)
    swaps = dict.fromkeys(_ENTITY.findall(text), "") | {
        entity: entity for entity in _ENTITY.findall(duplicate)
    }
    for old, new in ((prefix, new_prefix), (suffix, new_suffix), (body, new_body)):
        swaps |= zip(_ENTITY.findall(old)[::-1], _ENTITY.findall(new)[::-1], strict=False)
    wording = _ENTITY.sub(lambda match: swaps.get(match[0], match[0]), wording)
    return new_prefix * has_prefix + wording.strip() + new_suffix * has_suffix


def _parts(text: str) -> tuple[str, str, str]:
    """A leading `RT` with its handles, the words, and the handles and links after them."""
    text = text.strip()
    start = match.end() if (match := _PREFIX.match(text)) else 0
    end = match.start() if (match := _SUFFIX.match(text, start)) else len(text)
    return text[:start], text[start:end], text[end:]
