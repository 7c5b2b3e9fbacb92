"""Results as a person reads them in a terminal."""

from rich.text import Text

from tameez.batch.summary import STATUSES, Summary
from tameez.cli.terminal import printable
from tameez.pipeline.result import REASONS, Result

_COLOURS = {
    "clean": "green",
    "rewritten": "cyan",
    "masked": "magenta",
    "flagged": "red",
    "withheld": "red",
    "skipped": "yellow",
}
_SKIPPED_TEXT_SHOWN = 280


def show_result(result: Result, *, with_source: bool, all_scores: bool) -> Text:
    """A heading and the post. A rewrite shows both wordings, so that it reads without colour too."""
    view = Text()
    view.append(result.status, f"bold {_COLOURS[result.status]}")
    if result.reason:
        view.append(f": {REASONS.get(result.reason, result.reason)}")
    for label, score in (result.scores or {}).items():
        if label in result.flags:
            view.append(f"  {printable(label)} {score:.2f}{'*' if all_scores else ''}", "bold")
        elif all_scores:
            view.append(f"  {printable(label)} {score:.2f}", "dim")
    if with_source and result.source:
        view.append(f"  {_indented(result.source)}", "dim")

    text = result.text or ""
    if result.status in ("rewritten", "masked"):
        before, after = Text("\n  - "), Text("\n  + ")
        position = 0
        for edit in result.edits:
            for line in (before, after):
                line.append(_indented(text[position : edit.start]))
            before.append(_indented(text[edit.start : edit.end]), "red strike")
            after.append(_indented(edit.replacement), "bold green")
            position = edit.end
        for line in (before, after):
            view.append_text(line.append(_indented(text[position:])))
    elif text.strip():
        if result.status == "skipped" and len(text) > _SKIPPED_TEXT_SHOWN:
            text = f"{text[:_SKIPPED_TEXT_SHOWN]}…"
        view.append("\n    ")
        position = 0
        for span in sorted(result.spans, key=lambda span: span.start):
            start = max(position, span.start)  # Spans of different labels may overlap.
            view.append(_indented(text[position:start]))
            view.append(_indented(text[start : span.end]), "red underline")
            position = max(position, span.end)
        view.append(_indented(text[position:]))
    return view


def closing_words(summary: Summary) -> str:
    counts = summary.counts
    statuses = [status for status in STATUSES[summary.task] if status != "masked" or counts.get(status)]
    parts = " + ".join(f"{counts[status]:,} {status}" for status in statuses)
    lines = [f"{counts['read']:,} read = {parts}"]
    if summary.sampled_from is not None:
        lines[0] += f" (a sample of {summary.sampled_from:,}, seed {summary.settings['seed']})"
    if summary.reasons:
        lines.append(f"Reasons: {_listed(summary.reasons)}")
    if summary.flags:
        lines.append(f"Flags: {_listed(summary.flags)}")
    if summary.columns:
        lines.append(f"Text columns: {printable(_listed(summary.columns))}")
    if summary.decoded:
        lines.append(f"Posts decoded from escaped text: {summary.decoded:,}")
    if summary.notices:
        lines.append(f"Notices that are no posts: {summary.notices:,}")
    return "\n".join(lines)


def _listed(counts: dict[str, int]) -> str:
    return ", ".join(f"{count:,} {name}" for name, count in sorted(counts.items(), key=lambda item: -item[1]))


def _indented(text: str) -> str:
    """Later lines stay under the first, where they cannot pass for a heading of ours."""
    return printable(text).replace("\n", "\n    ")
