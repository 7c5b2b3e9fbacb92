"""From results to the page and the sheet, in one pass."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory

from tameez.batch.disk import move_whole
from tameez.batch.reading import Progress, Warn
from tameez.errors import TameezError
from tameez.review.page import private_part, report_page
from tameez.review.reading import Results
from tameez.review.sample import Sample
from tameez.review.sheet import check_sheet, write_sheet
from tameez.review.tally import Tally
from tameez.review.triage import Triage


@dataclass(frozen=True, kw_only=True)
class Outputs:
    page: Path
    sheet: Path | None
    sheet_rows: int
    publish: bool
    force: bool


@dataclass(frozen=True)
class Written:
    results: int
    broken: int
    sheet_rows: int


def write_report(paths: Sequence[Path], outputs: Outputs, warn: Warn, progress: Progress) -> Written:
    results = Results(paths, warn)
    _check(outputs, results)
    tally, sample, triage = Tally(), Sample(), Triage(outputs.sheet_rows)
    for count, result in enumerate(results, 1):
        tally.add(result)
        sample.add(result)
        if outputs.sheet:
            triage.add(result)
        progress("Reading", count, results.fraction_read)

    models = results.models()
    thresholds = models.get("thresholds", {})
    title = ", ".join(path.resolve().name for path in paths[:3] if path != Path("-"))
    title += f" and {len(paths) - 3:,} more" * (len(paths) > 3)
    private = None if outputs.publish else private_part(title, models, tally, sample.results())
    with _whole(outputs.page) as draft:
        draft.write_bytes(report_page(tally, thresholds, results.broken, private).encode())

    queue = triage.queue(thresholds) if outputs.sheet else []
    if outputs.sheet and queue:
        check_sheet(outputs.sheet, results.files, outputs.force)  # Someone may have saved it meanwhile.
        with _whole(outputs.sheet) as draft:
            write_sheet(draft, queue, list(tally.histograms), warn)
        if triage.lacks_threats:
            warn(
                f"Not every threat fits on the sheet: there are {triage.threat_count:,}, "
                "counting duplicates. Raise --sheet-rows to see them all."
            )
    elif outputs.sheet:
        warn("No post has both its text and its scores, so there is no review sheet.")
    return Written(tally.statuses.total(), results.broken, len(queue))


def _check(outputs: Outputs, results: Results) -> None:
    page, sheet = outputs.page, outputs.sheet
    if page.suffix.lower() not in (".html", ".htm") or page.is_dir():
        raise TameezError(f"{page} cannot be the report. Give -o a name that ends in .html.")
    if page.exists() and any(map(page.samefile, results.files)):
        raise TameezError(f"{page} is the input, which is never overwritten. Choose another output.")
    if page.exists() and not outputs.force:
        raise TameezError(f"{page} already exists. Add --force to replace it, or choose another output.")
    if sheet is None:
        return
    for folder in filter(Path.is_dir, results.paths):
        if sheet.resolve().is_relative_to(folder.resolve()):
            raise TameezError(
                f"{sheet} would lie in {folder}, and be read as results next time. Write outside that folder."
            )
    check_sheet(sheet, results.files, outputs.force)


@contextmanager
def _whole(path: Path) -> Iterator[Path]:
    """A file to write, which gets its name only once it is whole."""
    path.parent.mkdir(parents=True, exist_ok=True)
    with TemporaryDirectory(dir=path.parent, prefix=".tameez-") as scratch:
        yield Path(scratch, path.name)
        move_whole(Path(scratch, path.name), path)
