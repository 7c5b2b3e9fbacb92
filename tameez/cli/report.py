"""`tameez report`."""

from pathlib import Path
from typing import Annotated

import typer

from tameez.cli.terminal import say, warn


def report(
    results: Annotated[
        list[Path],
        typer.Argument(metavar="RESULTS", help="Files or folders of results; - is standard input."),
    ],
    output: Annotated[Path, typer.Option("--output", "-o", metavar="FILE", help="The page.")] = Path(
        "report.html"
    ),
    publish: Annotated[
        bool, typer.Option("--publish", help="Figures alone: no posts, no names, and no sheet unless named.")
    ] = False,
    sheet: Annotated[
        Path | None,
        typer.Option(
            metavar="FILE", help="The review sheet: .xlsx, .csv or .tsv. By default, beside the page."
        ),
    ] = None,
    sheet_rows: Annotated[
        int, typer.Option(metavar="N", min=0, max=1_000_000, help="The most posts on the sheet; 0 for none.")
    ] = 2000,
    force: Annotated[
        bool, typer.Option("--force", help="Replace the page, and a sheet with no labels.")
    ] = False,
) -> None:
    """Turn a run's results into one page to look at, and a sheet to review."""
    from tameez.cli.progress import ProgressReport
    from tameez.review.writing import Outputs, write_report

    if sheet is None and not publish:
        sheet = output.parent / f"{output.stem}.review.xlsx"
    outputs = Outputs(
        page=output, sheet=sheet if sheet_rows else None, sheet_rows=sheet_rows, publish=publish, force=force
    )
    with ProgressReport() as progress:
        written = write_report(results, outputs, warn, progress)
    left_out = f", without {written.broken:,} broken record(s)" * bool(written.broken)
    say(f"{output} reports on {written.results:,} result{'s' * (written.results != 1)}{left_out}.")
    if written.sheet_rows:
        say(
            f"{sheet} has {written.sheet_rows:,} to review. Put 1 or 0 under each label, "
            "and `tameez train classifier` can learn from it."
        )
