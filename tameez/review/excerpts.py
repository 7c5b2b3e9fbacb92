"""The start of a long post, for a page or a sheet."""

from dataclasses import replace

from tameez.pipeline.result import Result
from tameez.text.edits import Edit, apply_edits

CUT_MARK = " […]"


def cut(text: str, length: int) -> str:
    return text[:length] + CUT_MARK if len(text) > length else text


def excerpt(result: Result, length: int) -> Result:
    """The output is made again from the cut text, so an edit that crosses the cut still hides its words."""
    text, output = result.text or "", result.output or ""
    if max(len(text), len(output)) <= length:
        return result
    edits = [
        Edit(edit.start, min(edit.end, length), cut(edit.replacement, length))
        for edit in result.edits
        if edit.start < length or len(text) <= length
    ]
    spans = [replace(span, end=min(span.end, length)) for span in result.spans if span.start < length]
    text = cut(text, length)
    output = apply_edits(text, edits) if result.edits else cut(output, length)
    return replace(
        result, text=result.text and text, output=result.output and output, edits=edits, spans=spans
    )
