"""A picture of the memes that a model judged best and worst."""

import warnings
from pathlib import Path
from typing import Any

from matplotlib.figure import Figure

from tameez.benchmark.evaluation import Evaluation
from tameez.errors import TameezError
from tameez.multimodal.images import image_bytes, picture

SUFFIXES = (".png", ".jpg", ".jpeg", ".pdf", ".svg")
_ACROSS = 5
_THUMBNAIL = (480, 480)
_LONGEST_NAME = 30


def check_sheet_name(file: Path) -> None:
    if file.suffix.lower() not in SUFFIXES:
        raise TameezError(
            f"A contact sheet cannot be saved as {file.name}. End it in: {', '.join(SUFFIXES)}."
        )


def draw_contact_sheet(evaluation: Evaluation, file: Path) -> None:
    """For each class, a row of the surest right verdicts, and one of the surest wrong ones."""
    check_sheet_name(file)
    rows = []
    for label in evaluation.figures["classes"]:
        memes = [meme for meme in evaluation.posts if meme["label"] == label]
        judged = [meme for meme in memes[::-1] if not meme["reason"]]  # a skipped one is right only by luck
        rows.append((f"Best of {label}", "#1b7837", [meme for meme in judged if meme["correct"]]))
        rows.append((f"Worst of {label}", "#b2182b", [meme for meme in memes if not meme["correct"]]))
    rows = [row for row in rows if row[2]]
    figure = Figure(figsize=(2.8 * _ACROSS, 3.4 * len(rows)), layout="constrained")
    strips = figure.subfigures(len(rows), squeeze=False)[:, 0]
    for strip, (title, colour, memes) in zip(strips, rows, strict=True):
        strip.suptitle(title, x=0.005, ha="left", color=colour, weight="bold", parse_math=False)
        for at, axes in enumerate(strip.subplots(1, _ACROSS)):
            axes.set_axis_off()
            if at < len(memes):
                image = picture(image_bytes(memes[at]["image"]))
                image.thumbnail(_THUMBNAIL)
                axes.imshow(image)
                axes.set_anchor("N")
                axes.set_title(_caption(memes[at]), fontsize=9, parse_math=False)
    with warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph|Matplotlib currently")  # of names that the font lacks
        figure.savefig(file, dpi=110)


def _caption(meme: dict[str, Any]) -> str:
    name = ascii(Path(meme["image"]).name)[1:-1][-_LONGEST_NAME:]
    if meme["reason"]:
        return f"{name}\nskipped: {meme['reason']}"
    return f"{name}\njudged {meme['predicted']}\n{meme['belief']:.2f} for its own label"
