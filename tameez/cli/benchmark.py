"""`tameez benchmark`."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from tameez.cli import data_options as data
from tameez.cli.messages import plain_messages
from tameez.cli.terminal import printable, say, warn
from tameez.errors import needs_extra

if TYPE_CHECKING:
    from tameez.benchmark.budget import Budget
    from tameez.benchmark.judges import JudgeChoice
    from tameez.benchmark.suites import Plan

app = typer.Typer(help="Train and score our models beside the baselines.", no_args_is_help=True)

Source = Annotated[
    str, typer.Argument(metavar="DATA", help="A public corpus, a prepared folder, or your table.")
]
Output = Annotated[
    Path,
    typer.Option("-o", "--output", metavar="DIR", help="For the results. Finished runs there are skipped."),
]
Quick = Annotated[
    bool, typer.Option("--quick", help="A few minutes: a small sample, small models, one seed.")
]
Seeds = Annotated[
    int | None, typer.Option(min=1, metavar="N", help="Runs of each row; 3, or 1 with --quick.")
]
Models = Annotated[
    list[str] | None, typer.Option("--model", metavar="ROW", help="Only this row. Repeatable.")
]
_GIVEN = "A trained model's folder, or bundled, as one more row. Repeatable."
Classifiers = Annotated[list[str] | None, typer.Option("--classifier", metavar="DIR", help=_GIVEN)]
Normalizers = Annotated[list[str] | None, typer.Option("--normalizer", metavar="DIR", help=_GIVEN)]
Recipe = Annotated[Path | None, typer.Option(metavar="FILE", help="A TOML budget in place of the default.")]
Encoder = Annotated[
    str | None, typer.Option(metavar="NAME|DIR", help="The BERT-family encoder, or its folder.")
]


@app.command()
def classifiers(
    output: Output,
    source: Source = "uli-en",
    classifier: Classifiers = None,
    quick: Quick = False,
    seeds: Seeds = None,
    model: Models = None,
    recipe: Recipe = None,
    encoder: Encoder = None,
    word_vectors: Annotated[
        Path | None, typer.Option(metavar="FILE", help="GloVe's vectors for the Bi-LSTM.")
    ] = None,
    coupled: Annotated[
        bool, typer.Option("--coupled", help="Also train a normalizer against each row.")
    ] = False,
    sta_judge: data.StaJudge = None,
    similarity_judge: data.SimilarityJudge = None,
    text_column: data.TextColumn = None,
    label_column: data.LabelColumns = None,
    harmless: data.Harmless = None,
    corpora: data.Corpora = None,
) -> None:
    """Bi-LSTM, BERT, BERT + CNN, LSTM and GRU, and BERT-Capsule, at telling abusive posts from the rest."""
    if (sta_judge or similarity_judge) and not coupled:
        warn("The judges score rewrites, so they do nothing without --coupled.")
    with needs_extra("train"):
        from tameez.benchmark.judges import JudgeChoice
        from tameez.benchmark.suites import benchmark_classifiers
        from tameez.training.folders import model_path

    plan = _plan(
        _budget(recipe, quick, encoder, word_vectors),
        quick,
        seeds,
        model,
        [model_path(each, "classifier") for each in classifier or ()],
        JudgeChoice(sta_judge, similarity_judge),
    )
    with plain_messages():
        posts = data.DataChoice(text_column, None, label_column, harmless, corpora).posts(source)
        benchmark_classifiers(posts, output, plan, coupled=coupled)
    show(output)


@app.command()
def normalizers(
    output: Output,
    source: Source = "paradetox",
    normalizer: Normalizers = None,
    quick: Quick = False,
    seeds: Seeds = None,
    model: Models = None,
    recipe: Recipe = None,
    encoder: Encoder = None,
    ablation: Annotated[
        bool, typer.Option("--ablation", help="Also add the cycle losses to the pairs.")
    ] = False,
    sta_judge: data.StaJudge = None,
    similarity_judge: data.SimilarityJudge = None,
    text_column: data.TextColumn = None,
    civil_column: data.CivilColumn = None,
    label_column: data.LabelColumns = None,
    harmless: data.Harmless = None,
    corpora: data.Corpora = None,
) -> None:
    """RNN, Bi-LSTM and Bi-GRU with and without attention, and ours, from pairs or by cycle losses alone."""
    with needs_extra("train"):
        from tameez.benchmark.judges import JudgeChoice
        from tameez.benchmark.suites import benchmark_normalizers
        from tameez.training.folders import model_path

    plan = _plan(
        _budget(recipe, quick, encoder, None),
        quick,
        seeds,
        model,
        [model_path(each, "normalizer") for each in normalizer or ()],
        JudgeChoice(sta_judge, similarity_judge),
    )
    with plain_messages():
        dataset = data.DataChoice(text_column, civil_column, label_column, harmless, corpora).pairs_or_posts(
            source
        )
        benchmark_normalizers(dataset, output, plan, ablation=ablation)
    show(output)


def _plan(
    budget: "Budget",
    is_quick: bool,
    seeds: int | None,
    models: list[str] | None,
    given: list[Path],
    judges: "JudgeChoice",
) -> "Plan":
    from tameez.benchmark.suites import Plan

    return Plan(
        budget=budget,
        seeds=seeds or (1 if is_quick else 3),
        models=models or (),
        given=given,
        judges=judges,
        report=say,
    )


def _budget(recipe: Path | None, is_quick: bool, encoder: str | None, word_vectors: Path | None) -> "Budget":
    from msgspec.structs import replace

    from tameez.benchmark.budget import Budget, quick
    from tameez.training.recipes import read_recipe

    budget = read_recipe(recipe, Budget) if recipe else Budget()
    classifier = budget.classifier
    classifier = replace(
        classifier,
        encoder=encoder or classifier.encoder,
        word_vectors=str(word_vectors or classifier.word_vectors),
    )
    budget = replace(budget, classifier=classifier)
    return quick(budget) if is_quick else budget


def show(folder: Path) -> None:
    print(printable((folder / "results.md").read_text(encoding="utf-8")))
    say(f"results.json, results.md and results.png are in {folder}")
