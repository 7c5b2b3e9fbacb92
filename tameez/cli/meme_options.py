"""The options that the commands on memes share."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Literal

import typer

from tameez.cli.options import MODELS, READING, option
from tameez.errors import needs_extra

if TYPE_CHECKING:
    from tameez.multimodal.ocr.reader import Ocr

Engine = Literal["rapidocr", "tesseract"]

Data = Annotated[
    str, typer.Argument(metavar="DATA", help="A folder of labelled memes, or memotion, harm-c or multioff.")
]
Model = Annotated[
    Path | None,
    option("--model", help="A trained model of memes, in its folder.", panel=MODELS, metavar="DIR"),
]
OcrEngine = Annotated[
    Engine | None, option("--ocr", help="What reads the images; rapidocr by default.", panel=READING)
]
Languages = Annotated[
    list[str] | None,
    option(
        "--language",
        help="For Tesseract: eng by default, hin for Devanagari. Repeatable.",
        panel=READING,
        metavar="CODE",
    ),
]


def chosen_ocr(engine: Engine | None, languages: list[str] | None) -> "Ocr":
    """Call it before importing the meme classifier, since it names the extra if that is missing."""
    with needs_extra("memes"):
        import simplemma  # noqa: F401

        from tameez.multimodal.ocr.reader import Ocr

    return Ocr(engine or "rapidocr", languages or ())
