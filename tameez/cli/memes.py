"""`tameez memes`."""

from functools import partial
from typing import Annotated

import typer

from tameez.batch.options import Options
from tameez.cli import run_options as shared
from tameez.cli.meme_options import Languages, Model, OcrEngine, chosen_ocr
from tameez.cli.messages import plain_messages
from tameez.cli.model_options import Classifier, Threshold, parse_thresholds
from tameez.cli.options import READING, option
from tameez.cli.terminal import warn

_column = partial(option, panel=READING, metavar="NAME")

Paths = Annotated[list[str], typer.Argument(metavar="PATH", help="Images, folders, or tables of paths.")]
Caption = Annotated[
    str | None, option("--caption", help="What was posted with the images.", panel=READING, metavar="TEXT")
]
ImageColumn = Annotated[str | None, _column("--image-column", help="A table's column of paths.")]
TextColumn = Annotated[str | None, _column("--text-column", help="The images' words, in place of OCR.")]
CaptionColumn = Annotated[str | None, _column("--caption-column", help="What was posted with each image.")]


def memes(
    paths: Paths,
    caption: Caption = None,
    image_column: ImageColumn = None,
    text_column: TextColumn = None,
    caption_column: CaptionColumn = None,
    ocr: OcrEngine = None,
    language: Languages = None,
    sample: shared.Sample = None,
    seed: shared.Seed = 0,
    strict: shared.Strict = False,
    output: shared.Output = None,
    force: shared.Force = False,
    resume: shared.Resume = False,
    raw_csv: shared.RawCsv = False,
    model: Model = None,
    classifier: Classifier = None,
    threshold: Threshold = None,
    workers: shared.Workers = None,
) -> None:
    """Read the words in memes, and flag the abusive ones. Without --model, the picture is not looked at."""
    if model and workers is None:
        workers = 1  # each would hold its own copy of a model that can take gigabytes
    options = Options(
        task="classify", sample=sample, seed=seed, strict=strict, raw_csv=raw_csv, workers=workers
    )
    shared.check_output_options(output, options, resume)
    thresholds, reader = parse_thresholds(threshold), chosen_ocr(ocr, language)

    from tameez.batch.run import Run
    from tameez.cli import results
    from tameez.cli.progress import ProgressReport
    from tameez.multimodal.batch import BatchClassifier
    from tameez.multimodal.files import Columns, MemeDump
    from tameez.multimodal.judge import MemeJudge

    dump = MemeDump(paths, Columns(image_column, text_column, caption_column), caption)
    judge = MemeJudge(model, classifier=classifier, ocr=reader, thresholds=thresholds)
    report, total = ProgressReport(), min(len(dump.memes), sample or len(dump.memes))

    def progress(stage: str, done: int, share: float | None) -> None:
        report(stage, done, done / total if stage == run.stage else share)

    run = Run(BatchClassifier(judge), dump, options, warn=warn, progress=progress)
    run.summary.settings |= {
        "caption": caption,
        "image_column": image_column,
        "text_column": text_column,
        "caption_column": caption_column,
    }
    for note in dict.fromkeys(dump.notes):
        run.warn(note)
    with plain_messages():
        results.send(run, report, output, force=force, resume=resume)
