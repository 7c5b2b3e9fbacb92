"""The `tameez` command."""

import io
import sys

import typer

from tameez.errors import TameezError

app = typer.Typer(
    help="Find abuse in English and Hinglish posts, and rewrite what can be said civilly.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
)


def main() -> None:
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(encoding="utf-8", errors="backslashreplace")
    try:
        app(prog_name="tameez")
    except TameezError as error:
        print(f"Error: {error}", file=sys.stderr)
        sys.exit(1)
