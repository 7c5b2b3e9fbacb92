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
        bool,
        typer.Option("--publish", help="Figures alone: no posts, no names, and no other file unless named."),
    ] = False,
    sheet: Annotated[
        Path | None,
        typer.Option(
            metavar="FILE", help="The review sheet: .xlsx, .csv or .tsv. By default, beside the page."
        ),
    ] = None,
    sheet_rows: Annotated[
        int, typer.Option(metavar="N", min=0, max=1_000_000, help="The most posts to review; 0 for no sheet.")
    ] = 2000,
    reviewers: Annotated[
        int, typer.Option(metavar="N", min=1, max=100, help="Deal the posts out to N numbered sheets.")
    ] = 1,
    overlap: Annotated[
        float,
        typer.Option(metavar="SHARE", min=0, max=1, help="The share of posts that every reviewer gets."),
    ] = 0.1,
    escalation: Annotated[
        Path | None,
        typer.Option(
            metavar="FILE", help="The list of threats and sexual abuse. By default, beside the page."
        ),
    ] = None,
    force: Annotated[
        bool, typer.Option("--force", help="Replace the page, and sheets that nobody has saved since.")
    ] = False,
) -> None:
    """Turn a run's results into a page to read, sheets to review, and a list of threats to escalate."""
    from tameez.cli.progress import ProgressReport
    from tameez.review.reporting import ReportOptions, write_report

    if not 0 <= overlap <= 1:  # NaN passes the option's own limits.
        raise typer.BadParameter("It must be from 0 to 1.", param_hint="--overlap")
    options = ReportOptions(
        page=output,
        sheet=sheet,
        sheet_rows=sheet_rows,
        reviewers=reviewers,
        overlap=overlap,
        escalation=escalation,
        publish=publish,
        force=force,
    )
    with ProgressReport() as progress:
        reported = write_report(results, options, warn, progress)
    left_out = f", without {reported.broken:,} broken record(s)" * bool(reported.broken)
    say(f"{output} reports on {reported.results:,} result{'s' * (reported.results != 1)}{left_out}.")
    if reported.escalation:
        say(f"{reported.escalation} lists {reported.escalated:,} to escalate.")
    for path, rows in reported.sheets.items():
        say(f"{path} has {rows:,} to review.")
    if reported.sheets:
        say("Fill in the decision column, save, and run `tameez apply`.")
