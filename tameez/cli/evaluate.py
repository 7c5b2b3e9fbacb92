"""`tameez evaluate`."""

import json
from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Literal

import typer

from tameez.cli import data_options as data
from tameez.cli.messages import plain_messages
from tameez.cli.model_options import Classifier, Normalizer
from tameez.cli.options import option
from tameez.cli.terminal import printable, say
from tameez.errors import TameezError, needs_extra

if TYPE_CHECKING:
    from tameez.benchmark.evaluation import Evaluation

app = typer.Typer(help="Measure a classifier, a normalizer or a model of memes.", no_args_is_help=True)

Sources = Annotated[
    list[str],
    typer.Argument(metavar="DATA", help="Public corpora by name, prepared folders, or your own tables."),
]
Split = Annotated[Literal["test", "dev", "train"], typer.Option(help="The split to measure on.")]
Raw = Annotated[
    bool, typer.Option("--raw", help="Score the normalizer alone, without the pipeline's checks.")
]
Worst = Annotated[int, typer.Option(min=0, metavar="N", help="Also list the N worst errors.")]
AsJson = Annotated[bool, typer.Option("--json", help="Print every figure as JSON.")]
Details = Annotated[Path | None, typer.Option(metavar="FILE", help="Write each post's result as JSON Lines.")]


@app.command("classifier")
def classifier_command(
    sources: Sources,
    classifier: Classifier = None,
    split: Split = "test",
    worst: Worst = 0,
    as_json: AsJson = False,
    details: Details = None,
    text_column: data.TextColumn = None,
    label_column: data.LabelColumns = None,
    harmless: data.Harmless = None,
    corpora: data.Corpora = None,
) -> None:
    """Accuracy, macro-F1, figures by class and the confusion matrix of the product's own flags."""
    check_new(details)
    with needs_extra("train"):
        from tameez.benchmark.evaluation import evaluate_classifier
        from tameez.benchmark.reports import classifier_report
        from tameez.pipeline.detoxifier import Detoxifier

    detoxifier = Detoxifier(classifier)
    choice = data.DataChoice(text_column, None, label_column, harmless, corpora)
    with plain_messages():
        datasets = {source: choice.posts(source, splits=(split,)) for source in sources}
        evaluations = {
            source: evaluate_classifier(posts, detoxifier, split=split) for source, posts in datasets.items()
        }
    show(evaluations, None if as_json else classifier_report, worst, details)


@app.command("normalizer")
def normalizer_command(
    sources: Sources,
    normalizer: Normalizer = None,
    classifier: Classifier = None,
    raw: Raw = False,
    outputs: data.Outputs = None,
    given_only: Annotated[
        bool, typer.Option("--given-only", help="Score only --outputs, without tameez beside them.")
    ] = False,
    split: Split = "test",
    worst: Worst = 0,
    as_json: AsJson = False,
    details: Details = None,
    formula: data.Formula = "tameez",
    sta_judge: data.StaJudge = None,
    similarity_judge: data.SimilarityJudge = None,
    text_column: data.TextColumn = None,
    civil_column: data.CivilColumn = None,
    label_column: data.LabelColumns = None,
    harmless: data.Harmless = None,
    corpora: data.Corpora = None,
) -> None:
    """STA, SIM, J, BLEU and chrF for the rewrites of pairs, or of a labelled corpus's abusive posts."""
    check_new(details)
    if given_only and (normalizer or classifier or raw or not outputs):
        raise TameezError("--given-only needs --outputs, and takes no --normalizer, --classifier or --raw.")
    with needs_extra("train"):
        from tameez.benchmark.evaluation import OURS, evaluate_outputs
        from tameez.benchmark.outputs import post_ids
        from tameez.benchmark.reports import normalizer_report
        from tameez.pipeline.detoxifier import Detoxifier

    detoxifier = None if given_only else Detoxifier(classifier, normalizer)
    choice = data.DataChoice(text_column, civil_column, label_column, harmless, corpora)
    evaluations = {}
    with plain_messages():
        datasets = {source: choice.pairs_or_posts(source, splits=(split,)) for source in sources}
        for source, dataset in datasets.items():
            systems = evaluate_outputs(
                dataset,
                outputs or (),
                detoxifier,
                ids=post_ids(source, dataset, text_column) if outputs else None,
                split=split,
                raw=raw,
                sta_judge=sta_judge,
                similarity_judge=similarity_judge,
                corpora=corpora,
                formula=formula,
            )
            if detoxifier:
                evaluations[source] = systems.pop(OURS)
            for name, evaluation in systems.items():
                evaluations[name if len(datasets) == 1 and name != source else f"{name} on {source}"] = (
                    evaluation
                )
    show(evaluations, None if as_json else normalizer_report, worst, details)


@app.command()
def attention(
    text: Annotated[str, option("--text", help="The sentence to rewrite.", metavar="TEXT")],
    output: Annotated[
        Path, typer.Option("-o", "--output", metavar="FILE", help="A .png, .svg or .pdf file.")
    ],
    normalizer: Normalizer = None,
) -> None:
    """Draw where the normalizer looks as it writes each token."""
    check_new(output)
    with needs_extra("train"):
        from tameez.benchmark.heat_map import draw_attention

    draw_attention(text, output, normalizer)
    say(f"Wrote {output}")


def check_new(file: Path | None) -> None:
    if file and file.exists():
        raise TameezError(f"{file} exists. Name another file, or delete it.")
    if file and not file.parent.is_dir():
        raise TameezError(f"The folder {file.parent} does not exist. Make it, or name another file.")


def show(
    evaluations: dict[str, "Evaluation"], report: Callable | None, worst: int, details: Path | None
) -> None:
    if details:
        records = ({"data": source} | post for source, each in evaluations.items() for post in each.posts)
        details.write_text("".join(json.dumps(record) + "\n" for record in records), encoding="utf-8")
    if report:
        print(printable(report(evaluations, worst)))
    else:
        everything = {
            source: each.figures | ({"worst": each.worst(worst)} if worst else {})
            for source, each in evaluations.items()
        }
        print(json.dumps(everything, indent=1))
