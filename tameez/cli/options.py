"""How an option is declared."""

from typing import Any

import typer

from tameez.cli.terminal import typed_words

READING, WRITING, MODELS, SPEED = "Reading", "Writing", "Models", "Speed"  # panels of --help
_WORDS = ("TEXT", "NAME", "CLASS", "LABEL=VALUE")  # values that are no paths, and may be in any script


def option(*names: str, help: str, panel: str | None = None, metavar: str | None = None) -> Any:
    callback = typed_words if metavar in _WORDS else None
    return typer.Option(
        *names, help=help, rich_help_panel=panel, metavar=metavar, show_default=False, callback=callback
    )
