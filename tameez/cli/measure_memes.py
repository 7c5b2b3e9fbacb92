"""`tameez evaluate memes` and `tameez benchmark memes`."""

from pathlib import Path
from typing import Annotated

import typer

from tameez.cli import benchmark as benchmarks
from tameez.cli import evaluate as evaluations
from tameez.cli.data_options import Corpora, Harmless
from tameez.cli.meme_options import Data, Engine, Languages, Model, OcrEngine, chosen_ocr
from tameez.cli.messages import plain_messages
from tameez.cli.model_options import Classifier
from tameez.cli.terminal import say
from tameez.errors import TameezError, needs_extra

ReadBy = Annotated[
    Engine | None, typer.Option("--ocr", help="Read the images even where the corpus has their text.")
]
Sheet = Annotated[
    Path | None, typer.Option("--contact-sheet", metavar="FILE", help="Draw the best and worst verdicts.")
]
Rows = Annotated[
    list[str] | None, typer.Option("--model", metavar="ROW", help="Only rows that start so. Repeatable.")
]
StandIns = Annotated[
    list[str] | None,
    typer.Option(
        "--stand-in", metavar="vgg16=NAME", help="Another image encoder in one's place. Repeatable."
    ),
]
ImageWeights = Annotated[
    list[str] | None, typer.Option(metavar="vgg16=FILE", help="An image encoder's weights. Repeatable.")
]


def evaluate(
    data: Data,
    model: Model = None,
    classifier: Classifier = None,
    ocr: ReadBy = None,
    language: Languages = None,
    split: evaluations.Split = "test",
    worst: evaluations.Worst = 0,
    sheet: Sheet = None,
    as_json: evaluations.AsJson = False,
    details: evaluations.Details = None,
    harmless: Harmless = None,
    corpora: Corpora = None,
) -> None:
    """Accuracy and macro-F1 on labelled memes, beside chance. With --ocr, how well it reads too."""
    for file in (sheet, details):
        evaluations.check_new(file)
    with needs_extra("train-memes"):
        from tameez.benchmark.memes.contact_sheet import check_sheet_name, draw_contact_sheet
        from tameez.benchmark.memes.evaluation import evaluate_memes, memes_report

    from tameez.corpora.memes.loading import load_memes
    from tameez.multimodal.judge import MemeJudge

    reader = chosen_ocr(ocr, language)
    if sheet:
        check_sheet_name(sheet)
    with plain_messages():
        judge = MemeJudge(model, classifier=classifier, ocr=reader)
        memes = load_memes(data, harmless=harmless, corpora=corpora)
        evaluation = evaluate_memes(memes, judge, split=split, read_images=ocr is not None)
    evaluations.show({data: evaluation}, None if as_json else memes_report, worst, details)
    if sheet:
        draw_contact_sheet(evaluation, sheet)
        say(f"Wrote {sheet}")


def benchmark(
    data: Data,
    output: benchmarks.Output,
    quick: benchmarks.Quick = False,
    seeds: benchmarks.Seeds = None,
    model: Rows = None,
    recipe: benchmarks.Recipe = None,
    stand_in: StandIns = None,
    image_weights: ImageWeights = None,
    ocr: OcrEngine = None,
    language: Languages = None,
    harmless: Harmless = None,
    corpora: Corpora = None,
) -> None:
    """Constantin's and Oriol's models of memes and ours, beside chance and the majority class."""
    stand_ins, weights = _pairs(stand_in, "--stand-in"), _pairs(image_weights, "--image-weights")
    with needs_extra("train-memes"):
        from tameez.benchmark.memes.suite import benchmark_memes

    from tameez.corpora.memes.loading import load_memes

    reader = chosen_ocr(ocr, language)
    with plain_messages():
        benchmark_memes(
            load_memes(data, harmless=harmless, corpora=corpora),
            output,
            recipe=recipe,
            quick=quick,
            seeds=seeds,
            models=model or (),
            stand_ins=stand_ins,
            image_weights=weights,
            ocr=reader,
        )
    benchmarks.show(output)


def _pairs(settings: list[str] | None, option: str) -> dict[str, str]:
    parts = [setting.partition("=") for setting in settings or []]
    if not all(name and value for name, _, value in parts):
        raise TameezError(f"{option} takes an encoder, = and a value, as in vgg16=VALUE.")
    return {name: value for name, _, value in parts}
