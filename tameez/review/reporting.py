"""From results to the page, the review sheets and the escalation file, in one pass."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from tameez.batch.reading import Progress, Warn
from tameez.dumps.writers.formats import format_of
from tameez.errors import TameezError
from tameez.review.escalation import escalation_row, write_escalation
from tameez.review.files import check_output, draft_of, protected_draft_of, require_untouched
from tameez.review.origin import origin_of, time_of
from tameez.review.page import Private, report_page
from tameez.review.reading import Results
from tameez.review.sample import Sample
from tameez.review.severity import grave_kinds, is_abusive
from tameez.review.sheet import deal, write_sheet
from tameez.review.spool import TemporaryList
from tameez.review.tally import Rankings, Tally
from tameez.review.triage import Triage

_SHEET_ADVICE = "Give --sheet another name, or --sheet-rows 0 for no sheet."
_ESCALATION_ADVICE = "Give --escalation another name."


@dataclass(frozen=True, kw_only=True)
class ReportOptions:
    """Each field but `page` is the command-line option of the same name; docs/report.md explains them."""

    page: Path
    sheet: Path | None
    sheet_rows: int
    reviewers: int
    overlap: float
    escalation: Path | None
    publish: bool
    force: bool

    def sheet_paths(self) -> list[Path]:
        if not self.sheet_rows or (self.publish and not self.sheet):
            return []
        path = self.sheet or self.page.parent / f"{self.page.stem}.review.xlsx"
        if path.suffix.lower() not in (".xlsx", ".csv", ".tsv"):
            raise TameezError(f"{path} cannot be a sheet. End its name in .xlsx, .csv or .tsv.")
        numbered = [path.with_stem(f"{path.stem}-{number}") for number in range(1, self.reviewers + 1)]
        return numbered if self.reviewers > 1 else [path]


@dataclass(frozen=True, kw_only=True)
class Reported:
    """`sheets` has the number of posts on each. `escalation` is None if no such file was written."""

    results: int
    broken: int
    sheets: dict[Path, int]
    escalation: Path | None
    escalated: int


def write_report(paths: Sequence[Path], options: ReportOptions, warn: Warn, progress: Progress) -> Reported:
    results = Results(paths, warn)
    escalation = options.escalation or _default_escalation(options, results, warn)
    _check_outputs(options, escalation, results)
    tally, rankings, sample = Tally(), Rankings(), Sample()
    triage = Triage(options.sheet_rows) if options.sheet_paths() else None
    with TemporaryList[list[Any]](options.page) as escalated:
        for count, (_, stored) in enumerate(results.records(), 1):
            result = stored.result
            tally.add(result, time_of(stored.meta))
            tally.reviewed += stored.reviewed
            sample.add(stored)
            if is_abusive(result) or result.flags:
                origin = origin_of(result, stored.meta)
                rankings.add(result, origin)
                if escalation and grave_kinds(result):
                    escalated.append(escalation_row(result, origin))
            if triage and not stored.reviewed:
                triage.add(result)
            progress("Reading", count, results.fraction_read)

        # An empty file is written where one was asked for, or where an old one would pass for this run's.
        if escalation and (len(escalated) or options.escalation or escalation.exists()):
            with protected_draft_of(escalation, _ESCALATION_ADVICE) as draft:
                write_escalation(draft, escalated, warn)
        else:
            escalation = None

    models = results.models()
    thresholds = models.get("thresholds", {})
    private = Private(results.name, models, rankings, sample.posts(), escalation.name if escalation else None)
    with draft_of(options.page) as draft:
        page = report_page(tally, thresholds, results.broken, None if options.publish else private)
        draft.write_bytes(page.encode())
    return Reported(
        results=tally.statuses.total(),
        broken=results.broken,
        sheets=_write_sheets(options, triage, list(tally.histograms), thresholds, warn) if triage else {},
        escalation=escalation,
        escalated=len(escalated),
    )


def _write_sheets(
    options: ReportOptions, triage: Triage, labels: list[str], thresholds: dict[str, float], warn: Warn
) -> dict[Path, int]:
    queue = triage.queue(thresholds)
    if not queue:
        warn("No unreviewed post has both its text and its scores, so there is no review sheet.")
    sizes = {}
    for path, hand in zip(
        options.sheet_paths(), deal(queue, options.reviewers, options.overlap), strict=True
    ):
        if hand:
            with protected_draft_of(path, _SHEET_ADVICE) as draft:
                write_sheet(draft, hand, labels, warn)
            sizes[path] = len(hand)
    if triage.omits_grave:
        warn(
            f"Not every threat or sexually abusive post fits on the sheet: there are {triage.grave_count:,}, "
            "counting duplicates. Raise --sheet-rows to review them all."
        )
    return sizes


def _default_escalation(options: ReportOptions, results: Results, warn: Warn) -> Path | None:
    path = options.page.parent / f"{options.page.stem}.escalation.csv"
    if options.publish:
        return None
    if results.folder_holding(path):
        warn("An escalation file beside the page would be read as results. Give --escalation to write one.")
        return None
    return path


def _check_outputs(options: ReportOptions, escalation: Path | None, results: Results) -> None:
    if options.page.suffix.lower() not in (".html", ".htm") or options.page.is_dir():
        raise TameezError(f"{options.page} cannot be the report. Give -o a name that ends in .html.")
    check_output(options.page, results.files, options.force)
    protected = dict.fromkeys(options.sheet_paths(), _SHEET_ADVICE)
    if escalation:
        format_of(escalation)
        if escalation.resolve() in [path.resolve() for path in protected]:
            raise TameezError(f"{escalation} is also the sheet. {_ESCALATION_ADVICE}")
        protected[escalation] = _ESCALATION_ADVICE
    for path, advice in protected.items():
        results.require_outside(path)
        check_output(path, results.files, options.force)
        require_untouched(path, advice)
