"""`tameez corpora`: the public corpora, and making one's own."""

import json
import sys
from typing import Annotated

import typer

from tameez.cli.data_options import Corpora
from tameez.cli.prepare import prepare
from tameez.cli.terminal import say
from tameez.errors import TameezError, needs_extra

app = typer.Typer(help="List and download the public corpora, or prepare your own.", no_args_is_help=True)


@app.command("list")
def list_corpora(corpora: Corpora = None) -> None:
    """Show the public corpora, and which are on this machine. A pipe gets JSON Lines."""
    from rich import box
    from rich.console import Console
    from rich.table import Table

    from tameez.corpora.sources import catalogue, is_present

    table = Table("name", "use", "what it is", "licence", "present", box=box.SIMPLE_HEAD)
    table.columns[0].no_wrap = True
    for name, source in catalogue().items():
        present = is_present(name, corpora)
        table.add_row(name, source.use, source.about, source.licence, "yes" if present else "no")
        if not sys.stdout.isatty():
            fields = ("use", "about", "licence", "citation", "labelled_by")
            print(
                json.dumps(
                    {"name": name, **{key: getattr(source, key) for key in fields}, "present": present}
                )
            )
    if sys.stdout.isatty():
        Console(markup=False, highlight=False).print(table)


@app.command()
def get(
    names: Annotated[list[str] | None, typer.Argument(metavar="NAME", help="As `list` shows them.")] = None,
    everything: Annotated[bool, typer.Option("--all", help="Get every corpus.")] = False,
    corpora: Corpora = None,
) -> None:
    """Download corpora into the cache and check their checksums. A local copy is only checked."""
    from tameez.corpora.sources import catalogue, fetch, source

    with needs_extra("corpora"):
        from tameez.corpora.tables import TABLES

    if bool(names) == everything:
        raise TameezError("Give either the names of corpora or --all. `tameez corpora list` shows the names.")
    # uli-en and uli-hi, as training knows them, come in one download.
    wanted = [TABLES[name][0] if name in TABLES else name for name in names or catalogue()]
    for name, described in {name: source(name) for name in wanted}.items():
        say(f"{name} is in {fetch(name, corpora)} (licence: {described.licence})")


app.command()(prepare)
