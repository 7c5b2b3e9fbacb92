"""The options that the commands on memes share."""

from enum import StrEnum
from typing import TYPE_CHECKING, Annotated

import typer

from tameez.errors import needs_extra

if TYPE_CHECKING:
    from tameez.multimodal.ocr.reader import Ocr


class Engine(StrEnum):
    rapidocr = "rapidocr"
    tesseract = "tesseract"


Data = Annotated[
    str, typer.Argument(metavar="DATA", help="A folder of labelled memes, or memotion, harm-c or multioff.")
]
OcrEngine = Annotated[
    Engine | None,
    typer.Option("--ocr", help="What reads the images; rapidocr by default.", rich_help_panel="Reading"),
]
Languages = Annotated[
    list[str] | None,
    typer.Option(
        "--language",
        metavar="CODE",
        help="For Tesseract: eng by default, hin for Devanagari. Repeatable.",
        rich_help_panel="Reading",
    ),
]


def chosen_ocr(engine: Engine | None, languages: list[str] | None) -> "Ocr":
    """Every command on memes calls this first, so that it alone has to name a missing extra."""
    with needs_extra("memes"):
        import simplemma  # noqa: F401

        from tameez.multimodal.ocr.reader import Ocr

    return Ocr((engine or Engine.rapidocr).value, languages or ())
