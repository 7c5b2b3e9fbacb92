"""`tameez apply`."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from tameez.cli.terminal import say, warn

if TYPE_CHECKING:
    from tameez.review.applying import Applied


def apply(
    results: Annotated[
        Path, typer.Argument(metavar="RESULTS", help="A file or folder of results; - is standard input.")
    ],
    output: Annotated[
        Path,
        typer.Option("--output", "-o", metavar="FILE", help="A .jsonl, .csv, .tsv, .xlsx or .parquet file."),
    ],
    sheets: Annotated[
        list[Path] | None,
        typer.Argument(
            metavar="SHEET", help="Filled-in review sheets. With none, only hand edits are applied."
        ),
    ] = None,
    publish: Annotated[
        bool, typer.Option("--publish", help="Write only the posts fit to publish, with identifiers masked.")
    ] = False,
    raw_csv: Annotated[
        bool, typer.Option("--raw-csv", help="Write CSV for programs: no BOM, no ' before = + - @.")
    ] = False,
    force: Annotated[bool, typer.Option("--force", help="Replace an existing output.")] = False,
) -> None:
    """Put reviewers' decisions into a run's results. No model is run."""
    from tameez.cli.progress import ProgressReport
    from tameez.review.applying import apply_reviews

    with ProgressReport() as progress:
        applied = apply_reviews(
            results,
            sheets or [],
            output,
            publish=publish,
            raw_csv=raw_csv,
            force=force,
            warn=warn,
            progress=progress,
        )
    _say_agreement(applied)
    read, *statuses = (f"{count:,} {name}" for name, count in applied.counts.items() if count)
    say(f"{read} = {' + '.join(statuses)}; {applied.reviewed:,} decided by a person")
    say(f"{output} holds {applied.rows:,} row{'s' * (applied.rows != 1)}.")


def _say_agreement(applied: "Applied") -> None:
    for conflict in applied.conflicts:
        show = repr if conflict.column == "rewrite" else str
        answers = ", ".join(f"{show(answer)} ({place})" for place, answer in conflict.answers.items())
        say(f"Conflict on post {conflict.id}, {conflict.column}: {answers}. Taking {show(conflict.outcome)}.")
    for column, each in applied.agreement.items():
        alpha = "" if each.alpha is None else f", Krippendorff's alpha {each.alpha:.2f}"
        say(
            f"Agreement on {column}: {each.agreed:,} of {each.posts:,} shared "
            f"post{'s' * (each.posts != 1)} ({each.agreed / each.posts:.0%}){alpha}."
        )
