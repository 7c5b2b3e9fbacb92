"""`tameez benchmark`."""

from pathlib import Path
from typing import Annotated

import typer

from tameez.cli import data_options as data
from tameez.cli.messages import plain_messages
from tameez.cli.terminal import printable, say, warn
from tameez.errors import TameezError, needs_extra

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
    search: Annotated[
        bool, typer.Option("--search", help="Try learning rates, the margin loss and routing rounds on dev.")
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
        from tameez.benchmark.api import benchmark_classifiers

    with plain_messages():
        benchmark_classifiers(
            data.DataChoice(text_column, None, label_column, harmless, corpora).posts(source),
            output,
            recipe=recipe,
            quick=quick,
            seeds=seeds,
            models=model or (),
            classifiers=classifier or (),
            encoder=encoder,
            word_vectors=word_vectors,
            coupled=coupled,
            search=search,
            sta_judge=sta_judge,
            similarity_judge=similarity_judge,
        )
    show(output)


@app.command()
def normalizers(
    output: Output,
    source: Source = "paradetox",
    normalizer: Normalizers = None,
    outputs: data.Outputs = None,
    given_only: Annotated[
        bool, typer.Option("--given-only", help="Train nothing: score only --outputs and --normalizer.")
    ] = False,
    quick: Quick = False,
    seeds: Seeds = None,
    model: Models = None,
    recipe: Recipe = None,
    encoder: Encoder = None,
    ablation: Annotated[
        bool, typer.Option("--ablation", help="Also train ours with and without the cycle losses.")
    ] = False,
    unpaired: Annotated[
        bool,
        typer.Option("--unpaired", help="Train on the pairs' sentences as labelled posts, never paired."),
    ] = False,
    pretrained: Annotated[
        list[str] | None,
        typer.Option("--pretrained", metavar="NAME|DIR", help="Also fine-tune this BART or T5. Repeatable."),
    ] = None,
    formula: data.Formula = "tameez",
    sta_judge: data.StaJudge = None,
    similarity_judge: data.SimilarityJudge = None,
    text_column: data.TextColumn = None,
    civil_column: data.CivilColumn = None,
    label_column: data.LabelColumns = None,
    harmless: data.Harmless = None,
    corpora: data.Corpora = None,
) -> None:
    """RNN, Bi-LSTM and Bi-GRU with and without attention, and ours, from pairs or from labelled posts."""
    with needs_extra("train"):
        from tameez.benchmark.api import benchmark_normalizers
        from tameez.benchmark.outputs import post_ids

    choice = data.DataChoice(text_column, civil_column, label_column, harmless, corpora)
    with plain_messages():
        try:
            dataset = choice.pairs_or_posts(source, **({"splits": ("test",)} if given_only else {}))
        except TameezError as error:
            if (outputs or normalizer) and not given_only:
                error.add_note("With --given-only, nothing is trained and only test posts are needed.")
            raise
        benchmark_normalizers(
            dataset,
            output,
            recipe=recipe,
            quick=quick,
            seeds=seeds,
            models=model or (),
            normalizers=normalizer or (),
            outputs=outputs or (),
            ids=post_ids(source, dataset, text_column) if outputs else None,
            given_only=given_only,
            encoder=encoder,
            ablation=ablation,
            unpaired=unpaired,
            pretrained=pretrained or (),
            formula=formula,
            sta_judge=sta_judge,
            similarity_judge=similarity_judge,
            corpora=corpora,
        )
    show(output)


def show(folder: Path) -> None:
    print(printable((folder / "results.md").read_text(encoding="utf-8")))
    say(f"results.json, results.md, results.tex and results.png are in {folder}")
