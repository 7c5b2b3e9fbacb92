"""From results and filled-in sheets to corrected results."""

import warnings
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from importlib.metadata import version
from itertools import tee
from pathlib import Path
from typing import NamedTuple

from tameez.batch.guards import describe_files, is_sheet
from tameez.batch.layout import FullLayout, columns_beside
from tameez.batch.publish import COLUMNS, PUBLISHED_STATUSES, published_record
from tameez.batch.reading import Progress, Warn
from tameez.batch.row import Row
from tameez.batch.stored import StoredResult
from tameez.batch.summary import Summary, summary_path
from tameez.dumps.post import Post
from tameez.dumps.writers.formats import DELIMITERS, format_of, write_table
from tameez.dumps.writers.jsonl import write_jsonl
from tameez.dumps.writers.table import Column, Table
from tameez.errors import TameezError
from tameez.review.consensus import Agreement, Conflict, agreement, by_post, conflicts_in, safety, verdict_of
from tameez.review.corrections import as_it_stands, decided, decision_in
from tameez.review.files import check_output, draft_of, require_untouched
from tameez.review.matching import Matcher
from tameez.review.reading import Results
from tameez.review.reviews import Review, read_reviews
from tameez.review.spool import TemporaryList

Paths = Path | str | Sequence[Path | str]

_PLACES_SHOWN = 5


@dataclass(frozen=True, kw_only=True)
class Applied:
    """What `apply_reviews` did. `reviewed` counts the results that a person decided, duplicates included."""

    counts: dict[str, int]
    rows: int
    reviewed: int
    conflicts: list[Conflict]
    agreement: dict[str, Agreement]


class _Read(NamedTuple):
    """`post` has the input's own fields alone. `digest` is None unless the post is on a sheet."""

    post: Post
    stored: StoredResult
    digest: str | None


class _Corrected(NamedTuple):
    row: Row
    reviewed: bool
    decision: str | None


def apply_reviews(
    results: Paths,
    sheets: Paths,
    output: Path | str,
    *,
    publish: bool = False,
    raw_csv: bool = False,
    force: bool = False,
    warn: Warn = warnings.warn,
    progress: Progress | None = None,
) -> Applied:
    """Write `results` to `output` with the decisions in `sheets`, and any made in the results by hand.

    The extension of `output` picks the format. It appears only when it is whole, with a summary beside it.
    """
    output, sheet_paths = Path(output), _paths(sheets)
    progress = progress or (lambda stage, done, share: None)
    source = Results(_paths(results), warn, strict=True)
    _check_output(output, source, sheet_paths, raw_csv, force)
    reviews = read_reviews(sheet_paths)
    for sheet in dict.fromkeys(review.sheet for review in reviews):
        if not any(review.is_filled for review in reviews if review.sheet == sheet):
            warn(f"Nothing is filled in on {sheet}. Check that it was saved.")

    matcher = Matcher(reviews)
    corrector = _Corrector(reviews, matcher)
    labels: dict[str, None] = {}
    # The sheets must be matched before anything is written, and standard input can be read only once.
    with TemporaryList[_Read](output) as spool:
        for done, (post, stored) in enumerate(source.records(), 1):
            post = replace(post, text=None, id=None, fields=stored.meta, text_field=None, id_field=None)
            spool.append(_Read(post, stored, matcher.add(stored)))
            labels.update(dict.fromkeys(stored.result.scores or ()))
            progress("Reading", done, source.fraction_read)
        matcher.check(source.name)

        summary = Summary(
            tameez_version=version("tameez"),
            task="apply",
            models=source.models(),
            settings={"publish": publish, "raw_csv": raw_csv},
            inputs=describe_files([*source.files, *sheet_paths], "Checking the input", progress),
            counts=dict.fromkeys(["read", "clean", "rewritten", "masked", "withheld", "skipped"], 0),
        )

        def corrected() -> Iterator[_Corrected]:
            for done, read in enumerate(spool, 1):
                summary.add((each := corrector.correct(read)).row)
                progress("Writing", done, done / len(spool))
                yield each

        layout = FullLayout(list(labels), rewrites=True)
        if not publish and format_of(output) != "jsonl":
            for read in spool:
                layout.note_post(read.post)
        with draft_of(output) as draft:
            if publish:
                _write_published(draft, corrected(), raw_csv, warn)
            else:
                _write_full(draft, corrected(), layout, raw_csv, warn)
            rows = sum(summary.counts[status] for status in (PUBLISHED_STATUSES if publish else ["read"]))
            [described] = describe_files([draft], "Checking the output", progress)
            summary.output = {**described, "format": format_of(output), "rows": rows}
            _check_output(output, source, sheet_paths, raw_csv, force)
            summary_path(output).unlink(missing_ok=True)  # An old summary must never vouch for a new output.
    with draft_of(summary_path(output)) as draft:
        summary.save(draft)

    corrector.warn_of_exceptions(warn)
    groups = by_post(reviews).values()
    return Applied(
        counts=summary.counts,
        rows=rows,
        reviewed=corrector.reviewed,
        conflicts=[conflict for group in groups for conflict in conflicts_in(group)],
        agreement=agreement(groups),
    )


class _Corrector:
    def __init__(self, reviews: Sequence[Review], matcher: Matcher) -> None:
        self.reviewed = 0
        self._matcher = matcher
        self._verdicts = {post: verdict_of(group) for post, group in by_post(reviews).items()}
        self._edited = 0
        self._exceptions: dict[str, dict[str, None]] = {}

    def correct(self, read: _Read) -> _Corrected:
        stored = read.stored
        result = as_it_stands(stored)
        decision = decision_in(result) if stored.is_edited else stored.decision
        verdict = self._verdicts.get(read.digest or "")
        if verdict and safety(decision) > safety(verdict.decision):
            if verdict.decision:
                self._note("A safer decision was already in the results, and stands", verdict.review)
        elif verdict and (not decision or decision != verdict.decision or verdict.review.rewrite):
            before, result = result.status, decided(result, verdict, *self._matcher.shown(verdict.review))
            decision = decision_in(result) if verdict.decision or result.status != before else None
            if verdict.decision in ("rewrite", "mask") and decision == "withhold":
                lacks = "no rewrite to accept" if verdict.decision == "rewrite" else "no spans to mask"
                self._note(f"Withheld, with {lacks} and no wording under rewrite", verdict.review)
        reviewed = stored.reviewed or stored.is_edited or verdict is not None
        self.reviewed += reviewed
        self._edited += stored.is_edited
        return _Corrected(Row(read.post, result), reviewed, decision)

    def warn_of_exceptions(self, warn: Warn) -> None:
        if self._edited:
            warn(
                f"{self._edited:,} result(s) were edited by hand. Their status and output are taken as typed."
            )
        for message, places in self._exceptions.items():
            more = f" and {len(places) - _PLACES_SHOWN:,} more" * (len(places) > _PLACES_SHOWN)
            warn(f"{message}: {', '.join(list(places)[:_PLACES_SHOWN])}{more}.")

    def _note(self, message: str, review: Review) -> None:
        self._exceptions.setdefault(message, {})[review.place] = None


def _write_full(
    path: Path, results: Iterable[_Corrected], layout: FullLayout, raw_csv: bool, warn: Warn
) -> None:
    for_layout, for_review = tee(results)
    rows = (each.row for each in for_layout)
    if format_of(path) == "jsonl":
        pairs = zip(layout.records(rows), for_review, strict=True)
        write_jsonl(
            path, (record | {"reviewed": each.reviewed, "decision": each.decision} for record, each in pairs)
        )
        return
    table = layout.table(rows)
    columns = columns_beside(table.columns, [Column("tameez_reviewed", "bool"), Column("tameez_decision")])
    cells = ([*row, each.reviewed, each.decision] for row, each in zip(table.rows, for_review, strict=True))
    write_table(path, Table(columns, cells), raw_csv=raw_csv, warn=warn)


def _write_published(path: Path, results: Iterable[_Corrected], raw_csv: bool, warn: Warn) -> None:
    fit = (each.row.result for each in results if each.row.result.status in PUBLISHED_STATUSES)
    records = (published_record(number, result) for number, result in enumerate(fit, 1))
    if format_of(path) == "jsonl":
        write_jsonl(path, records)
    else:
        write_table(
            path, Table(COLUMNS, (list(record.values()) for record in records)), raw_csv=raw_csv, warn=warn
        )


def _check_output(output: Path, source: Results, sheets: Sequence[Path], raw_csv: bool, force: bool) -> None:
    check_output(output, [*source.files, *filter(Path.exists, sheets)], force)
    if format_of(output) not in DELIMITERS and raw_csv:
        raise TameezError("--raw-csv only applies to a .csv or .tsv output. Leave it out.")
    source.require_outside(output)
    if is_sheet(output):
        require_untouched(output, "Choose another output.")


def _paths(given: Paths) -> list[Path]:
    return [Path(given)] if isinstance(given, Path | str) else list(map(Path, given))
