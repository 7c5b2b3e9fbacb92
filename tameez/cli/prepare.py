"""`tameez corpora prepare`: a user's posts, made into a training corpus."""

from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Literal

import typer

from tameez.cli.options import option
from tameez.cli.terminal import printable, say, warn
from tameez.errors import TameezError

if TYPE_CHECKING:
    from tameez.corpora.prepare.statistics import Statistics

_column = partial(option, metavar="NAME")


def prepare(
    inputs: Annotated[list[Path], typer.Argument(metavar="INPUT", help="Dumps or labelled tables.")],
    output: Annotated[
        Path | None, typer.Option("--output", "-o", metavar="DIR", help="The corpus folder to write.")
    ] = None,
    sheet: Annotated[
        Path | None,
        typer.Option(metavar="FILE", help="Write the posts to this .xlsx, .csv or .tsv file, to be scored."),
    ] = None,
    scores: Annotated[
        list[Path] | None, typer.Option(metavar="FILE", help="Read a scored sheet back. Repeatable.")
    ] = None,
    preset: Annotated[
        Literal["light", "paper"], typer.Option(help="How to clean. 'paper' erases Devanagari and emoji.")
    ] = "light",
    merge: Annotated[bool, typer.Option("--merge", help="Count score 2 as 1, as the paper did.")] = False,
    seed: Annotated[int, typer.Option(metavar="N", help="The seed of the 80/10/10 split.")] = 0,
    label_column: Annotated[str | None, _column(help="The column with each post's class.")] = None,
    split_column: Annotated[str | None, _column(help="A column with your own train, dev, test.")] = None,
    text_column: Annotated[str | None, _column(help="The column with the posts.")] = None,
    id_column: Annotated[str | None, _column(help="The column with the posts' ids.")] = None,
    force: Annotated[bool, typer.Option("--force", help="Replace an existing corpus or sheet.")] = False,
) -> None:
    """Make a training corpus from your own posts, or a sheet on which to score them."""
    from tameez.cli.progress import ProgressReport
    from tameez.corpora.prepare.steps import Settings, prepare_corpus, prepare_sheet
    from tameez.dumps.reading import Dump

    if sheet and (output or scores or merge or label_column or split_column):
        raise TameezError(
            "--sheet only writes a sheet to be scored. Leave -o, --scores, --merge, --label-column and "
            "--split-column for the run that makes the corpus."
        )
    settings = Settings(preset, scores or (), label_column, merge, split_column, seed)
    dump = Dump(inputs, text_column=text_column, id_column=id_column, warn=warn)
    bar = ProgressReport()

    def progress(posts: int) -> None:
        bar("Cleaning", posts, dump.fraction_read)

    with bar:
        if sheet:
            statistics = prepare_sheet(
                dump, sheet, preset=settings.preset, force=force, warn=warn, progress=progress
            )
        elif output:
            statistics = prepare_corpus(dump, output, settings, force=force, warn=warn, progress=progress)
        else:
            raise TameezError("Give -o FOLDER to make a corpus, or --sheet FILE to score the posts first.")
    _show(statistics, by_class=not sheet)
    dropped = statistics.read - statistics.kept
    say(f"Read {statistics.read:,} posts: {statistics.kept:,} are in {sheet or output}, {dropped:,} dropped.")
    if sheet:
        say("Score each 0 (not hate), 1 (hate) or 2 (aggressive), and save the sheet.")
        say(f"Then repeat this command with --scores {sheet} -o FOLDER in place of --sheet.")
    elif statistics.near_duplicates and not split_column:
        say(f"{statistics.near_duplicates:,} posts have near-duplicates, and share a split with them.")


def _show(statistics: "Statistics", by_class: bool) -> None:
    from rich import box
    from rich.console import Console
    from rich.table import Table

    from tameez.corpora.prepare.statistics import KEPT_FATES

    console = Console(markup=False, emoji=False, highlight=False)
    tables = {"class": statistics.table("label")} if by_class else {}
    for title, counts in (tables | {"script": statistics.table("script")}).items():
        table = Table(f"by {title}", box=box.SIMPLE_HEAD)
        for name in [*next(iter(counts.values())), "all"]:
            table.add_column(printable(name), justify="right", overflow="fold")
        for fate, cells in counts.items():
            name = fate if fate in KEPT_FATES else f"dropped: {fate}"
            table.add_row(name, *(f"{count:,}" for count in [*cells.values(), sum(cells.values())]))
        console.print(table)
